"""Leagues whose deals are drawn from a pool of real ones. The ranking and the final are the real ones too.

That makes thousands of seeds affordable, and makes copies of a bot exactly equal.
"""

from functools import cache
from itertools import combinations

import numpy as np

from arena.model.plan import Plan
from arena.ranking.standings import rank_variant
from arena.ranking.tally import Tally, deal_scores
from arena.schedule.final import FinalPlanner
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


def ladder(strengths):
    return np.subtract.outer(strengths, strengths).astype(float)


def ranges(standings):
    return {int(row.bot): row.rank_range for row in standings}
