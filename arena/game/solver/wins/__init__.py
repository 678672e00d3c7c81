"""The chance of winning a whole game at two seats, by backward induction over the lead and the rounds left.

The table of chances is what GNU Backgammon calls a match equity table. A shared win counts a half.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from arena import cache
from arena.game.rules.options import Rules
from arena.game.solver.wins.bank import BankReply, BestBankPlay, level_round
from arena.game.solver.wins.points import BestPointsPlay, PointsReply
from arena.game.solver.wins.showdown import showdown
from arena.game.solver.wins.table import Chances, Drawn, Options, Plan, Spot

__all__ = [
    "MOST_ROUNDS",
    "Chances",
    "Drawn",
    "Options",
    "Plan",
    "Spot",
    "best_play",
    "best_reply_wins",
    "can_solve",
    "chances",
    "level_round",
    "standing_at",
]

MOST_ROUNDS = 100


def can_solve(rules: Rules) -> bool:
    return rules.seats == 2 and rules.rounds <= MOST_ROUNDS


def best_play(rules: Rules) -> BestBankPlay | BestPointsPlay:
    """The chances when both seats play best. The first call for rules with a free bank takes many seconds."""
    _check(rules)
    return _best_play(replace(rules, deck=rules.facts.usual_deck))


@lru_cache(maxsize=4)
def _best_play(rules: Rules) -> BestBankPlay | BestPointsPlay:
    return BestBankPlay(rules) if rules.facts.has_bank else BestPointsPlay(rules)


def best_reply_wins(rules: Rules) -> float:
    """What a rival that knew best play's strategy would win. Any more than a half is the solver's error."""
    key = f"reply to wins {rules!r}"
    if (saved := cache.load(key, {"start": ()})) is None:
        cache.save(key, saved := {"start": np.array(chances(rules, best_play(rules).rival).start)})
    return float(saved["start"])


def chances(rules: Rules, rival: Plan, mine: Plan | None = None) -> Chances:
    """The chances of `mine` against `rival`; without it, those of the best reply."""
    _check(rules)
    return BankReply(rules, rival, mine) if rules.facts.has_bank else PointsReply(rules, rival, mine)


def standing_at(rules: Rules, total: float, bet: int | None = None) -> Plan:
    """The plan that always draws below `total`."""
    game = showdown(rules)
    draws = [(game.hands.totals < 2 * total).astype(float)]
    return Plan(draws, draws, draws, bets=None if bet is None else lambda _, leads: np.full(len(leads), float(bet)))


def _check(rules: Rules) -> None:
    if not can_solve(rules):
        raise ValueError(f"A whole game is solved only at two seats, and for at most {MOST_ROUNDS} rounds.")
