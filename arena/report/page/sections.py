"""What the page shows of one variant. Places and lengths are percentages of a track's width."""

from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from markupsafe import Markup

from arena.model.league import Variant
from arena.ranking.standings import VariantResult
from arena.report import wording
from arena.report.figures import TextTable, standings_table
from arena.report.page.charts import line_chart, line_class
from arena.report.page.history import history
from arena.report.rules_text import rule_sentences
from arena.store.database import Store

MOST_DRAWN = 60
"""The heat map and the charts have this many bots, from the top."""
_LONGEST_LINE = 16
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
    standings: TextTable
    drawings: Drawings | None
    """None if no game counts."""

    @property
    def mean_length(self) -> int:
        return max(len("mean"), *(len(row[2]) for row in self.standings.rows))

    @property
    def interval_length(self) -> int:
        """In characters, on a phone. There a long interval takes two lines."""
        longest = max(len("95% interval"), *(len(row[3]) for row in self.standings.rows))
        return longest if longest <= _LONGEST_LINE else longest // 2 + len(" to")


def section(store: Store, result: VariantResult) -> Section:
    variant = result.variant
    notes = [wording.what_mean_is(variant)] if result.standings else []
    return Section(
        variant=variant,
        summary=wording.describe_play(result),
        rules=rule_sentences(variant.rules),
        notes=notes + wording.variant_notes(result),
        standings=standings_table(result),
        drawings=_drawings(store, result) if result.standings else None,
    )


def _drawings(store: Store, result: VariantResult) -> Drawings:
    variant, bots = result.variant, [standing.bot for standing in result.standings[:MOST_DRAWN]]
    games, totals, luck = (rows[:MOST_DRAWN] for rows in history(store, result))
    ends, has_luck = totals[:, -1].tolist(), variant.rank_by == "score"
    return Drawings(
        bots=bots,
        scale=interval_scale(result),
        heat=heat_map(result, bots),
        lines=[
            Line(bots[row], line_class(row), f"{ends[row]:+z,.0f}")
            for row in sorted(range(len(bots)), key=lambda row: -ends[row])
        ],
        totals_chart=line_chart(games, totals, f"Each bot's {variant.currency} over the games. The list has the ends."),
        luck_chart=line_chart(games, luck, "Each bot's luck over the games.") if has_luck else None,
        skill_and_luck=_skill_and_luck(result) if has_luck else [],
    )


def interval_scale(result: VariantResult) -> Scale:
    """Bots far behind are left off it, or the others' intervals would be too narrow to see."""
    ends = [
        Interval(s.mean if s.low is None else s.low, s.mean, s.mean if s.high is None else s.high)
        for s in result.standings
    ]
    most, width = max(end.high for end in ends), median(end.high - end.low for end in ends)
    shown = max(len(ends) // 2 + 1, sum(not width or most - end.low <= _WIDTHS * width for end in ends))
    least, form = min(end.low for end in ends[:shown]), f"z.{wording.decimals(result)}f"
    places = [Interval(*(100 * (at - least) / (most - least) if most > least else 50 for at in end)) for end in ends]
    return Scale(format(least, form), format(most, form), [*places[:shown], *[None] * (len(ends) - shown)])


def heat_map(result: VariantResult, bots: list[str]) -> list[list[Heat | None]]:
    # The root, and leaving out the largest tenth, keep a very poor bot from washing out the other differences.
    sizes = sorted(abs(lead.mean) for lead in result.leads.values())
    large = sizes[len(sizes) * 9 // 10] or 1

    def heat(bot: str, rival: str) -> Heat | None:
        if (lead := result.leads.get((bot, rival))) is None:
            return None
        strength = max(round(4 * min(1, abs(lead.mean) / large) ** 0.5), int(lead.is_real))
        return Heat(wording.lead_text(lead), strength if lead.mean > 0 else -strength)

    return [[heat(bot, rival) for rival in bots] for bot in bots]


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


_scale, _heat = interval_scale, heat_map
