"""Whole games: the draw for the first dealer, the rounds, and who won."""

from collections.abc import Iterator

import numpy as np

from arena.rules import bank, points
from arena.rules.cards import SUITS
from arena.rules.deck import Deck, Ints
from arena.rules.options import Rules
from arena.rules.round import Round
from arena.rules.table import Players, Table

WIN = 27_720
"""One win, in parts that any number of seats up to twelve can share exactly."""


def play_games(rules: Rules, deck: Deck, players: Players, count: int) -> Iterator[Round]:
    """Play `count` games in lockstep: each turn ends in all of them before the next starts in any."""
    game = bank if rules.game == "bank" else points
    games = np.arange(count)
    dealers = first_dealers(rules.seats, deck, count)
    scores: Ints = np.full((count, rules.seats), rules.starting_score)
    for number in range(1, rules.rounds + 1):
        deck.shuffle(f"round {number}")
        table = Table(rules, deck, number, games, dealers, scores)
        game.start_round(table, players)
        settled = game.finish_round(table, players)
        yield settled
        dealers, scores = settled.next_dealers, settled.scores


def first_dealers(seats: int, deck: Deck, count: int) -> Ints:
    """Each seat draws a card and the highest rank deals. Those tied draw again, from a new shuffle."""
    in_the_draw = np.ones((seats, count), dtype=bool)
    attempt = 0
    while (undecided := in_the_draw.sum(axis=0) > 1).any():
        attempt += 1
        deck.shuffle(f"lot {attempt}")
        ranks = np.full((seats, count), -1)
        for seat in range(seats):
            games = (in_the_draw[seat] & undecided).nonzero()[0]
            ranks[seat, games] = deck.draw(games) // len(SUITS)
        in_the_draw &= ranks == ranks.max(axis=0)
    dealers: Ints = in_the_draw.argmax(axis=0)
    return dealers


def wins(results: Ints) -> Ints:
    """Each seat's part of `WIN`, from a row of results for each game."""
    top = results == results.max(axis=1, keepdims=True)
    shares: Ints = top * (WIN // top.sum(axis=1, keepdims=True))
    return shares
