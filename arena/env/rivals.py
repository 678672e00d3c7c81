"""Those who sit in the learner's other seats."""

import shutil
import sys
import weakref
from collections.abc import Iterator, Sequence
from contextlib import chdir
from pathlib import Path
from tempfile import mkdtemp
from types import ModuleType
from typing import Any

import numpy as np

from arena.api.packer import pack_showdown, pack_views
from arena.config.lookup import AnyBot, find_any_bot
from arena.env.terms import Terms
from arena.errors import ArenaError, UsageError
from arena.host.loader import explain, load_bot
from arena.model.bot import Bot
from arena.model.snapshot import unpack_snapshot
from arena.referee.requests import Requests
from arena.referee.seats import Seats
from arena.rules.arrays import Bools, Ints
from arena.rules.state import Games
from arena.solver.tables import with_table
from arena.text import printable
from arena.workers.inline import InlineBot, InlinePlayer

_STANDS_AT = 5


class Rivals:
    """The default ones: they stand at 5 and bet the minimum, in all the games at once."""

    def reset(self, state: Games, rng: np.random.Generator) -> None:
        """All the games are about to start afresh."""

    def sit_down(self, games: Ints, learners: Ints) -> None:
        """These games are about to start, with the learner in those seats."""

    def bets(self, state: Games, games: Ints) -> Ints:
        return np.full(len(games), state.rules.min_bet)

    def hits(self, state: Games, games: Ints) -> Bools:
        return state.table.totals[state.hand[games]] < 2 * _STANDS_AT

    def announce(self, state: Games, games: Ints) -> None:
        """These games have settled a round."""

    def close(self) -> None:
        """No more games will be played."""


class BotRivals(Rivals):
    """Python bots, in this process. Each game seats them at random: all of them, or as many as fit."""

    def __init__(self, terms: Terms, wanted: Sequence[AnyBot]) -> None:
        self._terms = terms
        folder = mkdtemp(prefix="arena-rivals-")
        self._remove_folder = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self._bots = [
            _loaded(with_table(find_any_bot(bot), terms.rules), Path(folder, str(number)))
            for number, bot in enumerate(wanted)
        ]
        self._pool = np.arange(max(len(wanted), terms.rules.seats - 1)) % len(wanted)

    def reset(self, state: Games, rng: np.random.Generator) -> None:
        rules = state.rules
        self._rng = rng
        self._seated = np.zeros((len(state.all), rules.seats), dtype=np.intp)
        """Which bot has each seat of each game, and -1 for the learner."""
        self._players = [
            [InlinePlayer(bot, self._terms.new_setting(rng, bot.params)) for _ in range(rules.seats)]
            for bot in self._bots
        ]
        self._seats = [Seats(rules, players) for players in self._players]

    def sit_down(self, games: Ints, learners: Ints) -> None:
        seats = self._terms.rules.seats
        drawn = self._rng.permuted(np.tile(self._pool, (len(games), 1)), axis=1)[:, : seats - 1]
        self._seated[games, learners] = -1
        self._seated[games[:, None], (learners[:, None] + np.arange(1, seats)) % seats] = drawn
        for players in self._players:
            for player in players:
                player.forget(games.tolist())

    def bets(self, state: Games, games: Ints) -> Ints:
        bets = super().bets(state, games)
        for seats, its in self._by_bot(self._seated[games, state.seat[games]]):
            bets[its] = Requests(state, [seats]).bets(games[its])
        return bets

    def hits(self, state: Games, games: Ints) -> Bools:
        hits = np.zeros(len(games), dtype=bool)
        for seats, its in self._by_bot(self._seated[games, state.seat[games]]):
            places = its.nonzero()[0]
            for seat, asked in state.by_seat_asked(games[places]):
                hits[places[asked]] = [*seats.moves(pack_views(state.table, "play", seat, games[places[asked]]))]
        return hits

    def announce(self, state: Games, games: Ints) -> None:
        if any("round_over" in players[0].asks for players in self._players):
            for seat in range(state.rules.seats):
                for seats, its in self._by_bot(self._seated[games, seat]):
                    if "round_over" in seats.players[seat].asks:
                        seats.tell(pack_showdown(state.settled(games[its]), seat))

    def close(self) -> None:
        self._remove_folder()

    def _by_bot(self, seated: Ints) -> Iterator[tuple[Seats, Bools]]:
        """A league plays on after a fault. To train against a rival that is broken would only mislead."""
        for number, seats in enumerate(self._seats):
            if (its := seated == number).any():
                yield seats, its
                for record in (player.record for player in seats.players if player.record.first_faults):
                    fault = record.first_faults[0]
                    raise ArenaError(printable(f"The rival {record.bot} failed: {fault.message} ({fault.situation})"))


def rivals_for(terms: Terms, wanted: Sequence[AnyBot] | None) -> Rivals:
    """One bot may also come alone."""
    if wanted is None:
        return Rivals()
    bots: list[Any] = list(wanted) if isinstance(wanted, list | tuple) else [wanted]
    if not bots:
        raise UsageError("rivals is empty. Name one or more bots, or leave it out for rivals that stand at 5.")
    return BotRivals(terms, bots)


def _loaded(bot: Bot, folder: Path) -> InlineBot:
    if isinstance(bot, InlineBot):
        return bot
    if bot.command:
        raise UsageError(f"{printable(bot.name)} is a program, and a rival must be a Python bot.")
    unpack_snapshot(bot.archive, folder)
    try:
        module = _import(folder, bot.file)
    except Exception as error:
        raise ArenaError(printable(f"The rival {bot.name} cannot be loaded: {explain(error, str(folder))}")) from error
    return InlineBot(bot.name, bot.fingerprint, bot.snapshot, params=bot.params, module=module)


def _import(folder: Path, file: str) -> ModuleType:
    """Two rivals, or a rival and the caller, may each have a `bot.py` and helpers of the same names."""
    own_names = {"bot", *(path.stem for path in folder.iterdir() if not file and not path.name.startswith("."))}
    own_names -= sys.stdlib_module_names
    put_aside = {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in own_names}
    try:
        with chdir(folder):
            return load_bot(str(folder), file)
    finally:
        sys.modules.update(put_aside)
        if str(folder) in sys.path:  # It stays on the path, but last, for a bot that imports as it plays.
            sys.path.append(sys.path.pop(sys.path.index(str(folder))))
