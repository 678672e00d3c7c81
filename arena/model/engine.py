"""The version of all that decides a match: the deal, the rules, the fault policy and the luck adjustment."""

ENGINE = "2"
"""Raise it whenever the same spec could give another record.

Every match then has a new key, and runs of other engines open but are neither resumed nor reused.
"""


def engine_in_a_key() -> str:
    """The stored matches of engine 2 have "1" in their keys, and so in their games' ids."""
    return "1" if ENGINE == "2" else ENGINE
