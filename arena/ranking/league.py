"""The results of a whole stored run."""

from dataclasses import dataclass

from arena.model.league import Ranking
from arena.model.limits import SandboxLevel
from arena.model.plan import Disqualification, Plan
from arena.ranking.overall import Overall, overall
from arena.ranking.standings import VariantResult, rank_variant
from arena.ranking.tally import Tally
from arena.store.database import Store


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
