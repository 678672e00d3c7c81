"""A round of the points game, siete y medio."""

from functools import cache

import numpy as np

from arena.rules.deck import Ints
from arena.rules.hands import HIGHEST_TOTAL, SEVEN_AND_A_HALF, points_for
from arena.rules.options import Rules
from arena.rules.round import Round
from arena.rules.status import OUT, PLAYING, WAITING
from arena.rules.table import Players, Table


def start_round(table: Table, players: Players) -> None:
    for hands in table.order:
        table.deal(hands)


def finish_round(table: Table, players: Players) -> Round:
    """Play the turns that are still to come, then score the hands and the extra plays."""
    for hands in table.order:
        table.play_turn(hands[table.status[hands] <= PLAYING], players)
    table.showdown()
    before = table.scores.copy()
    table.scores += _points(table.rules)[table.totals]
    extras = _extra_plays(table, players)
    return Round(table, table.by_seat(table.scores - before), (table.dealers + 1) % table.rules.seats, extras)


def _extra_plays(table: Table, players: Players) -> list[Table]:
    """Each seat with 7½ plays alone, in playing order, and finishes its chain before the next starts."""
    rules = table.rules
    earns_one = rules.extra_play == "chain" or (rules.extra_play == "once" and not table.is_extra_play)
    owed = (table.totals == SEVEN_AND_A_HALF) & earns_one
    extras: list[Table] = []
    while (rows := np.flatnonzero(owed[table.order].any(axis=0))).size:
        order = table.order[:, rows]
        hands = order[owed[order].argmax(axis=0), np.arange(len(rows))]
        table.deck.shuffle(f"round {table.round}, extra play {len(extras)}")
        scores = table.by_seat(table.scores)[rows]
        extra = Table(rules, table.deck, table.round, table.games[rows], table.dealers[rows], scores, extra=True)
        totals = _play_alone(extra, hands % rules.seats, players)
        table.scores[hands] += _points(rules)[totals]
        owed[hands] = (totals == SEVEN_AND_A_HALF) & (rules.extra_play == "chain")
        extras.append(extra)
    return extras


def _play_alone(table: Table, seats: Ints, players: Players) -> Ints:
    hands = table.rows * table.rules.seats + seats
    table.status[:] = OUT
    table.status[hands] = WAITING
    table.deal(hands)
    table.play_turn(hands, players)
    table.showdown()
    return table.totals.take(hands)


@cache
def _points(rules: Rules) -> Ints:
    return np.array([points_for(total, rules) for total in range(HIGHEST_TOTAL + 1)])
