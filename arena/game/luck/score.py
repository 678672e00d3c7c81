"""The luck in a game's points or chips."""

import numpy as np

from arena.game.luck.cards import ALL_CARDS, FIRST_CARD, LATER_CARDS, Shuffles, batches
from arena.game.luck.worth import Worth, bank_tables, points_tables
from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.bank import outcomes
from arena.game.rules.table import Round, Table


def luck_in_score(rounds: Round, games: int) -> Floats:
    """Each game's luck, by seat, in the engine's units."""
    table, rules = rounds.table, rounds.table.rules
    luck = np.zeros(games * rules.seats)
    for rows in batches(len(rounds.games)):
        hands = table.in_playing_order(rows)
        dealt = Shuffles(rules.matta, table.shown.take(hands, axis=0), table.sizes[hands])
        if rules.facts.has_bank:
            by_position = _bank_luck(table, hands, dealt)
        else:
            by_position = _points_luck(points_tables(rules)[0], hands.shape, dealt)
        places = hands + (rounds.games[rows] - rows) * rules.seats
        luck += np.bincount(places.ravel(), by_position.ravel(), luck.size)
    for rows in batches(len(rounds.extra_plays)):
        plays = rounds.extra_plays[rows]
        dealt = Shuffles(rules.matta, plays["cards"][None], plays["size"][None])
        places = rounds.games[rounds.extra_play_rows[rows]] * rules.seats + plays["seat"]
        luck += np.bincount(places, _points_luck(points_tables(rules)[1], (1, len(rows)), dealt)[0], luck.size)
    return luck.reshape(games, rules.seats)


def _points_luck(values: Worth, shape: tuple[int, ...], dealt: Shuffles) -> Floats:
    luck = np.zeros(shape)
    for numbers in (FIRST_CARD, LATER_CARDS):
        for position in range(len(luck)):
            luck[position] += dealt.surprise(position, numbers, values)
    return luck


def _bank_luck(table: Table, hands: Ints, dealt: Shuffles) -> Floats:
    """No one sees the bank's first card before its turn, so until then it counts as part of the stock."""
    rules, bets = table.rules, table.bets[hands]
    own_values, bank_values = bank_tables(rules)
    luck = np.zeros(hands.shape)
    bank = rules.seats - 1
    for numbers in (FIRST_CARD, LATER_CARDS):
        # A bet placed after a card must not weigh that card, or the skill of betting would be erased.
        is_before_bets = numbers is FIRST_CARD and rules.bet_after_first_card
        for player in range(bank):
            stakes = rules.min_bet if is_before_bets else bets[player]
            luck[player] += stakes * dealt.surprise(player, numbers, own_values, reserved=1)
    ends = outcomes(table, hands).astype(np.intp)
    for draw in dealt.draws(bank, ALL_CARDS):
        for player in range(bank):
            luck[player][draw.rows] += bets[player].take(draw.rows) * draw.surprise(bank_values, ends[player])
    luck[bank] = -luck.sum(axis=0)
    return luck
