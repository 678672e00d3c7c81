"""One game of a person against bots, which the league's referee plays in a thread of its own.

A game is its seed and its answers, the bots' too. Given those so far, the referee plays them again with no process,
and goes on from there. So a game may be dropped at any moment, and taken up later.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from typing import Final

from msgspec import structs

from arena.coach.table.steps import Json, Step, Watcher
from arena.errors import UsageError
from arena.game.moves import HIT, STAND
from arena.game.protocol import Answer
from arena.game.rules.deck import deck_for_matches
from arena.game.rules.game import new_games
from arena.game.rules.hands import Ask
from arena.game.rules.options import Rules
from arena.game.rules.transcript import Recorder
from arena.game.view import PackedViews, Setting, View, views
from arena.language import tr
from arena.league.match import MatchRecord, pack_results, pack_transcript
from arena.league.model import Variant
from arena.league.referee import play_in_lockstep
from arena.league.schedule.matches import derive
from arena.league.seats import Seats, meaning_of
from arena.runner.bot import Bot, Conditions, Fault, SeatRecord
from arena.runner.launcher import SharedLauncher
from arena.runner.player import BotPlayer

PERSON: Final = 0
"""The person's seat. The first dealer is drawn by lot, so it is as good as any."""
FAULT: Final = "fault"
OUT: Final = "out"
"""In place of a bot's answer: it gave a bad one, or it is gone for the rest of the game."""
IDLE_SECONDS = 120.0
MOST_MOVE_SECONDS, MOST_START_SECONDS = 3.0, 20.0
"""Someone is waiting, whatever the league allows."""
Given = str | int
_TURNS_WAITED_FOR = 4
_launcher = SharedLauncher()


@dataclass(frozen=True, slots=True)
class Rival:
    bot: Callable[[], Bot]
    """It is called in the game's thread when the bot is first needed, and may take long."""
    conditions: Conditions


@dataclass(frozen=True, slots=True)
class Moment:
    """The game when it waits for the person or for a bot's turn, or when it is over."""

    answers: tuple[Given, ...]
    """Never for the person's eyes: their number tells of a hidden bust."""
    steps: tuple[Step, ...]
    sheet: tuple[Json, ...]
    turn: int
    """How many answers the person has given."""
    last_move: int
    """How many steps there were when they gave the last."""
    faulty: frozenset[int]
    out: frozenset[int]
    """Both as of the last settled round: a bot that is known to have failed after a card is known not to be bust."""
    acting: int | None
    asked: PackedViews | None = None
    """What the person is asked, if they are."""
    record: MatchRecord | None = None
    """Once it is over. It names no bot."""

    @property
    def is_waiting(self) -> bool:
        return self.asked is None and self.record is None


class StaleMove(UsageError):
    def __init__(self) -> None:
        super().__init__(tr("The game has moved on, so that move was not played."))


class Dropped(Exception):
    """The game's thread has ended early. Make another `LiveGame` from the answers."""


class LiveGame:
    """It ends its thread and its bots when it is over, dropped, or left alone for `IDLE_SECONDS`."""

    def __init__(self, variant: Variant, seed: str, answers: Sequence[Given], rivals: Sequence[Rival | None]) -> None:
        """`rivals` sit after the person. None is a bot that no longer exists."""
        self.variant = variant
        self.used = time.monotonic()
        self.failure: Exception | None = None
        """What ended it, if the machine or arena itself has failed."""
        self._seed, self._rivals = seed, rivals
        self._changed = threading.Condition()
        self._moment: Moment | None = None
        self._is_dropped = False
        self._thread = threading.Thread(target=self._run, args=[answers], daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    @property
    def is_dropped(self) -> bool:
        return self._is_dropped

    def moment(self, patience: float) -> Moment:
        """The latest, once no bot is waited for, or one has kept it waiting for so many seconds."""
        with self._changed:
            self.used = time.monotonic()
            self._changed.wait_for(lambda: self._moment or self._is_dropped)
            for _ in range(_TURNS_WAITED_FOR):
                before = self._moment
                if self._changed.wait_for(self._is_at_rest, patience) or self._moment is before:
                    break
            if self._is_dropped or self._moment is None:
                raise Dropped
            return self._moment

    def answer(self, turn: int, written: str) -> None:
        """The person's answer of that number, which is played once however often it comes."""
        with self._changed:
            now = self.moment(0)
            if now.asked is None or turn != now.turn:
                raise StaleMove
            answers = (*now.answers, _read(written, now.asked.ask, view_of(self.variant, now.asked)))
            self._moment = replace(now, answers=answers, turn=turn + 1, last_move=len(now.steps), asked=None)
            self._changed.notify_all()

    def drop(self) -> None:
        with self._changed:
            self._is_dropped = True
            self._changed.notify_all()

    def _is_at_rest(self) -> bool:
        return self._is_dropped or not (self._moment and self._moment.is_waiting)

    def _run(self, answers: Sequence[Given]) -> None:
        try:
            with suppress(Dropped), ExitStack() as stack:
                _Dealer(self.variant, self._seed, answers, self._rivals, stack, self._show).play()
        except Exception as error:
            self.failure = error
        if not (self._moment and self._moment.record):
            self.drop()

    def _show(self, moment: Moment) -> Given:
        """If it asks the person, this waits for their answer."""
        with self._changed:
            if self._moment is None or not moment.is_waiting:
                self._changed.notify_all()
            self._moment = moment
            while self._moment.asked and not self._is_dropped:
                self._is_dropped = (left := self.used + IDLE_SECONDS - time.monotonic()) <= 0
                self._changed.wait(max(0, left))
            if self._is_dropped:
                raise Dropped
            return self._moment.answers[-1] if moment.asked else ""


def view_of(variant: Variant, packed: PackedViews) -> View:
    return next(views(Setting(variant.rules, variant.rank_by), packed))


def _read(written: str, ask: Ask, view: View) -> Given:
    words = written.strip().lower()
    if ask == "play":
        if words not in (HIT, STAND):
            raise UsageError(tr("Hit or stand."))
        return words
    if not (words.isdecimal() and len(words) < 20 and view.min_bet <= int(words) <= view.max_bet):
        raise UsageError(tr("Bet whole chips from {low} to {high}.", low=view.min_bet, high=view.max_bet))
    return int(words)


class _Dealer:
    """Answers for every seat: from the record while that lasts, and then by asking."""

    def __init__(
        self,
        variant: Variant,
        seed: str,
        answers: Sequence[Given],
        rivals: Sequence[Rival | None],
        stack: ExitStack,
        show: Callable[[Moment], Given],
    ) -> None:
        self._rules = rules = variant.rules
        self._show = show
        self._recorded, self._answers = deque(answers), list[Given]()
        self._state = new_games(rules, deck_for_matches([bytes.fromhex(derive(seed, "deck"))], 1, rules))
        self._watcher, self._recorder = Watcher(self._state, PERSON), Recorder(self._state)
        if any(rivals):
            stack.enter_context(_launcher.borrowed())
        self._bots = {
            seat: stack.enter_context(_LazyBot(rival, seat, variant, derive(seed, "rng", seat)))
            for seat, rival in enumerate(rivals, PERSON + 1)
        }
        self._turn = self._last_move = 0
        self._faulty, self._out = set[int](), set[int]()
        self._known_faulty = self._known_out = frozenset[int]()

    def play(self) -> None:
        state, rules = self._state, self._rules
        state.start(state.all)
        for _ in play_in_lockstep(state, [Seats(rules, [_Seat(self._answer) for _ in range(rules.seats)])]):
            pass
        record = MatchRecord("", "", "", 0, 1, 0, [])
        record.results = pack_results(state.table.by_seat(state.table.scores) - rules.starting_score)
        record.transcript = pack_transcript(self._recorder.transcript())
        self._show(replace(self._now(None), record=record))

    def _answer(self, packed: PackedViews) -> Answer:
        seat, bot = packed.seat, self._bots.get(packed.seat)
        if packed.ask == "round_over":
            self._known_faulty, self._known_out = frozenset(self._faulty), frozenset(self._out)
            if bot:
                bot.missed.append(packed)
            return None
        if seat in self._out:
            return _referees_move(packed.ask, self._rules)
        if self._recorded:
            given = self._recorded.popleft()
            if bot:
                bot.missed.append(packed)
        elif bot:
            # A turn is shown whole: a bot that is seen to think again after a card is seen not to be bust.
            if packed.ask == "bet" or self._state.table.sizes[seat] == 1:
                self._show(self._now(seat))
            given = bot.answer(packed)
        else:
            given = self._show(replace(self._now(seat), asked=packed))
        self._answers.append(given)
        if not bot:
            self._turn, self._last_move = self._turn + 1, len(self._watcher.steps)
        if given in (FAULT, OUT):
            (self._out if given == OUT else self._faulty).add(seat)
            return _referees_move(packed.ask, self._rules)
        return given

    def _now(self, acting: int | None) -> Moment:
        return Moment(
            answers=tuple(self._answers),
            steps=tuple(self._watcher.steps),
            sheet=tuple(self._watcher.sheet),
            turn=self._turn,
            last_move=self._last_move,
            faulty=self._known_faulty,
            out=self._known_out,
            acting=acting,
        )


def _referees_move(ask: Ask, rules: Rules) -> Given:
    return rules.min_bet if ask == "bet" else STAND


class _Seat:
    """A `Player` for the referee."""

    asks: frozenset[Ask] = frozenset(["play", "bet", "round_over"])
    log = b""

    def __init__(self, answer: Callable[[PackedViews], Answer]) -> None:
        self.record = SeatRecord("")
        self._answer = answer

    def answer(self, packed: PackedViews) -> list[Answer]:
        return [self._answer(packed)]


class _LazyBot(ExitStack):
    """Its process starts when it is first asked something new. One that hangs or crashes is not started again."""

    def __init__(self, rival: Rival | None, seat: int, variant: Variant, rng_key: str) -> None:
        super().__init__()
        self.missed: list[PackedViews] = []
        """It is put through these before its next decision, so that it remembers the game as if it had never left."""
        self._rival, self._seat, self._variant, self._rng_key = rival, seat, variant, rng_key
        self._player: BotPlayer | None = None

    def answer(self, packed: PackedViews) -> Given:
        if self._rival is None:
            return OUT
        player = self._player = self._player or self._start(self._rival)
        requests, self.missed = [*self.missed, packed], []
        answers: Sequence[Answer | Fault] = []
        for request in requests:
            answers = player.answer(request) if request.ask in player.asks else []
            if player.record.disqualified_for or (answers and isinstance(answers[0], Fault)):  # Of its process.
                self.close()
                return OUT
        view = view_of(self._variant, packed)
        if not answers:
            return view.min_bet
        meaning = meaning_of(packed.ask, answers[0], view.min_bet, view.max_bet)
        return meaning if isinstance(meaning, str | int) else FAULT

    def _start(self, rival: Rival) -> BotPlayer:
        bot, limits = rival.bot(), rival.conditions.limits
        limits = structs.replace(
            limits,
            move_seconds=min(limits.move_seconds, MOST_MOVE_SECONDS),
            start_seconds=min(limits.start_seconds, MOST_START_SECONDS),
        )
        setting = Setting(self._variant.rules, self._variant.rank_by, bot.params, self._rng_key)
        return self.enter_context(BotPlayer(bot, self._seat, setting, structs.replace(rival.conditions, limits=limits)))
