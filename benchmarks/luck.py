"""How much noise the luck adjustment takes out, and whether it adds any bias."""

from tests.lab import GAMES
from tests.luck.trials import bias_cases, largest_bias, variance_ratios


def main():
    for game in GAMES:
        for seats in (2, 4, 8):
            rotated, ours = variance_ratios(game, seats, 20_000 // seats)
            print(f"{game}, {seats} seats: variance {ours:.1f} times lower; by rotation alone {rotated:.1f}")
    for case in bias_cases():
        print(f"{case}: adjusted and raw differ by at most {largest_bias(case, 20_000):.1f} errors", flush=True)


if __name__ == "__main__":
    main()
