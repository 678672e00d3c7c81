"""Counts how each seat plays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.model.match import Style
from arena.rules.arrays import Bools, Ints
from arena.rules.events import Event
from arena.rules.hands import SEVEN_AND_A_HALF
from arena.rules.round import Round
from arena.rules.state import Games


class StyleMeter:
    """Listens to the decisions of some games."""

    def __init__(self, state: Games) -> None:
        self._rules = state.rules
        self._table = state.table
        self._seen: list[tuple[Ints, Ints, Ints, Bools]] = []
        state.listeners.append(self._hear)

    def styles(self, rounds: Round, matches: int) -> list[list[Style]]:
        """By match and seat. The games are shared equally among the matches."""
        seats, table = self._rules.seats, rounds.table
        totals, bets, gains = (table.by_seat(values).T.copy() for values in (table.totals, table.bets, rounds.gains))
        is_bank = (table.dealers == np.arange(seats)[:, None]) & (totals > 0) & (self._rules.game == "bank")
        is_bust = totals > SEVEN_AND_A_HALF
        columns = {
            "hands": totals > 0,
            "busts": is_bust,
            "exact": totals == SEVEN_AND_A_HALF,
            "stood_total": totals * ~is_bust,
            "bets": bets > 0,
            "bet_total": bets,
            "bank_hands": is_bank,
            "bank_gain": gains * is_bank,
            "player_gain": gains * ~is_bank,
        }
        of_match = rounds.games // (len(self._table.rounds) // matches)
        # A step's rounds are in the order of their games, so those of a match come in a few runs.
        starts = np.flatnonzero(np.diff(of_match, prepend=-1))
        runs = (of_match[starts] == np.arange(matches)[:, None]).astype(np.int64)
        sums = {name: runs @ np.add.reduceat(each, starts, axis=1, dtype=np.int64).T for name, each in columns.items()}
        decisions = self._decisions(matches)
        sums |= {"asked": decisions.sum(axis=-1), "hits": decisions[..., 1]}
        lists = {name: values.tolist() for name, values in sums.items()}
        return [
            [Style(**{name: values[match][seat] for name, values in lists.items()}) for seat in range(seats)]
            for match in range(matches)
        ]

    def _hear(self, event: Event, hands: Ints, hits: NDArray[Any]) -> None:
        if event == "decides":
            self._seen.append((hands, self._table.dealers[hands // self._rules.seats], self._table.totals[hands], hits))

    def _decisions(self, matches: int) -> Ints:
        """Counts by match, seat, role, total and move."""
        shape = (matches, self._rules.seats, 2, SEVEN_AND_A_HALF, 2)
        if not self._seen:
            return np.zeros(shape, dtype=int)
        hands, dealers, totals, hits = map(np.concatenate, zip(*self._seen, strict=True))
        seats = hands - hands // self._rules.seats * self._rules.seats  # numpy divides much faster than it takes `%`.
        is_bank = (seats == dealers) & (self._rules.game == "bank")
        players = hands // (len(self._table.totals) // matches) * self._rules.seats + seats
        cells = ((2 * players + is_bank) * SEVEN_AND_A_HALF + totals) * 2 + hits
        return np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
