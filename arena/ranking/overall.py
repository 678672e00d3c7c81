"""One order over all of a league's variants."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from arena.ranking import order
from arena.ranking.order import Place
from arena.ranking.rating import MeanRatings, Part, rating_evidence
from arena.ranking.standings import VariantResult, rating_figures


@dataclass(frozen=True, slots=True)
class Overall:
    bot: str
    rank: int
    mean_rank: float
    rank_range: tuple[int, int]
    mean_rank_range: tuple[float, float]
    """The mean of its best ranks in the variants, and of its worst."""
    rating: float
    """The mean of its ratings in the variants. A disqualification counts 0."""
    rating_low: float | None
    rating_high: float | None


def overall(results: Sequence[VariantResult], entered: int) -> list[Overall]:
    """By the mean rating where every variant is ranked by rating, and otherwise by the mean rank."""
    if not any(result.standings for result in results):
        return []
    counted = [result for result in results if result.standings or result.plan.disqualified]
    ranks = _mean_ranks(counted, entered)
    everyone = {bot for result in counted for bot in result.plan.bots} | ranks.keys()
    numbers = {bot: number for number, bot in enumerate(sorted(everyone))}
    ratings = MeanRatings(len(numbers), [_part(result, numbers) for result in counted])
    if len(counted) == 1:
        places = _by_mean_rank(ranks) | {row.bot: Place(row.rank, *row.rank_range) for row in counted[0].standings}
    elif all(result.is_by_rating for result in results):
        bots = [numbers[bot] for bot in ranks]
        groups = order.by_value({bot: ratings.fit.rating(bot) for bot in bots})
        by_number = order.places(groups, rating_evidence(ratings, bots).real)
        places = {bot: by_number[numbers[bot]] for bot in ranks}
    else:
        places = _by_mean_rank(ranks)
    return [
        Overall(bot, rank, ranks[bot][0], (best, worst), ranks[bot][1:], *rating_figures(ratings.fit, numbers[bot]))
        for bot, (rank, best, worst) in sorted(places.items(), key=lambda item: (item[1].rank, item[0]))
    ]


def _part(result: VariantResult, numbers: dict[str, int]) -> Part:
    """Where disqualifications leave too few bots to play, those who are left are level."""
    bots = np.array([numbers[bot] for bot in sorted(result.plan.bots)], dtype=int)
    if result.standings or not result.plan.complete:
        return Part(result.ratings, bots, {})
    return Part(None, bots, dict.fromkeys(bots.tolist(), 0.5))


def _mean_ranks(results: Sequence[VariantResult], entered: int) -> dict[str, tuple[float, float, float]]:
    """Each bot's means of its ranks, of its best ranks and of its worst."""
    places: dict[str, list[Place]] = defaultdict(list)
    for result in results:
        for standing in result.standings:
            places[standing.bot].append(Place(standing.rank, *standing.rank_range))
        if not result.standings:  # Those left are level, and ahead of those who are out.
            for bot in result.plan.bots:
                places[bot].append(Place(1, 1, len(result.plan.bots)))
        for out in result.plan.disqualified:
            places[out.bot].append(Place(entered, entered, entered))
    return {
        bot: (fmean(p.rank for p in its), fmean(p.best for p in its), fmean(p.worst for p in its))
        for bot, its in places.items()
    }


def _by_mean_rank(ranks: dict[str, tuple[float, float, float]]) -> dict[str, Place]:
    """One bot is surely above another if its worst ranks, on average, are better than the other's best."""
    means, bests, worsts = (sorted(each[part] for each in ranks.values()) for part in range(3))
    return {
        bot: Place(1 + bisect_left(means, mean), 1 + bisect_left(worsts, best), bisect_right(bests, worst))
        for bot, (mean, best, worst) in ranks.items()
    }
