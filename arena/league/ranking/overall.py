"""The results of a whole stored run, with one order over all its variants."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from arena.league.model import Disqualification, Plan, Ranking
from arena.league.ranking import evidence as order
from arena.league.ranking.evidence import Place
from arena.league.ranking.rating import MeanRatings, Part, rating_evidence
from arena.league.ranking.standings import VariantResult, rank_variant, rating_figures
from arena.league.ranking.tally import Tally
from arena.league.store import Store
from arena.runner.bot import SandboxLevel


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


@dataclass(frozen=True, slots=True)
class LeagueResult:
    name: str
    gauntlet: str | None
    variants: list[VariantResult]
    overall: list[Overall]
    code_hashes: dict[str, str]
    """By bot: the SHA-256 of the code that played."""
    sandbox: SandboxLevel | None = None
    """The weakest that any match had."""

    @property
    def complete(self) -> bool:
        return all(result.plan.complete for result in self.variants)

    @property
    def is_by_rating(self) -> bool:
        return all(result.is_by_rating for result in self.variants)

    @property
    def disqualified(self) -> list[Disqualification]:
        return [verdict for result in self.variants for verdict in result.plan.disqualified]

    @property
    def by_the_clock(self) -> bool:
        """A time limit struck, so the same seed may not give the same results."""
        counted = (totals for result in self.variants for totals in result.totals.values())
        return any(verdict.by_the_clock for verdict in self.disqualified) or any(t.by_the_clock for t in counted)


def rank_league(store: Store, ranking: Ranking | None = None) -> LeagueResult:
    """`ranking` takes the place of each variant's own."""
    league, results = store.league, []
    for variant in league.variants:
        plan = store.plan(variant.name) or Plan(variant.name, (), (), 0, 0)
        tally = Tally(variant, plan.bots)
        for block in store.blocks(plan):
            tally.add(block)
        results.append(rank_variant(tally, plan, league.gauntlet, ranking))
    return LeagueResult(
        league.name, league.gauntlet, results, overall(results, len(league.bots)), store.code_hashes(), store.sandbox()
    )
