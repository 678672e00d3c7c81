"""The play against which decisions are judged, for many tables at once: the solver's, looked up from what lies there.

Nothing here reads a face-down card but the seat's own.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from arena import cache
from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.cards import DECK, FACE_DOWN
from arena.game.rules.hands import LONGEST_HAND, STOOD
from arena.game.rules.options import Rules
from arena.game.rules.table import Table
from arena.game.solver.bank import BankRound, PlayerStrategy
from arena.game.solver.lattice import EMPTY, KIND_HALVES, KIND_OF, Kinds, hand_graph, kinds_of
from arena.game.solver.points import PointsRound

_TRACE = 1e-9
_REPLIES, _OTHER_TABLES = 24, 1000
_UNSOLVED = 0.002
"""In bets. The equilibrium is found step by step, so moves that are equally good can differ by this much."""
_DIGITS = 13 ** np.arange(len(KIND_HALVES) + 1)
"""A set of cards is one number, with a digit for each kind. The last digit marks a hand that is turned up."""


class Play(ABC):
    """`hands` are those of the seats that decide. Values are in chips or points."""

    @abstractmethod
    def hit_chances(self, table: Table, hands: Ints) -> Floats: ...

    def gains_of_hitting(self, table: Table, hands: Ints) -> Floats:
        """Over standing, with best play to follow. It holds only for the variants that this play solves."""
        raise NotImplementedError("Only a play for the score has these.")

    def bets(self, table: Table, hands: Ints, tosses: Floats) -> Ints:
        """`tosses` are random numbers from 0 to 1, for a play that mixes its bets."""
        return np.full(len(hands), table.rules.min_bet)

    def bet_values(self, table: Table, hands: Ints, chips: Ints) -> Floats:
        """Of a row of bets for each hand, up to a constant. It holds where `gains_of_hitting` does."""
        raise NotImplementedError("Only the bank game has bets.")

    def beliefs(self, table: Table, hands: Ints) -> Floats:
        """For each of these rivals' hands and each card: how likely its play so far is with that card face down.

        By default, the rival mostly stands near 5, but may do anything.
        """
        graph, sizes = hand_graph(table.rules.matta), table.sizes[hands, None]
        draws = graph.can_draw / (1 + np.exp(graph.totals - 9.5))
        held = np.tile(graph.after[EMPTY], (len(hands), 1))
        weights = np.ones(held.shape)
        for number in range(1, int(sizes.max())):
            weights *= np.where(sizes > number, draws[held], 1)
            held = np.where(sizes > number, graph.after[held, KIND_OF[table.shown[hands, number, None]]], held)
        weights *= np.where(table.status[hands, None] == STOOD, 1 - draws[held], 1)
        if table.rules.facts.has_bank:  # Such a hand would have been turned up.
            weights *= graph.can_draw[held] if table.rules.show_exact else graph.totals[held] <= 15
        return weights[:, KIND_OF]


class Finder:
    """The place of each of some hands in a list of sets of cards."""

    def __init__(self, matta: str, cards: Sequence[Kinds], is_turned_up: Bools | bool = False) -> None:
        self._digits = np.append(_DIGITS[kinds_of(matta)], 0)
        codes = np.array([_DIGITS[list(kinds)].sum() for kinds in cards]) + _DIGITS[-1] * is_turned_up
        self._order = codes.argsort()
        self._codes = codes[self._order]

    def drawn(self, table: Table, hands: Ints) -> Ints:
        """By the cards after the first."""
        return self._place(self._drawn(table, hands))

    def whole(self, table: Table, hands: Ints) -> Ints:
        return self._place(self._drawn(table, hands) + self._digits[table.first_cards[hands]])

    def as_seen(self, table: Table, hands: Ints) -> Ints:
        first = table.shown[hands, 0]
        return self._place(self._drawn(table, hands) + self._digits[first] + _DIGITS[-1] * (first != FACE_DOWN))

    def _drawn(self, table: Table, hands: Ints) -> Ints:
        sizes, codes = table.sizes[hands], np.zeros(len(hands), dtype=np.int64)
        for number in range(1, int(sizes.max(initial=0))):
            longer = np.flatnonzero(sizes > number)
            codes[longer] += self._digits[table.shown[hands[longer], number]]
        return codes

    def _place(self, codes: Ints) -> Ints:
        places: Ints = self._order[self._codes.searchsorted(codes)]
        return places


class PointsPlay(Play):
    """For the highest average score. It solves any table: a rival's face-down card counts as unseen."""

    def __init__(self, rules: Rules) -> None:
        self._game = game = PointsRound(rules)
        self._best = best = game.best()
        self._finder = Finder(rules.matta, game.hands.lattice.cards)
        self._worth = np.stack(
            [game.prospects(best.extra_draws, is_extra_play=extra).standing / game.chances for extra in (False, True)]
        )

    def hit_chances(self, table: Table, hands: Ints) -> Floats:
        held, is_extra_play = self._finder.whole(table, hands), table.is_extra_play[hands // table.rules.seats]
        return np.where(is_extra_play, self._best.extra_draws[held], self._best.draws[held])

    def gains_of_hitting(self, table: Table, hands: Ints) -> Floats:
        rows, live = hands // table.rules.seats, self._game.hands
        everyone = table.hands(rows).reshape(len(rows), -1)
        shown = table.shown[everyone]
        is_seen = (np.arange(LONGEST_HAND) < table.sizes[everyone, None]) & (shown != FACE_DOWN)
        is_seen &= (everyone != hands[:, None])[..., None]
        digits = np.append(_DIGITS[kinds_of(table.rules.matta)], 0)
        codes = (digits[shown] * is_seen).sum(axis=(1, 2)) + _DIGITS[-1] * table.is_extra_play[rows]
        cases, case = np.unique(codes, return_inverse=True)
        chances = live.chances(gone=cases[:, None] // _DIGITS[:-1] % _DIGITS[1])
        best = live.turn(more_axes=1).prospects((chances * self._worth[cases // _DIGITS[-1]]).T)
        held = self._finder.whole(table, hands)
        gains: Floats = (best.drawing - best.standing)[held, case] / chances[case, held]
        return gains


class BankPlay(Play):
    """A pair of two-seat strategies, for chips. At a larger table the bank weighs its move against each player."""

    def __init__(self, game: BankRound, player: PlayerStrategy, bank: Floats) -> None:
        self._game, self._player, self._bank = game, player, bank
        matta = game.rules.matta
        self._kinds = kinds_of(matta)
        self._hands, self._nodes = Finder(matta, game.hands.lattice.cards), Finder(matta, game.shown.lattice.cards)
        self._columns = Finder(matta, game.face_up.cards, game.face_up.is_whole_hand)
        self._stands = game.player_stands(player) + _TRACE * game.slips
        best = game.player_prospects(bank)
        self._players_gains = _per_chip(best.drawing - best.standing, game.chances[game.shown.hands][:, None])
        self._by_first_card = game.gains_by_first_card(best)

    @cached_property
    def _banks_gains(self) -> Floats:
        best = self._game.bank_turn.prospects(self._game.bank_standing(self._stands))
        return _per_chip(best.drawing - best.standing, self._game.bank_chances(self._stands))

    def hit_chances(self, table: Table, hands: Ints) -> Floats:
        is_bank, chances = _is_bank(table, hands), np.empty(len(hands))
        chances[~is_bank] = self._player.draws[self._players_places(table, hands[~is_bank])]
        if (banks := hands[is_bank]).size and table.rules.seats == 2:
            chances[is_bank] = self._bank[self._banks_places(table, banks, banks ^ 1)]
        elif banks.size:
            chances[is_bank] = self._banks_gains_in_chips(table, banks) > 0
        return chances

    def gains_of_hitting(self, table: Table, hands: Ints) -> Floats:
        is_bank, gains = _is_bank(table, hands), np.empty(len(hands))
        players = hands[~is_bank]
        gains[~is_bank] = table.bets[players] * self._players_gains[self._players_places(table, players)]
        if is_bank.any():
            gains[is_bank] = self._banks_gains_in_chips(table, hands[is_bank])
        return gains

    def bets(self, table: Table, hands: Ints, tosses: Floats) -> Ints:
        if len(self._game.bets) == 1:
            bets_most = np.full(len(hands), self._by_first_card.sum() > 0)
        else:
            bets_most = tosses >= self._player.stakes[0, self._kinds[table.first_cards[hands]]]
        return np.where(bets_most, table.most_bet(hands), table.rules.min_bet)

    def bet_values(self, table: Table, hands: Ints, chips: Ints) -> Floats:
        if len(self._game.bets) == 1:
            return np.asarray(chips * self._by_first_card.sum(), dtype=float)
        first = self._kinds[table.first_cards[hands, None]]
        values: Floats = chips * self._by_first_card[self._levels(chips), first] / self._game.first_chances[first]
        best = values.max(axis=1, keepdims=True)
        np.copyto(values, best, where=best - values < _UNSOLVED * table.rules.min_bet)
        return values

    def beliefs(self, table: Table, hands: Ints) -> Floats:
        levels, weights = self._levels(table.bets[hands]), np.ones((len(hands), len(KIND_HALVES)))
        has_bet, has_stood = table.bets[hands] > 0, table.status[hands] == STOOD
        weights[has_bet] = self._player.stakes[levels[has_bet]] + _TRACE
        weights[has_stood] = self._stands[self._nodes.drawn(table, hands[has_stood]), levels[has_stood]]
        fits = super().beliefs(table, hands) > 0
        beliefs: Floats = np.maximum(weights[:, self._kinds[list(DECK)]], _TRACE**3) * fits
        return beliefs

    def at_a_table_of(self, seats: int) -> "BankPlay":
        """A free bank that faces several players cannot aim at each, so they do better to stand sooner.

        The player learns that by fictitious play: it replies again and again to the bank's move, averaged over what
        the other players may show.
        """
        game, play, rng = self._game, self, np.random.default_rng(0)
        if seats == 2 or game.rules.bank_stands_at is not None or len(game.bets) > 1:
            return self
        key, shapes = f"{seats} seats {game.rules!r}", {"draws": game.player_shape, "bank": game.bank_shape}
        if not (found := cache.load(key, shapes) or {}):
            for step in range(_REPLIES):
                gains = play._banks_gains[:, 0]
                shows = (game.face_up.by_column(play._stands)[:, 0] * game.chances[game.face_up.hands]).sum(axis=1)
                columns = rng.choice(len(shows) + 1, (_OTHER_TABLES, seats - 2), p=[*shows, 1 - shows.sum()])
                others = np.pad(gains, ((0, 0), (0, 1)))[:, columns].sum(axis=2)  # The last column is a bust.
                stands = [np.sort(row).searchsorted(-own, "right") for row, own in zip(others, gains, strict=True)]
                bank = game.bank_turn.legal(1 - np.array(stands)[:, None] / _OTHER_TABLES)
                draws = play._player.draws + (game.best_player(bank).draws - play._player.draws) * 2 / (step + 4)
                play, found = BankPlay(game, replace(self._player, draws=draws), bank), {"draws": draws, "bank": bank}
            cache.save(key, found)
        return BankPlay(game, replace(self._player, draws=found["draws"]), found["bank"])

    def _banks_gains_in_chips(self, table: Table, banks: Ints) -> Floats:
        gains = np.zeros(len(banks))
        for players in table.players_and_dealers(banks // table.rules.seats)[0]:
            is_in = table.status[players] == STOOD
            places = self._banks_places(table, banks[is_in], players[is_in])
            gains[is_in] += table.bets[players[is_in]] * self._banks_gains[places]
        return gains

    def _players_places(self, table: Table, hands: Ints) -> tuple[Ints, Ints, Ints]:
        return self._nodes.drawn(table, hands), self._levels(table.bets[hands]), self._kinds[table.first_cards[hands]]

    def _banks_places(self, table: Table, banks: Ints, players: Ints) -> tuple[Ints, Ints, Ints]:
        return self._hands.whole(table, banks), self._levels(table.bets[players]), self._columns.as_seen(table, players)

    def _levels(self, chips: Ints) -> Ints:
        bets = self._game.bets
        levels: Ints = ((2 * chips > bets[0] + bets[-1]) & (len(bets) > 1)).astype(np.intp)
        return levels


def _is_bank(table: Table, hands: Ints) -> Bools:
    is_bank: Bools = hands == table.dealers_hands(hands // table.rules.seats)
    return is_bank


def _per_chip(gains: Floats, weights: Floats) -> Floats:
    per_chip = np.divide(gains, weights, out=np.zeros_like(gains), where=weights > 0)
    return np.where(np.abs(per_chip) < _UNSOLVED, 0.0, per_chip)
