"""One game at a time, for Gymnasium."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from arena.env.copies import state_of
from arena.env.episodes import Episodes
from arena.env.rivals import rivals_for
from arena.env.terms import RENDER_MODES, Terms, rendered, view_of
from arena.game.observations import Observations
from arena.game.view import View
from arena.league.config.bots import AnyBot


class SevenAndAHalfEnv(gymnasium.Env[Observations, np.int64]):
    """An episode is one game, from a random seat. `options` are the rules', `rank_by` and `bet_levels`."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012 - as Gymnasium declares it

    def __init__(
        self,
        rivals: Sequence[AnyBot] | None = None,
        render_mode: str | None = None,
        *,
        trust_bots: bool = False,
        **options: Any,
    ) -> None:
        self._terms = Terms(options, render_mode)
        self._rivals = rivals_for(self._terms, rivals, trust_bots)
        self._episodes: Episodes | None = None
        self.render_mode = render_mode
        self.observation_space = self._terms.observation_space()
        self.action_space = self._terms.action_space()

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        if self._episodes is None or seed is not None:
            self._episodes = Episodes(self._terms, self._rivals, 1, self.np_random)
            self._setting = self._terms.new_setting(self.np_random)
        self._episodes.start(self._episodes.state.all)
        self._episodes.go_on()
        return self._episodes.observe()[0], {"view": self._view()}

    def step(self, action: np.int64) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        episodes = self._started()
        rewards, is_over = episodes.step(self._terms.read_actions(action, 1), to_restart=np.arange(0))
        return episodes.observe()[0], float(rewards[0]), bool(is_over[0]), False, {"view": self._view()}

    def render(self) -> Any:
        return rendered(self._view(), self.render_mode)

    def close(self) -> None:
        self._rivals.close()

    def _view(self) -> View:
        episodes = self._started()
        return view_of(episodes.state, self._setting, int(episodes.seats[0]))

    def _started(self) -> Episodes:
        if self._episodes is None:
            raise gymnasium.error.ResetNeeded("Call reset() first.")
        return self._episodes
