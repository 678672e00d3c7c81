"""Tries a bot in every kind of situation, in its real sandboxed process, and says what to change."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from msgspec import Struct

from arena.api.moves import HIT, STAND
from arena.api.packed import PackedViews
from arena.api.view import Setting, View, views
from arena.coach.check_steps import CheckStep, StackedDeck, steps_for
from arena.errors import suggest
from arena.model import packing
from arena.model.bot import Bot
from arena.model.league import League
from arena.model.match import Conditions, Fault, SeatRecord
from arena.protocol.messages import Answer
from arena.referee.lockstep import play_in_lockstep
from arena.referee.seats import MatchCutShort, Player, Seats
from arena.rules.game import new_games
from arena.rules.status import Ask
from arena.rules.transcript import Recorder
from arena.runner.player import BotPlayer

_GAMES = 16
_SECONDS_A_STEP = 1.0
"""A step ends after the round in which it passes this, so that a slow bot is still checked quickly."""

_OWN_FILES = "To bring files of your own, put them in a folder with bot.py, and name that folder, not the file."
_ADVICE = {
    "SyntaxError": "Correct that line; Python cannot read the file.",
    "IndentationError": "Correct the indentation of that line.",
    "ModuleNotFoundError": f"Import only what is installed with arena. {_OWN_FILES}",
    "FileNotFoundError": _OWN_FILES,
    "defines no play": 'Define it: def play(view): return "hit" if view.total < 5 else "stand"',
    "PermissionError": "The sandbox lets a bot read its own files and write new ones in its working folder. "
    "It cannot change its own files, use the network or start a process.",
    "EOFError": "A bot has no keyboard, so remove input(). To use breakpoint(), add --debug.",
    "BdbQuit": "Remove breakpoint(), or add --debug to use it.",
    "MemoryError": "Keep less in memory.",
    "start_seconds": "Do less when the file is loaded, and look for a loop that never ends.",
}
_ADVICE_BY_KIND = {
    "error": "Make that line handle this situation. arena.situation(...) rebuilds it for a test.",
    "illegal": "Return one of the allowed values in this situation too.",
    "timeout": "Look for a loop that never ends, or do less in one move.",
    "crash": "Return an answer; do not end the process.",
    "protocol": "Send one JSON reply for each request, with its id, as the protocol page describes.",
}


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
    steps = steps_for(league, with_its_variants)
    results: list[StepResult] = []
    checked: list[CheckedStep] = []
    for result in run_steps(bot, steps, conditions):
        fault = result.fault
        step = CheckedStep(title=result.title, passed=fault is None, decisions=result.record.decisions, fault=fault)
        if fault:
            step.advice = advice(fault)
            step.is_repeat = any(earlier.fault and earlier.fault.message == fault.message for earlier in checked)
        results.append(result)
        checked.append(step)
        if on_step:
            on_step(step)
    passed = all(step.passed for step in checked)
    found = warnings(bot, steps[: len(results)], results, conditions) if passed else []
    return Check(bot=bot.name, passed=passed, steps=checked, warnings=found)


@dataclass(frozen=True, slots=True)
class StepResult:
    title: str
    record: SeatRecord
    rounds: int
    moves: bytes
    """Every card and decision, packed, to compare one run with another."""

    @property
    def fault(self) -> Fault | None:
        return next(iter(self.record.first_faults), None)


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


def run_steps(bot: Bot, steps: Sequence[CheckStep], conditions: Conditions) -> Iterator[StepResult]:
    """It stops after a step that shows that the bot cannot start, or that it hangs."""
    for step in steps:
        result = _run_step(bot, step, conditions)
        yield result
        if result.record.disqualified_for or result.record.by_the_clock:
            return


def warnings(bot: Bot, steps: Sequence[CheckStep], results: Sequence[StepResult], conditions: Conditions) -> list[str]:
    if conditions.debug:
        return []
    found = []
    decisions = sum(result.record.decisions for result in results)
    seconds, limit = sum(result.record.seconds for result in results) / max(1, decisions), conditions.limits
    if seconds > limit.average_seconds / 2:
        side = "over" if seconds > limit.average_seconds else "near"
        found.append(
            f"The bot is slow: {1000 * seconds:.1f} ms a move is {side} the limit of "
            f"{1000 * limit.average_seconds:g} ms (average_seconds). A league disqualifies a bot that is over it."
        )
    for step, first in list(zip(steps, results, strict=True))[::2]:
        if _run_step(bot, step, conditions, first.rounds).moves != first.moves:
            found.append(
                f"The bot is not reproducible: in {step.title} it played the same cards differently. "
                "Take chance from view.rng or the random module, and not from the clock or the system."
            )
            break
    return found


def advice(fault: Fault) -> str:
    _, _, missing = fault.message.partition("'View' object has no attribute '")
    if missing:
        return suggest(missing.partition("'")[0], (name for name in dir(View) if not name.startswith("_")))
    return next((text for sign, text in _ADVICE.items() if sign in fault.message), _ADVICE_BY_KIND[fault.kind])


def _run_step(bot: Bot, step: CheckStep, conditions: Conditions, rounds: int | None = None) -> StepResult:
    rules = step.variant.rules
    setting = Setting(rules, step.variant.rank_by, bot.params, "check")
    played = 0
    with BotPlayer(bot, step.seat, setting, conditions) as player:
        players: list[Player] = [player if seat == step.seat else _Rival(setting) for seat in range(rules.seats)]
        state = new_games(rules, StackedDeck(_GAMES, step))
        recorder = Recorder(state)
        give_up = time.monotonic() + _SECONDS_A_STEP
        with suppress(MatchCutShort):
            for _ in () if player.record.disqualified_for else play_in_lockstep(state, Seats(rules, players)):
                played += 1
                is_enough = played == rounds if rounds else time.monotonic() > give_up and not conditions.debug
                if is_enough or player.record.faults:
                    break
    return StepResult(step.title, player.record, played, packing.pack_transcript(recorder.transcript()))
