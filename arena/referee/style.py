"""Counts how each seat plays."""

from collections.abc import Sequence

import numpy as np

from arena.model.match import Style
from arena.rules.deck import Bools, Ints
from arena.rules.hands import SEVEN_AND_A_HALF
from arena.rules.options import Rules
from arena.rules.round import Round
from arena.rules.table import Players, Table


class StyleMeter:
    """Stands between the rules and the players, and watches the decisions go by."""

    def __init__(self, rules: Rules, players: Players) -> None:
        self._rules = rules
        self._players = players
        self._seen: list[tuple[Ints, Ints, Ints, Bools]] = []

    def bet(self, table: Table, hands: Ints) -> Ints:
        return self._players.bet(table, hands)

    def hit(self, table: Table, hands: Ints) -> Bools:
        hits = self._players.hit(table, hands)
        self._seen.append((hands, table.dealers[hands // self._rules.seats], table.totals[hands], hits))
        return hits

    def styles(self, rounds: Sequence[Round]) -> list[Style]:
        seats = self._rules.seats
        totals = np.concatenate([settled.table.totals for settled in rounds]).reshape(-1, seats).T.copy()
        bets = np.concatenate([settled.table.bets for settled in rounds]).reshape(-1, seats).T.copy()
        gains = np.concatenate([settled.gains for settled in rounds]).T.copy()
        dealers = np.concatenate([settled.table.dealers for settled in rounds])
        is_bank = (dealers == np.arange(seats)[:, None]) & (totals > 0) & (self._rules.game == "bank")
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

    def _decisions(self) -> Ints:
        """Counts by seat, role, total and move."""
        shape = (self._rules.seats, 2, SEVEN_AND_A_HALF, 2)
        if not self._seen:
            return np.zeros(shape, dtype=int)
        hands, dealers, totals, hits = map(np.concatenate, zip(*self._seen, strict=True))
        seats = hands % self._rules.seats
        is_bank = (seats == dealers) & (self._rules.game == "bank")
        cells = ((2 * seats + is_bank) * SEVEN_AND_A_HALF + totals) * 2 + hits
        return np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
