"""One order over all of a league's variants."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from arena.ranking.order import Place
from arena.ranking.standings import VariantResult


@dataclass(frozen=True, slots=True)
class Overall:
    bot: str
    rank: int
    mean_rank: float
    rank_range: tuple[int, int]
    mean_rank_range: tuple[float, float]
    """The mean of its best ranks in the variants, and of its worst."""


def overall(results: Sequence[VariantResult], entered: int) -> list[Overall]:
    """One bot is surely above another if its worst ranks, on average, are better than the other's best."""
    places: dict[str, list[Place]] = defaultdict(list)
    for result in results:
        for standing in result.standings:
            places[standing.bot].append(Place(standing.rank, *standing.rank_range))
        if result.plan.disqualified and not result.standings:  # Those left are level, and ahead of those who are out.
            for bot in result.plan.bots:
                places[bot].append(Place(1, 1, len(result.plan.bots)))
        for out in result.plan.disqualified:
            places[out.bot].append(Place(entered, entered, entered))
    means = {bot: tuple(map(fmean, zip(*its, strict=True))) for bot, its in places.items()}
    all_ranks, all_bests, all_worsts = (sorted(mean[part] for mean in means.values()) for part in range(3))
    ranked = {standing.bot: standing for standing in results[0].standings} if len(results) == 1 else {}
    rows = []
    for bot, (mean, best, worst) in sorted(means.items(), key=lambda item: (item[1][0], item[0])):
        widest = 1 + bisect_left(all_worsts, best), bisect_right(all_bests, worst)
        rank_range = ranked[bot].rank_range if bot in ranked else widest
        rows.append(Overall(bot, 1 + bisect_left(all_ranks, mean), mean, rank_range, (best, worst)))
    return rows
