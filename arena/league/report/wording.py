"""The sentences, warnings and number formats that every kind of report shares. An entrant's name stays as it is."""

import math
import re
from collections.abc import Sequence

from arena.game.wording import describe_rules, unit_name
from arena.language import retell, tr, tr_later, tr_list, tr_number, trc, trn
from arena.league.model import Variant
from arena.league.ranking.summary import FinalState, Lead, LeagueSummary, Overall, RankWarning, Standing, VariantSummary
from arena.text import printable

DELETED = tr_later("deleted entrant")
"""Stored in the place of a name, with a number if there are several. No entrant can have it."""
_DELETED = re.compile(rf"{DELETED}( \d+)?")
WHAT_A_RATING_IS = tr_later(
    "Against each rival a bot scores 100% for a clear win, 50% for a draw and 0% for a clear loss. "
    "Its rating is the average."
)
_KINDS = {
    r"cannot start": tr_later("cannot start"),
    r"slower than": tr_later("too slow"),
    r"[\d,]+ crash(es)? and [\d,]+ timeouts?": tr_later("crashes and timeouts"),
    r"[\d,]+ crash": tr_later("crashes"),
    r"[\d,]+ timeout": tr_later("timeouts"),
    r"[\d,]+ protocol fault": tr_later("protocol faults"),
    r"": tr_later("too many faults"),
}


def page_text(text: str) -> str:
    """A user's text, as a page shows it."""
    return printable(_named(text))


def _named(name: str) -> str:
    found = _DELETED.fullmatch(name)
    return tr(DELETED) + (found[1] or "") if found else name


def rank_text(place: Standing | Overall) -> str:
    best, worst = place.rank_range
    return str(best) if best == worst else f"{best}–{worst}"


def percent(rating: float) -> str:
    return tr_number(rating, ".1%")


def rating_interval(place: Standing | Overall) -> str:
    low, high = place.rating_low, place.rating_high
    return "-" if low is None or high is None else interval_text(100 * low, 100 * high, ".1f")


def names_text(names: Sequence[str], most: int = 6) -> str:
    """`a, b and c`, or with many, `a, b and 7 more`."""
    names = [*map(_named, names)]
    if len(names) <= most:
        return tr_list(names)
    rest = len(names) - most + 1
    return trn("{names} and {n:,} more", "{names} and {n:,} more", rest, names=", ".join(names[: most - 1]))


def lead_text(lead: Lead) -> str:
    """Two figures or so, and a star if the difference is real."""
    digits = 2 if abs(lead.mean) < 1 else 1 if abs(lead.mean) < 10 else 0
    return tr_number(lead.mean, f"z.{digits}f") + ("*" if lead.is_real else "")


def amount_format(result: VariantSummary) -> str:
    """With enough decimals to show two figures of the narrowest interval."""
    widths = [s.high - s.mean for s in result.standings if s.high is not None and s.high > s.mean]
    decimals = min(3, max(0, 1 - math.floor(math.log10(min(widths))))) if widths else 2
    return f"z.{decimals}f"


def interval_text(low: float | None, high: float | None, form: str) -> str:
    if low is None or high is None:
        return "-"
    return trc("an interval", "{low} to {high}", low=tr_number(low, form), high=tr_number(high, form))


def describe_play(result: VariantSummary) -> str:
    deals = trn("{n:,} deal", "{n:,} deals", result.variant.deals)
    size = trn("{n:,} table of {deals}", "{n:,} tables of {deals}", result.tables, deals=deals)
    return f"{describe_rules(result.variant.rules)}; {size}"


def how_to_read(result: VariantSummary) -> list[str]:
    """What the order and the columns of the standings mean."""
    if result.is_by_rating:
        order = tr(
            "The rating sets the order. Against each rival a bot scores 100% for a clear win, 50% for a draw and 0% "
            "for a clear loss, and its rating is the average. A huge win counts no more than a clear one."
        )
        if result.is_adjusted:
            return [order, tr("The luck of the cards is taken out.")]
        return [order, tr("Luck is not adjusted in this run.")]
    mean = _what_mean_is(result)
    if result.gauntlet is not None:
        order = tr(
            "Lead is how far {bot} is ahead of that bot, and sets the order; * marks a real lead.", bot=result.gauntlet
        )
        return [order, mean]
    if result.ranking == "field":
        return [mean]
    order = tr(
        "The order is by record: the rivals that a bot really beats, and those that really beat it. "
        "Winning more from one rival raises the mean, and not the record."
    )
    return [order, mean]


def how_to_read_details(result: VariantSummary) -> str:
    record = tr("Record is the rivals that a bot really beats, and those that really beat it.")
    sentences = [_what_mean_is(result), record] if result.is_by_rating else []
    if result.is_adjusted:
        sentences.append(tr("Luck is what the cards added to a game."))
    if result.variant.rules.facts.has_bank:
        return " ".join([*sentences, tr("The chips and wins are what it won in all its games.")])
    return " ".join([*sentences, tr("The points and wins are what it won in all its games.")])


def how_to_read_overall(result: LeagueSummary) -> str:
    if result.is_by_rating:
        what = tr("A bot's overall rating is the mean of its ratings in the variants.")
        out = tr("A disqualification counts as 0% there.")
    else:
        what = tr(
            "A bot's mean rank is the mean of its ranks in the variants. It is surely above another only if its worst "
            "ranks, on average, are better than the other's best."
        )
        out = tr("A bot that is out of a variant counts as last there.")
    return f"{what} {out}" if result.disqualified else what


def variant_notes(result: VariantSummary) -> list[str]:
    variant, notes = result.variant, []
    if not result.standings:
        if result.complete and result.bots_left >= variant.rules.seats:
            return [tr("Not played: the gauntlet's bot is disqualified.")]
        if result.complete:
            return [tr("Not played: too few bots are left after the disqualifications.")]
        return [tr("No deal has been played in all its rotations yet.")]
    if not result.complete:
        notes.append(tr("Partial: only the deals that were played in all their rotations count."))
    if result.is_sampled:
        notes.append(_sample_note(result))
    if result.pairs_by_means:
        notes.append(
            trn(
                "{n:,} pair met too seldom for a lead of their own, so their means are compared instead.",
                "{n:,} pairs met too seldom for a lead of their own, so their means are compared instead.",
                result.pairs_by_means,
            )
        )
    if result.final:
        notes += _final_notes(result.final, variant, is_over=result.complete)
        if result.is_by_rating:
            notes.append(tr("Its bots are in the order of their games against each other, whatever their ratings."))
    return notes + _range_notes(result)


def league_notes(result: LeagueSummary) -> list[str]:
    notes = []
    if not result.complete:
        notes.append(tr("These standings are partial: the run has not finished. `arena resume` finishes it."))
    if result.gauntlet is not None and any(variant.standings for variant in result.variants):
        notes.append(
            tr(
                "This is a gauntlet: only the tables of {bot} were played. The other bots' figures are "
                "against it, so their order says little about how they would do against each other.",
                bot=result.gauntlet,
            )
        )
    if result.by_the_clock:
        notes.append(tr("There were clock faults (timeouts or slowness), so the same seed may give other results."))
    if result.sandbox == "partial":
        notes.append(tr("Bots played with only a partial sandbox, so these results rest on trust in them."))
    elif result.sandbox == "none":
        notes.append(tr("Bots played with no sandbox, so these results rest on trust in them."))
    return notes


def warning_messages(result: VariantSummary) -> list[str]:
    """They state facts, and accuse no one."""
    return [retell(warning.message) or _message(warning, result) for warning in result.warnings]


def row_notes(result: LeagueSummary) -> list[str]:
    """What a reader must know, and the rows have no place for."""
    out = [
        tr(
            "{bot} is disqualified from {variant}: {reason}",
            bot=_named(d.bot),
            variant=d.variant,
            reason=retell(d.reason),
        )
        for d in result.disqualified
    ]
    warnings = [
        tr("In {variant}: {warning}", variant=each.variant.name, warning=text)
        for each in result.variants
        for text in warning_messages(each)
    ]
    return out + warnings + league_notes(result)


def public_reason(reason: str) -> str:
    """The kind of a disqualification, in English: one of a few fixed phrases, so nothing that a bot wrote is in it."""
    return next(kind for start, kind in _KINDS.items() if re.match(start, reason))


def reason_text(reason: str) -> str:
    """A stored reason, or its `public_reason`, in the reader's language."""
    return tr(reason) if reason in _KINDS.values() else retell(reason)


def _what_mean_is(result: VariantSummary) -> str:
    if not result.is_adjusted:
        return tr("Mean is the share of games won. It is the raw figure: luck is not adjusted in this run.")
    if result.variant.rank_by == "wins":
        return tr("Mean is the share of games won, with luck taken out.")
    return tr("Mean is {unit} a game, with luck taken out.", unit=unit_name(result.variant.unit))


def _sample_note(result: VariantSummary) -> str:
    sizes = {"tables": result.tables, "possible": result.possible_tables}
    if result.variant.max_tables is None:
        return tr(
            "In so large a field each bot meets only some of the others: {tables:,} of the {possible:,} tables are "
            "played. The intervals allow for that.",
            **sizes,
        )
    return tr(
        "A balanced sample of {tables:,} of the {possible:,} tables is played (max_tables: {most}). "
        "The intervals allow for that.",
        most=result.variant.max_tables,
        **sizes,
    )


def _range_notes(result: VariantSummary) -> list[str]:
    if any((row.rating_low if result.is_by_rating else row.low) is None for row in result.standings):
        if result.is_sampled:
            return [tr("An interval is missing where there are too few tables.")]
        if result.complete:
            return [tr("An interval is missing where there are too few deals.")]
        return [tr("An interval is missing where there are too few tables or deals so far.")]
    too_close = tr("A range of ranks means too close to call.")
    if more := result.more_games:
        advice = (
            tr_later(
                "About {games:,} more games each, at more tables, would separate {ahead} from {behind}, "
                "if their gap is real."
            )
            if result.is_sampled
            else tr_later("About {games:,} more games each would separate {ahead} from {behind}, if their gap is real.")
        )
        return [
            " ".join([too_close, tr(advice, games=more.games, ahead=_named(more.ahead), behind=_named(more.behind))])
        ]
    return [too_close] if any(best < worst for best, worst in (row.rank_range for row in result.standings)) else []


def _final_notes(final: FinalState, variant: Variant, *, is_over: bool) -> list[str]:
    def pairs(some: Sequence[tuple[str, str]]) -> str:
        return names_text(
            [trc("a pair of bots", "{one} with {other}", one=_named(a), other=_named(b)) for a, b in some], most=4
        )

    deals = trn("{n:,} deal", "{n:,} deals", final.deals)
    if is_over:
        added = trn(
            "The final for first place added {deals}.",
            "The final for the top {n:,} places added {deals}.",
            final.places,
            deals=deals,
        )
    else:
        added = trn(
            "The final for first place has added {deals}.",
            "The final for the top {n:,} places has added {deals}.",
            final.places,
            deals=deals,
        )
    notes, unit = [added], unit_name(variant.unit)
    if final.ties:
        tied = pairs(final.ties)
        notes.append(tr("Tied, within {margin:g} {unit} a game: {pairs}.", margin=final.margin, unit=unit, pairs=tied))
    if is_over and (spent := [pair for pair in final.undecided if pair not in final.hopeless]):
        notes.append(tr("Still undecided when the final ended: {pairs}.", pairs=pairs(spent)))
    if final.hopeless:
        notes.append(tr("More deals cannot decide {pairs}. That takes more tables.", pairs=pairs(final.hopeless)))
    return notes


def _message(warning: RankWarning, result: VariantSummary) -> str:
    names = {"bot": _named(warning.bot), "others": names_text(warning.others), "rival": _named(warning.rival or "")}
    if warning.gap == "lead":
        return tr(
            "{bot} leads {others} only through the tables where {rival} also sat. "
            "At the other tables the lead is all but gone or reversed, so it does not count as real.",
            **names,
        )
    if warning.gap is None:
        return trn(
            "{bot} ranks above {others}, which really beats it head to head.",
            "{bot} ranks above {others}, which really beat it head to head.",
            len(warning.others),
            **names,
        )
    sentences = [
        tr("The rating of {bot} is above that of {others} only through the tables with {rival}.", **names)
        if warning.gap == "rating"
        else tr("The mean of {bot} is above that of {others} only through the tables with {rival}.", **names),
        tr("Without those tables, the gap is all but gone or reversed."),
    ]
    if result.ranking != "field":
        sentences.append(tr("That earns it no certain place."))
    return " ".join(sentences)
