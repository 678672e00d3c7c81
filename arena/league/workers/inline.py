"""Matches played in the caller's own process, and the bots that are its own functions and classes."""

import inspect
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import chain
from types import SimpleNamespace
from typing import Any

from msgspec import structs

from arena.errors import UsageError
from arena.game.protocol import Answer
from arena.game.view import PackedViews, Setting
from arena.language import ENGLISH, speaking
from arena.league.match import MatchRecord, MatchSpec
from arena.league.referee import run_match, run_matches
from arena.league.seats import Player
from arena.league.workers.executors import Workers
from arena.runner.bot import Bot, Conditions, SeatRecord
from arena.runner.host.loader import owner_of
from arena.runner.host.responder import Responder
from arena.runner.player import BotPlayer
from arena.runner.snapshot import BotFile, with_files

_SOURCE_FILE = "source.txt"


class InlineBot(Bot, frozen=True):
    """A bot with no files. It gets no process, clock or sandbox."""

    module: Any = None
    """Has what a bot's file would define: `play` and the others, or a class `Bot`."""


def inline_bot(code: Any, name: str | None = None, params: dict[str, Any] | None = None) -> InlineBot:
    """`code` is a `play` function, or a class, object or module that has one. Its name alone decides its cards."""
    module = code
    if isinstance(code, type):
        module = SimpleNamespace(Bot=code)
    elif callable(code) and not hasattr(code, "play"):
        module = SimpleNamespace(play=code)
    if not (owner_of(module, "play") or owner_of(module, "play_batch")):
        raise UsageError(f"{code!r} is not a bot. Give a path, a name, a play function, or a class with that method.")
    name = name or own_name(code)
    return InlineBot(name, fingerprint=name, snapshot="", params=params or {}, module=module)


def own_name(code: object) -> str:
    name: str = getattr(code, "__name__", type(code).__name__)
    return name.strip("<>")


def with_source(bot: InlineBot, code: Any) -> Bot:
    """The bot with a snapshot for a run to store. That is only a record: it lacks all that the code refers to.

    It has the bot's name in it, or closures that share their source would count as copies of one bot.
    """
    try:
        source = inspect.getsource(code)
    except (OSError, TypeError):
        source = "# Python does not know its source.\n"
    text = f"# {bot.name!r} played in the caller's process.\n{source}"
    return with_files(structs.replace(bot, file=_SOURCE_FILE), [BotFile(_SOURCE_FILE, text.encode(errors="replace"))])


def has_functions(bots: Iterable[Bot]) -> bool:
    return any(isinstance(bot, InlineBot) for bot in bots)


class InlinePlayer:
    """An `InlineBot` in a seat."""

    def __init__(self, bot: InlineBot, setting: Setting) -> None:
        self._responder = Responder(bot.module, setting, folder="\0")  # No path starts so, and none is shortened.
        self.record = SeatRecord(bot.name)
        self.asks = self._responder.asks
        self.forget = self._responder.forget
        self.log = b""

    def answer(self, packed: PackedViews) -> list[Answer]:
        with speaking(ENGLISH):  # As in a bot's own process: an error that arena raises in the bot is stored.
            return list(chain.from_iterable(self._responder.replies(packed)))


def seated(bot: Bot, seat: int, setting: Setting, conditions: Conditions) -> AbstractContextManager[Player]:
    """Any kind of bot in a seat, for as long as the block lasts."""
    if isinstance(bot, InlineBot):
        return nullcontext(InlinePlayer(bot, setting))
    return BotPlayer(bot, seat, setting, conditions)


def play_inline(spec: MatchSpec) -> MatchRecord:
    return run_match(spec, seated)


class InlineWorkers(Workers):
    """One job, in this very process, which also keeps the terminal for a bot's debugger."""

    def __init__(self, processes_at_once: int = 0) -> None:
        super().__init__(1, processes_at_once)

    def room(self) -> int:
        return 1

    def submit(self, specs: Sequence[MatchSpec]) -> Future[list[MatchRecord]]:
        return self.call(partial(run_matches, specs, seated))
