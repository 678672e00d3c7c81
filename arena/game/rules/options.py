"""The house rules of a variant, their defaults and their allowed values."""

from dataclasses import dataclass, fields
from typing import Any

from arena.errors import suggest
from arena.game.rules.facts import GAMES, GameFacts
from arena.values import read_choice, read_flag, read_number, read_whole

MAX_ROUNDS = 10_000
MAX_CHIPS = 10**9
MAX_PAYOUT = 1000
COMMON_OPTIONS = ("game", "seats", "rounds", "deck")
LATER_OPTIONS = ("exact_pays", "show_exact")
"""A stored run may lack these, and a match's key has them only where they are set."""
OPTIONS = {
    "points": (*COMMON_OPTIONS, "exact_points", "extra_play"),
    "bank": (
        *COMMON_OPTIONS,
        *("chips", "min_bet", "max_bet", "matta", "ties", "reale_pays", "reale_wins_ties"),
        *("bank_passes", "bank_stands_at", "bet_after_first_card", *LATER_OPTIONS),
    ),
}
CHOICES = {
    "game": ("points", "bank"),
    "deck": ("italian", "spanish", "french"),
    "extra_play": ("chain", "once", "none"),
    "matta": ("any", "whole", "none"),
    "ties": ("bank", "push"),
    "bank_passes": ("each_round", "on_reale", "on_exact", "never"),
}
FLAGS = ("reale_wins_ties", "bet_after_first_card", "show_exact")
_HIGHEST = {"rounds": MAX_ROUNDS, "reale_pays": MAX_PAYOUT, "exact_pays": MAX_PAYOUT}
_BY_GAME: Any = None
"""The default of an option whose real default depends on the game."""


@dataclass(frozen=True, slots=True)
class Rules:
    """A variant's options, under their config names. `make_rules` also checks that they fit together."""

    game: str = "bank"
    seats: int = 2
    rounds: int = _BY_GAME
    deck: str = _BY_GAME
    exact_points: float = 10.0
    extra_play: str = "chain"
    chips: int = 500
    min_bet: int = 10
    max_bet: int = 100
    matta: str = "any"
    ties: str = "bank"
    reale_pays: int = 2
    reale_wins_ties: bool = False
    bank_passes: str = "each_round"
    bank_stands_at: float | None = None
    bet_after_first_card: bool = False
    exact_pays: int = 1
    show_exact: bool = False

    def __post_init__(self) -> None:
        """Only what differs from its default is read, since a bot may make these at every move."""
        for name, default in _DEFAULTS.items():
            if (value := getattr(self, name)) is not default:
                object.__setattr__(self, name, read_option(self.game, name, value))
        if self.rounds is _BY_GAME:
            object.__setattr__(self, "rounds", self.facts.usual_rounds)
        if self.deck is _BY_GAME:
            object.__setattr__(self, "deck", self.facts.usual_deck)
        if self.game == "points":
            object.__setattr__(self, "matta", "none")

    @property
    def facts(self) -> GameFacts:
        """What there is to know of this game, such as its currency and whether it has a bank."""
        return GAMES[self.game](self)

    @property
    def has_matta(self) -> bool:
        return self.matta != "none"

    @property
    def starting_score(self) -> int:
        return self.facts.starting_score

    @property
    def units(self) -> int:
        """How many of the engine's units make one that people see: half points a point, or one chip."""
        return GAMES[self.game].units

    def amount(self, units: int) -> float:
        """A score or a gain as people count it: points, or whole chips."""
        return units / 2 if self.game == "points" else units

    def options(self) -> dict[str, Any]:
        """The options that bear on this game."""
        return {name: getattr(self, name) for name in OPTIONS[self.game]}


_DEFAULTS = {field.name: field.default for field in fields(Rules)}


class OptionError(ValueError):
    """An option is unknown, or its value is not allowed."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option


def make_rules(game: str = "bank", **options: Any) -> Rules:
    """The rules of `game` with these options changed. Raises `ValueError` for a bad one."""
    game = read_option("", "game", game)
    for name in options:
        check_option_name(game, name)
    rules = Rules(game, **{name: read_option(game, name, value) for name, value in options.items()})
    _check_together(rules)
    return rules


def check_option_name(game: str, name: str) -> None:
    if name in OPTIONS[game]:
        return
    other = "bank" if game == "points" else "points"
    if name in OPTIONS[other]:
        raise OptionError(name, f"{name} is an option of the {other} game, and this is the {game} game.")
    raise OptionError(name, f"{name!r} is not an option of the {game} game. {suggest(name, OPTIONS[game])}")


def read_option(game: str, name: str, value: object) -> Any:
    """The value of an option, from text or from Python."""
    try:
        if name in CHOICES:
            return read_choice(name, value, CHOICES[name])
        if name in FLAGS:
            return read_flag(name, value)
        if name == "exact_points":
            return _read_halves(name, value, 7.5, MAX_PAYOUT)
        if name == "bank_stands_at":
            is_free = str(value).strip().lower() in ("none", "null", "~", "", "no", "off", "false")
            return None if is_free else _read_halves(name, value, 0.5, 7.5)
        if name == "seats":
            return read_whole(name, value, 2, GAMES[game].most_seats)
        return read_whole(name, value, 1, _HIGHEST.get(name, MAX_CHIPS))
    except ValueError as error:
        raise OptionError(name, str(error)) from None


def _read_halves(name: str, value: object, low: float, high: float) -> float:
    number = read_number(name, value)
    if not low <= number <= high or number * 2 % 1:
        raise ValueError(f"{name} must be a multiple of 0.5 from {low} to {high:,}, not {value}.")
    return float(number)


def _check_together(rules: Rules) -> None:
    if rules.game == "points" and rules.rounds % rules.seats:
        nearest = max(1, round(rules.rounds / rules.seats)) * rules.seats
        raise OptionError(
            "rounds",
            f"rounds must be a multiple of seats ({rules.seats}), so that all deal equally often. "
            f"Try {nearest} in place of {rules.rounds}.",
        )
    if rules.max_bet < rules.min_bet:
        raise OptionError("max_bet", f"max_bet ({rules.max_bet}) is below min_bet ({rules.min_bet}).")
    if rules.chips < rules.min_bet:
        raise OptionError("chips", f"chips ({rules.chips}) is below min_bet ({rules.min_bet}): no one could bet.")
