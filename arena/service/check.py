"""Tries a bot in every kind of situation."""

from itertools import count

from msgspec import structs

from arena.coach.check import Check, CheckedStep, check_bot
from arena.config.choice import VariantChoice, choose, conditions_of
from arena.config.lookup import BotChoice, find_bot
from arena.config.source import Config
from arena.model.bot import Bot
from arena.report.check_text import render_check
from arena.report.figures import TextTable
from arena.service.events import Listener
from arena.service.job import Job, new_job
from arena.service.result import Result


class CheckResult(Check, Result):
    def __str__(self) -> str:
        return render_check(self)

    def _tables(self) -> dict[str, TextTable]:
        rows = [
            [step.title, "ok" if step.fault is None else step.fault.message, step.advice or ""] for step in self.steps
        ]
        rows += [["warning", warning, ""] for warning in self.warnings]
        outcome = "passes" if self.passed else "fails the check"
        return {f"{self.bot} {outcome}": TextTable(["step", "result", "what to change"], rows)}


def check(
    bot: BotChoice,
    *,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    debug: bool = False,
    progress: Listener | None = None,
) -> CheckResult:
    """Play the bot's real, sandboxed process through both games and roles. A bot that fails is no error."""
    with new_job(progress) as job:
        return check_found(job, find_bot(bot, config), config, variant, debug, is_named=True)


def check_found(
    job: Job,
    bot: Bot,
    config: Config | None,
    variant: VariantChoice | None,
    debug: bool = False,
    *,
    is_named: bool = False,
) -> CheckResult:
    """Each event's task is the bot's name. The number of steps is known only at the end."""
    league, numbers = choose(config, variant), count(1)
    job.check_sandbox(league, () if is_named else [bot])

    def on_step(step: CheckedStep) -> None:
        done = next(numbers)
        job.advance(bot.name, done, done + 1, step)

    job.advance(bot.name, 0, 1)
    has_variants = config is not None or not isinstance(variant, str | None)
    return CheckResult(**structs.asdict(check_bot(bot, league, has_variants, conditions_of(league, debug), on_step)))
