"""The sentences, warnings and number formats that every kind of report shares. Names come out as they were given."""

import math
import re
from collections.abc import Sequence

from arena.game.wording import describe_rules
from arena.league.model import Variant
from arena.league.ranking.summary import FinalState, Lead, LeagueSummary, Overall, RankWarning, Standing, VariantSummary
from arena.text import count

FULL_SANDBOX = "The bots played in the full sandbox."
_RATING_SCORES = "Against each rival a bot scores 100% for a clear win, 50% for a draw and 0% for a clear loss"
WHAT_A_RATING_IS = f"{_RATING_SCORES}. Its rating is the average."
_WEAK_SANDBOX = {"partial": "only a partial sandbox", "none": "no sandbox"}
_KINDS = {
    r"cannot start": "cannot start",
    r"slower than": "too slow",
    r"[\d,]+ crash(es)? and [\d,]+ timeouts?": "crashes and timeouts",
    r"[\d,]+ crash": "crashes",
    r"[\d,]+ timeout": "timeouts",
    r"[\d,]+ protocol fault": "protocol faults",
}


def rank_text(place: Standing | Overall) -> str:
    best, worst = place.rank_range
    return str(best) if best == worst else f"{best}–{worst}"


def percent(rating: float) -> str:
    return f"{rating:.1%}"


def rating_interval(place: Standing | Overall) -> str:
    low, high = place.rating_low, place.rating_high
    return "-" if low is None or high is None else f"{100 * low:.1f} to {100 * high:.1f}"


def names_text(names: Sequence[str], most: int = 6) -> str:
    """`a, b and c`, or with many, `a, b and 7 more`."""
    shown = [*names] if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else shown[0]


def lead_text(lead: Lead) -> str:
    """Two figures or so, and a star if the difference is real."""
    digits = 2 if abs(lead.mean) < 1 else 1 if abs(lead.mean) < 10 else 0
    return f"{lead.mean:z.{digits}f}{'*' if lead.is_real else ''}"


def amount_format(result: VariantSummary) -> str:
    """With enough decimals to show two figures of the narrowest interval."""
    widths = [s.high - s.mean for s in result.standings if s.high is not None and s.high > s.mean]
    decimals = min(3, max(0, 1 - math.floor(math.log10(min(widths))))) if widths else 2
    return f"z.{decimals}f"


def interval_text(low: float | None, high: float | None, form: str) -> str:
    return "-" if low is None else f"{low:{form}} to {high:{form}}"


def describe_play(result: VariantSummary) -> str:
    size = f"{count(result.tables, 'table')} of {count(result.variant.deals, 'deal')}"
    return f"{describe_rules(result.variant.rules)}; {size}"


def how_to_read(result: VariantSummary) -> list[str]:
    """What the order and the columns of the standings mean."""
    if result.is_by_rating:
        luck = "The luck of the cards is taken out." if result.is_adjusted else "Luck is not adjusted in this run."
        return [
            f"The rating sets the order. {_RATING_SCORES}, and its rating is the average. "
            "A huge win counts no more than a clear one.",
            luck,
        ]
    mean = _what_mean_is(result)
    if result.gauntlet is not None:
        return [
            f"Lead is how far {result.gauntlet} is ahead of that bot, and sets the order; * marks a real lead.",
            mean,
        ]
    if result.ranking == "field":
        return [mean]
    return [
        "The order is by record: the rivals that a bot really beats, and those that really beat it. "
        "Winning more from one rival raises the mean, and not the record.",
        mean,
    ]


def how_to_read_details(result: VariantSummary) -> str:
    record = "Record is the rivals that a bot really beats, and those that really beat it."
    sentences = [_what_mean_is(result), record] if result.is_by_rating else []
    if result.is_adjusted:
        sentences.append("Luck is what the cards added to a game.")
    return " ".join([*sentences, f"The {result.variant.currency} and wins are what it won in all its games."])


def how_to_read_overall(result: LeagueSummary) -> str:
    if result.is_by_rating:
        out = " A disqualification counts as 0% there." if result.disqualified else ""
        return f"A bot's overall rating is the mean of its ratings in the variants.{out}"
    out = " A bot that is out of a variant counts as last there." if result.disqualified else ""
    return (
        "A bot's mean rank is the mean of its ranks in the variants. It is surely above another only if its worst "
        f"ranks, on average, are better than the other's best.{out}"
    )


def variant_notes(result: VariantSummary) -> list[str]:
    variant, notes = result.variant, []
    if not result.standings:
        if result.complete and result.bots_left >= variant.rules.seats:
            return ["Not played: the gauntlet's bot is disqualified."]
        if result.complete:
            return ["Not played: too few bots are left after the disqualifications."]
        return ["No deal has been played in all its rotations yet."]
    if not result.complete:
        notes.append("Partial: only the deals that were played in all their rotations count.")
    if result.is_sampled and variant.max_tables is None:
        notes.append(
            f"In so large a field each bot meets only some of the others: {result.tables:,} of the "
            f"{result.possible_tables:,} tables are played. The intervals allow for that."
        )
    elif result.is_sampled:
        notes.append(
            f"A balanced sample of {result.tables:,} of the {result.possible_tables:,} tables is played "
            f"(max_tables: {variant.max_tables}). The intervals allow for that."
        )
    if result.pairs_by_means:
        pairs = count(result.pairs_by_means, "pair")
        notes.append(f"{pairs} met too seldom for a lead of their own, so their means are compared instead.")
    if result.final:
        notes += _final_notes(result.final, variant, is_over=result.complete)
        if result.is_by_rating:
            notes.append("Its bots are in the order of their games against each other, whatever their ratings.")
    return notes + _range_notes(result)


def league_notes(result: LeagueSummary) -> list[str]:
    notes = []
    if not result.complete:
        notes.append("These standings are partial: the run has not finished. `arena resume` finishes it.")
    if result.gauntlet is not None and any(variant.standings for variant in result.variants):
        notes.append(
            f"This is a gauntlet: only the tables of {result.gauntlet} were played. The other bots' figures are "
            "against it, so their order says little about how they would do against each other."
        )
    if result.by_the_clock:
        notes.append("There were clock faults (timeouts or slowness), so the same seed may give other results.")
    if result.sandbox in _WEAK_SANDBOX:
        notes.append(f"Bots played with {_WEAK_SANDBOX[result.sandbox]}, so these results rest on trust in them.")
    return notes


def warning_messages(result: VariantSummary) -> list[str]:
    """They state facts, and accuse no one."""
    return [warning.message or _message(warning, result) for warning in result.warnings]


def row_notes(result: LeagueSummary) -> list[str]:
    """What a reader must know, and the rows have no place for."""
    out = [f"{d.bot} is disqualified from {d.variant}: {d.reason}" for d in result.disqualified]
    warnings = [f"In {each.variant.name}: {text}" for each in result.variants for text in warning_messages(each)]
    return out + warnings + league_notes(result)


def public_reason(reason: str) -> str:
    """The kind of a disqualification. It is one of a few fixed phrases, so nothing that a bot wrote can be in it."""
    return next((kind for start, kind in _KINDS.items() if re.match(start, reason)), "too many faults")


def _what_mean_is(result: VariantSummary) -> str:
    if not result.is_adjusted:
        return "Mean is the share of games won. It is the raw figure: luck is not adjusted in this run."
    variant = result.variant
    unit = "the share of games won" if variant.rank_by == "wins" else f"{variant.currency} a game"
    return f"Mean is {unit}, with luck taken out."


def _range_notes(result: VariantSummary) -> list[str]:
    if any((row.rating_low if result.is_by_rating else row.low) is None for row in result.standings):
        lacking = "tables" if result.is_sampled else "deals" if result.complete else "tables or deals so far"
        return [f"An interval is missing where there are too few {lacking}."]
    if more := result.more_games:
        source = ", at more tables," if result.is_sampled else ""
        return [
            f"A range of ranks means too close to call. About {more.games:,} more games each{source} would "
            f"separate {more.ahead} from {more.behind}, if their gap is real."
        ]
    if any(best < worst for best, worst in (row.rank_range for row in result.standings)):
        return ["A range of ranks means too close to call."]
    return []


def _final_notes(final: FinalState, variant: Variant, *, is_over: bool) -> list[str]:
    def pairs(some: Sequence[tuple[str, str]]) -> str:
        return names_text([f"{one} with {other}" for one, other in some], most=4)

    places = "first place" if final.places == 1 else f"the top {final.places} places"
    notes = [f"The final for {places} {'added' if is_over else 'has added'} {count(final.deals, 'deal')}."]
    if final.ties:
        notes.append(f"Tied, within {final.margin:g} {variant.unit} a game: {pairs(final.ties)}.")
    if is_over and (spent := [pair for pair in final.undecided if pair not in final.hopeless]):
        notes.append(f"Still undecided when the final ended: {pairs(spent)}.")
    if final.hopeless:
        notes.append(f"More deals cannot decide {pairs(final.hopeless)}. That takes more tables.")
    return notes


def _message(warning: RankWarning, result: VariantSummary) -> str:
    others, are_many = names_text(warning.others), len(warning.others) > 1
    if warning.gap in ("rating", "mean"):
        counts = "" if result.ranking == "field" else " That earns it no certain place."
        return (
            f"The {warning.gap} of {warning.bot} is above that of {others} only through the tables with "
            f"{warning.rival}. Without those tables, the gap is all but gone or reversed.{counts}"
        )
    if warning.gap == "lead":
        return (
            f"{warning.bot} leads {others} only through the tables where {warning.rival} also sat. "
            "At the other tables the lead is all but gone or reversed, so it does not count as real."
        )
    return f"{warning.bot} ranks above {others}, which really {'beat' if are_many else 'beats'} it head to head."
