"""Matches played in the caller's own process, and the bots that are its own functions and classes."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from arena.game.protocol import Answer
from arena.game.view import PackedViews, Setting
from arena.league.match import MatchRecord, MatchSpec
from arena.league.referee import run_match, run_matches
from arena.league.seats import Player
from arena.league.workers.executors import Workers
from arena.runner.bot import Bot, Conditions, SeatRecord
from arena.runner.host.responder import Responder
from arena.runner.player import BotPlayer


class InlineBot(Bot, frozen=True):
    """A bot with no files. It gets no process, clock or sandbox."""

    module: Any = None
    """Has what a bot's file would define: `play` and the others, or a class `Bot`."""


class InlinePlayer:
    def __init__(self, bot: InlineBot, setting: Setting) -> None:
        self._responder = Responder(bot.module, setting, folder="\0")  # No path starts so, and none is shortened.
        self.record = SeatRecord(bot.name)
        self.asks = self._responder.asks
        self.forget = self._responder.forget
        self.log = b""

    def answer(self, packed: PackedViews) -> list[Answer]:
        return [answer for answers in self._responder.replies(packed) for answer in answers]


def seated(bot: Bot, seat: int, setting: Setting, conditions: Conditions) -> AbstractContextManager[Player]:
    """Any kind of bot in a seat, for as long as the block lasts."""
    if isinstance(bot, InlineBot):
        return nullcontext(InlinePlayer(bot, setting))
    return BotPlayer(bot, seat, setting, conditions)


def play_inline(spec: MatchSpec) -> MatchRecord:
    return run_match(spec, seated)


class InlineWorkers(Workers):
    """One match at a time in this process, which also keeps the terminal for a bot's debugger."""

    def __init__(self) -> None:
        super().__init__(1)

    def room(self) -> int:
        return 1

    def submit(self, specs: Sequence[MatchSpec]) -> Future[list[MatchRecord]]:
        return self.call(partial(run_matches, specs, seated))
