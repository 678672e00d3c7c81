"""Games with chosen cards and decisions."""

import numpy as np

from arena import make_rules
from arena.rules.cards import CODES, INDEX
from arena.rules.transcript import Playback, Stream, Transcript

LOT = "1d 2d 3d 4d 5d 6d 7d Jd Nd 1c 2c"


def play(cards, moves, bets=(), game="bank", lot=None, **options):
    """The rounds of one game, in which the last seat deals first. Every card and move must be used."""
    rules = make_rules(game, **{"rounds": 1 if game == "bank" else 2, **options})
    lot = lot or " ".join([*LOT.split()[: rules.seats - 1], "Kb"])
    streams = [INDEX[code] for code in f"{lot} {cards}".split()], [move == "h" for move in moves.split()], bets
    transcript = Transcript(*(Stream(np.array([len(values)]), np.array(values, dtype=int)) for values in streams))
    return list(Playback(transcript).rounds(rules))


def gains(settled):
    return [settled.table.rules.amount(gain) for gain in settled.gains[0].tolist()]


def hands(table, row=0):
    seats = table.rules.seats
    return [[CODES[card] for card in table.cards(hand)] for hand in range(row * seats, (row + 1) * seats)]
