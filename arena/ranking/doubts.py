"""Facts that a reader should know before trusting a place. arena.report words them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from arena.ranking.evidence import Evidence
from arena.ranking.leads import Pair
from arena.ranking.order import Place

Gap = Literal["rating", "mean", "lead"]


@dataclass(frozen=True, slots=True)
class Doubt:
    kind: Literal["rests_on_one_rival", "beaten_from_below"]
    cause: Gap | Literal["beaten"]
    bot: str
    """Whose place it is about."""
    others: tuple[str, ...]
    """The bots that it is compared with."""
    rival: str | None = None
    """The third bot on whose tables a gap rests."""


def resting_gaps(
    cause: Gap, rests_on: Mapping[Pair, int], places: Mapping[int, Place], names: Sequence[str]
) -> Iterator[Doubt]:
    passed: dict[tuple[int, int], list[str]] = defaultdict(list)
    for bot, other in _best_first(rests_on, places):
        passed[bot, rests_on[bot, other]].append(names[other])
    for (bot, third), others in passed.items():
        yield Doubt("rests_on_one_rival", cause, names[bot], tuple(others), names[third])


def upsets(leads: Evidence, places: Mapping[int, Place], names: Sequence[str]) -> Iterator[Doubt]:
    beaten_by: dict[int, list[str]] = defaultdict(list)
    for loser, winner in _best_first([pair[::-1] for pair in leads.real], places):
        if places[loser].rank < places[winner].rank:
            beaten_by[loser].append(names[winner])
    for bot, winners in beaten_by.items():
        yield Doubt("beaten_from_below", "beaten", names[bot], tuple(winners))


def _best_first(pairs: Iterable[Pair], places: Mapping[int, Place]) -> list[Pair]:
    return sorted(pairs, key=lambda pair: [(places[bot].rank, bot) for bot in pair])
