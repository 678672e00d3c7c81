"""One bot against one baseline, on cards that are the same for every bot."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np
from msgspec import Struct

from arena.config.choice import conditions_of
from arena.model.bot import Bot
from arena.model.league import League, Variant
from arena.model.match import MatchRecord, MatchSpec, SeatRecord
from arena.ranking.sequential import Comparison
from arena.ranking.tally import deal_scores
from arena.referee.match import run_match
from arena.schedule.conduct import Judge
from arena.schedule.matches import block_size, derive

PairVerdict = Literal["beats", "loses", "close", "undecided", "disqualified", "void"]
"""`void` means that the baseline was disqualified."""
_VERDICTS: dict[str, PairVerdict] = {"a": "beats", "b": "loses", "close": "close", "undecided": "undecided"}
_FIRST_BLOCK = 400
"""Enough to decide most pairs. Later blocks are longer, since starting a match costs as much as a thousand deals."""


class Pairing(Struct, kw_only=True):
    """As JSON, these fields are public. `lead` is how far the bot is ahead of the baseline in a game."""

    variant: str
    baseline: str
    unit: str
    verdict: PairVerdict
    lead: float | None = None
    low: float | None = None
    high: float | None = None
    deals: int = 0
    reason: str = ""
    """For a disqualification, the bot's or the baseline's."""


class GradeTerms(Struct, frozen=True, kw_only=True):
    """All that decides a grade, but the bot."""

    league: League
    """For its seed, variants and limits."""
    baselines: tuple[Bot, ...]
    max_deals: int
    match_deals: int | None = None
    """The most deals in one match, which is all that a bot can learn from."""


def common_specs(league: League, variant: Variant, bot: Bot, rival: Bot, deals: range) -> Iterator[MatchSpec]:
    """The bot in each seat in turn. Nothing here depends on the bot, so equal play gives equal games."""
    cards, seats = derive(league.seed, variant.name, "common cards"), range(variant.rules.seats)
    for rotation in seats:
        yield MatchSpec(
            key=derive(cards, "match", rival.name, deals.start, rotation),
            variant=variant,
            table_id=derive(cards, "id")[:24],
            first_deal=deals.start,
            deals=len(deals),
            rotation=rotation,
            seating=tuple(bot if seat == rotation else rival for seat in seats),
            deck_key=bytes.fromhex(derive(cards, "deck", deals.start)),
            rng_keys=tuple(derive(cards, "rng", deals.start, rotation, seat) for seat in seats),
            conditions=conditions_of(league),
        )


def play_pairing(
    bot: Bot,
    baseline: Bot,
    variant: Variant,
    terms: GradeTerms,
    judge: Judge,
    on_match: Callable[[MatchRecord], object],
    play: Callable[[MatchSpec], MatchRecord] = run_match,
) -> Pairing:
    """Until there is a verdict or the budget ends. `judge` has heard the bot's earlier matches in this variant.

    One match is played at a time, so each is a wave of its own: see `arena.workers.waves`.
    """
    result = Pairing(variant=variant.name, baseline=baseline.name, unit=variant.unit, verdict="undecided")
    comparison = Comparison(variant, variant.default_margin)
    baselines_judge = Judge(variant.name, conditions_of(terms.league))
    column = sorted([bot.name, *[baseline.name] * (variant.rules.seats - 1)]).index(bot.name)
    for deals in _blocks(variant, terms):
        block = []
        for spec in common_specs(terms.league, variant, bot, baseline, deals):
            block.append(match := play(spec))
            on_match(match)
            others: list[SeatRecord] = [seat for seat in match.seats if seat.bot != bot.name]
            for out in judge.hear([match.seats[match.rotation]]):
                result.verdict, result.reason = "disqualified", out.reason
                return result
            for out in baselines_judge.hear(others):
                result.verdict, result.reason = "void", out.reason
                return result
        scores = deal_scores(variant, block)
        comparison.add(scores[:, column] - np.delete(scores, column, axis=1).mean(axis=1))
        if comparison.verdict != "undecided":
            break
    result.verdict, result.deals = _VERDICTS[comparison.verdict], comparison.deals
    result.lead, result.low, result.high = comparison.lead, comparison.low, comparison.high
    return result


def _blocks(variant: Variant, terms: GradeTerms) -> Iterator[range]:
    longest = min(block_size(variant), terms.match_deals or terms.max_deals)
    first = min(_FIRST_BLOCK, longest, terms.max_deals)
    yield range(first)
    for start in range(first, terms.max_deals, longest):
        yield range(start, min(start + longest, terms.max_deals))
