"""Played rounds taken up again at any step, and finished many times over by the real rules.

A rollout follows its round's steps up to a stop, with a guess in place of any card that a seat could not see.
From there on the cards are random, and every seat follows one `Play`. A `Horizon` values the rounds after that.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from arena.coach.judge.play import Play
from arena.game.luck import luck_in_score
from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.cards import DECK, FACE_DOWN
from arena.game.rules.deck import Deck, ShuffledDeck
from arena.game.rules.game import WIN, finish_round, new_games, wins
from arena.game.rules.hands import LONGEST_HAND, RESHUFFLED
from arena.game.rules.options import Rules
from arena.game.rules.state import Games
from arena.game.rules.table import Round
from arena.game.steps import DEALT, Decisions, Steps

Horizon = Callable[[Ints, Ints, Ints], Floats]
"""Takes the rounds played, the next dealer and a row of scores. Gives each seat's expected result."""
NONE = -1
_USUAL_ROUNDS = 20_000
_MOST_FUTURES, _FUTURES_MEMORY = 16_000, 4_000_000
_FUTURES_A_ROLLOUT = 8


@dataclass(frozen=True, slots=True)
class Starts:
    """Where each of some rollouts begins."""

    steps: Ints
    """Any step of its round."""
    stops: Ints
    """The first step that it does not follow."""
    moves: Ints
    """What is played there instead, or `NONE`."""
    guesses: Ints
    """A column for each seat: the card that it is dealt, or `NONE` for the real one."""


def roll_out(steps: Steps, starts: Starts, play: Play, rng: np.random.Generator) -> Games:
    """The games, each at the end of its round. Calls with equal generators start with the same shuffles."""
    games, rounds = steps.games[starts.steps], steps.rounds[starts.steps]
    script = _Script(steps, starts, steps.first_steps[games, rounds - 1], rng)
    state = new_games(steps.rules, script)
    script.seats = state.seat
    table = state.table

    def bets(asked: Ints) -> Ints:
        chips, is_free = script.answers(asked)
        if (free := asked[is_free]).size:
            chips[is_free] = play.bets(table, state.hand[free], rng.random(len(free)))
        return chips

    def hits(asked: Ints) -> Bools:
        moves, is_free = script.answers(asked)
        if (free := asked[is_free]).size:
            moves[is_free] = rng.random(len(free)) < play.hit_chances(table, state.hand[free])
        return moves.astype(bool)

    _open_round(state, rounds, steps.dealers[games, rounds - 1], steps.scores[games, rounds - 1])
    finish_round(state, bets, hits)
    return state


def guess_cards(decisions: Decisions, play: Play, times: int, rng: np.random.Generator) -> Ints:
    """As `Starts.guesses`, so many times for each decision: unseen cards that agree with how their seats played."""
    table, seats = decisions.table, decisions.table.rules.seats
    is_held = (np.arange(LONGEST_HAND) < table.sizes[:, None]) & (table.status[:, None] != RESHUFFLED)
    unseen = np.ones((len(decisions), FACE_DOWN + 1), dtype=bool)
    unseen[is_held.nonzero()[0] // seats, table.shown[is_held]] = False
    unseen[decisions.rows, table.first_cards[decisions.hands]] = False
    order = table.in_playing_order(decisions.rows)
    is_hidden = (table.shown[order, 0] == FACE_DOWN) & (table.sizes[order] > 0) & (order != decisions.hands)
    beliefs = np.zeros((*order.shape, len(DECK)), dtype=np.float32)
    if is_hidden.any():
        weights = play.beliefs(table, order[is_hidden])
        beliefs[is_hidden] = weights / weights.max(axis=1, keepdims=True)

    guesses = np.full((len(decisions) * times, seats), NONE)
    todo = np.arange(len(guesses))
    while todo.size:  # At a full table, one seat can take the last card that fits another.
        rows, is_stuck = todo // times, np.zeros(len(todo), dtype=bool)
        free = unseen[rows, :FACE_DOWN]
        for position in range(seats):
            its = np.flatnonzero(is_hidden[position, rows])
            sums = (beliefs[position, rows[its]] * free[its]).cumsum(axis=1, dtype=float)
            cards = (sums > sums[:, -1:] * rng.random((len(its), 1))).argmax(axis=1)
            guesses[todo[its], order[position, rows[its]] % seats] = cards
            free[its, cards] = False
            is_stuck[its] |= sums[:, -1] == 0
        todo = todo[is_stuck]
    return guesses


class _Script(Deck):
    """Gives each rollout its steps, and then shuffled cards.

    The seat that is judged draws from the top of the stock, and the others from the bottom. So they get the same
    cards whether it hits or stands, and much of their luck cancels.
    """

    def __init__(self, steps: Steps, starts: Starts, first_steps: Ints, rng: np.random.Generator) -> None:
        super().__init__(len(first_steps))
        self._steps, self._starts, self._rng = steps, starts, rng
        self._next = first_steps.copy()
        self._cards = np.zeros((self.games, len(DECK)), dtype=np.uint8)
        self._top = np.zeros(self.games, dtype=np.intp)
        self._judged = steps.seats[starts.steps]
        self.seats: Ints = self._judged
        """Whose turn it is in each game."""

    def shuffle(self, games: Ints, rounds: Ints | int, again: Ints | int = 0) -> None:
        super().shuffle(games, rounds, again)
        decks = np.tile(np.arange(len(DECK), dtype=np.uint8), (len(games), 1))
        self._cards[games], self._top[games] = self._rng.permuted(decks, axis=1), 0

    def restock(self, game: int, cards: Sequence[int]) -> None:
        super().restock(game, cards)
        self._cards[game], self._top[game] = FACE_DOWN, 0
        self._cards[game, : len(cards)] = self._rng.permutation(cards)

    def draw(self, games: Ints) -> Ints:
        is_scripted = self._next[games] < self._starts.stops[games]
        self._put_on_top(games[is_scripted])
        from_top = is_scripted | (self.seats[games] == self._judged[games])
        top = self._top[games]
        self.left[games] -= 1
        self._top[games] = top + from_top
        cards: Ints = self._cards[games, np.where(from_top, top, top + self.left[games])]
        return cards

    def answers(self, games: Ints) -> tuple[Ints, Bools]:
        """What these games answer, and which of them are free to choose."""
        steps, stops = self._next[games], self._starts.stops[games]
        self._next[games] = steps + 1
        given = np.where(steps == stops, self._starts.moves[games], NONE)
        answers = np.where(steps < stops, self._steps.values.take(steps, mode="clip"), given)
        return answers, answers == NONE

    def _put_on_top(self, games: Ints) -> None:
        steps = self._next[games]
        self._next[games] = steps + 1
        guesses = np.where(
            self._steps.kinds[steps] == DEALT, self._starts.guesses[games, self._steps.seats[steps]], NONE
        )
        cards = np.where(guesses == NONE, self._steps.values[steps], guesses).astype(np.uint8)
        places, top = (self._cards[games] == cards[:, None]).argmax(axis=1), self._top[games]
        self._cards[games, places] = self._cards[games, top]
        self._cards[games, top] = cards


def _open_round(state: Games, rounds: Ints | int, dealers: Ints | int, scores: Ints | int) -> None:
    table = state.table
    table.rounds[:], table.dealers[:], table.by_seat(table.scores)[:] = rounds, dealers, scores
    state.deck.shuffle(state.all, rounds)
    state.open_round(state.all)


class UsualRounds:
    """Horizons from many rounds of one `Play`, in which no one runs short of chips. Seat 0 deals in each."""

    def __init__(self, rules: Rules, play: Play) -> None:
        self._rules, self._rng = rules, np.random.default_rng(0)
        state = new_games(rules, ShuffledDeck([b"usual rounds"], _USUAL_ROUNDS, rules))
        _open_round(state, 1, 0, rules.starting_score)
        finish_round(
            state,
            lambda games: play.bets(state.table, state.hand[games], self._rng.random(len(games))),
            lambda games: self._rng.random(len(games)) < play.hit_chances(state.table, state.hand[games]),
        )
        self._settled: Round = state.settled(state.all)
        self._next_places = self._places(state.next_dealers(state.all))

    def by_score(self) -> Horizon:
        rules = self._rules
        gains = (self._settled.gains - luck_in_score(self._settled, _USUAL_ROUNDS)).mean(axis=0)
        moves = np.eye(rules.seats)[self._next_places].mean(axis=0)
        to_come = np.zeros((rules.rounds + 1, rules.seats))
        for left in range(rules.rounds):
            to_come[left + 1] = gains + moves @ to_come[left]

        def horizon(played: Ints, dealers: Ints, scores: Ints) -> Floats:
            final = scores + to_come[rules.rounds - played[:, None], self._places(dealers)]
            results: Floats = (final - rules.starting_score) / rules.units
            return results

        return horizon

    def by_wins(self) -> Horizon:
        rules = self._rules
        count = min(_MOST_FUTURES, _FUTURES_MEMORY // (rules.rounds * rules.seats))
        futures = np.zeros((rules.rounds + 1, count, rules.seats), dtype=np.int64)
        for left in range(rules.rounds):
            first = self._rng.integers(_USUAL_ROUNDS, size=count)
            later = np.take_along_axis(futures[left], self._next_places[first], axis=1)
            futures[left + 1] = self._settled.gains[first] + later

        def horizon(played: Ints, dealers: Ints, scores: Ints) -> Floats:
            """Rows meet the futures in turn, so the rollouts of two moves meet the same ones."""
            left, places = rules.rounds - played[:, None], self._places(dealers)
            firsts = np.arange(len(played))[:, None] * _FUTURES_A_ROLLOUT
            shares = [
                wins(scores + futures[left, (firsts + number) % count, places]) for number in range(_FUTURES_A_ROLLOUT)
            ]
            results: Floats = np.mean(shares, axis=0) / WIN
            return results

        return horizon

    def _places(self, dealers: Ints) -> Ints:
        """How far each seat sits after the dealer."""
        return (np.arange(self._rules.seats) - dealers[:, None]) % self._rules.seats
