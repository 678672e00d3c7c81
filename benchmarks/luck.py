"""How much noise the luck adjustment takes out, and whether it adds any bias."""

import sys
from functools import cache
from unittest.mock import patch

import numpy as np

from arena.game.luck import luck_in_wins
from arena.game.luck.wins import _Dealt, _extra_play_luck
from arena.game.luck.worth import Worth, _ending_chances, _sensible
from arena.game.solver.lattice import EMPTY, hand_graph
from arena.game.solver.wins import best_play
from tests.game.luck.trials import (
    bets_the_most,
    bias_cases,
    coverage_by_wins,
    five_against_four,
    largest_bias,
    scores,
    variance_ratios,
    variances,
)
from tests.lab import GAMES, house


def luck_by_table(rounds, games):
    """`luck_in_wins` at two seats, if each pair of endings were worth what the solver's table of chances says."""
    rules, graph = rounds.table.rules, hand_graph(rounds.table.rules.matta)
    chances, look_up = _ending_chances(graph, _sensible(graph)), cache(best_play(rules).worth)
    endings, dealt = Worth(rules.matta, chances[None]), _Dealt(rounds, np.arange(len(rounds.games)))
    leads = (dealt.scores[0] - dealt.scores[1]) / rules.units
    spots = zip(rounds.table.rounds.tolist(), leads.tolist(), dealt.bets[0].tolist(), strict=True)
    worth = np.array([look_up(round, False, lead, bet) for round, lead, bet in spots])
    firsts = (dealt.whole_hand(0, endings) * (worth @ chances[EMPTY])).sum(axis=1)
    firsts += (dealt.whole_hand(1, endings) * worth[np.arange(len(worth)), dealt.endings[0]]).sum(axis=1)
    luck = np.zeros((games, 2))
    np.add.at(luck, (rounds.games, dealt.hands % 2), [firsts, -firsts])
    if len(rounds.extra_plays):
        dealt = _Dealt(rounds, rounds.extra_play_rows)
        np.add.at(luck, (rounds.games[rounds.extra_play_rows], dealt.hands % 2), _extra_play_luck(dealt, rounds))
    return luck


def compare_with_table(deals=1500):
    pairs = [
        ("points", "5 against 4", five_against_four()),
        ("bank", "5 against 4", five_against_four()),
        ("bank", "closer against chaser", {name: house(name) for name in ("closer", "chaser")}),
    ]
    for game, title, bots in pairs:
        for name, luck in ("the estimate in use", luck_in_wins), ("the table of chances", luck_by_table):
            with patch("arena.league.referee.luck_in_wins", luck):
                _, rotated, ours = variances(*scores(bots, game, deals, "wins"))
            print(f"{game}, {title}, {name}: {rotated / ours:.1f} times lower than by rotation alone", flush=True)


def main():
    for game in GAMES:
        for seats in (2, 4, 8):
            rotated, ours = variance_ratios(game, seats, 20_000 // seats)
            print(f"{game}, {seats} seats: variance {ours:.1f} times lower; by rotation alone {rotated:.1f}")
            rotated, ours = variance_ratios(game, seats, 20_000 // seats, "wins")
            print(f"  by wins: {ours / rotated:.1f} times lower than by rotation alone", flush=True)
        print(f"{game}, by wins: {coverage_by_wins(game, 1000):.1%} of 1,000 intervals of 100 deals cover")
    rotated, ours = variance_ratios("bank", 2, 10_000, "wins", bet=bets_the_most)
    print(f"bank, 2 seats, by wins, one bets the most: {ours / rotated:.1f} times lower than by rotation alone")
    for case in bias_cases():
        score, wins = (largest_bias(case, 10_000, rank_by) for rank_by in ("score", "wins"))
        print(f"{case}: adjusted and raw differ by at most {score:.1f} errors; by wins {wins:.1f}", flush=True)


if __name__ == "__main__":
    compare_with_table() if "table" in sys.argv else main()
