"""`check`: tries a bot in every kind of situation, in its real sandboxed process, and says what to change.

Each step of a check is a few short, real games with the cards stacked. The result is in English, since it is stored
and is public as JSON. It is put into the reader's language when it is shown.
"""

import itertools
import re
import textwrap
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import Struct

from arena.errors import ArenaError, suggest
from arena.game.moves import HIT, STAND
from arena.game.protocol import Answer
from arena.game.rules.arrays import Ints
from arena.game.rules.cards import DECK, INDEX, SUITS
from arena.game.rules.deck import LOT, ShuffledDeck
from arena.game.rules.game import new_games
from arena.game.rules.hands import Ask
from arena.game.rules.options import Rules, make_rules
from arena.game.rules.transcript import Recorder
from arena.game.situation import situation_call
from arena.game.view import PackedViews, Setting, View, views
from arena.game.wording import describe_rules
from arena.language import ENGLISH, retell, speaking, tr, tr_kept, tr_later, trc, trn
from arena.league.config.bots import BotChoice, find_bot
from arena.league.config.choice import VariantChoice, choose, conditions_of
from arena.league.config.document import Config
from arena.league.config.file import LeagueFile
from arena.league.job import Job, Listener, Result, new_job
from arena.league.match import pack_transcript
from arena.league.model import League, Variant
from arena.league.referee import play_in_lockstep
from arena.league.seats import MatchCutShort, Player, Seats
from arena.runner.bot import Bot, Conditions, Fault, SeatRecord
from arena.runner.player import BotPlayer
from arena.runner.wording import fault_text
from arena.tables import WIDTH, TextTable, paragraph
from arena.text import printable

_NOT_RUNNING = {"starting": tr_later("loading the bot"), "building": tr_later("building the bot")}
"""Where a bot failed before any step began, by the fault's situation."""
_DETAIL = " " * 4
_GAMES = 16
_SECONDS_A_STEP = 1.0
"""A step ends after the round in which it passes this, so that a slow bot is still checked quickly."""


_MATTA = "Kd"
_SEVEN_AND_A_HALF = "Jc Js 7b"
"""Heads-up, for the first seat to play if it hits."""
_OWN_FILES = tr_later(
    "To bring files of your own, put them in a folder with bot.py, and name that folder, not the file."
)
_NOTEBOOK = tr_later(
    "That line works only in a notebook. Delete the lines that start with % or !, "
    "and the calls of get_ipython() and display() that an export leaves."
)
_NOTEBOOK_NAME = re.compile(r"name '(get_ipython|display)' is not defined|No module named '(google\.colab|IPython)")
_MAGIC_LINE = re.compile(r"^\s*[%!].*\n.*\^.*\n\w+Error", re.MULTILINE)
_BY_SIGN = {
    "SyntaxError": tr_later("Correct that line; Python cannot read the file."),
    "IndentationError": tr_later("Correct the indentation of that line."),
    "TabError": tr_later("Indent with spaces only."),
    "defines no play": tr_later('Define it: def play(view): return "hit" if view.total < 5 else "stand"'),
    "takes 0 positional arguments but 1": tr_later("The function lacks its parameter. For play and bet, that is view."),
    "EOFError: EOF when reading a line": tr_later(
        "A bot has no keyboard, so remove input(). To use breakpoint(), add --debug."
    ),
    "BdbQuit": tr_later("Remove breakpoint(), or add --debug to use it."),
    "MemoryError": tr_later("Keep less in memory."),
    "start_seconds": tr_later("Do less when the file is loaded, and look for a loop that never ends."),
}


def check(
    bot: BotChoice,
    *,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    debug: bool = False,
    progress: Listener | None = None,
) -> "CheckResult":
    """Play the bot's real, sandboxed process through both games and roles. A bot that fails is no error.

    Args:
        bot: A Python file, a folder, a bot's name, or a dict shaped like an entry of a league file's `bots`.
        config: A league file, or a dict shaped like one, for its variants and limits.
        variant: The name of a variant, or a dict shaped like one. The check then plays only that one.
        debug: Whether to stop the clock, and let the bot's `print` and `breakpoint()` use the terminal.
        progress: Is called with each `Notice` and `Progress`. Its `so_far` is the step that has just ended.
    """
    with new_job(progress) as job:
        file = LeagueFile(config)
        return check_found(job, find_bot(bot, file), file, variant, debug=debug, is_named=True)


class CheckedStep(Struct, kw_only=True):
    """How the bot did in one step. As JSON, these fields are public."""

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

    @property
    def place(self) -> str:
        """Where the bot got to, in English. One that could not start never came to its step."""
        return _NOT_RUNNING.get(self.fault.situation, self.title) if self.fault else self.title

    @property
    def was_played(self) -> bool:
        return not (self.fault and self.fault.situation in _NOT_RUNNING)


class CheckResult(Struct, Result, kw_only=True):
    """What `check` found. As JSON, these fields are public."""

    bot: str
    passed: bool
    steps: list[CheckedStep]
    warnings: list[str]
    """What does not fail the bot, but may hurt it in a league."""

    def __str__(self) -> str:
        return "\n".join([check_heading(self.bot), *map(step_text, self.steps), check_ending(self)])

    def _tables(self) -> dict[str, TextTable]:
        ok = trc("a step of a check", "ok")
        rows = [
            [retell(step.title), retell(step.fault.message) if step.fault else ok, retell(step.advice or "")]
            for step in self.steps
        ]
        rows += [[trc("a step of a check", "warning"), retell(warning), ""] for warning in self.warnings]
        headers = [trc("column of a check", "step"), trc("column", "result"), tr("what to change")]
        return {_verdict(self).removesuffix("."): TextTable(headers, rows)}


def check_found(
    job: Job,
    bot: Bot,
    file: LeagueFile,
    variant: VariantChoice | None,
    *,
    debug: bool = False,
    is_named: bool = False,
) -> CheckResult:
    """Each event's task is the bot's name. The number of steps is known only at the end."""
    league, numbers = choose(file, variant), itertools.count(1)
    job.check_sandbox(league, () if is_named else [bot])

    def on_step(step: CheckedStep) -> None:
        done = next(numbers)
        job.advance(bot.name, done, done + 1, step)

    job.advance(bot.name, 0, 1)
    has_variants = file.is_given or not isinstance(variant, str | None)
    return check_bot(
        bot, league, conditions=conditions_of(league, debug=debug), with_its_variants=has_variants, on_step=on_step
    )


def check_bot(
    bot: Bot,
    league: League,
    *,
    conditions: Conditions,
    with_its_variants: bool,
    on_step: Callable[[CheckedStep], None] | None = None,
) -> CheckResult:
    """`on_step` is called as each step ends. A bot that fails is a result, and no error."""
    trials: list[_Trial] = []
    checked: list[CheckedStep] = []
    for step in _steps_for(league, with_its_variants=with_its_variants):
        trials.append(trial := _try(bot, step, conditions))
        checked.append(_checked(bot, trial, checked))
        if on_step:
            on_step(checked[-1])
        if trial.record.disqualified_for or trial.record.by_the_clock:  # It cannot start, or it hangs.
            break
    passed = all(step.passed for step in checked)
    warnings = []
    if passed and not conditions.debug:
        warnings = [*_slowness(trials, conditions), *_chance(bot, trials, conditions)]
    return CheckResult(bot=bot.name, passed=passed, steps=checked, warnings=warnings)


# The steps


@dataclass(frozen=True, slots=True)
class _Step:
    title: str
    variant: Variant
    seat: int = 0
    top_cards: str = ""
    """The first cards of every odd round."""
    first_dealer: int | None = None
    """Without one, each seat deals first in some of the games."""
    chips: int | None = None
    """What the bot has left, if not all that it started with."""


def _steps_for(league: League, *, with_its_variants: bool) -> list[_Step]:
    """A bot is held only to the rules of its league. Without a league, it must cope with all the rules."""
    if with_its_variants:
        return _own_steps(league.variants)
    games = {variant.rules.game for variant in league.variants}
    return [step for step in _general_steps() if step.variant.rules.game in games]


def _general_steps() -> list[_Step]:
    def step(title: str, game: str, seat: int = 0, top: str = "", **options: object) -> _Step:
        variant = Variant(title, make_rules(game, **options))
        return _Step(title, variant, seat=seat, top_cards=top, first_dealer=None if "seats" in options else 1)

    return [
        step(tr_kept("the points game"), "points", extra_play="none"),
        step(tr_kept("extra plays"), "points", top=_SEVEN_AND_A_HALF),
        step(tr_kept("the bank game, as a player"), "bank", matta="none", bank_passes="never"),
        step(tr_kept("the bank game, as the bank"), "bank", seat=1, matta="none", bank_passes="never"),
        step(tr_kept("the matta"), "bank", top=_MATTA),
        step(tr_kept("a bet after the first card"), "bank", bet_after_first_card=True, matta="whole"),
        step(tr_kept("few chips left"), "bank", chips=15),
        step(tr_kept("a full table at the points game"), "points", seat=5, seats=8, rounds=8),
        step(tr_kept("a full table at the bank game"), "bank", seat=9, seats=12, rounds=12, show_exact=True),
    ]


def _own_steps(variants: Sequence[Variant]) -> list[_Step]:
    steps = [
        _Step(tr_kept("the variant {name}", name=each.name), each, top_cards=_rare_cards(each.rules))
        for each in variants
    ]
    for variant in variants:
        rules = variant.rules
        few = (3 * rules.min_bet) // 2
        if rules.facts.has_bank and rules.chips - (rules.rounds - 1) * rules.max_bet <= few < rules.max_bet:
            return [
                *steps,
                _Step(tr_kept("few chips left in {name}", name=variant.name), variant, chips=min(few, rules.chips)),
            ]
    return steps


def _rare_cards(rules: Rules) -> str:
    """The matta for the first to play, or else a figure with a 7 to come."""
    figures = [rank + suit for rank in "JNK" for suit in SUITS]
    return _MATTA if rules.has_matta else " ".join([*figures[: rules.seats], "7b"])


class _StackedDeck(ShuffledDeck):
    """Every odd round starts with the step's top cards, and the lot goes as the step says."""

    def __init__(self, games: int, step: _Step) -> None:
        super().__init__([b"check"], games, step.variant.rules)
        self._step = step
        self._stacked: list[list[int]] = [[] for _ in range(games)]

    def shuffle(self, games: Ints, rounds: Ints | int, again: Ints | int = 0) -> None:
        super().shuffle(games, rounds, again)
        for game, number, is_again in np.broadcast(games, rounds, again):
            codes = self._step.top_cards.split() if number % 2 and not is_again else []
            top = self._lot(game) if number == LOT else [INDEX[code] for code in codes]
            self._stacked[game] = top[::-1]
            self.restock(game, [card for card in DECK if card not in top])

    def _lot(self, game: int) -> list[int]:
        seats, dealer = self._step.variant.rules.seats, self._step.first_dealer
        winner = game % seats if dealer is None else dealer
        return [DECK[-1] if seat == winner else DECK[seat] for seat in range(seats)]

    def draw(self, games: Ints) -> Ints:
        is_stacked = np.array([bool(self._stacked[game]) for game in games], dtype=bool)
        cards = np.empty(len(games), dtype=np.uint8)
        cards[is_stacked] = [self._stacked[game].pop() for game in games[is_stacked]]
        cards[~is_stacked] = super().draw(games[~is_stacked])
        return cards


# Playing a step


@dataclass(frozen=True, slots=True)
class _Trial:
    """A step, played."""

    step: _Step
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


def _try(bot: Bot, step: _Step, conditions: Conditions, settlements: int | None = None) -> _Trial:
    rules = step.variant.rules
    setting = Setting(rules, step.variant.rank_by, bot.params, "check")
    state = new_games(rules, _StackedDeck(_GAMES, step))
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
        with speaking(ENGLISH):
            step.advice = advice(bot, fault)
        step.call = None if fault.game is None or bot.command else trial.call
        step.is_repeat = any(other.fault and other.fault.message == fault.message for other in earlier)
    return step


def _slowness(trials: Sequence[_Trial], conditions: Conditions) -> Iterator[str]:
    decisions = sum(trial.record.decisions for trial in trials)
    seconds = sum(trial.record.seconds for trial in trials) / max(1, decisions)
    limit = conditions.limits.average_seconds
    if seconds <= limit / 2:
        return
    if seconds > limit:
        text = tr_later("The bot is slow: {ms:.1f} ms a move is over the limit of {limit:g} ms (average_seconds).")
    else:
        text = tr_later("The bot is slow: {ms:.1f} ms a move is near the limit of {limit:g} ms (average_seconds).")
    risk = tr_kept("A league disqualifies a bot that is over it.")
    yield " ".join([tr_kept(text, ms=1000 * seconds, limit=1000 * limit), risk])


def _chance(bot: Bot, trials: Sequence[_Trial], conditions: Conditions) -> Iterator[str]:
    """Plays the longest step of each game again."""
    longest = {
        trial.step.variant.rules.game: trial for trial in sorted(trials, key=lambda trial: trial.record.decisions)
    }
    for first in longest.values():
        if _try(bot, first.step, conditions, first.settlements).moves != first.moves:
            yield tr_kept(
                "The bot is not reproducible: it was given the same cards twice, and played them differently. "
                "For random choices use view.rng or the random module, and not the clock or the system."
            )
            return


# The wording


def check_heading(bot: str) -> str:
    return tr("Checking {bot}", bot=printable(bot))


def step_text(step: CheckedStep) -> str:
    ok, failed = trc("a step of a check", "ok"), trc("a step of a check", "FAILED")
    mark = f"  {failed if step.fault else ok:<{max(len(ok), len(failed))}}  "
    title = printable(retell(step.place))
    if step.fault is None:
        return mark + trn("{step} ({n:,} decision)", "{step} ({n:,} decisions)", step.decisions, step=title)
    if step.is_repeat:
        return mark + tr("{step}, in the same way", step=title)
    details = [fault_text(step.fault, _wrapped)]
    if step.was_played:
        details += failure_context(step, _wrapped)
    if step.advice:
        words, *code = re.split(" (?=def play)", tr("What to change: {advice}", advice=retell(step.advice)))
        details += [_wrapped(words), *(f"  {line}" for line in code)]
    return "\n".join([mark + title, textwrap.indent("\n".join(details), _DETAIL)])


def _wrapped(words: str) -> str:
    """Never for code, which must work when it is copied."""
    width = WIDTH - len(_DETAIL)
    return textwrap.fill(words, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def failure_context(step: CheckedStep, wrap: Callable[[str], str] = str) -> list[str]:
    """The rules under which the bot failed, and how to meet that situation again."""
    lines = []
    if step.rules:
        lines.append(wrap(tr("The rules: {rules}", rules=describe_rules(make_rules(**step.rules)))))
    if step.call:
        lines.append(tr("To test it: {code}", code="view = " + printable(step.call)))
    return lines


def warning_text(warning: str) -> str:
    return tr("Warning: {message}", message=retell(warning))


def check_ending(check: CheckResult) -> str:
    """The warnings, and whether the bot passes."""
    return "\n".join([*(paragraph(warning_text(warning), "  ") for warning in check.warnings), _verdict(check)])


def _verdict(check: CheckResult) -> str:
    bot = printable(check.bot)
    return tr("{bot} passes.", bot=bot) if check.passed else tr("{bot} fails the check.", bot=bot)


def failure_of(check: CheckResult) -> ArenaError:
    """The error for a bot that had to pass. In a traceback, it shows the whole check."""
    error = ArenaError(_verdict(check))
    error.add_note(str(check))
    return error


def advice(bot: Bot, fault: Fault) -> str | None:
    """None where we know nothing that would help."""
    if fault.kind == "illegal":
        return tr_kept("Give one of the allowed answers in this situation too.")
    if bot.command or bot.refusal or "The sandbox " in fault.message:
        return None
    return _for_the_error(bot, fault) or (None if fault.game is None else _for_a_decision(fault))


def _for_the_error(bot: Bot, fault: Fault) -> str | None:
    message = fault.message
    if _NOTEBOOK_NAME.search(message) or ("SyntaxError" in message and _MAGIC_LINE.search(fault.trace)):
        return _NOTEBOOK
    if missing := re.search(r"'View' object has no attribute '(\w+)'", message):
        return suggest(missing[1], (name for name in dir(View) if not name.startswith("_")))
    if "ModuleNotFoundError" in message:
        if bot.file:
            return " ".join([tr_kept("Import only what is installed with arena."), _OWN_FILES])
        return tr_kept("Import only what is installed with arena, or is in the folder.")
    if "FileNotFoundError" in message:
        return _OWN_FILES if bot.file else tr_kept("Put the file in the bot's folder, and give its path from there.")
    return next((text for sign, text in _BY_SIGN.items() if sign in message), None)


def _for_a_decision(fault: Fault) -> str | None:
    if fault.kind == "error":
        return tr_kept("Change that line, so that it also works in this situation.")
    if fault.kind == "timeout":
        return tr_kept("Look for a loop that never ends, or do less in one move.")
    if fault.kind == "crash" and "exited with status" in fault.message:
        return tr_kept("Return an answer; do not end the process.")
    return None
