"""From leads to marks: the teacher's scale, a bot's place on it, and how many deals make that place sure.

Every lead here is over the top baseline, deal by deal, on cards that are the same for all bots and baselines.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
from msgspec import Struct

from arena.errors import UsageError
from arena.game.rules.arrays import Floats
from arena.language import tr
from arena.league.job import argument
from arena.league.model import Variant
from arena.league.ranking.statistics import FIRST_LOOK, critical, unseen_event
from arena.values import read_within

TOLERANCE = 0.03
"""Of the top mark: play goes on until another seed would hardly ever move a mark by more."""
_HARDLY_EVER = 3.75
"""Standard errors. Of 20 seeds, one is further out than this in 1 trial of 300."""
_MOST_GROWTH = 4
"""Of a bot's deals from one look to the next, since a first estimate of what it needs is rough."""
_SPARE = 1.1
"""So that the next look is usually the last."""
_ENTRY = re.compile(r"[\s,;]*(?P<baseline>[^=]+?)\s*=\s*(?P<mark>[-+]?(?:\d+(?:[.,]\d+)?|\.\d+))(?:\s*[,;]|\s|$)")
EXAMPLE = "--marks random=2,threshold=5,nash=10"


class Step(Struct, frozen=True):
    """A baseline on the scale. As JSON, these fields are public."""

    baseline: str
    mark: float
    lead: float
    """Over the top baseline in a game, on the deals that the bot played."""


class VariantMark(Struct, kw_only=True):
    """How a bot's mark in one variant came about. As JSON, these fields are public."""

    variant: str
    unit: str
    place: Literal["bottom", "between", "top", "disqualified", "void"]
    """`bottom` is below the lowest baseline, and `top` level with the highest or above. `void` means that the top
    baseline was disqualified against this bot, which leaves it with no mark."""
    mark: float | None = None
    low: float | None = None
    high: float | None = None
    """With `low`, the mark's 95% interval."""
    lead: float | None = None
    """The bot's own over the top baseline, in a game. It is usually negative."""
    deals: int = 0
    steps: list[Step] = []
    """The lowest mark first. There are none after a disqualification."""

    @property
    def reached(self) -> Step | None:
        """The best baseline that the bot plays as well as."""
        return next((step for step in reversed(self.steps) if step.lead <= (self.lead or 0)), None)

    @property
    def next_step(self) -> Step | None:
        """The next baseline to catch up with. It is `next_step.lead - lead` ahead in a game."""
        return next((step for step in self.steps if step.lead > (self.lead or 0)), None)

    def mark_with(self, gain: float) -> float:
        """This variant's mark, had the bot made `gain` more in a game against the top baseline. It needs `steps`."""
        leads, marks = [step.lead for step in self.steps], [step.mark for step in self.steps]
        return float(np.interp((self.lead or 0) + gain, leads, marks))


def read_marks(given: str | Mapping[str, float | str]) -> dict[str, float]:
    """By baseline, the lowest mark first. A decimal comma is read as a point: `a=2,b=7,5` gives b 7.5."""
    pairs = list(_entries(given) if isinstance(given, str) else given.items())
    marks: dict[str, float] = {}
    for baseline, mark in pairs:
        if (name := str(baseline)) in marks:
            raise UsageError(tr("--marks names {baseline!r} twice. Give each baseline one mark.", baseline=name))
        number = mark.replace(",", ".") if isinstance(mark, str) else mark
        marks[name] = float(argument(tr("The mark of {baseline}", baseline=name), number, read_within, 0, 10**6))
    if len(marks) < 2:
        raise UsageError(
            tr("--marks needs two baselines or more, each with its mark, such as: {example}", example=EXAMPLE)
        )
    in_order = sorted(marks, key=marks.__getitem__)
    for one, other in pairwise(in_order):
        if marks[one] == marks[other]:
            raise UsageError(
                tr(
                    "{one} and {other} both have the mark {mark:g}. Give each a mark of its own.",
                    one=one,
                    other=other,
                    mark=marks[one],
                )
            )
    return {name: marks[name] for name in in_order}


def _entries(text: str) -> Iterable[tuple[str, str]]:
    while text.strip(" ,;"):
        found = _ENTRY.match(text)
        if not found or "," in found["baseline"]:
            raise UsageError(
                tr(
                    "--marks cannot read {text!r}. Give each baseline a number, as in: {example}",
                    text=text.strip(" ,;"),
                    example=EXAMPLE,
                )
            )
        yield found["baseline"], found["mark"]
        text = text[found.end() :]


class Placing:
    """A bot among the baselines, in one variant.

    The baselines are taken on the very deals that the bot played. So a bot that plays as one does gets just its mark,
    and the luck that it shares with its neighbours on the scale drops out of its error.
    """

    def __init__(self, variant: Variant, marks: Mapping[str, float], baselines: Sequence[Floats], own: Floats) -> None:
        """`baselines` are in the order of `marks`, and their means must rise. Each has the deals of `own`."""
        self.deals = len(own)
        self._variant = variant
        self._marks = marks
        self._leads = np.array([leads.mean() for leads in baselines])
        self._lead = float(own.mean())
        shares = np.array([np.interp(self._lead, self._leads, only) for only in np.eye(len(baselines))])
        apart = own - shares @ np.array(baselines)
        self._error = math.sqrt(apart.var(ddof=1) / self.deals + (2 * unseen_event(variant) / self.deals) ** 2)

    @property
    def doubt(self) -> float:
        """How far another seed could move the mark. Beside a baseline, the steeper side counts."""
        reach = _HARDLY_EVER * self._error
        return max(self._mark(reach) - self._mark(0), self._mark(0) - self._mark(-reach))

    def result(self) -> VariantMark:
        lead, leads = self._lead, self._leads.tolist()
        margin = critical(FIRST_LOOK) * self._error
        return VariantMark(
            variant=self._variant.name,
            unit=self._variant.unit,
            place="top" if lead >= leads[-1] else "bottom" if lead < leads[0] else "between",
            mark=self._mark(0),
            low=self._mark(-margin),
            high=self._mark(margin),
            lead=lead,
            deals=self.deals,
            steps=[Step(name, mark, its) for (name, mark), its in zip(self._marks.items(), leads, strict=True)],
        )

    def _mark(self, gain: float) -> float:
        return float(np.interp(self._lead + gain, self._leads, list(self._marks.values())))


def deals_wanted(placings: Sequence[Placing], allowed: float) -> list[int]:
    """For each variant, until the doubt of the sum of their marks is within `allowed`. The noisier ones play more."""
    if math.hypot(*(placing.doubt for placing in placings)) <= allowed:
        return [placing.deals for placing in placings]
    spreads = [placing.doubt * math.sqrt(placing.deals) for placing in placings]
    needs = [math.ceil(_SPARE * spread * sum(spreads) / allowed**2) for spread in spreads]
    return [min(max(need, p.deals), _MOST_GROWTH * p.deals) for need, p in zip(needs, placings, strict=True)]


def overall_mark(marks: Sequence[VariantMark]) -> tuple[float | None, float | None, float | None]:
    """The mean over the variants, and the ends of its interval, to two decimals."""
    known = [(each.mark, each.low, each.high) for each in marks if each.place != "void"]
    if not marks or len(known) < len(marks):
        return None, None, None
    middles, lows, highs = np.array(known).T
    mean, below, above = middles.mean(), math.hypot(*(middles - lows)), math.hypot(*(highs - middles))
    low, high = mean - below / len(marks), mean + above / len(marks)
    return round(float(mean), 2), round(float(low), 2), round(float(high), 2)
