"""A round of the bank game, sette e mezzo."""

from functools import cache

import numpy as np

from arena.rules.deck import Ints
from arena.rules.hands import HIGHEST_TOTAL, SEVEN_AND_A_HALF, Hand, payoff
from arena.rules.options import Rules
from arena.rules.round import Round
from arena.rules.status import OUT, PLAYING, STOOD
from arena.rules.table import Players, Table

OUTCOMES = tuple(Hand(total, size) for total in range(HIGHEST_TOTAL + 1) for size in (3, 2))
"""Every way in which a hand can end. Of its size, all that matters is whether it is two."""


def start_round(table: Table, players: Players) -> None:
    """Take the bets and deal the first cards. Seats may have done either already."""
    _sit_out(table)
    if table.rules.bet_after_first_card:
        _deal(table)
        _take_bets(table, players)
    else:
        _take_bets(table, players)
        _deal(table)


def finish_round(table: Table, players: Players) -> Round:
    """Play the turns that are still to come, then settle the bets."""
    for hands in table.order[:-1]:
        hands = hands[table.status[hands] <= PLAYING]
        table.play_turn(hands, players)
        table.show_busts(hands)
    _play_bank(table, players)
    table.showdown()
    gains = _settle(table)
    table.scores += gains
    return Round(table, table.by_seat(gains), _next_banks(table))


def outcomes(table: Table) -> Ints:
    """Each hand's place in `OUTCOMES`."""
    places: Ints = 2 * table.totals + (table.sizes == 2)
    return places


@cache
def payoffs(rules: Rules) -> Ints:
    """A player's gain in bets, by its outcome and the bank's."""
    return np.array([[payoff(player, bank, rules) for bank in OUTCOMES] for player in OUTCOMES])


def _sit_out(table: Table) -> None:
    """A player short of the minimum bet sits out. If all do, the round is void for the bank too."""
    bettors, banks = table.order[:-1], table.order[-1]
    short = table.scores[bettors] < table.rules.min_bet
    table.status[bettors[short]] = OUT
    table.status[banks[short.all(axis=0)]] = OUT


def _take_bets(table: Table, players: Players) -> None:
    for hands in table.order[:-1]:
        hands = hands[(table.status[hands] != OUT) & (table.bets[hands] == 0)]
        if hands.size:
            table.bets[hands] = players.bet(table, hands)


def _deal(table: Table) -> None:
    for hands in table.order:
        table.deal(hands[(table.status[hands] != OUT) & (table.sizes[hands] == 0)])


def _play_bank(table: Table, players: Players) -> None:
    banks = table.order[-1]
    table.turn_up(banks)
    someone_is_in = (table.status[table.order[:-1]] == STOOD).any(axis=0)
    stands_at = table.rules.bank_stands_at
    table.play_turn(banks[someone_is_in], players, None if stands_at is None else round(2 * stands_at))
    table.status[banks[table.status[banks] != OUT]] = STOOD


def _settle(table: Table) -> Ints:
    bettors, banks = table.order[:-1], table.order[-1]
    ends = outcomes(table)
    won = table.bets[bettors] * payoffs(table.rules)[ends[bettors], ends[banks]]
    gains = np.zeros_like(table.scores)
    gains[bettors] = won
    gains[banks] = -won.sum(axis=0)
    return gains


def _next_banks(table: Table) -> Ints:
    rules = table.rules
    if rules.bank_passes == "never":
        return table.dealers
    if rules.bank_passes == "each_round":
        return (table.dealers + 1) % rules.seats
    reales = ((table.totals == SEVEN_AND_A_HALF) & (table.sizes == 2))[table.order]
    first_with_reale = (table.dealers + 1 + reales.argmax(axis=0)) % rules.seats
    return np.where(reales.any(axis=0) & ~reales[-1], first_with_reale, table.dealers)
