"""How time, memory and disk grow: with the games, with the bots, and for the shipped league. Linux only."""

import json
import tempfile
from itertools import permutations
from pathlib import Path

import numpy as np

from arena.store.database import Store
from benchmarks.measure import cost, run_cost
from tests import lab
from tests.luck.trials import variances
from tests.support import BANK, POINTS, ROOT, Club, stands_at


def more_games(club):
    def league(deals):
        return run_cost(club, club.config([stands_at(4), stands_at(5)], deals=deals), "--jobs", 1)

    (small, _), (large, folder) = league(50_000), league(500_000)
    print(f"A million rounds, one job: {small.seconds:.1f} s and {small.megabytes:.0f} MB")
    print(f"Ten times the games: {large.seconds / small.seconds:.1f} times the time, ", end="")
    print(f"{large.megabytes / small.megabytes:.2f} times the memory")
    print(f"The store: {(folder / 'run.sqlite').stat().st_size / 10**7:.1f} bytes a heads-up round")
    print(f"arena results on ten million rounds: {cost(club, 'results', folder).seconds:.2f} s")
    print(f"arena --help: {np.median([cost(club, '--help').seconds for _ in range(9)]):.3f} s", flush=True)


def a_class(club):
    bots = [stands_at(3 + number % 8 / 2, f"pupil-{number}") for number in range(40)]
    spent, _ = run_cost(club, club.config(bots, {"bank": BANK, "points": POINTS}, deals=100))
    print(f"40 bots, heads-up at 100 deals in both games: {spent.seconds:.0f} s", flush=True)


def claims(club, folder):
    """For each variant, the ordered pairs whose rank ranges do not overlap, and its number of pairs."""
    results = json.loads(club.arena("results", folder, "--format", "json").stdout)
    for name, variant in results["variants"].items():
        pairs = list(permutations(variant["standings"], 2))
        apart = {(a["bot"], b["bot"]) for a, b in pairs if a["rank_range"][1] < b["rank_range"][0]}
        yield name, apart, len(pairs) // 2


def variance_ratios(folder):
    """The variances of every pair's gap at every table, added up."""
    with Store(folder) as store:
        for variant in store.league.variants:
            sums = np.zeros(3)
            for block in store.blocks(store.plan(variant.name)):
                raw, adjusted = lab.by_bot(block, [seat.bot for seat in block[0].seats])
                for pair in permutations(range(variant.rules.seats), 2):
                    sums += variances(raw[..., pair], adjusted[..., pair])
            yield variant.name, sums[0] / sums[2], sums[0] / sums[1]


def shipped_league(club, seeds=20):
    runs = [run_cost(club, ROOT / "configs/league.yaml", "--seed", seed) for seed in range(seeds)]
    seconds = [spent.seconds for spent, _ in runs]
    print(f"The shipped league, {seeds} seeds: median {np.median(seconds):.1f} s, longest {max(seconds):.1f} s")
    claimed = [claim for _, folder in runs for claim in claims(club, folder)]
    for name, ours, rotated in variance_ratios(runs[0][1]):
        apart = [pairs for variant, pairs, _ in claimed if variant == name]
        ever = set().union(*apart)
        share = np.mean([len(pairs) / possible for variant, pairs, possible in claimed if variant == name])
        opposite = sum((b, a) in ever for a, b in ever) // 2
        print(f"  {name}: {share:.0%} of pairs apart, {opposite} in opposite orders; ", end="")
        print(f"variance {ours:.0f} times lower, by rotation alone {rotated:.1f}")


def main():
    for measure in (more_games, a_class, shipped_league):
        with tempfile.TemporaryDirectory() as folder:
            measure(Club(Path(folder)))


if __name__ == "__main__":
    main()
