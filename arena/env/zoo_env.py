"""One game with an agent in every seat, for PettingZoo."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from arena.env.task import RENDER_MODES, Task, rendered, view_of
from arena.game.observations import Observations
from arena.game.rules.state import NEXT_ROUND, NEXT_TURN, START


class SevenAndAHalfAECEnv(AECEnv):  # type: ignore[misc]
    """An episode is one game, and the agents are `seat_0`, `seat_1` and so on. `arena.env.aec` makes one.

    Args:
        render_mode: `"ansi"` makes `render` return the situation as a line of text.
        **options: The options of the rules, and `rank_by` and `bet_levels`, as for `SevenAndAHalfEnv`.
    """

    metadata = {"name": "seven_and_a_half_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        super().__init__()
        self._task = Task(options, render_mode)
        self._rng = np.random.default_rng()
        self.render_mode = render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(self._task.rules.seats)]
        self.observation_spaces = {agent: self._task.observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: self._task.action_space() for agent in self.possible_agents}

    def observation_space(self, agent: str) -> "spaces.Space[Any]":
        """The space of its observations, which is the same for all.

        Args:
            agent: One of `possible_agents`, such as `"seat_0"`.
        """
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        """The space of its actions, which is the same for all.

        Args:
            agent: One of `possible_agents`, such as `"seat_0"`.
        """
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game.

        Args:
            seed: It decides the cards, in this game and those that follow.
            options: Not used.
        """
        self._rng = self._rng if seed is None else np.random.default_rng(seed)
        self._state = self._task.new_games(1, self._rng)
        self._settings = [self._task.new_setting(self._rng) for _ in self.possible_agents]
        self._paid = np.zeros(len(self.possible_agents))
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._state.start(self._state.all)
        self._go_on()

    def step(self, action: int | None) -> None:
        """Act for `agent_selection`.

        Args:
            action: As for `SevenAndAHalfEnv.step`, or None once the game is over.
        """
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self._task.act(self._state, self._task.read_actions(action, 1))
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._go_on()

    def observe(self, agent: str) -> Observations:
        """What that seat sees now.

        Args:
            agent: One of `possible_agents`, such as `"seat_0"`.
        """
        row: Observations = self._task.observe(self._state, np.array([self.possible_agents.index(agent)]))[0]
        return row

    def render(self) -> str | None:
        """The situation of the seat that is asked as a line of text, or None without a `render_mode`."""
        seat = int(self._state.seat[0])
        return rendered(view_of(self._state, self._settings[seat], seat), self.render_mode)

    def close(self) -> None:
        """It holds nothing to release."""

    def _go_on(self) -> None:
        """To the next decision, or to the end of the game."""
        state = self._state
        while (waits_for := state.waits_for[0]) in (NEXT_TURN, NEXT_ROUND):
            (state.next_turn if waits_for == NEXT_TURN else state.next_round)(state.all)
        is_over, asked = bool(waits_for == START), int(state.seat[0])
        made = self._task.results(state, np.array([is_over]))[0]
        self.rewards = dict(zip(self.agents, (made - self._paid).tolist(), strict=True))
        self._paid = made
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, is_over)
        self.infos = {
            agent: {"view": view_of(state, self._settings[seat], seat)} if is_over or seat == asked else {}
            for seat, agent in enumerate(self.agents)
        }
        self.agent_selection = self.agents[0 if is_over else asked]
