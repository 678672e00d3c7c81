"""Many games at a time, for Gymnasium. Every game moves at each step, in one pass of the rules."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from arena.env.copies import state_of
from arena.env.episodes import Episodes
from arena.env.rivals import rivals_for
from arena.env.terms import Terms
from arena.errors import UsageError
from arena.game.observations import Observations
from arena.game.rules.arrays import Bools, Floats, Ints
from arena.league.config.bots import AnyBot
from arena.league.job import argument
from arena.values import read_whole

MOST_GAMES = 2**16
"""As many as a view's number for its game can tell apart."""


class SevenAndAHalfVectorEnv(VectorEnv[Observations, Ints, NDArray[Any]]):
    """The step after a game ends ignores its action and starts the next, as is usual in Gymnasium."""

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
        self._terms = Terms(options, render_mode)
        self._rivals = rivals_for(self._terms, rivals, trust_bots)
        self._episodes: Episodes | None = None
        self._ended: Ints = np.arange(0)
        self.single_observation_space = self._terms.observation_space()
        self.single_action_space = self._terms.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """One seed serves all the games."""
        super().reset(seed=seed)
        self._episodes = episodes = Episodes(self._terms, self._rivals, self.num_envs, self.np_random)
        self._ended = np.arange(0)
        episodes.start(episodes.state.all)
        episodes.go_on()
        return episodes.observe(), {}

    def step(self, actions: Ints) -> tuple[Observations, Floats, Bools, Bools, dict[str, Any]]:
        if self._episodes is None:
            raise gymnasium.error.ResetNeeded("Call reset() first.")
        rewards, is_over = self._episodes.step(self._terms.read_actions(actions, self.num_envs), self._ended)
        self._ended = is_over.nonzero()[0]
        return self._episodes.observe(), rewards, is_over, np.zeros(self.num_envs, dtype=bool), {}

    def close_extras(self, **options: Any) -> None:
        self._rivals.close()
