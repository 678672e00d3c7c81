"""A table of winning chances, and what it says of one decision or one card.

A lead is always a seat's own score less its rival's, in points or chips. The first seat is the one that does not deal.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np

from arena.game.moves import HIT, STAND
from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.cards import Card, parse_card
from arena.game.rules.options import Rules
from arena.game.solver.lattice import EMPTY, SUPPLY, Kinds, Prospects, kinds_of
from arena.game.solver.wins.showdown import BUST, showdown
from arena.game.view import View

Part = Literal["first", "second", "extra_play"]
ROUNDING = 1e-9
_COARSE_LEADS = 300
_TRACE = 1e-7


@dataclass(frozen=True, slots=True)
class Spot:
    """Some situations in one round."""

    role: Part
    round: int
    leads: Floats
    bets: Floats
    """One for each lead. 0 in the points game."""


class Ways(Sequence[Floats]):
    """Many ways to play, each made when it is asked for."""

    def __init__(self, count: int, make: Callable[[int], Floats]) -> None:
        self._count, self._make = count, make

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, way: Any) -> Any:
        return self._make(range(self._count)[way])


@dataclass(frozen=True, eq=False)
class Plan:
    """A strategy for a whole game: some ways to play each role in a round, and when to play which.

    A way is the chance of drawing: by the seat's own hand, or in the shape of `Showdown` or of `level_round`.
    """

    first: Sequence[Floats]
    second: Sequence[Floats]
    extra_play: Sequence[Floats] = ()
    bets: Callable[[int, Floats], Floats] | None = None
    """From the round and some leads: the chips by lead; or by lead, first card and equally likely sample.

    Without it, a rival bets the least, and my own plan bets best.
    """
    choice: Callable[[Spot], Ints] | None = None
    """The number of the way for each situation. Without it, always the first."""

    def ways(self, role: Part, round: int, leads: Floats, bets: Floats | float = 0.0) -> Ints:
        leads, bets = np.broadcast_arrays(leads, bets)
        if self.choice is None:
            return np.zeros(leads.shape, dtype=np.intp)
        return self.choice(Spot(role, round, leads.ravel(), bets.ravel())).reshape(leads.shape)

    def way(self, role: Part, round: int, lead: float, bet: float) -> int:
        return int(self.ways(role, round, np.array([lead]), bet)[0])


@dataclass(frozen=True, slots=True)
class Options:
    """One decision, judged on what that seat can see."""

    values: dict[str | int, float]
    """The chance of winning after each move or bet, with best play to follow."""
    best: str | int
    hit_chance: float | None
    """The chance that best play hits. None for a bet."""
    error: float
    """A smaller cost than this is within the solver's own error."""

    def cost(self, did: str | int) -> float:
        if did in self.values:
            return max(self.values.values()) - self.values[did]
        value = np.interp(int(did), [int(bet) for bet in self.values], list(self.values.values()))
        return max(self.values.values()) - float(value)


@dataclass(frozen=True, slots=True)
class Drawn:
    """One card, and the chance of winning just before and after it, given all the cards so far."""

    is_second: bool
    is_extra_play: bool
    number: int
    """0 for the face-down card."""
    before: float
    after: float


class Chances(ABC):
    """One seat's chance of winning against `rival`, for each round, role and lead."""

    rival: Plan
    """In a table of best play, that is best play itself."""
    error = 0.0
    """How far the value of a move may be out, as a share of all that is at stake in its round."""

    def __init__(self, rules: Rules, step: float, farthest: float, most_steps: int) -> None:
        """Leads go by `step`. Beyond `most_steps` of them they grow apart, and are interpolated."""
        self.rules = rules
        self.game = showdown(rules)
        steps = int(np.ceil(farthest / step))
        ahead = np.arange(1.0, min(steps, most_steps) + 1)
        self.has_every_lead = steps <= most_steps
        if not self.has_every_lead:
            ahead = np.union1d(ahead, np.geomspace(most_steps, steps, _COARSE_LEADS).round())
        self.leads: Floats = step * np.concatenate([-ahead[::-1], [0], ahead])
        self.table = np.tile((np.sign(self.leads) + 1) / 2, (rules.rounds + 1, 2, 1))
        """By the rounds played, whether the seat deals the next, and its lead."""
        self._rivals_ends = lru_cache(maxsize=64)(self._ends)
        self._rivals_answers = lru_cache(maxsize=64)(self._answers)

    @property
    def is_exact(self) -> bool:
        return self.has_every_lead and not self.error

    @property
    def start(self) -> float:
        """Before the lot that says who deals first."""
        return (self.at(1, 0, is_dealer=False) + self.at(1, 0, is_dealer=True)) / 2

    def at(self, round: int, lead: float, is_dealer: bool) -> float:
        """Before this round. The one after the last is the end of the game."""
        return float(np.interp(lead, self.leads, self.table[round - 1, int(is_dealer)]))

    def options(self, view: View) -> Options | None:
        """None unless the seat is to bet, hit or stand."""
        me, other = view.seats[view.seat], view.seats[1 - view.seat]
        lead, bet, is_dealer = me.score - other.score, me.bet + other.bet, view.dealer == view.seat
        kinds = self.kinds(view.cards)
        if me.status == "waiting" and not is_dealer:
            return self.bet_options(view.round, lead, kinds)
        hand = self.game.hands.lattice.find(kinds)
        if me.status != "playing" or hand is None or not self.game.hands.has_choice[hand]:
            return None
        if view.is_extra_play:
            worth = self.extra_worth(view.round, is_dealer, lead, rival_is_owed=False)
            best = self.game.alone(worth)
            return self._move(best.drawing[hand], best.standing[hand], worth, None)
        if not is_dealer:
            return self._as_first(view.round, lead, bet, kinds)
        column = self.game.column(self.kinds(other.cards), is_whole_hand=not other.hidden)
        if column is None or self.rules.bank_stands_at is not None:
            return None
        return self._as_second(view.round, lead, bet, hand, column)

    def cards(
        self,
        round: int,
        lead: float,
        is_dealer: bool,
        bet: int,
        first: Sequence[int],
        second: Sequence[int],
        extra_plays: Sequence[tuple[bool, Sequence[int]]] = (),
    ) -> list[Drawn]:
        """Every card of a round, for a table in which both seats play best.

        No one has seen the second's face-down card before its turn, so that is when it counts as dealt.
        """
        game, lead = self.game, -lead if is_dealer else lead
        hands = [tuple(kinds_of(self.rules.matta)[list(cards)].tolist()) for cards in (first, second)]
        if not hands[0]:
            return []
        endings = [self._ending(hand) for hand in hands]
        worth, way = self.worth(round, False, lead, bet), self.rival.way("second", round, -lead, bet)
        column = game.column(hands[0], is_whole_hand=True) or game.column(hands[0][1:]) or 0
        gone = np.bincount(hands[0], minlength=len(SUPPLY))
        reply = game.alone(worth[endings[0]], gone, self._second(self.rival, way)[:, column])
        own = game.first_prospects(self._rivals_answers(way), worth[None])
        turns = [
            (False, False, list(self._along_first(own, hands[0], reply.values[EMPTY]))),
            (True, False, list(self._along(reply, hands[1], worth[endings[0], BUST]))),
        ]
        lead += self.points[endings[0]] - self.points[endings[1]]
        for is_second, cards in extra_plays:
            hand, sign = tuple(kinds_of(self.rules.matta)[list(cards)].tolist()), -1 if is_second else 1
            is_owed = not is_second and any(later for later, _ in extra_plays)
            worth = self.extra_worth(round, is_second, sign * lead, is_owed)
            steps = self._along(game.alone(worth), hand, worth[BUST])
            turns.append((is_second, True, [(1 - a, 1 - b) if is_second else (a, b) for a, b in steps]))
            lead += sign * self.points[self._ending(hand)]
        return [
            Drawn(is_second, is_extra, number, *(float(1 - chance if is_dealer else chance) for chance in step))
            for is_second, is_extra, steps in turns
            for number, step in enumerate(steps)
        ]

    def kinds(self, cards: Iterable[Card]) -> Kinds:
        return tuple(kinds_of(self.rules.matta)[[parse_card(card) for card in cards]].tolist())

    # What each game fills in

    @abstractmethod
    def worth(self, round: int, is_dealer: bool, lead: float, bet: float) -> Floats:
        """My chance after this round, by the first's ending and the second's."""

    @cached_property
    def points(self) -> Floats:
        """What each ending scores by itself."""
        return np.zeros(self.game.endings.max() + 2)

    def extra_worth(self, round: int, is_dealer: bool, lead: float, rival_is_owed: bool) -> Floats:
        """My chance after each ending of my extra play."""
        raise NotImplementedError("Only the points game has extra plays.")

    def bet_options(self, round: int, lead: float, kinds: Kinds) -> Options | None:
        """For a player that holds these cards. None if it cannot bet."""
        return None

    def _told_by_bet(self, round: int, lead: float, bet: float) -> Floats:
        """How likely the rival is to bet this, by its face-down card."""
        return np.ones(len(SUPPLY))

    def _mixes(self) -> Plan | None:
        """The plan that settles moves of equal value."""
        return None

    # The rest

    def _fill(self, before: Callable[[int, bool], Floats], is_symmetric: bool = False) -> None:
        """`before` gives a round's row of the table, from the rows after it."""
        for round in range(self.rules.rounds, 0, -1):
            rows = self.table[round - 1]
            rows[0] = before(round, False)
            rows[1] = 1 - rows[0, ::-1] if is_symmetric else before(round, True)

    def _second(self, plan: Plan, way: int) -> Floats:
        if self.rules.bank_stands_at is None:
            return self.game.as_second(plan.second[way])
        return self.game.as_second((self.game.hands.totals < 2 * self.rules.bank_stands_at).astype(float))

    def _ends(self, way: int, plan: Plan | None = None) -> Floats:
        return self.game.ends(self.game.as_first((plan or self.rival).first[way]))

    def _answers(self, way: int, plan: Plan | None = None) -> Floats:
        return self.game.answers(self._second(plan or self.rival, way))

    @cached_property
    def _slips(self) -> Floats:
        """A trace of a careless rival gives the second a belief about any cards."""
        return _TRACE * self.game.ends(self.game.as_first(self.game.hands.careless))

    def _as_first(self, round: int, lead: float, bet: float, kinds: Kinds) -> Options | None:
        game, worth = self.game, self.worth(round, False, lead, bet)
        if (node := game.shown.lattice.find(kinds[1:])) is None:
            return None
        place = node, kinds[0]
        best = game.first_prospects(self._rivals_answers(self.rival.way("second", round, -lead, bet)), worth[None])
        chance, plan = game.chances[game.shown.hands[place]], self._mixes()
        mix = game.as_first(plan.first[plan.way("first", round, lead, bet)])[place] if plan else None
        return self._move(best.drawing[place][0] / chance, best.standing[place][0] / chance, worth, mix)

    def _as_second(self, round: int, lead: float, bet: float, hand: int, column: int) -> Options | None:
        game, worth = self.game, self.worth(round, True, lead, bet)
        ends = self._rivals_ends(self.rival.way("first", round, -lead, bet)) + self._slips
        belief = game.belief(ends, column, self._told_by_bet(round, lead, bet))
        if not (chances := belief[hand, 0]).any():
            return None
        best, on_bust = game.second_prospects(belief, worth[None]), chances @ worth[:, BUST]
        hit, stand = ((values[hand, 0, 0] + on_bust) / chances.sum() for values in (best.drawing, best.standing))
        plan = self._mixes()
        mix = self._second(plan, plan.way("second", round, lead, bet))[hand, column] if plan else None
        return self._move(hit, stand, worth, mix)

    def _move(self, hit: float, stand: float, worth: Floats, mix: float | None) -> Options:
        error = ROUNDING + self.error * float(np.ptp(worth))
        chance = float(hit > stand + ROUNDING / 10 if mix is None or abs(hit - stand) > error else mix)
        return Options({HIT: float(hit), STAND: float(stand)}, HIT if chance >= 0.5 else STAND, chance, error)

    def _ending(self, kinds: Kinds) -> int:
        hand = self.game.hands.lattice.find(kinds)
        return BUST if hand is None else int(self.game.endings[hand])

    def _along(self, prospects: Prospects, kinds: Kinds, on_bust: float) -> Iterator[tuple[float, float]]:
        """The chance before and after each card, from the prospects of `Showdown.alone`."""
        hand, values = EMPTY, prospects.values
        for kind in kinds:
            before, hand = prospects.drawing[hand], self.game.hands.after[hand, kind]
            yield before, on_bust if hand == EMPTY else values[hand]

    def _along_first(self, prospects: Prospects, kinds: Kinds, at_end: float) -> Iterator[tuple[float, float]]:
        game, values = self.game, prospects.values[..., 0]
        before = values[0].sum()
        for size in range(1, len(kinds) + 1):
            if self._ending(kinds[:size]) == BUST:
                yield before, at_end
                return
            place = game.shown.lattice.find(kinds[1:size]), kinds[0]
            chance = game.chances[game.shown.hands[place]].item()
            yield before, values[place].item() / chance
            before = prospects.drawing[place].item() / chance
