"""Those who sit in the learner's other seats."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from arena.env.copies import GlobalChance, LoadedFiles, freeze, thaw
from arena.env.task import Task
from arena.errors import ArenaError, UsageError
from arena.game.packer import pack_showdown, pack_views
from arena.game.rules.arrays import Bools, Ints
from arena.game.rules.state import Games
from arena.league.config.bots import AnyBot, find_any_bot
from arena.league.seats import Requests, Seats
from arena.league.trust import check_rivals
from arena.league.workers.inline import InlineBot, InlinePlayer
from arena.runner.bot import Bot
from arena.runner.house import with_table
from arena.text import printable

_STANDS_AT = 5


def rivals_for(task: Task, wanted: Sequence[AnyBot] | None, *, trust_bots: bool) -> "Rivals":
    """The rivals that an environment was asked for. One bot may also come alone, with no list."""
    if wanted is None:
        return Rivals()
    bots: list[Any] = list(wanted) if isinstance(wanted, list | tuple) else [wanted]
    if not bots:
        raise UsageError("rivals is empty. Name one or more bots, or leave it out for rivals that stand at 5.")
    found = [find_any_bot(bot) for bot in bots]
    check_rivals(found, trust_bots)
    return BotRivals(task, found)


class Rivals:
    """The default ones: they stand at 5 and bet the minimum, in all the games at once."""

    def playing(self) -> AbstractContextManager[None]:
        """They are asked only inside this block."""
        return nullcontext()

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

    def __init__(self, task: Task, wanted: Sequence[Bot]) -> None:
        self._task = task
        self._chance = GlobalChance("")
        self._files: list[LoadedFiles] = []
        with self.playing():
            self._bots = [self._loaded(bot) for bot in wanted]
        self._pool = np.arange(max(len(wanted), task.rules.seats - 1)) % len(wanted)

    def __getstate__(self) -> dict[str, Any]:
        """The generator stays apart, since the copy must share it with its deck."""
        state = dict(vars(self))
        files, rng = state.pop("_files"), state.pop("_rng", None)
        return {"bots": [each.bot for each in files], "rng": rng, "frozen": freeze(state, files)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with GlobalChance("").in_force():
            self._files = [LoadedFiles(bot) for bot in state["bots"]]
        frozen, callers = state["frozen"]
        vars(self).update(thaw(frozen, callers, self._files), _rng=state["rng"])

    def playing(self) -> AbstractContextManager[None]:
        return self._chance.in_force()

    def reset(self, state: Games, rng: np.random.Generator) -> None:
        rules = state.rules
        self._rng = rng
        self._seated = np.zeros((len(state.all), rules.seats), dtype=np.intp)
        """Which bot has each seat of each game, and -1 for the learner."""
        settings = [[self._task.new_setting(rng, bot.params) for _ in range(rules.seats)] for bot in self._bots]
        self._players = [
            [InlinePlayer(bot, setting) for setting in its] for bot, its in zip(self._bots, settings, strict=True)
        ]
        self._seats = [Seats(rules, players) for players in self._players]
        self._chance = GlobalChance(settings[0][0].rng_key)

    def sit_down(self, games: Ints, learners: Ints) -> None:
        seats = self._task.rules.seats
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
        for files in self._files:
            files.close()

    def _loaded(self, bot: Bot) -> InlineBot:
        if isinstance(bot, InlineBot):
            return bot
        self._files.append(files := LoadedFiles(with_table(bot, self._task.rules)))
        return InlineBot(bot.name, bot.fingerprint, bot.snapshot, params=bot.params, module=files.module)

    def _by_bot(self, seated: Ints) -> Iterator[tuple[Seats, Bools]]:
        """A league plays on after a fault. To train against a rival that is broken would only mislead."""
        for number, seats in enumerate(self._seats):
            if (its := seated == number).any():
                yield seats, its
                for record in (player.record for player in seats.players if player.record.first_faults):
                    fault = record.first_faults[0]
                    raise ArenaError(printable(f"The rival {record.bot} failed: {fault.message} ({fault.situation})"))
