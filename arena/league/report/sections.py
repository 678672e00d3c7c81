"""What the page shows of one variant. Places and lengths are percentages of a track's width."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from markupsafe import Markup

from arena.game.wording import rule_sentences
from arena.league.model import Variant
from arena.league.ranking.overall import Overall
from arena.league.ranking.standings import Lead, VariantResult
from arena.league.report import wording
from arena.league.report.charts import history, line_chart, line_class
from arena.league.report.columns import details_table, standings_table
from arena.league.report.wording import warnings_of
from arena.league.store import Store
from arena.tables import TextTable

MOST_DRAWN = 60
"""The heat map and the charts have this many bots, from the top."""
WHAT_A_RATING_IS = (
    "Against each rival a bot scores 100% for a clear win, 50% for a draw and 0% for a clear loss. "
    "Its rating is the average."
)
_WIDTHS = 30
"""The scale of the standings spans about this many intervals, and always more than half of the bots."""


class Interval(NamedTuple):
    low: float
    mean: float
    high: float


class Scale(NamedTuple):
    least: str
    most: str
    intervals: list[Interval | None]


class Heat(NamedTuple):
    text: str
    strength: int
    """From -4 to 4."""


class RivalLead(NamedTuple):
    rival: str
    heat: Heat
    interval: str


class Line(NamedTuple):
    bot: str
    classes: str
    total: str


class SkillAndLuck(NamedTuple):
    bot: str
    skill: str
    luck: str
    skill_length: float
    luck_length: float


@dataclass(frozen=True, slots=True)
class Drawings:
    bots: list[str]
    scale: Scale
    heat: list[list[Heat | None]]
    leads: list[RivalLead]
    """A gauntlet has these in place of the heat map."""
    lines: list[Line]
    totals_chart: Markup
    luck_chart: Markup | None
    skill_and_luck: list[SkillAndLuck]

    @property
    def has_strangers(self) -> bool:
        """Some two of the bots never met."""
        return any(row.count(None) > 1 for row in self.heat)


@dataclass(frozen=True, slots=True)
class Section:
    variant: Variant
    summary: str
    rules: list[str]
    notes: list[str]
    warnings: list[str]
    has_final: bool
    gauntlet: str | None
    standings: TextTable
    details: TextTable
    details_note: str
    drawings: Drawings | None
    """None if no game counts."""

    @property
    def columns(self) -> list[int]:
        return column_order(self.standings.headers)[2:]


def column_order(headers: Sequence[str]) -> list[int]:
    """On a page the figure that sets the order comes next to the name."""
    return sorted(range(len(headers)), key=lambda column: headers[column] not in ("rank", "bot", "record", "lead"))


def rating_track(place: Overall) -> Interval:
    low, high = (place.rating if end is None else end for end in (place.rating_low, place.rating_high))
    return Interval(100 * low, 100 * place.rating, 100 * high)


def section(store: Store, result: VariantResult) -> Section:
    variant = result.variant
    notes = wording.how_to_read(result) if result.standings else []
    return Section(
        variant=variant,
        summary=wording.describe_play(result),
        rules=rule_sentences(variant.rules),
        notes=notes + wording.variant_notes(result),
        warnings=[warning.message for warning in warnings_of(result)],
        has_final=bool(result.plan.final_deals),
        gauntlet=result.gauntlet,
        standings=standings_table(result),
        details=details_table(result),
        details_note=wording.how_to_read_details(result),
        drawings=_drawings(store, result) if result.standings else None,
    )


def _drawings(store: Store, result: VariantResult) -> Drawings:
    variant, bots = result.variant, [standing.bot for standing in result.standings[:MOST_DRAWN]]
    games, totals, luck = (rows[:MOST_DRAWN] for rows in history(store, result))
    ends, has_luck = totals[:, -1].tolist(), variant.rank_by == "score"
    return Drawings(
        bots=bots,
        scale=interval_scale(result),
        heat=[] if result.gauntlet else heat_map(result, bots),
        leads=_gauntlet_leads(result),
        lines=[
            Line(bots[row], line_class(row), f"{ends[row]:+z,.0f}")
            for row in sorted(range(len(bots)), key=lambda row: -ends[row])
        ],
        totals_chart=line_chart(games, totals, f"Each bot's {variant.currency} over the games. The list has the ends."),
        luck_chart=line_chart(games, luck, "Each bot's luck over the games.") if has_luck else None,
        skill_and_luck=_skill_and_luck(result) if result.is_adjusted else [],
    )


def interval_scale(result: VariantResult) -> Scale:
    """Bots far behind are left off it, or the others' intervals would be too narrow to see."""
    figures = [
        (s.rating_low, s.rating, s.rating_high) if result.is_by_rating else (s.low, s.mean, s.high)
        for s in result.standings
    ]
    ends = [Interval(at if low is None else low, at, at if high is None else high) for low, at, high in figures]
    most, width = max(end.high for end in ends), median(end.high - end.low for end in ends)
    lows = sorted((end.low for end in ends), reverse=True)
    shown = max(len(ends) // 2 + 1, sum(not width or most - low <= _WIDTHS * width for low in lows))
    least, form = lows[shown - 1], f"z.{wording.decimals(result)}f"
    if result.is_by_rating:
        least, most, form = 0, 1, ".0%"

    def placed(end: Interval) -> Interval:
        return Interval._make(100 * (at - least) / (most - least) if most > least else 50 for at in end)

    return Scale(format(least, form), format(most, form), [placed(end) if end.low >= least else None for end in ends])


def heat_map(result: VariantResult, bots: list[str]) -> list[list[Heat | None]]:
    heat = _heat_scale(result)
    return [[heat(lead) if (lead := result.leads.get((bot, rival))) else None for rival in bots] for bot in bots]


def _heat_scale(result: VariantResult) -> Callable[[Lead], Heat]:
    # The root, and leaving out the largest tenth, keep a very poor bot from washing out the other differences.
    sizes = sorted(abs(lead.mean) for lead in result.leads.values())
    large = sizes[len(sizes) * 9 // 10] or 1

    def heat(lead: Lead) -> Heat:
        strength = max(round(4 * min(1, abs(lead.mean) / large) ** 0.5), int(lead.is_real))
        return Heat(wording.lead_text(lead), strength if lead.mean > 0 else -strength)

    return heat


def _gauntlet_leads(result: VariantResult) -> list[RivalLead]:
    heat, form = _heat_scale(result), f"z.{wording.decimals(result)}f"
    return [
        RivalLead(s.bot, heat(lead), "-" if lead.low is None else f"{lead.low:{form}} to {lead.high:{form}}")
        for s in result.standings
        if result.gauntlet and (lead := result.leads.get((result.gauntlet, s.bot)))
    ]


def _skill_and_luck(result: VariantResult) -> list[SkillAndLuck]:
    """On one scale. Skill is counted from the average bot, since a points game's means are all far from zero."""
    average = sum(s.mean * s.games for s in result.standings) / sum(s.games for s in result.standings)
    pairs = {s.bot: (s.mean - average, s.luck or 0.0) for s in result.standings}
    largest = max(abs(amount) for pair in pairs.values() for amount in pair) or 1
    form = f"+z.{wording.decimals(result)}f"
    return [
        SkillAndLuck(bot, format(skill, form), format(luck, form), 50 * skill / largest, 50 * luck / largest)
        for bot, (skill, luck) in pairs.items()
    ]
