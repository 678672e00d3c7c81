"""The shipped league over many seeds: its time, what it tells apart, and whether two runs ever disagree."""

import argparse
import tempfile
from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np

import arena
from arena.league.store import Store
from benchmarks.measure import run_cost
from tests import lab
from tests.game.luck.trials import variances
from tests.support import ROOT, Club


def apart(rows):
    """The ordered pairs whose rank ranges do not overlap."""
    return {(a["bot"], b["bot"]) for a, b in permutations(rows, 2) if a["rank_range"][1] < b["rank_range"][0]}


def variance_ratios(folder):
    """The variances of every pair's gap at every table, added up."""
    with Store(folder) as store:
        for variant in (each for each in store.league.variants if each.rank_by == "score"):
            sums = np.zeros(3)
            for block in store.blocks(store.plan(variant.name)):
                raw, adjusted = lab.by_bot(block, [seat.bot for seat in block[0].seats])
                for pair in permutations(range(variant.rules.seats), 2):
                    sums += variances(raw[..., pair], adjusted[..., pair])
            yield variant.name, sums[0] / sums[2], sums[0] / sums[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    seeds = parser.parse_args().seeds
    with tempfile.TemporaryDirectory() as folder:
        runs = [run_cost(Club(Path(folder)), ROOT / "configs/league.yaml", "--seed", seed) for seed in range(seeds)]
        results = [arena.open_run(out).results() for _, out in runs]
        ratios = list(variance_ratios(runs[0][1]))
    seconds = [spent.seconds for spent, _ in runs]
    print(f"{seeds} seeds: median {np.median(seconds):.1f} s, longest {max(seconds):.1f} s")
    for name in [*results[0]["variants"], "overall"]:
        tables = [each["overall"] if name == "overall" else each["variants"][name]["standings"] for each in results]
        claims = [apart(rows) for rows in tables]
        ever, pairs = set().union(*claims), len(tables[0]) * (len(tables[0]) - 1) / 2
        opposite = sum((b, a) in ever for a, b in ever) // 2
        print(f"{name}: {np.mean([*map(len, claims)]) / pairs:.0%} of pairs apart, {opposite} in opposite orders")
    crosstables = [each["variants"]["sette-e-mezzo"]["crosstable"] for each in results]
    level = Counter((a, b) for t in crosstables for a in t for b in t[a] if a < b and not t[a][b]["real"])
    print("sette-e-mezzo, seeds with no real lead:", ", ".join(f"{a} and {b} {n}" for (a, b), n in level.items()))
    for name, ours, rotated in ratios:
        print(f"{name}: variance {ours:.0f} times lower, by rotation alone {rotated:.1f}")


if __name__ == "__main__":
    main()
