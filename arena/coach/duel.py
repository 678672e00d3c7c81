"""Plays two bots until it can say which is better, that they are close, or that the budget has ended."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import islice

import numpy as np
from msgspec import Struct, structs

from arena.config.choice import conditions_of
from arena.config.lookup import shipped
from arena.errors import ArenaError
from arena.model.bot import Bot
from arena.model.league import League, Variant
from arena.model.match import MatchRecord
from arena.model.snapshot import take_snapshot
from arena.ranking.sequential import Comparison, Verdict
from arena.ranking.tally import deal_scores
from arena.schedule.conduct import Judge
from arena.schedule.matches import specs_of_deals
from arena.workers.executors import Workers


class Disqualified(ArenaError):
    def __init__(self, bot: str, reason: str) -> None:
        super().__init__(bot, reason)
        self.bot = bot
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.bot} is disqualified: {self.reason}\n`arena check` says more about it."


class Duel(Struct, kw_only=True):
    """As JSON, these fields are public. `lead` is how far A is ahead of B in a game."""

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


def play_duel(league: League, a: Bot, b: Bot, margin: float, most_deals: int, workers: Workers) -> Iterator[Duel]:
    """The outcome after each block of deals, on the league's first variant. Any other seats stand at 5."""
    variant = league.variants[0]
    table = duel_table(variant, a, b)
    a, b = table[:2]
    sides = np.array([(name == a.name) - (name == b.name) for name in sorted(bot.name for bot in table)])
    comparison, faults = Comparison(variant, margin), Counter({a.name: 0, b.name: 0})
    with closing(play_blocks(league, variant, table, most_deals, workers)) as blocks:
        for block in blocks:
            for seat in (seat for match in block for seat in match.seats if seat.bot in faults):
                faults[seat.bot] += seat.faults
            comparison.add(deal_scores(variant, block) @ sides)
            yield Duel(
                a=a.name,
                b=b.name,
                variant=variant.name,
                unit=variant.unit,
                verdict=comparison.verdict,
                winner={"a": a.name, "b": b.name}.get(comparison.verdict),
                lead=comparison.lead,
                low=comparison.low,
                high=comparison.high,
                margin=margin,
                deals=comparison.deals,
                games=comparison.deals * len(table),
                faults=dict(faults),
            )
            if comparison.verdict != "undecided":
                return


def play_blocks(
    league: League, variant: Variant, table: Sequence[Bot], deals: int, workers: Workers
) -> Generator[list[MatchRecord], None, None]:
    """Each block in all its rotations, with matches as long as the league's. A disqualification is an error."""
    conditions = conditions_of(league)
    specs = specs_of_deals(league.seed, variant, conditions, table, range(deals))
    judge = Judge(variant.name, conditions)
    with closing(workers.play_each(specs)) as matches:
        while block := list(islice(matches, len(table))):
            for out in (out for match in block for out in judge.hear(match.seats)):
                raise Disqualified(out.bot, out.reason)
            yield block


def duel_table(variant: Variant, a: Bot, b: Bot) -> tuple[Bot, ...]:
    """Two versions of one bot often share a name."""
    if a.name == b.name:
        a, b = (structs.replace(bot, name=f"{bot.name} ({side})") for bot, side in ((a, "A"), (b, "B")))
    names = [name for number in range(1, 20) if (name := f"stand-at-5 #{number}") not in (a.name, b.name)]
    others = [take_snapshot(shipped("bots") / "threshold.py", name) for name in names[: variant.rules.seats - 2]]
    return a, b, *others
