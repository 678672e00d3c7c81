"""Plays two bots until it can say which is better, that they are close, or that the budget has ended."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec import structs

from arena.config.choice import conditions_of, shipped
from arena.errors import ArenaError
from arena.model.bot import Bot
from arena.model.league import League, Variant
from arena.model.match import MatchRecord, MatchSpec
from arena.model.snapshot import take_snapshot
from arena.ranking.estimate import Moments
from arena.ranking.sequential import FIRST_LOOK, margin_of_error
from arena.ranking.tally import deal_scores
from arena.schedule.conduct import Judge
from arena.schedule.matches import block_size, block_specs

Verdict = Literal["a", "b", "close", "undecided"]
PlayBlock = Callable[[list[MatchSpec]], Sequence[MatchRecord]]


@dataclass(frozen=True, slots=True)
class Duel:
    """The outcome, which is also the JSON format. `lead` is how far A is ahead of B in a game."""

    a: str
    b: str
    variant: str
    unit: str
    verdict: Verdict
    winner: str | None
    lead: float
    low: float | None
    high: float | None
    margin: float
    deals: int
    games: int
    faults: dict[str, int]


def default_margin(variant: Variant) -> float:
    """A gap that hardly matters: 1% of the games, or in each round 0.01 points or 0.5% of the least bet."""
    rules = variant.rules
    if variant.rank_by == "wins":
        return 0.01
    return round(rules.rounds * (0.01 if rules.game == "points" else 0.005 * rules.min_bet), 6)


def duel(league: League, a: Bot, b: Bot, margin: float, most_deals: int, play: PlayBlock) -> Duel:
    """On the league's first variant. Any other seats go to bots that stand at 5."""
    variant, conditions = league.variants[0], conditions_of(league)
    table = _seat(variant, a, b)
    a, b = table[:2]
    judge = Judge(variant.name, conditions)
    sides = np.array([(name == a.name) - (name == b.name) for name in sorted(bot.name for bot in table)])
    gaps, faults = Moments(1), Counter({a.name: 0, b.name: 0})
    verdict: Verdict = "undecided"
    lead, low, high = 0.0, None, None
    while verdict == "undecided" and gaps.count < most_deals:
        deals = min(max(FIRST_LOOK, gaps.count), block_size(variant), most_deals - gaps.count)
        block = play(list(block_specs(league.seed, variant, conditions, table, gaps.count, deals)))
        for match in block:
            for out in judge.hear(match.seats):
                raise ArenaError(f"{out.bot} is disqualified: {out.reason}\n`arena check` says more about it.")
            faults.update({seat.bot: seat.faults for seat in match.seats if seat.bot in faults})
        gaps.add(deal_scores(variant, block) @ sides[:, None])
        lead = float(gaps.means[0])
        if gaps.count >= FIRST_LOOK:
            error = margin_of_error(gaps.count, float(gaps.covariance[0, 0]))
            low, high = lead - error, lead + error
            verdict = _verdict(low, high, margin)
    winner = {"a": a.name, "b": b.name}.get(verdict)
    games = gaps.count * len(table)
    return Duel(
        a.name,
        b.name,
        variant.name,
        variant.unit,
        verdict,
        winner,
        lead,
        low,
        high,
        margin,
        gaps.count,
        games,
        {**faults},
    )


def _verdict(low: float, high: float, margin: float) -> Verdict:
    if low > 1e-9 or high < -1e-9:
        return "a" if low > 0 else "b"
    return "close" if -margin <= low and high <= margin else "undecided"


def _seat(variant: Variant, a: Bot, b: Bot) -> tuple[Bot, ...]:
    """Two versions of one bot often share a name."""
    if a.name == b.name:
        a, b = (structs.replace(bot, name=f"{bot.name} ({side})") for bot, side in ((a, "A"), (b, "B")))
    names = [name for number in range(1, 20) if (name := f"stand-at-5 #{number}") not in (a.name, b.name)]
    others = [take_snapshot(shipped("bots") / "threshold.py", name) for name in names[: variant.rules.seats - 2]]
    return a, b, *others
