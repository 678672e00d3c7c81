"""The vector environment beside Gymnasium's Blackjack, batch bots beside plain ones, and the how-to's policy."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import gymnasium
import numpy as np

import arena
from benchmarks.measure import moves_in, run_cost
from tests.env.how_to import train
from tests.support import Club

ID = "arena.env:SevenAndAHalf-v0"
NETWORK = """
import numpy as np

rng = np.random.default_rng(0)
HIDDEN, OUT = rng.normal(size=(4, 64)), rng.normal(size=64) / 1000


def stands_at_about_five(features):
    return features[..., 0] + np.maximum(features @ HIDDEN, 0) @ OUT < 4.75 / 7.5
"""
BOTS = {
    "a threshold": (
        'def play(view):\n    return "hit" if view.total < 5 else "stand"',
        "def play_batch(views):\n    return views.observations[:, 5] < 4.75 / 7.5",
    ),
    "a small network": (
        f"""{NETWORK}
def play(view):
    features = np.array([view.total / 7.5, view.is_bank, len(view.cards) / 14, view.bust_chance])
    return "hit" if stands_at_about_five(features) else "stand"
""",
        f"{NETWORK}\ndef play_batch(views):\n    return stands_at_about_five(views.observations[:, [5, 3, 7, 9]])",
    ),
}


def single_rate(env, steps):
    """Steps a second of CPU time, with random play."""
    actions = np.random.default_rng(0).integers(2, size=steps).tolist()
    env.reset(seed=0)
    started = time.process_time()
    for action in actions:
        if env.step(action)[2]:
            env.reset()
    return steps / (time.process_time() - started)


def vector_rate(envs, steps):
    """The same. Steps that only start a new game are not counted."""
    actions = np.random.default_rng(0).integers(2, size=(steps, envs.num_envs))
    started = time.process_time()
    ends = sum(envs.step(row)[2].sum() for row in actions)
    return (actions.size - ends) / (time.process_time() - started)


def environments(repeats):
    blackjack = gymnasium.make("Blackjack-v1")
    for game in ("bank", "points"):
        envs, env = gymnasium.make_vec(ID, num_envs=4096, game=game), gymnasium.make(ID, game=game)
        envs.reset(seed=0)
        vector_rate(envs, 50)  # The games drift apart, which is the usual state and the slower one.
        rates = [(single_rate(blackjack, 4000), vector_rate(envs, 50), single_rate(env, 300)) for _ in range(repeats)]
        print(
            f"{game} game: 4,096 games make {median(vector for _, vector, _ in rates):,.0f} steps a second, "
            f"{median(vector / base for base, vector, _ in rates):.1f} times Blackjack-v1's "
            f"{median(base for base, _, _ in rates):,.0f}; one game makes {median(one for _, _, one in rates):,.0f}",
            flush=True,
        )


def batch_bots(club, deals):
    for kind, sources in BOTS.items():
        rates = []
        for source in sources:
            bots = [club.write(f"{name}.py", source) for name in "ab"]
            spent, folder = run_cost(club, club.config(bots, deals=deals), "--jobs", 1)
            rates.append(moves_in(folder) / spent.seconds)
        print(
            f"{kind}, {deals:,} deals: {rates[1]:,.0f} moves a second by batch, {rates[1] / rates[0]:.1f} times play's"
        )


def policy(club, seconds):
    learner = train(club, seconds)
    print(arena.duel(learner, "threshold", seed=1))
    analysis = arena.analyze(learner, against="threshold")
    print(f"After {seconds:g} s: a lead of {analysis.lead:+.2f} chips a game, of a possible {analysis.best_lead:+.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["environments", "batches", "policy"])
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--deals", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=300)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.part == "environments":
            environments(options.repeats)
        elif options.part == "batches":
            batch_bots(Club(Path(folder)), options.deals)
        else:
            policy(Club(Path(folder)), options.seconds)


if __name__ == "__main__":
    main()
