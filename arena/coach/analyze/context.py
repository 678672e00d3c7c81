"""Turns a solver's decision into the view that a bot would have of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from arena.api.situation import situation
from arena.api.view import View
from arena.rules.cards import CODES, DECK
from arena.rules.options import Rules
from arena.solver.decisions import Decision, RoleName
from arena.solver.graph import KIND_HALVES, KING, kinds_of
from arena.solver.turn import Kinds


@dataclass(frozen=True, slots=True)
class Context:
    """All that a view holds beside the decision. The defaults are what an analysis holds fixed."""

    rules: Rules
    bets: tuple[int, ...] = ()
    """The player's bet at each level."""
    round: int = 1
    scores: tuple[float, float] | None = None
    """Mine and each rival's. Without them, those at the start of a game."""
    rivals_show: Kinds | None = None
    """In the points game: I play last, and the first rival shows these cards if the deck still has them."""
    rearranged: bool = False
    """The same values in other suits, and drawn in the opposite order."""

    def views(self, role: RoleName, decisions: Iterable[Decision]) -> list[View]:
        """They are kept for the next bot, since to build them is most of what an analysis costs."""
        built = _built(self, role)
        return [built.get(each) or built.setdefault(each, self.view(role, each)) for each in decisions]

    def view(self, role: RoleName, decision: Decision) -> View:
        mine, shown = self.codes(role, decision)
        rules, others = self.rules, self.rules.seats - 2
        rivals: list[list[str]] = []
        bets = None
        if role == "bank":
            rivals = [shown if decision.shows_all else ["?", *shown]] + [[]] * others
            bets = [self.bets[decision.level]] + [0] * (others + 1)
        elif role == "player":
            bets = [self.bets[decision.level]] + [rules.min_bet] * others + [0]
        elif role == "round" and self.rivals_show is not None:
            rivals = [["?", *shown]] + [["?"]] * others
        return situation(
            mine,
            rivals=rivals,
            is_bank=role == "bank",
            is_extra_play=role == "extra_play",
            round=self.round,
            scores=self._scores(seat=len(rivals)),
            bets=bets,
            rules=rules,
        )

    def bet_view(self, first_card: int) -> View:
        """The player's view as it bets, in a round where it gets this kind of card."""
        cards = _by_kind(self.rules.matta)[first_card][:1] if self.rules.bet_after_first_card else ()
        return situation(cards, ask="bet", round=self.round, scores=self._scores(seat=0), rules=self.rules)

    def codes(self, role: RoleName, decision: Decision) -> tuple[list[str], list[str]]:
        """Real cards for the seat's own hand, and for its rival's face-up cards."""
        mine, shown = decision.cards, self.rivals_show or decision.shown
        if self.rearranged:
            face_down = int(role == "player")
            mine, shown = _reversed(mine, keep=face_down), _reversed(shown, keep=0)
        stock = [iter(codes[::-1] if self.rearranged else codes) for codes in _by_kind(self.rules.matta)]
        hand = [next(stock[kind]) for kind in mine]
        return hand, [code for kind in shown if (code := next(stock[kind], ""))]

    def _scores(self, seat: int) -> list[float] | None:
        if self.scores is None:
            return None
        return [self.scores[number != seat] for number in range(self.rules.seats)]


@lru_cache(maxsize=64)
def _built(context: Context, role: RoleName) -> dict[Decision, View]:
    return {}


@cache
def _by_kind(matta: str) -> list[tuple[str, ...]]:
    kinds = kinds_of(matta)
    return [tuple(CODES[card] for card in DECK if kinds[card] == kind) for kind in range(len(KIND_HALVES))]


def _reversed(cards: Kinds, keep: int) -> Kinds:
    """With the matta, another order might have ended the turn at 7½."""
    return cards if KING in cards else cards[:keep] + cards[keep:][::-1]
