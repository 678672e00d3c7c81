"""The results of a whole stored run, with one order over all its variants."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import msgspec
import numpy as np

from arena.league.model import League, Plan, Ranking
from arena.league.ranking.evidence import rating_evidence
from arena.league.ranking.places import Place, by_value, places_of
from arena.league.ranking.rating import MeanRatings, Part
from arena.league.ranking.standings import VariantResult, rank_variant, rating_figures
from arena.league.ranking.summary import LeagueSummary, Overall
from arena.league.ranking.tally import Tally
from arena.league.store import Store
from arena.runner.bot import SandboxLevel


class LeagueResult(LeagueSummary, frozen=True, kw_only=True):
    """The summary, with what each variant's was worked out from."""

    variants: Sequence[VariantResult]

    def summary(self) -> LeagueSummary:
        """The facts alone, which can be stored."""
        return msgspec.convert(self, LeagueSummary, from_attributes=True)


def rank_league(store: Store, ranking: Ranking | None = None) -> LeagueResult:
    """`ranking` takes the place of each variant's own."""
    league, results = store.league, []
    for variant in league.variants:
        plan = store.plan(variant.name) or Plan(variant.name, (), (), 0, 0)
        tally = Tally(variant, plan.bots)
        for block in store.blocks(plan):
            tally.add(block)
        results.append(rank_variant(tally, plan, league.gauntlet, ranking))
    return league_result(league, results, store.code_hashes(), store.sandbox())


def league_result(
    league: League, results: Sequence[VariantResult], code_hashes: dict[str, str], sandbox: SandboxLevel | None
) -> LeagueResult:
    faults_by_the_clock = any(totals.by_the_clock for result in results for totals in result.totals.values())
    out_by_the_clock = any(out.by_the_clock for result in results for out in result.disqualified)
    return LeagueResult(
        name=league.name,
        gauntlet=league.gauntlet,
        variants=results,
        overall=overall(results, len(league.bots)),
        code_hashes=code_hashes,
        by_the_clock=faults_by_the_clock or out_by_the_clock,
        sandbox=sandbox,
    )


def overall(results: Sequence[VariantResult], entered: int) -> list[Overall]:
    """By the mean rating where every variant is ranked by rating, and otherwise by the mean rank."""
    if not any(result.standings for result in results):
        return []
    counted = [result for result in results if result.standings or result.disqualified]
    ranks = _mean_ranks(counted, entered)
    everyone = {bot for result in counted for bot in result.plan.bots} | ranks.keys()
    numbers = {bot: number for number, bot in enumerate(sorted(everyone))}
    ratings = MeanRatings(len(numbers), [_part(result, numbers) for result in counted])
    if len(counted) == 1:
        places = _by_mean_rank(ranks) | {row.bot: Place(row.rank, *row.rank_range) for row in counted[0].standings}
    elif all(result.is_by_rating for result in results):
        bots = [numbers[bot] for bot in ranks]
        groups = by_value({bot: ratings.fit.rating(bot) for bot in bots})
        by_number = places_of(groups, rating_evidence(ratings, bots).real)
        places = {bot: by_number[numbers[bot]] for bot in ranks}
    else:
        places = _by_mean_rank(ranks)
    rows = []
    for bot, place in sorted(places.items(), key=lambda item: (item[1].rank, item[0])):
        rating, low, high = rating_figures(ratings.fit, numbers[bot])
        rows.append(
            Overall(
                bot=bot,
                rank=place.rank,
                mean_rank=ranks[bot][0],
                rank_range=(place.best, place.worst),
                mean_rank_range=ranks[bot][1:],
                rating=rating,
                rating_low=low,
                rating_high=high,
            )
        )
    return rows


def _part(result: VariantResult, numbers: dict[str, int]) -> Part:
    """Where disqualifications leave too few bots to play, those who are left are level."""
    bots = np.array([numbers[bot] for bot in sorted(result.plan.bots)], dtype=int)
    if result.standings or not result.complete:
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
        for out in result.disqualified:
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
