"""The version of all that decides a match: the deal, the rules, the fault policy and the luck adjustment."""

from arena.model.match import MatchRecord

ENGINE = "2"
"""Change it whenever the same spec could give another record, so that no old match is taken for a new one."""
SAME_CARDS = ("1", ENGINE)
"""These engines deal and score alike, and so give a match the same key."""


def is_as_today(match: MatchRecord) -> bool:
    """For a match of engine 1, which had a stricter sandbox and clock, and took no luck out of wins."""
    return bool(match.adjusted) and not any(seat.faults for seat in match.seats)
