"""What the three environments share: their options, and what an observation, an action and a reward are."""

from collections.abc import Mapping
from copy import copy
from typing import Any

import numpy as np
from gymnasium import spaces

from arena.errors import UsageError
from arena.game.observations import WIDTH, Observations, Seen, chips_for, observe
from arena.game.packer import pack_showdown, pack_views, places_of
from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.deck import RandomDeck
from arena.game.rules.game import WIN, new_games, wins
from arena.game.rules.options import make_rules
from arena.game.rules.state import BET, PLAY, START, Games
from arena.game.view import Setting, View, describe, views
from arena.values import read_choice, read_whole

RENDER_MODES = ["ansi"]
_MOST_BET_LEVELS = 10_000


class Task:
    """What a learner is set to do: the rules, and what it observes, may do and is rewarded for."""

    def __init__(self, options: Mapping[str, Any], render_mode: str | None) -> None:
        rule_options = dict(options)
        try:
            self.rank_by = read_choice("rank_by", rule_options.pop("rank_by", "score"), ("score", "wins"))
            self.bet_levels = read_whole("bet_levels", rule_options.pop("bet_levels", 2), 2, _MOST_BET_LEVELS)
            self.rules = make_rules(**rule_options)
            if render_mode is not None:
                read_choice("render_mode", render_mode, RENDER_MODES)
        except ValueError as error:
            raise UsageError(str(error)) from None

    def observation_space(self) -> "spaces.Space[Any]":
        return spaces.Box(-1, 1, (WIDTH,), np.float32)

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(self.bet_levels)

    def new_games(self, count: int, rng: np.random.Generator) -> Games:
        return new_games(self.rules, _GeneratorDeck(count, rng))

    def new_setting(self, rng: np.random.Generator, params: Mapping[str, Any] | None = None) -> Setting:
        return Setting(self.rules, self.rank_by, params or {}, rng.bytes(16).hex())

    def read_actions(self, actions: Any, count: int) -> Ints:
        given = np.asarray(actions).reshape(-1)
        is_whole = given.dtype.kind in "biu" or (given.dtype.kind == "f" and not (given % 1).any())
        if len(given) != count or not is_whole or given.min() < 0 or given.max() >= self.bet_levels:
            raise UsageError(f"A step takes {count} of the actions 0 to {self.bet_levels - 1}, and not {actions!r}.")
        return given.astype(np.int64, copy=False)

    def act(self, state: Games, actions: Ints) -> None:
        """An action for each game. It counts for nothing in one that asks nothing."""
        betting, playing = state.waiting_for(BET), state.waiting_for(PLAY)
        if betting.size:
            most = state.table.most_bet(state.hand[betting])
            state.bet(betting, chips_for(actions[betting], self.bet_levels, self.rules.min_bet, most))
        if playing.size:
            state.play(playing, actions[playing] != 0)

    def observe(self, state: Games, seats: Ints) -> Observations:
        """From what one seat of each game may see, and from nothing else."""
        table, own, is_asked = state.table, state.all * self.rules.seats + seats, state.seat == seats
        seen = Seen(
            places=places_of(table, table.hands(state.all), own),
            seats=seats,
            is_bet=is_asked & (state.waits_for == BET),
            is_play=is_asked & (state.waits_for == PLAY),
            rounds=table.rounds,
            dealers=table.dealers,
            is_extra_play=table.is_extra_play,
            totals=table.totals[own],
        )
        return observe(self.rules, seen)

    def results(self, state: Games, is_over: Bools) -> Floats:
        """What each seat has made so far, by game: in points or chips, or once it is over in wins."""
        scores = state.table.by_seat(state.table.scores)
        if self.rank_by == "score":
            return (scores - self.rules.starting_score) / self.rules.units
        shares = np.zeros(scores.shape)
        shares[is_over] = wins(scores[is_over]) / WIN
        return shares


def view_of(state: Games, setting: Setting, seat: int) -> View:
    """In a state of one game: the view of the seat that is asked, or any seat's of the last showdown."""
    if state.waits_for[0] == START:
        packed = pack_showdown(state.settled(state.all), seat)
    else:
        packed = pack_views(state.table, "bet" if state.waits_for[0] == BET else "play", seat, state.all)
    view = next(views(setting, packed))
    view.__class__ = _InfoView
    return view


def rendered(view: View, render_mode: str | None) -> str | None:
    return None if render_mode is None else describe(view)


class _InfoView(View):
    """The libraries compare infos to test a seed, and copy them at every step."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and (self.rules, self._packed) == (other.rules, other._packed)

    def __hash__(self) -> int:
        return hash(self._packed.places)

    def __deepcopy__(self, memo: dict[int, Any]) -> View:
        """In a copy of the whole environment, it takes its `rng` from the copy."""
        copied = copy(self)
        copied._setting = memo.get(id(self._setting), self._setting)
        return copied


class _GeneratorDeck(RandomDeck):
    def __init__(self, games: int, rng: np.random.Generator) -> None:
        super().__init__(games)
        self._rng = rng

    def _random_numbers(self, games: Ints) -> Ints:
        return np.asarray(self._rng.bit_generator.random_raw(len(games)), dtype=np.uint64).astype(np.uint32)
