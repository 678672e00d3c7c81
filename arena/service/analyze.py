"""A bot's value, and its costliest mistakes."""

from msgspec import structs

from arena.coach.analyze import analysis
from arena.coach.analyze.result import Analysis, Figures
from arena.config.choice import RuleChanges, VariantChoice, choose, conditions_of
from arena.config.lookup import AnyBot, find_any_bot
from arena.config.source import Config
from arena.report.analysis_text import no_advice, render, scope
from arena.report.figures import TextTable
from arena.report.notebook import record_table
from arena.report.wording import describe_rules
from arena.rules.options import make_rules
from arena.service.events import Listener
from arena.service.job import argument, new_job
from arena.service.result import Result
from arena.service.solve import first_variant
from arena.values import read_whole

_SHOWN = 8


class AnalysisResult(Analysis, Result):
    def text(self, mistakes: int = _SHOWN) -> str:
        """What the command prints, with that many of the mistakes."""
        return render(self, self._title(), mistakes)

    def __str__(self) -> str:
        return self.text()

    def _title(self) -> str:
        return f"{self.bot} in {self.variant}: {describe_rules(make_rules(**self.rules))}"

    def _tables(self) -> dict[str, TextTable]:
        figures = [name for name in Figures.__struct_fields__ if getattr(self, name) is not None]
        notes = [no_advice(self)] if self.unsolved else scope(self)
        tables = {". ".join([self._title(), *notes]): record_table([self], [*figures, "faults"])}
        if self.first_faults:
            tables["Faults"] = record_table(self.first_faults, ["kind", "message", "situation"])
        if not self.unsolved:
            columns = ["role", "situation", "did", "better", "cost_per_game"]
            tables["Costliest mistakes"] = record_table(self.mistakes[:_SHOWN], columns)
        return tables


def analyze(
    bot: AnyBot,
    *,
    against: AnyBot | None = None,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    rule: RuleChanges | None = None,
    samples: int = 200_000,
    mistakes: int | None = None,
    progress: Listener | None = None,
) -> AnalysisResult:
    """Ask the bot about every situation of a round, and judge it against perfect play or against a rival.

    `mistakes` keeps only that many, the costliest.
    """
    with new_job(progress) as job:
        samples = argument("samples", samples, read_whole, 0, 10**7)
        kept = None if mistakes is None else argument("mistakes", mistakes, read_whole, 0, 10**9)
        league = choose(config, variant)
        found, chosen = find_any_bot(bot, config), first_variant(job, league, rule)
        rival = None if against is None else find_any_bot(against, config)
        job.check_sandbox(league)
        result = analysis.analyze(found, chosen, conditions_of(league), samples, job.advance, rival)
        result.mistakes = result.mistakes[:kept]
        return AnalysisResult(**structs.asdict(result))
