"""Tosses a coin. Any bot should beat it.

`view.rng` makes chance reproducible: the same seed gives the same league.
"""


def play(view):
    return view.rng.choice(["hit", "stand"])


def bet(view):
    return view.rng.randint(view.min_bet, view.max_bet)
