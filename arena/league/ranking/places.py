"""From real gaps to an order, a range of ranks for each bot, and the warnings about them. Bots are numbers here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from arena.league.ranking.evidence import DIGITS, Evidence
from arena.league.ranking.means import Pair
from arena.league.ranking.summary import Gap, RankWarning

Groups = list[list[int]]
"""Best first. The bots of a group share a rank."""


class Place(NamedTuple):
    rank: int
    best: int
    worst: int


def by_value(values: Mapping[int, float]) -> Groups:
    def lower_first(bot: int) -> float:
        return -round(values[bot], DIGITS)

    return [list(group) for _, group in groupby(sorted(sorted(values), key=lower_first), key=lower_first)]


def by_real_wins(bots: Iterable[int], evidence: Evidence) -> Groups:
    """By the rivals really beaten less those really lost to, so that a thrown table is one win, however large."""
    wins, losses = wins_and_losses(evidence.real)
    level = by_value({bot: wins[bot] - losses[bot] for bot in bots})
    return [group for equals in level for group in _run_off(equals, evidence)]


def join_ties(groups: Groups, ties: Collection[Pair]) -> Groups:
    """Neighbours share a place if each of them is tied with each of the others."""
    joined: Groups = []
    for group in groups:
        if joined and all((min(a, b), max(a, b)) in ties for a in joined[-1] for b in group):
            joined[-1] = sorted(joined[-1] + group)
        else:
            joined.append(group)
    return joined


def reordered(groups: Groups, some: Groups) -> Groups:
    """The bots of `some` take the places that they have in `groups`, in their own order."""
    chosen, waiting = {bot for group in some for bot in group}, list(some)
    found: Groups = []
    room = 0
    for group in groups:
        room += len(chosen.intersection(group))
        while room > 0:
            found.append(waiting.pop(0))
            room -= len(found[-1])
        if others := [bot for bot in group if bot not in chosen]:
            found.append(others)
    return found


def places_of(groups: Groups, real: Collection[Pair]) -> dict[int, Place]:
    """Best first. A range leaves out a place for each bot that is really ahead or behind, and holds the rank."""
    (wins, losses), bots = wins_and_losses(real), sum(map(len, groups))
    found: dict[int, Place] = {}
    for group in groups:
        rank = len(found) + 1
        found |= {bot: Place(rank, min(rank, 1 + losses[bot]), max(rank, bots - wins[bot])) for bot in group}
    return found


def wins_and_losses(real: Collection[Pair]) -> tuple[Counter[int], Counter[int]]:
    return Counter(winner for winner, _ in real), Counter(loser for _, loser in real)


def resting_gaps(
    gap: Gap, rests_on: Mapping[Pair, int], places: Mapping[int, Place], names: Sequence[str]
) -> Iterator[RankWarning]:
    passed: dict[tuple[int, int], list[str]] = defaultdict(list)
    for bot, other in _best_first(rests_on, places):
        passed[bot, rests_on[bot, other]].append(names[other])
    for (bot, third), others in passed.items():
        yield RankWarning(kind="rests_on_one_rival", bot=names[bot], others=tuple(others), gap=gap, rival=names[third])


def upsets(leads: Evidence, places: Mapping[int, Place], names: Sequence[str]) -> Iterator[RankWarning]:
    beaten_by: dict[int, list[str]] = defaultdict(list)
    for loser, winner in _best_first([pair[::-1] for pair in leads.real], places):
        if places[loser].rank < places[winner].rank:
            beaten_by[loser].append(names[winner])
    for bot, winners in beaten_by.items():
        yield RankWarning(kind="beaten_from_below", bot=names[bot], others=tuple(winners))


def _run_off(bots: Sequence[int], evidence: Evidence) -> Groups:
    """The bankroll instant run-off of the computer poker competition: drop the lowest, and add up again."""
    gaps = np.array([[gap.mean if (gap := evidence.gap(one, other)) else 0.0 for other in bots] for one in bots])
    sums, dropped = gaps.sum(axis=1), []
    while np.isfinite(sums).any():
        (lowest,) = np.nonzero(sums <= sums.min() + 10**-DIGITS)
        dropped.append([bots[place] for place in lowest.tolist()])
        sums -= gaps[:, lowest].sum(axis=1)
        sums[lowest] = np.inf
    return dropped[::-1]


def _best_first(pairs: Iterable[Pair], places: Mapping[int, Place]) -> list[Pair]:
    return sorted(pairs, key=lambda pair: [(places[bot].rank, bot) for bot in pair])
