"""What a page shows of one variant's summary, in the report and on the site alike.

Places and lengths are percentages of a track's width.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import median
from typing import NamedTuple

from arena.game.wording import rule_sentences, unit_name
from arena.language import tr, tr_number
from arena.league.ranking.summary import Lead, Overall, VariantSummary
from arena.league.report import wording
from arena.league.report.columns import details_table, standings_table
from arena.tables import TextTable

_WIDTHS = 30
"""The scale of the standings spans about this many intervals, and always more than half of the bots."""


class Interval(NamedTuple):
    low: float
    mean: float
    high: float


@dataclass(frozen=True, slots=True)
class Scale:
    least: str
    most: str
    intervals: list[Interval | None]
    """For each bot of the standings. None if it is too far behind."""


class Heat(NamedTuple):
    """A lead, as a cell of the heat map."""

    text: str
    strength: int
    """From -4 to 4."""


@dataclass(frozen=True, slots=True)
class RivalLead:
    rival: str
    heat: Heat
    interval: str


@dataclass(frozen=True, slots=True)
class SkillAndLuck:
    bot: str
    skill: str
    luck: str
    skill_length: float
    luck_length: float


class Section:
    """Each part is worded when a page first needs it, and then kept. So a section serves one language."""

    def __init__(self, result: VariantSummary) -> None:
        self.result = result
        self.variant = result.variant
        self.name = result.variant.name
        self.unit = unit_name(result.variant.unit)
        self.interval_header = tr("95% interval")
        self.bots = [standing.bot for standing in result.standings]

    @cached_property
    def summary(self) -> str:
        return wording.describe_play(self.result)

    @cached_property
    def rules(self) -> list[str]:
        return rule_sentences(self.variant.rules)

    @cached_property
    def notes(self) -> list[str]:
        return (wording.how_to_read(self.result) if self.bots else []) + wording.variant_notes(self.result)

    @cached_property
    def warnings(self) -> list[str]:
        return wording.warning_messages(self.result)

    @cached_property
    def standings(self) -> TextTable:
        return standings_table(self.result, for_page=True)

    @cached_property
    def details(self) -> TextTable:
        return details_table(self.result)

    @cached_property
    def details_note(self) -> str:
        return wording.how_to_read_details(self.result)

    @cached_property
    def scale(self) -> Scale:
        """Bots far behind are left off it, or the others' intervals would be too narrow to see."""
        result = self.result
        figures = [
            (s.rating_low, s.rating, s.rating_high) if result.is_by_rating else (s.low, s.mean, s.high)
            for s in result.standings
        ]
        ends = [Interval(at if low is None else low, at, at if high is None else high) for low, at, high in figures]
        if result.is_by_rating:
            least, most, form = 0.0, 1.0, ".0%"
        else:
            most, width = max(end.high for end in ends), median(end.high - end.low for end in ends)
            lows = sorted((end.low for end in ends), reverse=True)
            shown = max(len(ends) // 2 + 1, sum(not width or most - low <= _WIDTHS * width for low in lows))
            least, form = lows[shown - 1], wording.amount_format(result)

        def placed(end: Interval) -> Interval:
            return Interval._make(100 * (at - least) / (most - least) if most > least else 50 for at in end)

        intervals = [placed(end) if end.low >= least else None for end in ends]
        return Scale(tr_number(least, form), tr_number(most, form), intervals)

    def lead(self, bot: str, rival: str) -> Heat | None:
        lead = self.result.lead(bot, rival)
        return None if lead is None else self._heat(lead)

    def has_strangers(self, bots: list[str]) -> bool:
        """Whether some two of these never met."""
        return any(rival not in self.result.leads[bot] for bot, rival in combinations(bots, 2))

    @cached_property
    def gauntlet_leads(self) -> list[RivalLead]:
        """A gauntlet has these in place of the heat map."""
        form = wording.amount_format(self.result)
        return [
            RivalLead(rival, self._heat(lead), wording.interval_text(lead.low, lead.high, form))
            for rival, lead in self.result.leads.get(self.result.gauntlet or "", {}).items()
        ]

    @cached_property
    def skill_and_luck(self) -> list[SkillAndLuck]:
        """On one scale. Skill is counted from the average bot, since a points game's means are all far from zero."""
        standings = self.result.standings
        average = sum(s.mean * s.games for s in standings) / sum(s.games for s in standings)
        pairs = {s.bot: (s.mean - average, s.luck or 0.0) for s in standings}
        largest = max(abs(amount) for pair in pairs.values() for amount in pair) or 1
        form = f"+{wording.amount_format(self.result)}"
        return [
            SkillAndLuck(bot, tr_number(skill, form), tr_number(luck, form), 50 * skill / largest, 50 * luck / largest)
            for bot, (skill, luck) in pairs.items()
        ]

    def _heat(self, lead: Lead) -> Heat:
        # The root, and leaving out the largest tenth, keep a very poor bot from washing out the other differences.
        strength = max(round(4 * min(1, abs(lead.mean) / self._large_lead) ** 0.5), int(lead.is_real))
        return Heat(wording.lead_text(lead), strength if lead.mean > 0 else -strength)

    @cached_property
    def _large_lead(self) -> float:
        sizes = sorted(abs(lead.mean) for leads in self.result.leads.values() for lead in leads.values())
        return sizes[len(sizes) * 9 // 10] or 1


def rating_track(place: Overall) -> Interval:
    low, high = (place.rating if end is None else end for end in (place.rating_low, place.rating_high))
    return Interval(100 * low, 100 * place.rating, 100 * high)
