"""What the rest of arena asks about a game: its currency, its stakes, and its rules in words.

`rules.facts` gives the object of the game in force, so nothing outside this package tests a game's name.
"""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

from arena.game.rules.cards import plain_name, points_text
from arena.game.rules.hands import largest_payoff
from arena.language import tr, tr_later, trn

if TYPE_CHECKING:
    from arena.game.rules.options import Rules


class GameFacts(ABC):
    """One game under one set of rules. Amounts are in its currency."""

    __slots__ = ("rules",)

    has_bank: ClassVar[bool]
    """Whether the dealer is a bank against which the others bet. Only then are there bets, reales and losses."""
    currency: ClassVar[str]
    """What a score counts. This and the next are names in English: `wording.unit_name` translates them."""
    result_name: ClassVar[str]
    """What a seat's result at the end of a game is called."""
    decimals: ClassVar[int]
    """How many it takes to write a score exactly."""
    units: ClassVar[int]
    """How many of the engine's units make one of the currency."""
    roles: ClassVar[tuple[str, ...]]
    """The parts that a seat can play, as titles to go through `tr`. The bank's comes last."""
    most_seats: ClassVar[int]
    usual_deck: ClassVar[str]

    def __init__(self, rules: "Rules") -> None:
        self.rules = rules

    @property
    @abstractmethod
    def usual_rounds(self) -> int: ...

    @property
    @abstractmethod
    def default_margin(self) -> float:
        """A gap in the score of a game that hardly matters."""

    @property
    @abstractmethod
    def largest_stake(self) -> float:
        """The most that usually rides on one hand."""

    @property
    @abstractmethod
    def largest_swing(self) -> float:
        """The most that one seat can gain on one rival in a game."""

    @abstractmethod
    def rounds_for(self, seats: int) -> int:
        """The rounds that a table of another size plays: the same, unless they must change."""

    @abstractmethod
    def sentences(self, later: list[str]) -> list[str]:
        """The rules that are this game's own, in plain words. `later` are those of the later options."""


class PointsFacts(GameFacts):
    __slots__ = ()

    has_bank = False
    currency = result_name = "points"
    decimals = 1
    units = 2
    roles = (tr_later("points game"),)
    most_seats = 8
    usual_deck = "spanish"

    @property
    def usual_rounds(self) -> int:
        return {5: 10, 7: 14, 8: 16}.get(self.rules.seats, 12)

    @property
    def default_margin(self) -> float:
        """0.01 points a round."""
        return round(self.rules.rounds * 0.01, 6)

    @property
    def largest_stake(self) -> float:
        return 7.5

    @property
    def largest_swing(self) -> float:
        """Of a chain of extra plays, it counts the first."""
        rules = self.rules
        return rules.rounds * rules.exact_points * (1 if rules.extra_play == "none" else 2)

    def rounds_for(self, seats: int) -> int:
        """All must deal equally often."""
        return max(1, self.rules.rounds // seats) * seats

    def sentences(self, later: list[str]) -> list[str]:
        exact = points_text(self.rules.exact_points)
        return [
            tr("Exactly 7½ scores {exact} points, less scores its own value, and a bust scores 0.", exact=exact),
            tr(_EXTRA_PLAYS[self.rules.extra_play]),
            *later,
            tr("A bust stays hidden until the showdown. The highest total of points wins the game."),
        ]


class BankFacts(GameFacts):
    __slots__ = ()

    has_bank = True
    currency = "chips"
    result_name = "net chips"
    decimals = 0
    units = 1
    roles = (tr_later("bank game, as player"), tr_later("bank game, as bank"))
    most_seats = 12
    usual_deck = "italian"

    @property
    def usual_rounds(self) -> int:
        return 10

    @property
    def default_margin(self) -> float:
        """0.5% of the least bet a round."""
        return round(self.rules.rounds * (0.005 * self.rules.min_bet), 6)

    @property
    def largest_stake(self) -> float:
        """The table's limit, or all the chips at the table if they are fewer."""
        return min(self.rules.max_bet, self.rules.chips * self.rules.seats)

    @property
    def largest_swing(self) -> float:
        return self.rules.rounds * self.largest_stake * largest_payoff(self.rules)

    def rounds_for(self, seats: int) -> int:
        return self.rules.rounds

    def sentences(self, later: list[str]) -> list[str]:
        rules, pays = self.rules, max(self.rules.reale_pays, self.rules.exact_pays)
        chips = trn("Each seat starts with {n:,} chip.", "Each seat starts with {n:,} chips.", rules.chips)
        bets = tr(_BETS[rules.bet_after_first_card], low=rules.min_bet, high=rules.max_bet)
        draws = tr("The bank plays last and draws as it likes.")
        if rules.bank_stands_at is not None:
            total = points_text(rules.bank_stands_at)
            draws = tr("The bank plays last and must draw below {total}, and then stand.", total=total)
        return [
            " ".join([chips, bets]),
            " ".join([draws, tr(_TIES[rules.ties])]),
            tr(_REALE[rules.reale_wins_ties], pays=pays),
            *later,
            tr(_MATTA[rules.matta], king=plain_name("Kd", rules.deck)),
            tr(_BANK_PASSES[rules.bank_passes]),
        ]


GAMES: dict[str, type[GameFacts]] = {"points": PointsFacts, "bank": BankFacts}

_EXTRA_PLAYS = {
    "chain": tr_later("7½ also earns an extra hand, played alone, and 7½ in that earns another."),
    "once": tr_later("7½ also earns one extra hand, played alone."),
    "none": tr_later("There are no extra plays."),
}
_BETS = {
    False: tr_later("Players bet {low:,} to {high:,} against the bank, before the deal."),
    True: tr_later("Players bet {low:,} to {high:,} against the bank, after seeing the first card."),
}
_TIES = {
    "bank": tr_later("A bust player loses at once, a higher hand wins the bet, and a tie goes to the bank."),
    "push": tr_later("A bust player loses at once, a higher hand wins the bet, and a tie returns the bet."),
}
_REALE = {
    False: tr_later("A reale is 7½ in two cards. It pays a player {pays} to 1."),
    True: tr_later("A reale is 7½ in two cards. It pays a player {pays} to 1, and beats a longer 7½."),
}
_MATTA = {
    "any": tr_later("The {king} is the matta: it counts whatever is best, from ½ to 7 in halves."),
    "whole": tr_later("The {king} is the matta: it counts whatever is best, ½ or a whole number from 1 to 7."),
    "none": tr_later("There is no matta: the {king} counts ½."),
}
_BANK_PASSES = {
    "each_round": tr_later("The bank passes to the next seat every round."),
    "on_reale": tr_later("The bank passes to the first player with a reale, unless the bank has one too."),
    "on_exact": tr_later("The bank passes to the first player with 7½, unless the bank has 7½ too."),
    "never": tr_later("The bank stays with the seat that draws it by lot."),
}
