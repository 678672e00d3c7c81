"""Measures a bot's lead over a rival in real matches, for all that asking about one round cannot tell."""

import math
from dataclasses import dataclass
from itertools import islice

import numpy as np

from arena.coach.analyze.interview import Advance, refuse
from arena.coach.duel import duel_table
from arena.language import tr
from arena.league.model import Variant
from arena.league.ranking.statistics import FIRST_LOOK, Comparison, critical
from arena.league.ranking.tally import deal_scores
from arena.league.schedule.dispatch import play_matches
from arena.league.schedule.disqualification import Judge
from arena.league.schedule.matches import block_size, match_deals, specs_of_deals
from arena.league.workers.inline import InlineWorkers
from arena.runner.bot import Bot, Conditions, SeatRecord

_FEWEST_BLOCKS, _MOST_BLOCKS = 8, 40


@dataclass(frozen=True, slots=True)
class Played:
    lead: float
    """In the variant's unit, a game."""
    error: float
    """Half its 95% interval."""
    deals: int
    records: tuple[list[SeatRecord], list[SeatRecord]]
    """The bot's in each match, and the rival's."""


def play_for_lead(
    bot: Bot, rival: Bot, variant: Variant, conditions: Conditions, seed: str, progress: Advance | None
) -> Played:
    """At a duel's table, in matches as long as the league's, so that a bot learns as much as it would there."""
    size = match_deals(variant)
    deals = max(FIRST_LOOK, size * max(_FEWEST_BLOCKS, min(_MOST_BLOCKS, 2 * block_size(variant) // size)))
    table = duel_table(variant, bot, rival)
    pair = table[0].name, table[1].name
    sides = np.array([(name == pair[0]) - (name == pair[1]) for name in sorted(each.name for each in table)])
    comparison, judge = Comparison(variant, variant.default_margin), Judge(variant.name, conditions)
    records: dict[str, list[SeatRecord]] = {each.name: [] for each in table}
    leads = []
    specs = specs_of_deals(seed, variant, conditions, table, range(deals))
    matches = play_matches(specs, InlineWorkers(), may_stop_early=True)
    while block := list(islice(matches, len(table))):
        for match in block:
            for out in judge.add(match.seats):
                refuse(out.bot, out.reason)
            for seat in match.seats:
                records[seat.bot].append(seat)
        gaps = deal_scores(variant, block) @ sides
        comparison.add(gaps)
        leads.append(gaps.mean())
        if progress:
            progress(tr("Playing {bot} against {rival}", bot=pair[0], rival=pair[1]), comparison.deals, deals)
    assert comparison.high is not None
    error = comparison.high - comparison.lead
    if len(leads) >= _FEWEST_BLOCKS:  # What a bot has learned is shared by all the deals of a match.
        error = max(error, critical(len(leads) - 1) * float(np.std(leads, ddof=1)) / math.sqrt(len(leads)))
    return Played(comparison.lead, error, comparison.deals, (records[pair[0]], records[pair[1]]))
