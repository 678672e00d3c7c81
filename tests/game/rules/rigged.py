"""Games with chosen cards and decisions."""

import numpy as np

from arena import make_rules
from arena.game.rules.cards import CODES, INDEX
from arena.game.rules.deck import Deck
from arena.game.rules.game import new_games
from arena.game.rules.transcript import Playback, Recorder, Stream, Transcript
from arena.league import match as packing
from arena.league.match import MatchRecord
from arena.runner.bot import SeatRecord

LOT = "1d 2d 3d 4d 5d 6d 7d Jd Nd 1c 2c"


def playback(cards, moves, bets=(), game="bank", lot=None, **options):
    """One game, in which the last seat deals first. Every card and move must be used."""
    rules = make_rules(game, **{"rounds": 1 if game == "bank" else 2, **options})
    lot = lot or " ".join([*LOT.split()[: rules.seats - 1], "Kb"])
    streams = [INDEX[code] for code in f"{lot} {cards}".split()], [move == "h" for move in moves.split()], bets
    return Playback(rules, Transcript(*(Stream(np.array([len(row)]), np.array(row, dtype=int)) for row in streams)))


def play(*args, **options):
    return list(playback(*args, **options).rounds())


def stored(*args, **options):
    """The rules, and the same game as a match that a run has stored."""
    game = playback(*args, **options)
    rules, recorder = game.state.rules, Recorder(game.state)
    *_, last = game.rounds()
    match = MatchRecord("key", "v", "table", 0, 1, 0, [SeatRecord(f"bot-{seat}") for seat in range(rules.seats)])
    match.results = packing.pack_results(last.scores - rules.starting_score)
    match.transcript = packing.pack_transcript(recorder.transcript())
    return rules, match


class StackedDeck(Deck):
    def __init__(self, stocks):
        super().__init__(len(stocks))
        self._stocks = [iter(stock) for stock in stocks]

    def draw(self, games):
        return np.array([next(self._stocks[game]) for game in games], dtype=np.uint8)


def stacked_games(rules, stocks):
    """Games whose cards, the lot's too, come in this order whatever is shuffled."""
    return new_games(rules, StackedDeck([[INDEX[code] for code in stock.split()] for stock in stocks]))


def gains(settled):
    return [settled.table.rules.amount(gain) for gain in settled.gains[0].tolist()]


def hands(table, row=0):
    seats = table.rules.seats
    return [[CODES[card] for card in table.cards(hand)] for hand in range(row * seats, (row + 1) * seats)]
