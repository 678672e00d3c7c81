"""Gymnasium's two environments, in which one learner plays against rivals: a game at a time, or many at once."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from arena.env.copies import state_of
from arena.env.rivals import Rivals, rivals_for
from arena.env.task import RENDER_MODES, Task, rendered, view_of
from arena.errors import UsageError
from arena.game.observations import Observations
from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.state import BET, NEXT_ROUND, NEXT_TURN, PLAY, START
from arena.game.view import View
from arena.league.config.bots import AnyBot
from arena.league.job import argument
from arena.values import read_whole

MOST_GAMES = 2**16
"""As many as a view's number for its game can tell apart."""


class SevenAndAHalfEnv(gymnasium.Env[Observations, np.int64]):
    """An episode is one game, from a random seat.

    Args:
        rivals: The bots in the other seats: names, paths, functions or classes. They play in this process.
            By default they stand at 5 and bet the minimum.
        render_mode: `"ansi"` makes `render` return the situation as a line of text.
        trust_bots: Whether a rival may be a hand-in, although it plays with no sandbox.
        **options: The options of the rules, such as `game` or `seats`. Also `rank_by`, which is `"score"` or `"wins"`
            and says what the rewards add up to, and `bet_levels`, the number of actions, which is 2 by default.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012 - as Gymnasium declares it

    def __init__(
        self,
        rivals: Sequence[AnyBot] | None = None,
        render_mode: str | None = None,
        *,
        trust_bots: bool = False,
        **options: Any,
    ) -> None:
        self._task = Task(options, render_mode)
        self._rivals = rivals_for(self._task, rivals, trust_bots=trust_bots)
        self._episodes: Episodes | None = None
        self.render_mode = render_mode
        self.observation_space = self._task.observation_space()
        self.action_space = self._task.action_space()

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Start a game. Returns the first observation, and `{"view": view}`.

        Args:
            seed: It decides the cards, the seats and the rivals' chance, in this game and those that follow.
            options: Not used.
        """
        super().reset(seed=seed)
        if self._episodes is None or seed is not None:
            self._episodes = Episodes(self._task, self._rivals, 1, self.np_random)
            self._setting = self._task.new_setting(self.np_random)
        self._episodes.start(self._episodes.state.all)
        self._episodes.go_on()
        return self._episodes.observe()[0], {"view": self._view()}

    def step(self, action: np.int64) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        """Act, and let the rivals play up to the learner's next decision.

        Args:
            action: 0 stands, and any other hits. For a bet it is the level, from the least bet to the most.

        Returns:
            The observation, the reward, whether the game is over, False, and `{"view": view}`.
        """
        episodes = self._started()
        rewards, is_over = episodes.step(self._task.read_actions(action, 1), to_restart=np.arange(0))
        return episodes.observe()[0], float(rewards[0]), bool(is_over[0]), False, {"view": self._view()}

    def render(self) -> Any:
        """The situation as a line of text, or None without a `render_mode`."""
        return rendered(self._view(), self.render_mode)

    def close(self) -> None:
        """Remove the rivals' temporary files."""
        self._rivals.close()

    def _view(self) -> View:
        episodes = self._started()
        return view_of(episodes.state, self._setting, int(episodes.seats[0]))

    def _started(self) -> "Episodes":
        if self._episodes is None:
            raise gymnasium.error.ResetNeeded("Call reset() first.")
        return self._episodes


class SevenAndAHalfVectorEnv(VectorEnv[Observations, Ints, NDArray[Any]]):
    """Many games, which all move at each step, in one pass of the rules.

    The step after a game ends ignores its action and starts the next, as is usual in Gymnasium.

    Args:
        num_envs: How many games, up to 65,536.
        rivals: The bots in the other seats: names, paths, functions or classes. They play in this process.
            By default they stand at 5 and bet the minimum.
        render_mode: It must be None: this environment does not render.
        trust_bots: Whether a rival may be a hand-in, although it plays with no sandbox.
        **options: The options of the rules, such as `game` or `seats`. Also `rank_by`, which is `"score"` or `"wins"`
            and says what the rewards add up to, and `bet_levels`, the number of actions, which is 2 by default.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012 - as Gymnasium has it

    def __init__(
        self,
        num_envs: int = 1,
        rivals: Sequence[AnyBot] | None = None,
        render_mode: str | None = None,
        *,
        trust_bots: bool = False,
        **options: Any,
    ) -> None:
        if render_mode is not None:
            raise UsageError("The vector environment does not render. Use gymnasium.make to watch a game.")
        self.num_envs = argument("num_envs", num_envs, read_whole, 1, MOST_GAMES)
        self._task = Task(options, render_mode)
        self._rivals = rivals_for(self._task, rivals, trust_bots=trust_bots)
        self._episodes: Episodes | None = None
        self._ended: Ints = np.arange(0)
        self.single_observation_space = self._task.observation_space()
        self.single_action_space = self._task.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Start all the games. Returns a row of observations for each, and an empty info.

        Args:
            seed: One seed serves all the games.
            options: Not used.
        """
        super().reset(seed=seed)
        self._episodes = episodes = Episodes(self._task, self._rivals, self.num_envs, self.np_random)
        self._ended = np.arange(0)
        episodes.start(episodes.state.all)
        episodes.go_on()
        return episodes.observe(), {}

    def step(self, actions: Ints) -> tuple[Observations, Floats, Bools, Bools, dict[str, Any]]:
        """Act in every game, and let the rivals play up to the learner's next decision.

        Args:
            actions: One for each game, as for `SevenAndAHalfEnv.step`.

        Returns:
            For each game the observation, the reward, whether it is over, and False; and an empty info.
        """
        if self._episodes is None:
            raise gymnasium.error.ResetNeeded("Call reset() first.")
        rewards, is_over = self._episodes.step(self._task.read_actions(actions, self.num_envs), self._ended)
        self._ended = is_over.nonzero()[0]
        return self._episodes.observe(), rewards, is_over, np.zeros(self.num_envs, dtype=bool), {}

    def close_extras(self, **options: Any) -> None:
        """Remove the rivals' temporary files. `close` calls this.

        Args:
            **options: Not used.
        """
        self._rivals.close()


class Episodes:
    """Games that each have one learner, stepped from one of its decisions to the next.

    A game in which the learner is never asked still takes one step, so that every result is paid.
    """

    def __init__(self, task: Task, rivals: Rivals, count: int, rng: np.random.Generator) -> None:
        self.state = task.new_games(count, rng)
        self.seats = np.zeros(count, dtype=np.intp)
        """The learner's."""
        self._task = task
        self._rivals = rivals
        self._rng = rng
        self._paid = np.zeros(count)
        rivals.reset(self.state, rng)

    def start(self, games: Ints) -> None:
        """New games, from random seats. `go_on` brings them to the learner's first decision."""
        if games.size:
            self.seats[games] = self._rng.integers(self.state.rules.seats, size=len(games))
            self._paid[games] = 0
            self._rivals.sit_down(games, self.seats[games])
            self.state.start(games)

    def go_on(self) -> None:
        """Until every game waits for its learner, or is over."""
        with self._rivals.playing():
            self._let_rivals_play()

    def _let_rivals_play(self) -> None:
        state, rivals = self.state, self._rivals
        while True:
            state.next_turn(state.waiting_for(NEXT_TURN))
            if (settled := state.waiting_for(NEXT_ROUND)).size:
                rivals.announce(state, settled)
                state.next_round(settled)
            while (games := self._for_rivals(BET)).size:
                state.bet(games, rivals.bets(state, games))
            games = self._for_rivals(PLAY)
            while games.size:
                games = state.play(games, rivals.hits(state, games))
            if not ((state.waits_for == NEXT_TURN) | (state.waits_for == NEXT_ROUND)).any():
                return

    def step(self, actions: Ints, to_restart: Ints) -> tuple[Floats, Bools]:
        """The rewards, and which games have ended. Those that start again have neither."""
        self._task.act(self.state, actions)
        self.start(to_restart)
        self.go_on()
        is_over = self.state.waits_for == START
        made = self._task.results(self.state, is_over).take(self.state.all * self.state.rules.seats + self.seats)
        made[to_restart], is_over[to_restart] = 0, False
        rewards, self._paid = made - self._paid, made
        return rewards, is_over

    def observe(self) -> Observations:
        return self._task.observe(self.state, self.seats)

    def _for_rivals(self, what: int) -> Ints:
        games: Ints = ((self.state.waits_for == what) & (self.state.seat != self.seats)).nonzero()[0]
        return games
