"""The sentences and number formats that every kind of report shares. Names come out as they were given."""

import math

from arena.model.league import Variant
from arena.ranking.league import LeagueResult
from arena.ranking.standings import Lead, Standing, VariantResult
from arena.rules.options import Rules, make_rules
from arena.text import count


def rank_text(standing: Standing) -> str:
    best, worst = standing.rank_range
    return str(best) if best == worst else f"{best}–{worst}"


def lead_text(lead: Lead) -> str:
    """Two figures or so, and a star if the difference is real."""
    digits = 2 if abs(lead.mean) < 1 else 1 if abs(lead.mean) < 10 else 0
    return f"{lead.mean:z.{digits}f}{'*' if lead.is_real else ''}"


def decimals(result: VariantResult) -> int:
    """Enough to show two figures of the narrowest interval."""
    widths = [s.high - s.mean for s in result.standings if s.high is not None and s.high > s.mean]
    return min(3, max(0, 1 - math.floor(math.log10(min(widths))))) if widths else 2


def describe_rules(rules: Rules) -> str:
    """The game, and the options that differ from its defaults."""
    usual = make_rules(rules.game, seats=rules.seats).options()
    changed = {key: value for key, value in rules.options().items() if key != "rounds" and value != usual[key]}
    options = [f"{key}: {str(value).lower()}" for key, value in changed.items()]
    return ", ".join([f"{rules.game} game", count(rules.seats, "seat"), count(rules.rounds, "round"), *options])


def describe_play(result: VariantResult) -> str:
    size = f"{count(len(result.plan.table_ids), 'table')} of {count(result.variant.deals, 'deal')}"
    return f"{describe_rules(result.variant.rules)}; {size}"


def what_mean_is(variant: Variant) -> str:
    if variant.rank_by == "wins":
        return "Mean is the share of games won. It is the raw figure: luck is not adjusted when wins rank."
    return f"Mean is {variant.currency} a game, with luck taken out; luck is what the cards added."


def variant_notes(result: VariantResult) -> list[str]:
    plan, variant, notes = result.plan, result.variant, []
    if not result.standings:
        if plan.complete and len(plan.bots) >= variant.rules.seats:
            return ["Not played: the gauntlet's bot is disqualified."]
        if plan.complete:
            return ["Not played: too few bots are left after the disqualifications."]
        return ["No deal has been played in all its rotations yet."]
    if not plan.complete:
        notes.append("Partial: only the deals that were played in all their rotations count.")
    if result.is_sampled:
        notes.append(
            f"A balanced sample of {len(plan.table_ids):,} of the {plan.possible_tables:,} tables is played "
            f"(max_tables: {variant.max_tables}). The intervals allow for that."
        )
    if any(standing.low is None for standing in result.standings):
        notes.append(f"An interval is missing where there are too few {'tables' if result.is_sampled else 'deals'}.")
    elif more := result.more_games:
        source = ", at more tables," if result.is_sampled else ""
        notes.append(
            f"A range of ranks means too close to call. About {more.games:,} more games each{source} would "
            f"separate {more.ahead} from {more.behind}, if their gap is real."
        )
    elif any(standing.rank_range[0] < standing.rank_range[1] for standing in result.standings):
        notes.append("A range of ranks means too close to call.")
    return notes


def league_notes(result: LeagueResult) -> list[str]:
    notes = []
    if not result.complete:
        notes.append("These standings are partial: the run has not finished. `arena resume` finishes it.")
    if result.gauntlet is not None and any(variant.standings for variant in result.variants):
        notes.append(
            f"This is a gauntlet: only the tables of {result.gauntlet} were played, so the other bots' figures "
            "are against it. Its row of the crosstable is the fair comparison."
        )
    if result.by_the_clock:
        notes.append("There were clock faults (timeouts or slowness), so the same seed may give other results.")
    return notes


def row_notes(result: LeagueResult) -> list[str]:
    """What a reader must know, and the rows have no place for."""
    out = [f"{d.bot} is disqualified from {d.variant}: {d.reason}" for d in result.disqualified]
    return out + league_notes(result)
