"""Games taken apart into their steps: each bet, choice and card, and the table as it lay at each decision."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.game.rules.arrays import Bools, Ints
from arena.game.rules.cards import HALVES, KING_OF_COINS
from arena.game.rules.hands import LONGEST_HAND, SEVEN_AND_A_HALF
from arena.game.rules.options import Rules
from arena.game.rules.state import Event
from arena.game.rules.table import Table
from arena.game.rules.transcript import Playback, Transcript

DEALT, DRAWN, BETS, CHOOSES = range(4)
"""The kinds of step. A card is dealt face down, or drawn face up."""
_KINDS: dict[Event, int] = {"is_dealt": DEALT, "draws": DRAWN, "bets": BETS, "decides": CHOOSES}


@dataclass(frozen=True)
class Decisions:
    """Some seats that are about to bet, or to hit or stand: one in each row of `table`."""

    table: Table
    seats: Ints

    def __len__(self) -> int:
        return len(self.seats)

    @cached_property
    def rows(self) -> Ints:
        return np.arange(len(self.seats))

    @cached_property
    def hands(self) -> Ints:
        return self.rows * self.table.rules.seats + self.seats

    @property
    def is_bank(self) -> Bools:
        is_bank: Bools = (self.seats == self.table.dealers) & self.table.rules.facts.has_bank
        return is_bank

    @property
    def leads(self) -> Ints:
        """Each seat's score less that of its best rival."""
        scores = self.table.by_seat(self.table.scores)
        is_own = np.arange(scores.shape[1]) == self.seats[:, None]
        leads: Ints = self.table.scores[self.hands] - np.where(is_own, scores.min(), scores).max(axis=1)
        return leads

    def cards(self, row: int) -> list[int]:
        """The seat's own, the face-down one first."""
        hand = self.hands[row]
        return [int(self.table.first_cards[hand]), *self.table.cards(hand)[1:]][: self.table.sizes[hand]]

    def take(self, rows: Ints) -> "Decisions":
        return Decisions(self.table.copy(rows), self.seats[rows])


@dataclass(frozen=True, slots=True)
class Steps:
    """Game by game, in the order played. The lot for the first dealer is left out."""

    games: Ints
    rounds: Ints
    seats: Ints
    kinds: Ints
    values: Ints
    """The card, the chips, or 1 for a hit and 0 for a stand."""

    # By game, and by round from 0: how it began.
    first_steps: Ints
    dealers: Ints
    scores: Ints
    """With a column for each seat."""

    results: Ints
    """By game and seat, in the engine's units."""
    decisions: Decisions
    decided: Ints
    """The step of each of `decisions`."""

    @property
    def rules(self) -> Rules:
        return self.decisions.table.rules


def face_up_totals(table: Table, hands: Ints) -> Ints:
    """What each hand shows, in half points, up to 7½. The matta counts as that much."""
    cards = table.shown[hands]
    halves = np.append(HALVES, 0)
    halves[KING_OF_COINS] = SEVEN_AND_A_HALF if table.rules.has_matta else 1
    totals: Ints = (halves[cards] * (np.arange(LONGEST_HAND) < table.sizes[hands][..., None])).sum(axis=-1)
    return totals.clip(max=SEVEN_AND_A_HALF)


def steps_of(rules: Rules, transcript: Transcript) -> Steps:
    """Raises `TranscriptError` if the games do not fit the rules."""
    playback = Playback(rules, transcript)
    table, count = playback.state.table, len(playback.state.all)
    dealers = np.zeros((count, rules.rounds), dtype=np.intp)
    scores = np.zeros((count, rules.rounds, rules.seats), dtype=np.int64)
    heard: list[Ints] = []
    tables: list[Table] = []

    def hear(event: Event, hands: Ints, values: NDArray[Any]) -> None:
        games, seats = np.divmod(hands, rules.seats)
        if event == "starts_round":
            dealers[games, table.rounds[games] - 1] = seats
            scores[games, table.rounds[games] - 1] = table.by_seat(table.scores)[games]
        if event in _KINDS:
            heard.append(np.stack([games, table.rounds[games], seats, np.full_like(games, _KINDS[event]), values]))
        if event in ("bets", "decides"):
            tables.append(table.copy(games))
        if event == "bets":  # That is told once the bet lies on the table.
            tables[-1].bets[np.arange(len(games)) * rules.seats + seats] = 0

    playback.state.listeners.append(hear)
    for _ in playback.rounds():
        pass
    in_time = np.concatenate(heard, axis=1)
    games, rounds, seats, kinds, values = in_time[:, in_time[0].argsort(kind="stable")]
    decided = np.flatnonzero(kinds >= BETS)
    by_game = in_time[0, in_time[3] >= BETS].argsort(kind="stable")
    first_steps = (games * rules.rounds + rounds - 1).searchsorted(np.arange(count * rules.rounds))
    return Steps(
        games=games,
        rounds=rounds,
        seats=seats,
        kinds=kinds,
        values=values,
        first_steps=first_steps.reshape(count, -1),
        dealers=dealers,
        scores=scores,
        results=table.by_seat(table.scores) - rules.starting_score,
        decisions=Decisions(Table.joined(tables).copy(by_game), seats[decided]),
        decided=decided,
    )
