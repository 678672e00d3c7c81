"""Best play for a variant."""

import os
from pathlib import Path

from msgspec import structs

from arena.coach.solve import BestPlay, best_play
from arena.config.choice import RuleChanges, VariantChoice, choose, with_rules
from arena.config.source import Config
from arena.model.league import League, Variant
from arena.report.figures import TextTable
from arena.report.notebook import record_table
from arena.report.solve_text import no_best_play, render
from arena.report.wording import describe_rules
from arena.rules.options import make_rules
from arena.service.events import Listener
from arena.service.job import Job, new_job
from arena.service.result import Result
from arena.solver.tables import table_name, table_text


class SolveResult(BestPlay, Result):
    def __str__(self) -> str:
        return render(self, self._title())

    def _title(self) -> str:
        return f"{self.variant}: {describe_rules(make_rules(**self.rules))}"

    def _tables(self) -> dict[str, TextTable]:
        if self.unsolved:
            return {self._title(): TextTable([no_best_play(self)], [])}
        tables = {self._title(): record_table([self], ["value", "bank_edge", "exploitability"])}
        for chart in self.charts:
            totals = sorted({total for row in chart.rows.values() for total in row})
            rows = [[known, *(f"{row[t]:g}" if t in row else "" for t in totals)] for known, row in chart.rows.items()]
            bet = "" if chart.bet is None else f", at a bet of {chart.bet}"
            tables[f"The chance of hitting, by total: {chart.role}{bet}"] = TextTable(["knows", *totals], rows)
        return tables | {"Standing at a fixed total": record_table(self.thresholds, ["stand_at", "value"])}


def solve(
    *,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    rule: RuleChanges | None = None,
    tables: str | os.PathLike[str] | None = None,
    progress: Listener | None = None,
) -> SolveResult:
    """Best play for the variant. `tables` is a folder to write the nash bot's tables to, for every variant."""
    with new_job(progress) as job:
        if tables is not None:
            write_tables(tables, config=config, variant=variant, rule=rule)
        return SolveResult(**structs.asdict(best_play(first_variant(job, choose(config, variant), rule))))


def write_tables(
    folder: str | os.PathLike[str], *, config: Config | None, variant: VariantChoice | None, rule: RuleChanges | None
) -> list[Path]:
    all_rules = [with_rules(each, rule).rules for each in choose(config, variant).variants]
    tables = {Path(folder, table_name(rules)): rules for rules in all_rules}
    Path(folder).mkdir(parents=True, exist_ok=True)
    for path, rules in tables.items():
        path.write_bytes(table_text(rules).encode())
    return list(tables)


def first_variant(job: Job, league: League, rule: RuleChanges | None) -> Variant:
    first, *others = league.variants
    changed = with_rules(first, rule)
    if others:
        job.notice(f"This is {first.name}. --variant chooses another: {', '.join(v.name for v in others)}")
    return changed
