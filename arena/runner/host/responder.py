"""Puts each view of a request to the bot's own functions, one by one or as a batch."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from time import perf_counter
from types import ModuleType
from typing import Any

from arena.game.batches import Views
from arena.game.moves import HIT, STAND, IllegalAnswer, describe_answer, read_action, read_bet, read_move
from arena.game.protocol import FLUSH_SECONDS, Answer, Failure
from arena.game.rules.hands import Ask
from arena.game.view import PackedViews, Setting, View, handles, views
from arena.language import tr_kept, trn_kept
from arena.runner.host.loader import explain, own_trace, owner_of

_MOVES: dict[object, Answer] = {0: STAND, 1: HIT, STAND: STAND, HIT: HIT}
_ASKS: tuple[Ask, ...] = ("play", "bet", "round_over")
_TRACES = 5
_FAILURES_PER_REPLY = 200
"""Keeps a reply full of error messages under the protocol's size limit."""
MOST_IN_A_BATCH = 256
"""`move_seconds` limits each call of `play_batch`, so a batch must not grow with the match."""


def read_batch(ask: Ask, returned: Any, views: Views) -> list[Answer]:
    """An answer for each view. One bad answer is one fault, and the wrong number of them is a fault for each."""
    answers = _as_list(returned)
    if answers is None or len(answers) != len(views):
        return [Failure("illegal", _not_one_each(f"{ask}_batch", returned, answers, len(views)))] * len(views)
    if ask == "play":
        try:
            return list(map(_MOVES.__getitem__, answers))
        except (KeyError, TypeError):
            return [_checked(ask, answer, views, row) for row, answer in enumerate(answers)]
    least = views._setting.rules.min_bet
    return [
        bet if type(bet) is int and bet == least else _checked(ask, bet, views, row) for row, bet in enumerate(answers)
    ]


def _not_one_each(function: str, returned: Any, answers: list[Any] | None, views: int) -> str:
    if answers is None:
        what = tr_kept(
            "{function} returned {answer} for {views:,} views.",
            function=function,
            answer=describe_answer(returned),
            views=views,
        )
    else:
        what = trn_kept(
            "{function} returned {n:,} answer for {views:,} views.",
            "{function} returned {n:,} answers for {views:,} views.",
            len(answers),
            function=function,
            views=views,
        )
    return " ".join([what, tr_kept("Return a list or array with one for each.")])


def _as_list(returned: Any) -> list[Any] | None:
    if hasattr(returned, "reshape") and hasattr(returned, "tolist"):  # An array, perhaps as one column.
        return list(returned.reshape(-1).tolist())
    is_list = isinstance(returned, Iterable) and not isinstance(returned, str | bytes | Mapping | Set)
    return list(returned) if is_list else None


def _checked(ask: Ask, answer: object, views: Views, row: int) -> Answer:
    try:
        return read_action(answer) if ask == "play" else read_bet(answer, views[row].min_bet, views[row].max_bet)
    except IllegalAnswer as error:
        message = tr_kept("For one view, {error}", error=error)
        if ask == "bet":
            message += " " + tr_kept("views.bets(actions) turns actions into chips.")
        return Failure("illegal", message.encode(errors="backslashreplace").decode())


class Responder:
    def __init__(self, module: ModuleType, setting: Setting, folder: str) -> None:
        self._owners = {ask: owner for ask in _ASKS if (owner := owner_of(module, ask))}
        self._batch_owners = {
            ask: owner for ask in _ASKS[:2] if ask not in self._owners and (owner := owner_of(module, f"{ask}_batch"))
        }
        self._setting = setting
        self._folder = folder
        self._instances: dict[int, Any] = {}
        self._batch_instance: Any = None
        self._failures = 0
        self.asks = frozenset([*self._owners, *self._batch_owners])

    def forget(self, games: Iterable[int]) -> None:
        """New games will come under these numbers."""
        if self._instances:
            for game in games:
                self._instances.pop(game, None)

    def replies(self, packed: PackedViews) -> Iterator[list[Answer]]:
        """The answers in order, in pieces, so that the referee can tell a long batch from a hang."""
        return self._by_batches(packed) if packed.ask in self._batch_owners else self._one_by_one(packed)

    def _one_by_one(self, packed: PackedViews) -> Iterator[list[Answer]]:
        decide = self._function(packed)
        is_play = packed.ask == "play"
        answers: list[Answer] = []
        due = perf_counter() + FLUSH_SECONDS
        for view in views(self._setting, packed):
            try:
                answer = decide(view)
                # Python interns these two literals, so nearly every move passes on the identity test.
                if not (is_play and (answer is HIT or answer is STAND)):
                    answer = _read(packed.ask, answer, view)
            except Exception as error:
                answer = self._failure(error)
                if self._failures % _FAILURES_PER_REPLY == 0:
                    due = 0
            answers.append(answer)
            if perf_counter() > due:
                yield answers
                answers = []
                due = perf_counter() + FLUSH_SECONDS
        if answers:
            yield answers

    def _by_batches(self, packed: PackedViews) -> Iterator[list[Answer]]:
        """A batch that raises is tried again in halves, so that only the views that cause it are faults."""
        whole, answers = Views(self._setting, packed), list[Answer]()
        due = perf_counter() + FLUSH_SECONDS
        to_ask = [range(len(whole))[start : start + MOST_IN_A_BATCH] for start in range(0, len(whole), MOST_IN_A_BATCH)]
        while to_ask:
            rows = to_ask.pop(0)
            part = whole._part(rows.start, rows.stop)
            try:
                given = read_batch(packed.ask, self._batch_function(packed.ask)(part), part)
            except Exception as error:
                if len(rows) > 1 and type(error).__name__ != "BdbQuit":  # That is the author leaving the debugger.
                    to_ask[:0] = rows[: len(rows) // 2], rows[len(rows) // 2 :]
                    continue
                given = [self._failure(error)] * len(rows)
            answers += given
            if perf_counter() > due or Failure in map(type, given):
                yield answers
                answers = []
                due = perf_counter() + FLUSH_SECONDS
        if answers:
            yield answers

    def _batch_function(self, ask: Ask) -> Callable[[Views], Any]:
        """A batch spans many games, so one instance of a class serves them all."""
        bot = self._batch_owners[ask]
        if isinstance(bot, type):
            bot = self._batch_instance = bot() if self._batch_instance is None else self._batch_instance
        function: Callable[[Views], Any] = getattr(bot, f"{ask}_batch")
        return function

    def _function(self, packed: PackedViews) -> Callable[[View], Any]:
        bot, instances, ask = self._owners[packed.ask], self._instances, packed.ask
        if not isinstance(bot, type):
            function: Callable[[View], Any] = getattr(bot, ask)
            return function
        games = iter(handles(packed))

        def ask_this_games_instance(view: View) -> Any:
            game = next(games)
            if game not in instances:
                instances[game] = bot()
            return getattr(instances[game], ask)(view)

        return ask_this_games_instance

    def _failure(self, error: Exception) -> Failure:
        self._failures += 1
        if isinstance(error, IllegalAnswer):
            return Failure("illegal", str(error).encode(errors="backslashreplace").decode())
        trace = own_trace(error, self._folder) if self._failures <= _TRACES else ""
        return Failure("error", explain(error, self._folder), trace)


def _read(ask: Ask, answer: object, view: View) -> Answer:
    if ask == "bet":
        return read_bet(answer, view.min_bet, view.max_bet)
    return read_move(answer) if ask == "play" else None
