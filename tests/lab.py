"""The real schedule, referee and ranking, with the players in this process. It is for many quick leagues."""

import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from arena import make_rules
from arena.coach.duel import play_duel
from arena.league import match as packing
from arena.league.model import League, Variant
from arena.league.ranking.standings import rank_variant
from arena.league.ranking.tally import Tally
from arena.league.schedule.dispatch import play_matches
from arena.league.schedule.matches import Schedule
from arena.league.workers.inline import InlineBot, InlineWorkers, play_inline
from arena.runner.bot import Conditions

ROOT = Path(__file__).parents[1]
GAMES = ("bank", "points")


@cache
def house(name):
    return runpy.run_path(str(ROOT / "bots" / f"{name}.py"))


def stands_at(total):
    return {"play": lambda view: "hit" if view.total < total else "stand"}


def variant(game, deals, **options):
    return Variant("v", make_rules(game, **options), deals)


def wavering(view):
    return "hit" if view.total < 3 + 3 * view.rng.random() else "stand"


class Lab:
    """`bots` maps each name to a bot's functions."""

    def __init__(self, bots, variant, seed):
        self.variant = variant
        self.bots = tuple(InlineBot(name, name, "", module=SimpleNamespace(**bots[name])) for name in bots)
        self.league = League("lab", str(seed), self.bots, (variant,))
        self.schedule = Schedule(self.league, variant, Conditions())

    play = staticmethod(play_inline)

    def blocks(self):
        matches = play_matches(self.schedule, InlineWorkers())
        return map(list, zip(*[matches] * self.variant.rules.seats, strict=True))

    def rank(self):
        tally = Tally(self.variant, [bot.name for bot in self.bots])
        for block in self.blocks():
            tally.add(block)
        return rank_variant(tally, self.schedule.plan)

    def duel(self, most_deals=50_000, margin=None):
        margin = self.variant.default_margin if margin is None else margin
        *_, last = play_duel(self.league, *self.bots, margin, most_deals, InlineWorkers())
        return last

    def scores(self):
        """Raw and adjusted results at the only table, by deal, rotation and bot."""
        blocks = [by_bot(block, [bot.name for bot in self.bots]) for block in self.blocks()]
        return tuple(np.concatenate(parts) for parts in zip(*blocks, strict=True))


def by_bot(block, names):
    raw, adjusted = [], []
    for match in block:
        seats = [[seat.bot for seat in match.seats].index(name) for name in names]
        raw.append(packing.unpack_results(match.results, len(names))[:, seats])
        adjusted.append(packing.unpack_adjusted(match.adjusted, len(names))[:, seats])
    return np.stack(raw, axis=1), np.stack(adjusted, axis=1)
