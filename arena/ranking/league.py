"""The results of a whole stored run."""

from dataclasses import dataclass
from statistics import fmean

from arena.model.league import League
from arena.model.plan import Disqualification, Plan
from arena.ranking.standings import VariantResult, rank_variant
from arena.ranking.tally import Tally
from arena.store.database import Store


@dataclass(frozen=True, slots=True)
class Overall:
    bot: str
    rank: int
    mean_rank: float


@dataclass(frozen=True, slots=True)
class LeagueResult:
    name: str
    gauntlet: str | None
    variants: list[VariantResult]
    overall: list[Overall]

    @property
    def complete(self) -> bool:
        return all(result.plan.complete for result in self.variants)

    @property
    def disqualified(self) -> list[Disqualification]:
        return [verdict for result in self.variants for verdict in result.plan.disqualified]

    @property
    def by_the_clock(self) -> bool:
        """A time limit struck, so the same seed may not give the same results."""
        counted = (totals for result in self.variants for totals in result.totals.values())
        return any(verdict.by_the_clock for verdict in self.disqualified) or any(t.by_the_clock for t in counted)


def rank_league(store: Store) -> LeagueResult:
    results = []
    for variant in store.league.variants:
        plan = store.plan(variant.name) or Plan(variant.name, (), (), 0, 0)
        tally = Tally(variant, plan.bots)
        for block in store.blocks(plan):
            tally.add(block)
        results.append(rank_variant(tally, plan))
    return LeagueResult(store.league.name, store.league.gauntlet, results, _overall(store.league, results))


def _overall(league: League, results: list[VariantResult]) -> list[Overall]:
    ranks: dict[str, list[int]] = {}
    for result in results:
        for standing in result.standings:
            ranks.setdefault(standing.bot, []).append(standing.rank)
        if result.plan.disqualified and not result.standings:  # Those left are level, and ahead of those who are out.
            for bot in result.plan.bots:
                ranks.setdefault(bot, []).append(1)
        for verdict in result.plan.disqualified:
            ranks.setdefault(verdict.bot, []).append(len(league.bots))
    means = {bot: fmean(places) for bot, places in ranks.items()}
    return [
        Overall(bot, 1 + sum(other < mean for other in means.values()), mean)
        for bot, mean in sorted(means.items(), key=lambda item: (item[1], item[0]))
    ]
