"""The margins of the strong house bots, from real leagues."""

import tempfile
from pathlib import Path

from tests.support import HOUSE, Club, stands_at

LEVEL_BETS = {"game": "bank", "max_bet": 10}
FOR_WINS = {"game": "points", "rank_by": "wins"}
RIVALS = ("beginner", "bold", "chaser", "closer", "counter", "inferrer", "random", "threshold", "timid")

# The bot, its rival in every other seat, the variant, and the deals.
CASES = [
    *(("nash", rival, LEVEL_BETS, 20_000 if rival == "inferrer" else 4000) for rival in RIVALS),
    ("inferrer", "counter", LEVEL_BETS, 4000),
    ("inferrer", "counter", {**LEVEL_BETS, "seats": 4}, 2000),
    ("nash", "counter", {**LEVEL_BETS, "seats": 4}, 2000),
    ("nash", "inferrer", {**LEVEL_BETS, "seats": 4}, 2000),
    ("chaser", "stand-at-4", FOR_WINS, 10_000),
    ("chaser", "stand-at-4", {**FOR_WINS, "seats": 4}, 3000),
    ("chaser", "threshold", {"game": "bank", "rank_by": "wins"}, 4000),
    ("closer", "chaser", {"game": "bank", "rank_by": "wins"}, 10_000),
    ("closer", "chaser", FOR_WINS, 20_000),
    ("closer", "chaser", {"game": "bank", "rank_by": "wins", "seats": 4}, 1000),
]


def entry(bot, name):
    if bot == "stand-at-4":
        return stands_at(4, name)
    return {"path": str(HOUSE / bot if (HOUSE / bot).is_dir() else HOUSE / f"{bot}.py"), "name": name}


def standing(bot, rival, variant, deals):
    bots = [entry(bot, bot), *(entry(rival, f"rival-{seat}") for seat in range(1, variant.get("seats", 2)))]
    with tempfile.TemporaryDirectory() as folder:
        return Club(Path(folder)).league(bots, {"v": variant}, deals=deals).standings()[bot]


def main():
    for bot, rival, variant, deals in CASES:
        row = standing(bot, rival, variant, deals)
        mean, error = row["mean"], row["high"] - row["mean"]
        wins = variant.get("rank_by") == "wins"
        figure = (
            f"{100 * mean:.1f} ± {100 * error:.1f}% of games" if wins else f"{mean:+.2f} ± {error:.2f} chips a game"
        )
        print(f"{bot:<9}v {rival:<11}{variant['game']:<7}{variant.get('seats', 2)} seats  {figure}", flush=True)


if __name__ == "__main__":
    main()
