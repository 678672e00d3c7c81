"""Games that each have one learner, stepped from one of its decisions to the next."""

import numpy as np

from arena.env.rivals import Rivals
from arena.env.terms import Terms
from arena.game.observations import Observations
from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.state import BET, NEXT_ROUND, NEXT_TURN, PLAY, START


class Episodes:
    """A game in which the learner is never asked still takes one step, so that every result is paid."""

    def __init__(self, terms: Terms, rivals: Rivals, count: int, rng: np.random.Generator) -> None:
        self.state = terms.new_games(count, rng)
        self.seats = np.zeros(count, dtype=np.intp)
        """The learner's."""
        self._terms = terms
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
        self._terms.act(self.state, actions)
        self.start(to_restart)
        self.go_on()
        is_over = self.state.waits_for == START
        made = self._terms.results(self.state, is_over).take(self.state.all * self.state.rules.seats + self.seats)
        made[to_restart], is_over[to_restart] = 0, False
        rewards, self._paid = made - self._paid, made
        return rewards, is_over

    def observe(self) -> Observations:
        return self._terms.observe(self.state, self.seats)

    def _for_rivals(self, what: int) -> Ints:
        games: Ints = ((self.state.waits_for == what) & (self.state.seat != self.seats)).nonzero()[0]
        return games
