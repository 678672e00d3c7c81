"""What each move would have gained, on what its seat could see; and each seat's expected result, step by step."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from arena.coach.judge.play import BankPlay, Play, PointsPlay
from arena.coach.judge.rollouts import NONE, Horizon, Starts, UsualRounds, guess_cards, roll_out
from arena.game.luck import luck_in_score
from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.options import Rules
from arena.game.rules.state import Games
from arena.game.solver.equilibrium import solve_bank
from arena.game.steps import BETS, Decisions, Steps
from arena.league.model import RankBy
from arena.league.ranking.statistics import critical

_MOST_ROLLOUTS = 4000
_HANDS_AT_ONCE = 100_000
_BETS_TO_TRY = 5


class Judge:
    """By `play`'s own figures where it solves the variant, and else by rollouts in which every seat follows it.

    Figures are in the variant's unit, and errors are half their 95% intervals. `hands` is about how many hands the
    rollouts of one call may play.
    """

    def __init__(self, rules: Rules, rank_by: RankBy, play: Play) -> None:
        self.rules, self.rank_by, self.play = rules, rank_by, play
        is_one_round_alone = rules.seats == 2 and rules.bank_passes in ("each_round", "never")
        self.is_exact = rank_by == "score" and (is_one_round_alone or not rules.facts.has_bank)

    @cached_property
    def horizon(self) -> Horizon:
        usual = UsualRounds(self.rules, self.play)
        return usual.by_wins() if self.rank_by == "wins" else usual.by_score()

    @cached_property
    def some_bets(self) -> Ints:
        """From the least up. Chips gained are in proportion to the bet, so by score the ends will do."""
        least, most = self.rules.min_bet, self.rules.max_bet
        steps = np.linspace(1, most / least, _BETS_TO_TRY if self.rank_by == "wins" else 2)
        bets: Ints = np.unique([least, *least * np.rint(steps[1:-1]), most]).clip(max=most).astype(int)
        return bets

    def all_bets(self, decisions: Decisions) -> Ints:
        """A row for each decision: as many bets as `gains` can afford for one game."""
        legal: Ints = np.minimum(self.some_bets, decisions.table.most_bet(decisions.hands)[:, None])
        return legal

    def gains(self, steps: Steps, rows: Ints, moves: Ints, hands: int) -> tuple[Floats, Floats]:
        """What each of a row of `moves` gains over the move that was made, and the error of that.

        `rows` are of `steps.decisions`, and are all bets or all choices.
        """
        if not self.is_exact:
            return self.rolled_out(steps, rows, moves, hands)
        decisions, made = steps.decisions.take(rows), steps.values[steps.decided[rows], None]
        if steps.kinds[steps.decided[rows[0]]] == BETS:
            values = self.play.bet_values(decisions.table, decisions.hands, np.hstack([made, moves]))
            gains = values[:, 1:] - values[:, :1]
        else:
            gains = (moves - made) * self.play.gains_of_hitting(decisions.table, decisions.hands)[:, None]
        return gains, np.zeros(gains.shape)

    def rough_gains(self, steps: Steps, rows: Ints, moves: Ints, hands: int) -> Floats:
        """As `gains`, for thousands of decisions. They hold only on average, over those that look alike to the seat.

        So nothing need be guessed: in that average the real face-down cards are a fair sample, whoever the rivals are.
        """
        if self.is_exact:
            return self.gains(steps, rows, moves, hands)[0]
        return self.rolled_out(steps, rows, moves, hands, guesses=False)[0]

    def rolled_out(
        self, steps: Steps, rows: Ints, moves: Ints, hands: int, *, guesses: bool = True
    ) -> tuple[Floats, Floats]:
        """As `gains`. All the moves meet the same guesses and shuffles."""
        times = self._times(hands, moves.size + len(rows))
        gains, errors = np.zeros((2, *moves.shape))
        for seed, part in enumerate(self._parts(len(rows), times)):
            at = steps.decided[rows[part]].repeat(times)
            cards = np.full((len(at), self.rules.seats), NONE)
            if guesses:
                cards = guess_cards(
                    steps.decisions.take(rows[part]), self.play, times, np.random.default_rng([0, seed])
                )
            results: dict[bytes, Floats] = {}
            tried = [steps.values[at], *moves[part].T.repeat(times, axis=1)]
            for move in tried:
                if move.tobytes() not in results:
                    state = roll_out(steps, Starts(at, at, move, cards), self.play, np.random.default_rng([1, seed]))
                    results[move.tobytes()] = (self._results(state) - self._luck(state))[state.all, steps.seats[at]]
            made, *others = (results[move.tobytes()] for move in tried)
            gaps = ((others - made) * (tried[1:] != tried[0])).reshape(len(others), -1, times)
            gains[part], errors[part] = (each.T for each in _mean_and_error(gaps, axis=2))
        return gains, errors

    def outlook(self, steps: Steps, hands: int) -> tuple[Floats, Floats, Floats]:
        """Of one game: each seat's expected result at the start and after each step, each step's luck, and its error.

        It knows all the cards that have been dealt. A step's luck is what it brought to its own seat.
        """
        count, seats = len(steps.kinds), self.rules.seats
        stops = np.arange(count + 1)
        times = self._times(hands, len(stops))
        expected, errors = np.zeros((2, len(stops), seats))
        for seed, part in enumerate(self._parts(len(stops), times)):
            stop = stops[part].repeat(times)
            starts = Starts(np.maximum(stop - 1, 0), stop, np.full(len(stop), NONE), np.full((len(stop), seats), NONE))
            results = self._results(roll_out(steps, starts, self.play, np.random.default_rng([2, seed])))
            expected[part], errors[part] = _mean_and_error(results.reshape(-1, times, seats), axis=1)
        own = stops[:-1], steps.seats
        return expected, np.diff(expected, axis=0)[own], np.hypot(errors[:-1], errors[1:])[own]

    def _results(self, state: Games) -> Floats:
        table = state.table
        return self.horizon(table.rounds, state.next_dealers(state.all), table.by_seat(table.scores))

    def _luck(self, state: Games) -> Floats | float:
        """That of the cards to come averages 0, and that of the cards before is the same for every move."""
        if self.rank_by == "wins":
            return 0.0
        return luck_in_score(state.settled(state.all), len(state.all)) / self.rules.units

    def _times(self, hands: int, starts: int) -> int:
        return max(2, min(_MOST_ROLLOUTS, hands // (starts * self.rules.seats)))

    def _parts(self, count: int, times: int) -> Iterator[slice]:
        size = max(1, _HANDS_AT_ONCE // (times * self.rules.seats))
        return (slice(start, start + size) for start in range(0, count, size))


@lru_cache(maxsize=8)
def play_for_score(rules: Rules) -> Play:
    if not rules.facts.has_bank:
        return PointsPlay(rules)
    solution = solve_bank(rules)
    return BankPlay(solution.game, solution.player, solution.bank).at_a_table_of(rules.seats)


def _mean_and_error(samples: Floats, axis: int) -> tuple[Floats, Floats]:
    count = samples.shape[axis]
    return samples.mean(axis=axis), critical(count - 1) * samples.std(axis=axis, ddof=1) / np.sqrt(count)
