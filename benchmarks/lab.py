"""The real schedule, referee and ranking, with the players in this process. It is for many quick leagues."""

import runpy
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np

from arena.coach.duel import default_margin, duel
from arena.host.responder import Responder
from arena.league.schedule import Schedule
from arena.model import packing
from arena.model.config import Entrant, League
from arena.model.match import Conditions, SeatRecord
from arena.ranking.standings import rank_variant
from arena.ranking.tally import Tally
from arena.referee.match import play_match, setting_of

ROOT = Path(__file__).parents[1]


@cache
def house(name):
    return runpy.run_path(str(ROOT / "bots" / f"{name}.py"))


def stands_at(total):
    return {"play": lambda view: "hit" if view.total < total else "stand"}


class LocalPlayer:
    def __init__(self, name, functions, setting):
        module = ModuleType(name)
        vars(module).update(functions)
        self._responder = Responder(module, setting, str(ROOT))
        self.record = SeatRecord(name)
        self.asks = self._responder.asks

    def answer(self, sight):
        return [answer for answers in self._responder.replies(sight) for answer in answers]


class Lab:
    """`bots` maps each name to a bot's functions."""

    def __init__(self, bots, variant, seed):
        self.bots, self.variant = bots, variant
        self.entrants = tuple(Entrant(name, name, "") for name in bots)
        self.league = League("lab", str(seed), self.entrants, (variant,))
        self.schedule = Schedule(self.league, variant, Conditions())

    def play(self, spec):
        players = [LocalPlayer(b.name, self.bots[b.name], setting_of(spec, n)) for n, b in enumerate(spec.seating)]
        return play_match(spec, players)

    def blocks(self):
        matches = map(self.play, self.schedule)
        return map(list, zip(*[matches] * self.variant.rules.seats, strict=True))

    def rank(self):
        tally = Tally(self.variant, list(self.bots))
        for block in self.blocks():
            tally.add(block)
        return rank_variant(tally, self.schedule.plan)

    def duel(self, most_deals=50_000, margin=None):
        margin = default_margin(self.variant) if margin is None else margin
        return duel(self.league, *self.entrants, margin, most_deals, lambda specs: [*map(self.play, specs)])

    def scores(self):
        """Raw and adjusted results at the only table, by deal, rotation and bot."""
        blocks = [by_bot(block, list(self.bots)) for block in self.blocks()]
        return tuple(np.concatenate(parts) for parts in zip(*blocks, strict=True))


def by_bot(block, names):
    raw, adjusted = [], []
    for match in block:
        seats = [[seat.bot for seat in match.seats].index(name) for name in names]
        raw.append(packing.unpack_results(match.results, len(names))[:, seats])
        adjusted.append(packing.unpack_adjusted(match.adjusted, len(names))[:, seats])
    return np.stack(raw, axis=1), np.stack(adjusted, axis=1)


def variances(raw, adjusted):
    """Of the gap between the first two bots, for the same hands: independent deals, rotation alone, and ours."""
    raw_gap, gap = raw[..., 0] - raw[..., 1], adjusted[..., 0] - adjusted[..., 1]
    return np.array([raw_gap.var() / raw.shape[1], raw_gap.mean(axis=1).var(), gap.mean(axis=1).var()])


def bias(raw, adjusted):
    """How many standard errors each bot's adjusted mean is from its raw one."""
    luck = (raw - adjusted).mean(axis=1)
    return luck.mean(axis=0) / (luck.std(axis=0, ddof=1) / np.sqrt(len(luck)))
