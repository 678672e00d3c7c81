"""How much noise the luck adjustment takes out, and whether it adds any bias."""

from tests.game.luck.trials import bets_the_most, bias_cases, coverage_by_wins, largest_bias, variance_ratios
from tests.lab import GAMES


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
    main()
