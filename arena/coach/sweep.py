"""Plays one bot with each of several values of a parameter, against one rival and on the same cards."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from msgspec import Struct, structs

from arena.coach.duel import Disqualified, play_blocks
from arena.errors import ArenaError
from arena.model.bot import Bot
from arena.model.league import League
from arena.ranking.estimate import Estimate
from arena.ranking.stakes import unseen_event
from arena.ranking.student import holm
from arena.ranking.tally import deal_scores
from arena.rules.arrays import Floats
from arena.workers.executors import Workers


class SweptValue(Struct, kw_only=True):
    """As JSON, these fields are public. Figures are for a game, and None if the bot was disqualified."""

    value: Any
    lead: float | None = None
    """Over the rival."""
    low: float | None = None
    high: float | None = None
    gap: float | None = None
    """Its lead less the best value's. The two had the same cards, so this interval is the narrower."""
    gap_low: float | None = None
    gap_high: float | None = None
    is_worse: bool = False
    """Than the best value, by more than chance, with all the comparisons allowed for."""
    faults: int = 0
    disqualified: str | None = None


class Sweep(Struct, kw_only=True):
    """As JSON, these fields are public."""

    bot: str
    against: str
    variant: str
    unit: str
    key: str
    deals: int
    best: Any
    rows: list[SweptValue]


def play_sweep(
    league: League,
    bot: Bot,
    rival: Bot,
    key: str,
    values: Sequence[Any],
    deals: int,
    workers: Workers,
    on_block: Callable[[int], None],
) -> Sweep:
    """On the league's first variant. The rival fills every other seat. `on_block` is told the deals so far."""
    variant = league.variants[0]
    # Cards, seats and generators follow from the fingerprints, so these leave out all that tells two values apart.
    rivals = [
        structs.replace(rival, name=f"rival {n}", fingerprint=f"rival {n}") for n in range(1, variant.rules.seats)
    ]
    rows, leads = [SweptValue(value=value) for value in values], dict[int, Floats]()
    for number, row in enumerate(rows):
        swept = structs.replace(bot, name="bot", fingerprint="bot", params=bot.params | {key: row.value})
        scores = []
        try:
            for block in play_blocks(league, variant, [swept, *rivals], deals, workers):
                scores.append(deal_scores(variant, block))
                row.faults += sum(seat.faults for match in block for seat in match.seats if seat.bot == swept.name)
                on_block(number * deals + block[0].first_deal + block[0].deals)
        except Disqualified as out:
            if out.bot != swept.name:
                raise Disqualified(rival.name, out.reason) from None
            row.disqualified = out.reason
        else:
            by_name = np.concatenate(scores)
            leads[number] = by_name[:, 0] - by_name[:, 1:].mean(axis=1)
    if not leads:
        raise ArenaError(f"{bot.name} is disqualified with every value of {key}: {rows[0].disqualified}")
    best = _compare(rows, leads, unseen_event(variant))
    return Sweep(
        bot=bot.name,
        against=rival.name,
        variant=variant.name,
        unit=variant.unit,
        key=key,
        deals=deals,
        best=rows[best].value,
        rows=rows,
    )


def _compare(rows: list[SweptValue], leads: dict[int, Floats], unseen: float) -> int:
    """Fill in the rows, and return the number of the best. Any could have been it, so all pairs count for Holm."""
    best = max(leads, key=lambda number: leads[number].mean())
    pairs = list(combinations(leads, 2))
    is_real = holm([_estimate(leads[one] - leads[other], unseen).chance_if_zero() for one, other in pairs])
    apart = {pair for pair, real in zip(pairs, is_real, strict=True) if real}
    for number, by_deal in leads.items():
        row, lead = rows[number], _estimate(by_deal, unseen)
        gap = _estimate(by_deal - leads[best], 0 if number == best else unseen)
        row.lead, (row.low, row.high) = lead.mean, lead.interval() or (None, None)
        row.gap, (row.gap_low, row.gap_high) = gap.mean, gap.interval() or (None, None)
        row.is_worse = (min(number, best), max(number, best)) in apart
    return best


def _estimate(by_deal: Floats, unseen: float) -> Estimate:
    variance = float(by_deal.var()) / max(1, len(by_deal) - 1) + (2 * unseen / len(by_deal)) ** 2
    return Estimate(float(by_deal.mean()), variance, len(by_deal) - 1)
