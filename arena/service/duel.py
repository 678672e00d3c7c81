"""Finds out whether one bot is better than another."""

from msgspec import structs

from arena.coach.duel import Duel, play_duel
from arena.config.choice import RuleChanges, VariantChoice, choose_one
from arena.config.lookup import AnyBot, find_any_bot
from arena.config.source import Config
from arena.report.duel_text import render_duel
from arena.report.figures import TextTable
from arena.report.notebook import record_table
from arena.service.events import Listener
from arena.service.job import argument, new_job
from arena.service.result import Result
from arena.values import read_whole, read_within


class DuelResult(Duel, Result):
    def __str__(self) -> str:
        return render_duel(self)

    def _tables(self) -> dict[str, TextTable]:
        columns = ["a", "b", "verdict", "winner", "lead", "low", "high", "unit", "games"]
        return {f"A duel at {self.variant}": record_table([self], columns)}


def duel(
    a: AnyBot,
    b: AnyBot,
    *,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    rule: RuleChanges | None = None,
    margin: float | None = None,
    max_deals: int = 50_000,
    seed: str | int | None = None,
    jobs: int | None = None,
    progress: Listener | None = None,
) -> DuelResult:
    """Play until A is found better, or B, or they are within `margin` a game, or `max_deals` are played."""
    with new_job(progress) as job:
        league = choose_one(config, variant, rule, seed)
        usual = league.variants[0].default_margin
        margin = usual if margin is None else argument("margin", margin, read_within, 0, 10**18)
        max_deals = argument("max_deals", max_deals, read_whole, 1, 10**9)
        bots = find_any_bot(a, config), find_any_bot(b, config)
        with job.workers(league, jobs, bots=bots, are_named=True) as workers:
            for so_far in play_duel(league, *bots, margin, max_deals, workers):
                result = DuelResult(**structs.asdict(so_far))
                job.advance("duel", result.deals, max_deals, result)
        return result
