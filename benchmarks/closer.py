"""What closer wins against chaser, and what the best replies to both win: by the solver, with no sampling.

The bank game's figures are exact. For the points game, the bots are asked through their inner functions, since there
are millions of situations. Face-up cards are taken to come in rising order, and early leads are rounded.
"""

import runpy
from functools import cache
from math import sqrt

import numpy as np

from arena import make_rules
from arena.game.solver.lattice import KIND_HALVES, KING
from arena.game.solver.wins import Plan, best_reply_wins, chances
from arena.game.solver.wins.showdown import showdown
from arena.game.solver.wins.table import Ways
from tests.game.solver.strategies import bank_plan
from tests.support import HOUSE

BANK, POINTS = make_rules(), make_rules("points")
GAME = showdown(POINTS)
VALUES = [halves / 2 for halves in KIND_HALVES]
TOTALS = [halves / 2 for halves in range(16)]
FACE_UP = [tuple(sorted(VALUES[kind] for kind in cards)) for cards in GAME.columns]
ALIKE = {(sum(cards), cards[-1:]): cards for cards in FACE_UP}
"""Both bots read only the sum of the face-up cards, and the last of them."""
COLUMNS = [list(ALIKE).index((sum(cards), cards[-1:])) for cards in FACE_UP]
GONE = np.array([np.bincount(np.array(cards, dtype=int), minlength=len(VALUES)) for cards in GAME.columns])


def points_plan(draws):
    """`draws` takes a role, the rounds left after this one, and the lead."""
    numbers, draws = {}, cache(draws)

    def number(role, left, lead):
        lead = min(max(lead, -25 - 5 * left), 25 + 5 * left)
        return numbers.setdefault((role, left, 3 * round(lead / 3) if left > 3 else lead), len(numbers))

    def choice(spot):
        return np.array([number(spot.role, POINTS.rounds - spot.round, lead) for lead in spot.leads.tolist()])

    ways = Ways(10**6, lambda way: draws(*list(numbers)[way]).astype(float))
    return Plan(ways, ways, ways, choice=choice)


def chasers_draws():
    bot = runpy.run_path(str(HOUSE / "chaser.py"))
    exact = POINTS.exact_points + bot["AVERAGE"]

    def by_hand(left, lead, gain, variance):
        target, scale = round(2 * (gain - lead)) / 2, round(0.55 * sqrt(2 * bot["VARIANCE"] * left + variance + 0.2), 1)
        hits = [0 < t < 7.5 and bool((left and t < 3) or bot["draws"](t, target, scale, exact)) for t in TOTALS]
        return np.array(hits)[GAME.hands.totals]

    def draws(role, left, lead):
        if role != "second":
            return by_hand(left, lead, *((bot["AVERAGE"], bot["VARIANCE"]) if role == "first" else (0, 0)))
        return np.array([by_hand(left, lead, *bot["after_drawing"](c, exact)) for c in ALIKE.values()])[COLUMNS].T

    return draws


def closers_draws():
    for_the_game, hands = runpy.run_path(str(HOUSE / "closer.py"))["for_the_game"], GAME.hands

    def gains(left, lead, seen, face_down=None):
        """By hand and kind: what that card gains over standing."""
        if left > 2:
            lead, seen = 2 * round(lead / 2), "waiting"
        standing, best = for_the_game(((lead, seen),), left, (POINTS.exact_points, True), face_down)
        table = np.zeros((len(TOTALS), len(VALUES)))
        table[1:15] = [[best[t + card] - standing[t] + 1e-12 for card in VALUES] for t in TOTALS[1:15]]
        return np.where((hands.totals[:, None] < 5) & (left > 1), 1, table[hands.totals])

    def draws(role, left, lead):
        unseen = hands.supply - hands.counts
        if role == "second":
            by_column = np.array([gains(left, lead, cards) for cards in ALIKE.values()])[COLUMNS]
            return np.einsum("chk,chk->hc", by_column, np.maximum(unseen - GONE[:, None], 0)) > 0
        if role == "extra_play" or left:
            return (gains(left, lead, "waiting" if role == "first" else "out") * unseen).sum(axis=1) > 0
        by_card = np.array([(gains(left, lead, "waiting", card) * unseen).sum(axis=1) > 0 for card in VALUES[:KING]])
        return by_card[np.arange(len(VALUES)) % KING, GAME.shown.hands]

    return draws


def main():
    games = [
        (BANK, lambda: (bank_plan("closer"), bank_plan("chaser"))),
        (POINTS, lambda: (points_plan(closers_draws()), points_plan(chasers_draws()))),
    ]
    for rules, plans in games:
        closer, chaser = plans()
        print(f"{rules.game}: closer wins {chances(rules, chaser, closer).start:.2%} against chaser", flush=True)
        print(f"  the best reply to closer wins {chances(rules, closer).start:.2%}", flush=True)
        print(f"  the best reply to chaser wins {chances(rules, chaser).start:.2%}", flush=True)
        print(f"  the best reply to the solver's best play wins {best_reply_wins(rules):.2%}", flush=True)


if __name__ == "__main__":
    main()
