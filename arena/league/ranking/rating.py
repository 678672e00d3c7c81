"""The rating: each pairing is scored as a match is in bridge, and a bot's scores are averaged over its rivals.

A large lead is worth one whole win and a narrow one a part of it, so farming a weak rival gains nothing, and a thrown
table is worth one win at most. In this module a pairing's score runs from -1 to 1, and a rating from 0 to 1.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from arena.game.rules.arrays import Bools, Floats, Ints
from arena.league.model import Variant
from arena.league.ranking.means import sum_by_bot, sum_by_pair
from arena.league.ranking.statistics import LEAST_DEGREES, TableScores, critical, unseen_event

_MARGINS_IN_A_CAP = 20
_REACH = 2
"""A true lead is taken to be within this many errors of the one that was seen."""
_TETHER = 1e-10
"""Ties every bot faintly to the average, so that bots which no tables join get an enormous error, and no crash."""
_MOST_REFITTED = 64
"""With more bots, heads-up, a third is left out by a downdate: to fit anew for each costs the bots' fourth power."""
_MOST_GROWTH = 1.25
"""A third without whom some variance grows by more than this is too important for a downdate."""


def cap(variant: Variant) -> float:
    """The lead in a game that scores 88% of a pairing. Twice as much scores 98%."""
    return _MARGINS_IN_A_CAP * variant.default_margin


@dataclass(frozen=True, slots=True)
class Fit:
    """The ratings of some bots, and how far they may be from the ratings over endless deals."""

    ratings: Floats
    covariance: Floats
    slack: Floats
    """Noise pulls a capped lead towards a draw, which no number of tables averages out. This bounds the pull."""
    degrees: Floats
    """Of freedom. Too few of them mean that nothing is known of that bot's error."""

    def rating(self, bot: int) -> float:
        return _share(float(self.ratings[bot]))

    def interval(self, bot: int) -> tuple[float, float] | None:
        if self.degrees[bot] < LEAST_DEGREES:
            return None
        error = math.sqrt(max(0.0, self.covariance[bot, bot]))
        margin = critical(int(self.degrees[bot])) * error + float(self.slack[bot])
        return _share(float(self.ratings[bot]) - margin), _share(float(self.ratings[bot]) + margin)

    def gaps(self, ones: Ints, others: Ints) -> tuple[Floats, Floats, Floats]:
        """For each pair: the first bot's rating less the second's, its variance, and its degrees of freedom."""
        own = self.covariance.diagonal() + 1e-30
        variances = np.maximum(1e-30, own[ones] + own[others] - 2 * self.covariance[ones, others])
        welch_terms = own**2 / np.maximum(1, self.degrees)
        degrees = (own[ones] + own[others]) ** 2 / (welch_terms[ones] + welch_terms[others])  # Welch's
        is_known = np.minimum(self.degrees[ones], self.degrees[others]) >= LEAST_DEGREES
        return self.ratings[ones] - self.ratings[others], variances, np.where(is_known, degrees, 0)

    def loosened(self, growth: Floats) -> "Fit":
        """With each bot's variance that many times as large."""
        covariance = self.covariance + np.diag(self.covariance.diagonal() * (growth - 1))
        return Fit(self.ratings, covariance, self.slack * growth, np.round(self.degrees / growth))

    def certainty(self, aheads: Ints, behinds: Ints, at_most: Floats | float = np.inf) -> tuple[Floats, Floats]:
        """How surely each first bot is ahead of its second, in normal errors; and the gap, or infinity if unknown."""
        gaps, variances, degrees = self.gaps(aheads, behinds)
        gaps = np.minimum(gaps, at_most)
        t = np.maximum(0, gaps - self.slack[aheads] - self.slack[behinds] - 1e-9) / np.sqrt(variances)
        # Wallace's approximation of Student's t, which errs on the safe side.
        z: Floats = np.sqrt(np.maximum(0, degrees - 0.5) * np.log1p(t * t / np.maximum(1, degrees)))
        return z, np.where(degrees > 0, gaps, np.inf)


class Downdate(NamedTuple):
    """What becomes of a large fit without one bot's tables."""

    ratings: Floats
    growth: Floats
    """Of each bot's variance, if all tables were equally noisy."""


class Rated(Protocol):
    """The ratings of one variant, or of a whole league."""

    @property
    def fit(self) -> Fit: ...

    def without(self, third: int) -> Fit:
        """The same as if that bot's tables had not been played."""

    def downdate(self, third: int) -> Downdate | None:
        """Far cheaper than `without`. None in a small field, and for a bot whose tables weigh too much."""


class _Solution(NamedTuple):
    fit: Fit
    inverse: Floats
    """Of the normal equations."""
    levels: Floats
    is_here: Bools


class Ratings:
    """The ratings in one variant. Arrays have a row for each table, and then an axis for a seat and for its rival."""

    def __init__(self, variant: Variant, bots: int, tables: Sequence[TableScores], possible_tables: int) -> None:
        seats = variant.rules.seats
        self._bots = bots
        self._played = min(1.0, len(tables) / max(1, possible_tables))
        self._seated: Ints = np.array([table.bots for table in tables], dtype=int).reshape(-1, seats)
        self._deals = np.array([table.moments.count for table in tables], dtype=float)
        means = np.array([table.moments.means for table in tables]).reshape(-1, seats) / cap(variant)
        covariances = np.array([table.moments.covariance for table in tables]).reshape(-1, seats, seats)
        self._covariances = covariances / (cap(variant) ** 2 * self._deals[:, None, None])
        own = self._covariances.diagonal(axis1=1, axis2=2)
        errors = np.sqrt(np.maximum(0, own[:, :, None] + own[:, None] - 2 * self._covariances))

        self._leads = leads = means[:, :, None] - means[:, None]
        self._scores = np.tanh(leads)
        self._slopes = _steepest_slope(leads, errors)
        self._pulls = _largest_pull(leads, errors)
        unseen = (2 * unseen_event(variant) / cap(variant) / self._deals)[:, None, None] * (1 - np.eye(seats))
        self._unseen = _steepest_slope(leads, unseen) * unseen
        self._downdates: dict[int, Downdate | None] = {}

    @property
    def fit(self) -> Fit:
        return self._whole.fit

    def without(self, third: int) -> Fit:
        """A bot that sits at every table, or at none, cannot be left out."""
        kept = (self._seated != third).all(axis=1)
        return self._solve(kept).fit if kept.any() and not kept.all() else self.fit

    def downdate(self, third: int) -> Downdate | None:
        if third not in self._downdates:
            is_large = self._seated.shape[1] == 2 and self._whole.is_here.sum() > _MOST_REFITTED
            self._downdates[third] = self._downdate(third) if is_large else None
        return self._downdates[third]

    @cached_property
    def _whole(self) -> _Solution:
        return self._solve(np.ones(len(self._seated), dtype=bool))

    def _downdate(self, third: int) -> Downdate | None:
        """By Woodbury's identity. The third keeps one table, which ties it to the rest and says nothing of them."""
        _, inverse, levels, is_here = self._whole
        lost = np.flatnonzero(self._seated.ravel() == third)[1:] // 2
        ones, others = self._seated[lost].T
        effects = inverse[ones] - inverse[others]
        try:
            gains = np.linalg.inv(np.eye(len(lost)) - effects[:, ones] + effects[:, others]) @ effects
        except np.linalg.LinAlgError:
            return None
        stays = is_here & (np.arange(self._bots) != third)
        growth = 1 + stays * np.abs((gains * effects).sum(axis=0)) / (inverse.diagonal() - is_here / is_here.sum())
        if not growth.max() <= _MOST_GROWTH:
            return None
        levels = levels - (self._scores[lost, 0, 1] - levels[ones] + levels[others]) @ gains
        scale = stays.sum() / (stays.sum() - 1) / 2
        return Downdate(0.5 + stays * scale * (levels - levels[stays].mean()), growth)

    def _solve(self, kept: Bools) -> _Solution:
        """Least squares on the pairings' scores. Where every pair met, that is each bot's plain average."""
        seated, scores = self._seated[kept], self._scores[kept]
        pairs = seated[:, :, None], seated[:, None]
        shared_tables = sum_by_pair(seated, 1 - np.eye(seated.shape[1]), self._bots)
        met, seen = shared_tables > 0, np.bincount(seated.ravel(), minlength=self._bots)
        weights = np.divide(1, shared_tables, out=np.zeros_like(shared_tables), where=met)[pairs]
        pairings = sum_by_pair(seated, weights * scores, self._bots)
        is_here, rivals = seen > 0, met.sum(axis=1)
        bots = max(2, int(is_here.sum()))
        anchor = np.outer(is_here, is_here) / bots + np.diag(np.where(is_here, _TETHER, 1))
        inverse = np.linalg.inv(_laplacian(met) + anchor)
        levels = inverse @ pairings.sum(axis=1)

        # The covariance of each bot's sum of pairings has a part for each thing that was left to chance.
        slopes = _laplacian(weights * self._slopes[kept])
        spread = sum_by_pair(seated, slopes @ self._covariances[kept] @ slopes, self._bots)
        degrees = sum_by_bot(seated, self._deals[kept, None] - 1, self._bots)
        # The share of the pairings that the fit leaves free.
        free = max(0.0, 1 - (bots - 1) / max(1, rivals.sum() / 2))
        misfits = met * (pairings - np.subtract.outer(levels, levels)) ** 2 / (free or 1)
        if self._played < 1 and seated.shape[1] > 2:
            cards = spread.diagonal() + 1e-30
            spread = self._played * spread + (1 - self._played) * self._between_tables(kept, shared_tables, misfits)
            # The cards' part is known well, and is the least that it can be. The rest is known from a few tables.
            total = np.maximum(cards, spread.diagonal())
            np.fill_diagonal(spread, total)
            degrees = np.minimum(degrees, (seen - 1) / np.maximum(1 - cards / total, 0.5) ** 2)
            degrees *= seen > LEAST_DEGREES
        strangers = np.sqrt(np.maximum(0, 1 - rivals / (bots - 1)))
        spread += strangers[:, None] * _laplacian(misfits) * strangers
        degrees = np.where(strangers > 0, np.minimum(degrees, np.floor(rivals * free)), degrees)
        unseen = np.zeros(self._bots)
        np.maximum.at(unseen, seated, (weights * self._unseen[kept]).sum(axis=2))
        spread += np.diag(unseen**2 + _TETHER)

        scale = bots / (bots - 1) / 2
        centred = scale * (inverse - np.outer(is_here, is_here) / bots)
        pulls = sum_by_bot(seated, (weights * self._pulls[kept]).sum(axis=2), self._bots) / np.maximum(1, rivals)
        fit = Fit(0.5 + scale * levels, centred @ spread @ centred, pulls / 2, np.maximum(0, degrees))
        return _Solution(fit, inverse, levels, is_here)

    def _between_tables(self, kept: Bools, shared_tables: Floats, misfits: Floats) -> Floats:
        """A pairing's score depends on who else sits there, and a sample has only some of its tables."""
        seated, leads, scores = self._seated[kept], self._leads[kept], self._scores[kept]
        pairs = seated[:, :, None], seated[:, None]
        times = np.maximum(1, shared_tables[pairs])

        def from_its_mean(values: Floats) -> Floats:
            means = sum_by_pair(seated, values / times, self._bots)[pairs]
            distances: Floats = (values - means) * np.sqrt(times / np.maximum(1, times - 1))
            return distances

        apart = (from_its_mean(scores) / times).sum(axis=2)
        between: Floats = sum_by_pair(seated, apart[:, :, None] * apart[:, None], self._bots)
        # The lead of a pair that met once is taken to vary as much as those bots' other leads do. If they have too
        # few of those, its misfit stands in.
        known = sum_by_bot(seated, (times > 1).sum(axis=2), self._bots)
        own = sum_by_bot(seated, (from_its_mean(leads) ** 2).sum(axis=2), self._bots) / np.maximum(1, known)
        errors = np.sqrt(np.maximum(own[pairs[0]], own[pairs[1]]))
        is_known = np.minimum(known[pairs[0]], known[pairs[1]]) >= 2 * LEAST_DEGREES
        once = np.where(is_known, (_steepest_slope(leads, errors) * errors) ** 2, misfits[pairs])
        between += _laplacian(sum_by_pair(seated, once * (shared_tables[pairs] == 1), self._bots))
        return between


@dataclass(frozen=True)
class Part:
    """One variant's share in the ratings of a league."""

    ratings: Ratings | None
    numbers: Ints
    """For each bot of the variant, its number in the league."""
    fixed: dict[int, float]
    """The ratings that took no play, such as that of a bot that is disqualified."""


class MeanRatings:
    """Each bot's mean rating over some variants, whose cards are independent."""

    def __init__(self, bots: int, parts: Sequence[Part]) -> None:
        self._bots = bots
        self._parts = parts

    @cached_property
    def fit(self) -> Fit:
        return self.without(-1)

    def without(self, third: int) -> Fit:
        ratings, slack, welch_terms = np.zeros((3, self._bots))
        covariance, is_known = np.zeros((self._bots, self._bots)), np.ones(self._bots, dtype=bool)
        for part in self._parts:
            ratings[list(part.fixed)] += list(part.fixed.values())
            if part.ratings:
                at = part.numbers
                fit = part.ratings.without(int(np.argmax(at == third))) if third in at else part.ratings.fit
                ratings[at] += np.clip(fit.ratings, 0, 1)
                slack[at] += fit.slack
                covariance[np.ix_(at, at)] += fit.covariance
                welch_terms[at] += fit.covariance.diagonal() ** 2 / np.maximum(1, fit.degrees)
                # Where too few tables are left to give an error, the bot may have any rating in this variant.
                slack[at] += (fit.degrees < LEAST_DEGREES) * np.maximum(fit.ratings, 1 - fit.ratings).clip(0, 1)
                is_known[at] &= part.ratings.fit.degrees >= LEAST_DEGREES
        degrees = np.divide(
            covariance.diagonal() ** 2, welch_terms, out=np.full(self._bots, 1e6), where=welch_terms > 0
        )
        count = len(self._parts)
        degrees = np.maximum(LEAST_DEGREES, degrees) * is_known
        return Fit(ratings / count, covariance / count**2, slack / count, degrees)

    def downdate(self, third: int) -> Downdate | None:
        ratings, growth = np.zeros(self._bots), np.ones(self._bots)
        for part in self._parts:
            ratings[list(part.fixed)] += list(part.fixed.values())
            if part.ratings:
                at = part.numbers
                if (found := part.ratings.downdate(int(np.argmax(at == third)) if third in at else -1)) is None:
                    return None
                ratings[at] += np.clip(found.ratings, 0, 1)
                growth[at] = np.maximum(growth[at], found.growth)
        return Downdate(ratings / len(self._parts), growth)


def _steepest_slope(leads: Floats, errors: Floats) -> Floats:
    """Of the cap, towards a draw. At the lead itself it would be flat wherever luck had made that lead large."""
    reach = np.maximum(_REACH * errors, 1e-6)
    slopes: Floats = (np.tanh(np.abs(leads)) - np.tanh(np.abs(leads) - reach)) / reach
    return slopes


def _largest_pull(leads: Floats, errors: Floats) -> Floats:
    """How far noise may have pulled a score towards a draw, on average, for any true lead within reach."""
    flattening = np.sqrt(1 + math.pi / 2 * errors**2)  # With noise, the mean of tanh(x) is about tanh(x / this).
    worst_lead = 0.77 + np.log(flattening) / 2
    lead = np.clip(worst_lead, np.abs(leads) - _REACH * errors, np.abs(leads) + _REACH * errors)
    pulls: Floats = np.tanh(lead) - np.tanh(lead / flattening)
    return pulls


def _laplacian(weights: Floats | Bools) -> Floats:
    """Each row's sum on the diagonal, less the weights. It turns bots' levels into their weighted sums of leads."""
    matrix: Floats = np.eye(weights.shape[-1]) * weights.sum(axis=-1, keepdims=True) - weights
    return matrix


def _share(value: float) -> float:
    return min(1.0, max(0.0, value))
