"""Leagues whose deals are drawn from a pool of real ones. The ranking and the final are the real ones too.

That makes thousands of seeds affordable, and makes copies of a bot exactly equal.
"""

import math
import random
from collections import defaultdict
from functools import cache
from itertools import combinations

import numpy as np

from arena.league.model import Plan
from arena.league.ranking.standings import rank_variant
from arena.league.ranking.tally import Tally, deal_scores
from arena.league.schedule.sampling import balanced_tables
from arena.league.schedule.scheduler import FinalPlanner
from tests.lab import Lab, variant, wavering

POOL = 4000


@cache
def noise():
    """What one bot that randomises makes against its twin, deal by deal, in the default bank game."""
    lab = Lab({"a": {"play": wavering}, "b": {"play": wavering}}, variant("bank", POOL), 0)
    scores = np.concatenate([deal_scores(lab.variant, block)[:, 0] for block in lab.blocks()])
    return np.concatenate([scores, -scores])


def league(leads, chosen, seed):
    """Heads-up. `leads[a][b]` is how far bot a is truly ahead of b. Returns the result, and all the deals played."""
    rng, names = np.random.default_rng(seed), [f"{number:02}" for number in range(len(leads))]
    tables = list(combinations(names, 2))
    plan, tally = Plan("v", tuple(names), tuple(map(str, tables)), len(tables), 0), Tally(chosen, names)

    def play(step):
        for (one, other), deals in step.items():
            scores = leads[int(one)][int(other)] / 2 + rng.choice(noise(), len(deals))
            tally.add_scores((one, other), deals.start, np.stack([scores, -scores], axis=1))
        return rank_variant(tally, plan)

    result = play(dict.fromkeys(tables, range(chosen.deals)))
    planner = FinalPlanner(result, tables)
    while step := planner.next_deals(result):
        result = play(step)
    return result, len(tables) * chosen.deals + planner.added.total()


def at_tables(scores_at, bots, chosen, seed, wildness=None):
    """At any number of seats, sampled past `max_tables`. `scores_at(table)` is what its bots truly make there.

    `wildness` multiplies the noise of some bots. What one wins by luck, the others at its table lose.
    """
    rng, names, seats = np.random.default_rng(seed), [f"{number:02}" for number in range(bots)], chosen.rules.seats
    possible = math.comb(bots, seats)
    if possible > (chosen.max_tables or possible):
        tables = balanced_tables(bots, seats, chosen.max_tables, random.Random(str(seed)))
    else:
        tables = list(combinations(range(bots), seats))
    tally = Tally(chosen, names)
    for table in tables:
        luck = rng.choice(noise(), (chosen.deals, seats)) * [(wildness or {}).get(bot, 1) for bot in table]
        luck = (luck - luck.mean(axis=1, keepdims=True)) * math.sqrt(2)
        tally.add_scores([names[bot] for bot in table], 0, scores_at(table) + luck)
    return rank_variant(tally, Plan("v", tuple(names), tuple(map(str, tables)), possible, 0))


def long_run_ratings(scores_at, bots, seats, cap=10):
    """Over endless deals at every table, worked out apart from arena's code."""
    pairings = defaultdict(list)
    for table in combinations(range(bots), seats):
        scores = dict(zip(table, scores_at(table), strict=True))
        for bot in table:
            pairings[bot] += [math.tanh((scores[bot] - scores[rival]) / cap) for rival in table if rival != bot]
    return [(1 + sum(pairings[bot]) / len(pairings[bot])) / 2 for bot in range(bots)]


def ladder(strengths):
    return np.subtract.outer(strengths, strengths).astype(float)


def ranges(standings):
    return {int(row.bot): row.rank_range for row in standings}
