"""Tries a bot in every kind of situation, in its real sandboxed process, and says what to change."""

import itertools
import textwrap
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from msgspec import Struct, structs

from arena.coach.check_steps import CheckStep, StackedDeck, advice, steps_for
from arena.game.moves import HIT, STAND
from arena.game.protocol import Answer
from arena.game.rules.game import new_games
from arena.game.rules.hands import Ask
from arena.game.rules.options import make_rules
from arena.game.rules.transcript import Recorder
from arena.game.situation import situation_call
from arena.game.view import PackedViews, Setting, views
from arena.game.wording import describe_rules
from arena.league.config.bots import BotChoice, find_bot
from arena.league.config.choice import VariantChoice, choose, conditions_of
from arena.league.config.document import Config
from arena.league.job import Job, Listener, Result, new_job
from arena.league.match import pack_transcript
from arena.league.model import League
from arena.league.referee import play_in_lockstep
from arena.league.seats import MatchCutShort, Player, Seats
from arena.league.store import fault_text
from arena.runner.bot import Bot, Conditions, Fault, SeatRecord
from arena.runner.player import BotPlayer
from arena.tables import TextTable, paragraph
from arena.text import count, printable

_GAMES = 16
_SECONDS_A_STEP = 1.0
"""A step ends after the round in which it passes this, so that a slow bot is still checked quickly."""


class CheckedStep(Struct, kw_only=True):
    """As JSON, these fields are public."""

    title: str
    passed: bool
    decisions: int
    fault: Fault | None = None
    advice: str | None = None
    """What to change, where we know."""
    is_repeat: bool = False
    """An earlier step failed in the same way."""
    rules: dict[str, Any] = {}
    """The options under which the step was played."""
    call: str | None = None
    """The call of `arena.situation` that builds the view at which the bot failed."""


class Check(Struct, kw_only=True):
    """As JSON, these fields are public."""

    bot: str
    passed: bool
    steps: list[CheckedStep]
    warnings: list[str]


def check_bot(
    bot: Bot,
    league: League,
    with_its_variants: bool,
    conditions: Conditions,
    on_step: Callable[[CheckedStep], None] | None = None,
) -> Check:
    """`on_step` is called as each step ends. A bot that fails is a result, and no error."""
    trials: list[_Trial] = []
    checked: list[CheckedStep] = []
    for step in steps_for(league, with_its_variants):
        trials.append(trial := _try(bot, step, conditions))
        checked.append(_checked(bot, trial, checked))
        if on_step:
            on_step(checked[-1])
        if trial.record.disqualified_for or trial.record.by_the_clock:  # It cannot start, or it hangs.
            break
    passed = all(step.passed for step in checked)
    warnings = (
        [*_slowness(trials, conditions), *_chance(bot, trials, conditions)] if passed and not conditions.debug else []
    )
    return Check(bot=bot.name, passed=passed, steps=checked, warnings=warnings)


@dataclass(frozen=True, slots=True)
class _Trial:
    """A step, played."""

    step: CheckStep
    record: SeatRecord
    settlements: int
    """How many times some of the games ended a round."""
    moves: bytes
    """Every card and decision, packed, to compare one trial with another."""
    call: str | None


class _Rival:
    """Stands at a total that depends on its seat, and bets what it may."""

    asks: frozenset[Ask] = frozenset(["play", "bet"])
    log = b""

    def __init__(self, setting: Setting) -> None:
        self.record = SeatRecord("rival")
        self._setting = setting

    def answer(self, packed: PackedViews) -> Sequence[Answer]:
        if packed.ask == "bet":
            return [min(view.max_bet, view.min_bet * view.round) for view in views(self._setting, packed)]
        return [HIT if total < 9 + packed.seat % 6 else STAND for total in packed.totals]


def _try(bot: Bot, step: CheckStep, conditions: Conditions, settlements: int | None = None) -> _Trial:
    rules = step.variant.rules
    setting = Setting(rules, step.variant.rank_by, bot.params, "check")
    state = new_games(rules, StackedDeck(_GAMES, step))
    recorder, done = Recorder(state), 0
    state.start(state.all)
    if step.chips is not None:
        state.table.by_seat(state.table.scores)[:, step.seat] = step.chips
    with BotPlayer(bot, step.seat, setting, conditions) as player, suppress(MatchCutShort):
        players: list[Player] = [player if seat == step.seat else _Rival(setting) for seat in range(rules.seats)]
        seats = Seats(rules, players)
        give_up = time.monotonic() + _SECONDS_A_STEP
        for _ in () if player.record.disqualified_for else play_in_lockstep(state, [seats]):
            done += 1
            is_enough = done == settlements if settlements else time.monotonic() > give_up and not conditions.debug
            if (is_enough and player.record.decisions) or player.record.faults:
                break
    calls = (situation_call(next(views(setting, packed))) for packed in seats.asked_at_faults)
    moves = pack_transcript(recorder.transcript())
    return _Trial(step=step, record=player.record, settlements=done, moves=moves, call=next(calls, None))


def _checked(bot: Bot, trial: _Trial, earlier: Sequence[CheckedStep]) -> CheckedStep:
    fault = next(iter(trial.record.first_faults), None)
    step = CheckedStep(
        title=trial.step.title,
        passed=fault is None,
        decisions=trial.record.decisions,
        fault=fault,
        rules=trial.step.variant.rules.options(),
    )
    if fault:
        step.advice = advice(bot, fault)
        step.call = None if fault.game is None or bot.command else trial.call
        step.is_repeat = any(other.fault and other.fault.message == fault.message for other in earlier)
    return step


def _slowness(trials: Sequence[_Trial], conditions: Conditions) -> Iterator[str]:
    decisions = sum(trial.record.decisions for trial in trials)
    seconds, limit = (
        sum(trial.record.seconds for trial in trials) / max(1, decisions),
        conditions.limits.average_seconds,
    )
    if seconds > limit / 2:
        yield (
            f"The bot is slow: {1000 * seconds:.1f} ms a move is {'over' if seconds > limit else 'near'} the limit of "
            f"{1000 * limit:g} ms (average_seconds). A league disqualifies a bot that is over it."
        )


def _chance(bot: Bot, trials: Sequence[_Trial], conditions: Conditions) -> Iterator[str]:
    """Plays the longest step of each game again."""
    longest = {
        trial.step.variant.rules.game: trial for trial in sorted(trials, key=lambda trial: trial.record.decisions)
    }
    for first in longest.values():
        if _try(bot, first.step, conditions, first.settlements).moves != first.moves:
            yield (
                f"The bot is not reproducible: in {first.step.title} it played the same cards differently. "
                "Take chance from view.rng or the random module, and not from the clock or the system."
            )
            return


def check_heading(bot: str) -> str:
    return f"Checking {printable(bot)}"


def step_text(step: CheckedStep) -> str:
    title = printable(step.title)
    if step.fault is None:
        return f"  ok      {title} ({count(step.decisions, 'decision')})"
    if step.is_repeat:
        return f"  FAILED  {title}, in the same way"
    not_running = {"starting": "loading the bot", "building": "building the bot"}.get(step.fault.situation)
    details = [fault_text(step.fault), *([] if not_running else failure_context(step))]
    details += [f"What to change: {step.advice}"] if step.advice else []
    heading = f"  FAILED  {not_running or title}"
    return "\n".join([heading, textwrap.indent("\n".join(details), "    ")])


def failure_context(step: CheckedStep) -> list[str]:
    """The rules under which the bot failed, and how to meet that situation again."""
    rules = [f"The rules: {describe_rules(make_rules(**step.rules))}"] if step.rules else []
    return rules + ([f"To test it: view = {printable(step.call)}"] if step.call else [])


def check_ending(check: Check) -> str:
    """The warnings, and whether the bot passes."""
    warnings = [paragraph(f"Warning: {warning}", "  ") for warning in check.warnings]
    return "\n".join([*warnings, f"{printable(check.bot)} {'passes' if check.passed else 'fails the check'}."])


def render_check(check: Check) -> str:
    return "\n".join([check_heading(check.bot), *map(step_text, check.steps), check_ending(check)])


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
    league, numbers = choose(config, variant), itertools.count(1)
    job.check_sandbox(league, () if is_named else [bot])

    def on_step(step: CheckedStep) -> None:
        done = next(numbers)
        job.advance(bot.name, done, done + 1, step)

    job.advance(bot.name, 0, 1)
    has_variants = config is not None or not isinstance(variant, str | None)
    return CheckResult(**structs.asdict(check_bot(bot, league, has_variants, conditions_of(league, debug), on_step)))
