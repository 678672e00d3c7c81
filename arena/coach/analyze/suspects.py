"""From the judged decisions of many games, the few simple changes that would probably gain a bot the most.

A suspect is one move in a box of situations: a range of totals, of what rivals show, of leads and of rounds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from arena.coach.analyze.mistake import Circumstance, Mistake
from arena.coach.chart import MATTA
from arena.coach.judge.judge import Judge
from arena.game.moves import HIT, STAND
from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.cards import CODES, FACE_DOWN, KING_OF_COINS
from arena.game.rules.hands import LONGEST_HAND, SEVEN_AND_A_HALF, STOOD
from arena.game.rules.options import Rules
from arena.game.solver.decisions import RoleName
from arena.game.steps import BETS, Decisions, Steps, face_up_totals
from arena.league.model import RankBy

Span = tuple[int, int]
"""The first and the last of some bins."""
_ROLES: tuple[RoleName, ...] = ("player", "bank", "round", "extra_play")
_DOUBT = 2.0
"""In standard errors. Of so many boxes, some would look costly by chance."""
_FOR_A_CONDITION = 0.93
"""What a box counts for with each further condition, so that the simpler of two is taken."""
_LEADS = {"points": (4, 10, 20), "bank": (0.4, 1, 2)}
"""Where leads are cut: in half points, and in table limits."""


class Bins:
    """Sorts decisions by total, by what rivals show, by lead and by round. By score, the last two do not matter."""

    def __init__(self, rules: Rules, rank_by: RankBy) -> None:
        self.rules, self._is_for_wins = rules, rank_by == "wins"
        scale = rules.max_bet if rules.facts.has_bank else 1
        ahead = np.unique([1, *(max(1, round(scale * cut)) for cut in _LEADS[rules.game])])
        late = [rules.rounds - left for left in (3, 1, 0) if rules.rounds - left > 1]
        # The least of each bin but the first.
        self._leads = np.unique([*(1 - ahead), 0, *ahead]) if self._is_for_wins else ahead[:0]
        self._rounds = np.array(late if self._is_for_wins else [], dtype=int)
        self.shape = MATTA + 1, SEVEN_AND_A_HALF + 2, len(self._leads) + 1, len(self._rounds) + 1

    def of(self, decisions: Decisions) -> Ints:
        """A row for each of the four. What rivals show is 0 if none has stood, and else 1 more than its half points."""
        table, hands = decisions.table, decisions.hands
        drew_matta = (table.shown[hands] == KING_OF_COINS) & (np.arange(LONGEST_HAND) < table.sizes[hands, None])
        has_matta = ((table.first_cards[hands] == KING_OF_COINS) | drew_matta.any(axis=1)) & self.rules.has_matta
        totals = np.where(has_matta, MATTA, table.totals[hands])
        leads = self._leads.searchsorted(decisions.leads, side="right")
        return np.stack(
            [totals, _shown(decisions).max(axis=1), leads, self._rounds.searchsorted(table.rounds, "right")]
        )

    def spans(self, role: RoleName, is_bet: bool) -> list[list[Span]]:
        """For each of the four, the ranges that can be said in a few words. The first is the whole."""
        whole = [(0, size - 1) for size in self.shape]
        totals, shows, leads, rounds = ([each] for each in whole)
        if not is_bet or self.rules.bet_after_first_card:
            totals += [*_ranges(1, MATTA - 1), (MATTA, MATTA)]
        if role == "bank" or (role == "round" and self._is_for_wins):
            top = whole[1][1]
            shows += [(0, 0), *((1, most) for most in range(1, top + 1)), *((least, top) for least in range(2, top))]
        if self._is_for_wins:
            level, last = len(self._leads) // 2, whole[2][1]
            leads += [*_ranges(0, level - 1), *_ranges(level + 1, last), (0, level), (level, level), (level, last)]
            rounds += [span for span in _ranges(*whole[3]) if span != whole[3]]
        return [totals, shows, leads, rounds]

    def circumstance(self, box: tuple[Span, ...]) -> Circumstance:
        totals, shows, leads, rounds = (
            None if span == (0, size - 1) else span for span, size in zip(box, self.shape, strict=True)
        )
        when = Circumstance(has_matta=totals == (MATTA, MATTA))
        if totals and not when.has_matta:
            when.totals = totals[0] / 2, totals[1] / 2
        if shows:
            when.rival_shows = ((shows[0] - 1) / 2, (shows[1] - 1) / 2) if shows[0] else "to_play"
        if leads:
            least, most = [None, *self._leads.tolist()][leads[0]], [*(self._leads - 1).tolist(), None][leads[1]]
            when.lead = (least and self.rules.amount(least)), (most and self.rules.amount(most))
        if rounds:
            starts = [1, *self._rounds.tolist(), self.rules.rounds + 1]
            when.rounds = starts[rounds[0]], starts[rounds[1] + 1] - 1
        return when


@dataclass(frozen=True, slots=True)
class Remedy:
    role: RoleName
    is_bet: bool
    move: int
    """Chips, or 1 for a hit and 0 for a stand."""
    is_more: bool
    """Whether it takes the place of smaller moves, or else of larger ones."""

    def applied(self, decisions: Decisions, made: Ints) -> Ints:
        move = np.minimum(self.move, decisions.table.most_bet(decisions.hands)) if self.is_bet else self.move
        return np.where(
            _roles(decisions) == _ROLES.index(self.role), (np.minimum, np.maximum)[self.is_more](made, move), made
        )


@dataclass(frozen=True, slots=True)
class Suspect:
    remedy: Remedy
    bins: Bins
    box: tuple[Span, ...]
    example: Decisions
    made: float
    """The average of the moves that it changes."""
    share: float

    def mended(self, decisions: Decisions, made: Ints, *, are_bets: bool) -> Ints:
        if are_bets != self.remedy.is_bet:
            return made
        return np.where(_is_in(self.box, self.bins.of(decisions)), self.remedy.applied(decisions, made), made)

    def mistake(self, cost: float, error: float) -> Mistake:
        remedy, shown = self.remedy, _shown(self.example)[0]
        rival = self.example.table.cards(int(shown.argmax())) if shown.any() and remedy.role != "player" else b""
        return Mistake(
            role=remedy.role,
            when=self.bins.circumstance(self.box),
            move=round(self.made) if remedy.is_bet else STAND if remedy.move else HIT,
            better_move=remedy.move if remedy.is_bet else HIT if remedy.move else STAND,
            share=self.share,
            cost=cost,
            error=error,
            cost_per_game=cost,
            cost_per_100_rounds=None,
            cards=[CODES[card] for card in self.example.cards(0)],
            rival_cards=[CODES[card] for card in rival if card != FACE_DOWN],
            rival_hidden=rival.count(FACE_DOWN),
        )


def find_suspects(judge: Judge, steps: Steps, rows: Ints, hands: int) -> Iterator[Suspect]:
    """From these of `steps.decisions`, the costliest first. No two change the same decision."""
    bins, is_bet = Bins(judge.rules, judge.rank_by), steps.kinds[steps.decided[rows]] == BETS
    cases = [
        case
        for its in (rows[is_bet], rows[~is_bet])
        if its.size
        for case in _cases(judge, bins, steps, its, hands * len(its) // len(rows))
    ]
    while cases and (best := max(cases, key=lambda case: case.score)).score > 0:
        suspect, taken = best.suspect()
        yield suspect
        for case in cases:
            if case.decisions is best.decisions:
                case.leave_out(taken)


class _Case:
    """One remedy, what it gains at each decision, and the box in which it gains the most."""

    def __init__(self, remedy: Remedy, bins: Bins, decisions: Decisions, places: Ints, made: Ints, gains: Floats):
        self.decisions, self._remedy, self._bins, self._places, self._made = decisions, remedy, bins, places, made
        self._changes = remedy.applied(decisions, made) != made
        self._gains, self._spans = gains * self._changes, bins.spans(remedy.role, remedy.is_bet)
        self._scores = self._by_box(self._gains) - _DOUBT * np.sqrt(self._by_box(self._gains**2))
        for axis, spans in enumerate(self._spans):
            weights = [1.0, *(_FOR_A_CONDITION - 1e-6 * (last - first) for first, last in spans[1:])]
            self._scores *= np.expand_dims(weights, [other for other in range(len(self._spans)) if other != axis])
        if not remedy.is_bet:
            self._scores[0] = 0  # To hit or stand on any total is no advice.

    @property
    def score(self) -> float:
        return float(self._scores.max())

    def leave_out(self, taken: Bools) -> None:
        if (taken & self._changes).any():
            self._scores[self._by_box(1.0 * (taken & self._changes)) > 0] = 0

    def suspect(self) -> tuple[Suspect, Bools]:
        """And the decisions that it changes."""
        choices = np.unravel_index(self._scores.argmax(), self._scores.shape)
        box = tuple(spans[choice] for spans, choice in zip(self._spans, choices, strict=True))
        is_in = _is_in(box, self._places) & (_roles(self.decisions) == _ROLES.index(self._remedy.role))
        taken = is_in & self._changes
        sizes = self.decisions.table.sizes[self.decisions.hands]
        example = self.decisions.take(
            np.where(taken, self._gains / np.maximum(sizes, 2), -np.inf).argmax(axis=0, keepdims=True)
        )
        made, share = float(self._made[taken].mean()), float(taken.sum() / is_in.sum())
        return Suspect(self._remedy, self._bins, box, example, made, share), taken

    def _by_box(self, values: Floats) -> Floats:
        shape = self._bins.shape
        flat = np.bincount(np.ravel_multi_index(tuple(self._places), shape), values, int(np.prod(shape)))
        sums: Floats = flat.reshape(shape).astype(float)
        for size, spans in zip(shape, self._spans, strict=True):
            firsts, lasts = np.transpose(spans)
            is_in = (firsts <= np.arange(size)[:, None]) & (np.arange(size)[:, None] <= lasts)
            sums = np.tensordot(sums, 1.0 * is_in, (0, 0))
        return sums


def _cases(judge: Judge, bins: Bins, steps: Steps, rows: Ints, hands: int) -> Iterator[_Case]:
    """`rows` are all bets, or all choices."""
    decisions, made = steps.decisions.take(rows), steps.values[steps.decided[rows]]
    is_bet, places = bool(steps.kinds[steps.decided[rows[0]]] == BETS), bins.of(decisions)
    moves: list[int] = judge.some_bets.tolist() if is_bet else [0, 1]
    tried = np.minimum(moves, decisions.table.most_bet(decisions.hands)[:, None]) if is_bet else 1 - made[:, None]
    gains = judge.rough_gains(steps, rows, tried, hands)
    for role in np.unique(_roles(decisions)).tolist():
        for column, move in enumerate(moves):
            for remedy in (Remedy(_ROLES[role], is_bet, move, is_more) for is_more in (False, True)):
                if (remedy.applied(decisions, made) != made).any():
                    yield _Case(remedy, bins, decisions, places, made, gains[:, column * is_bet])


def _roles(decisions: Decisions) -> Ints:
    if decisions.table.rules.facts.has_bank:
        return decisions.is_bank.astype(int)
    return np.where(decisions.table.is_extra_play, _ROLES.index("extra_play"), _ROLES.index("round"))


def _shown(decisions: Decisions) -> Ints:
    """By decision and seat, as in `Bins.of`."""
    table = decisions.table
    return table.by_seat((1 + face_up_totals(table, np.arange(len(table.status)))) * (table.status == STOOD))


def _is_in(box: tuple[Span, ...], places: Ints) -> Bools:
    firsts, lasts = np.transpose(box)[..., None]
    is_in: Bools = ((firsts <= places) & (places <= lasts)).all(axis=0)
    return is_in


def _ranges(first: int, last: int) -> list[Span]:
    return list(combinations_with_replacement(range(first, last + 1), 2))
