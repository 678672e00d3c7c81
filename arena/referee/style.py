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

    def styles(self, rounds: Round) -> list[Style]:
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
        sums = {name: column.sum(axis=1).tolist() for name, column in columns.items()}
        decisions = self._decisions()
        sums |= {"asked": decisions.sum(axis=-1).tolist(), "hits": decisions[..., 1].tolist()}
        return [Style(**{name: by_seat[seat] for name, by_seat in sums.items()}) for seat in range(seats)]

    def _hear(self, event: Event, hands: Ints, hits: NDArray[Any]) -> None:
        if event == "decides":
            self._seen.append((hands, self._table.dealers[hands // self._rules.seats], self._table.totals[hands], hits))

    def _decisions(self) -> Ints:
        """Counts by seat, role, total and move."""
        shape = (self._rules.seats, 2, SEVEN_AND_A_HALF, 2)
        if not self._seen:
            return np.zeros(shape, dtype=int)
        hands, dealers, totals, hits = map(np.concatenate, zip(*self._seen, strict=True))
        seats = hands - hands // self._rules.seats * self._rules.seats  # numpy divides much faster than it takes `%`.
        is_bank = (seats == dealers) & (self._rules.game == "bank")
        cells = ((2 * seats + is_bank) * SEVEN_AND_A_HALF + totals) * 2 + hits
        return np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
