"""The options of a variant. Each is declared once, as a field of `Rules`.

All else follows from that declaration: what a league file and `--rule` accept, what a bot is told, the keys of
matches, what the solver is given, the name of nash's table, and the rules in words.

To add an option, add a field at the end whose default is the game as it is played today, and make the rules read it.
If it `changes_play`, bots/nash must ask for the table of that name. tests/game/rules/test_options.py checks all this.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

from arena.errors import suggest
from arena.game.rules.cards import DECKS
from arena.game.rules.facts import GAMES, GameFacts
from arena.language import tr, tr_later
from arena.values import read_choice, read_flag, read_number, read_whole

MAX_ROUNDS = 10_000
MAX_CHIPS = 10**9
MAX_PAYOUT = 1000
_POINTS, _BANK, _BOTH = ("points",), ("bank",), tuple(GAMES)
_BY_GAME: Any = None
"""The default of an option whose real default depends on the game."""

Reader = Callable[[str, object, str], Any]
"""Takes an option's name, its value as given, and the game. Returns the value, or raises `ValueError`."""


@dataclass(frozen=True, slots=True)
class Option:
    games: tuple[str, ...]
    """Those that have this option."""
    read: Reader
    changes_play: bool
    """Whether it bears on hitting and standing in a round, at level bets. If so, the solver is given it."""
    sentence: str = ""
    """What it adds to the rules in words, where it is set. It goes through `tr`, with the place `{value}`."""
    table_suffix: str = ""
    """What it adds to the name of nash's table, where it is set, if that is not `-name-value`."""


def _option(default: Any, games: tuple[str, ...], read: Reader, *, changes_play: bool, **wording: str) -> Any:
    return field(default=default, metadata={"option": Option(games, read, changes_play, **wording)})


def _one_of(*choices: str) -> Reader:
    return lambda name, value, game: read_choice(name, value, choices)


def _up_to(most: int) -> Reader:
    return lambda name, value, game: read_whole(name, value, 1, most)


def _flag(name: str, value: object, game: str) -> bool:
    return read_flag(name, value)


def _seats(name: str, value: object, game: str) -> int:
    return read_whole(name, value, 2, GAMES[game].most_seats)


def _prize(name: str, value: object, game: str) -> float:
    return _halves(name, value, 7.5, MAX_PAYOUT)


def _total_or_none(name: str, value: object, game: str) -> float | None:
    if str(value).strip().lower() in ("none", "null", "~", "", "no", "off", "false"):
        return None
    return _halves(name, value, 0.5, 7.5)


def _halves(name: str, value: object, low: float, high: float) -> float:
    number = read_number(name, value)
    if not low <= number <= high or number * 2 % 1:
        limits = {"low": str(low), "high": str(high)}  # As they are typed.
        raise ValueError(
            tr(
                "{key} must be a multiple of 0.5 from {low} to {high}, not {value}.",
                key=name,
                value=str(value),
                **limits,
            )
        )
    return float(number)


@dataclass(frozen=True, slots=True)
class Rules:
    """A variant's options, under their names in a league file. `make_rules` also checks that they fit together."""

    game: str = _option("bank", _BOTH, _one_of(*GAMES), changes_play=True)
    """`bank` or `points`."""
    seats: int = _option(2, _BOTH, _seats, changes_play=False)
    """How many sit at a table."""
    rounds: int = _option(_BY_GAME, _BOTH, _up_to(MAX_ROUNDS), changes_play=False)
    """How many rounds make a game."""
    deck: str = _option(_BY_GAME, _BOTH, _one_of(*DECKS), changes_play=False)
    """What the cards are called, and how they are drawn."""
    exact_points: float = _option(10.0, _POINTS, _prize, changes_play=True)
    """What 7½ scores."""
    extra_play: str = _option("chain", _POINTS, _one_of("chain", "once", "none"), changes_play=True)
    """Whether 7½ earns an extra hand, and whether 7½ in that earns another."""
    chips: int = _option(500, _BANK, _up_to(MAX_CHIPS), changes_play=False)
    """What each seat starts with."""
    min_bet: int = _option(10, _BANK, _up_to(MAX_CHIPS), changes_play=False)
    """The least that a player may bet."""
    max_bet: int = _option(100, _BANK, _up_to(MAX_CHIPS), changes_play=False)
    """The table's limit."""
    matta: str = _option("any", _BANK, _one_of("any", "whole", "none"), changes_play=True)
    """What the king of coins may count."""
    ties: str = _option("bank", _BANK, _one_of("bank", "push"), changes_play=True)
    """Whether a tie goes to the bank, or returns the bet."""
    reale_pays: int = _option(2, _BANK, _up_to(MAX_PAYOUT), changes_play=True)
    """How many times its bet a winning reale is paid."""
    reale_wins_ties: bool = _option(False, _BANK, _flag, changes_play=True)
    """Whether a reale beats a 7½ of more cards."""
    bank_passes: str = _option(
        "each_round", _BANK, _one_of("each_round", "on_reale", "on_exact", "never"), changes_play=False
    )
    """When another seat becomes the bank."""
    bank_stands_at: float | None = _option(None, _BANK, _total_or_none, changes_play=True)
    """The total up to which the bank must draw. None leaves it to the bank's bot."""
    bet_after_first_card: bool = _option(False, _BANK, _flag, changes_play=False)
    """Whether players bet after seeing their face-down card."""
    exact_pays: int = _option(
        1,
        _BANK,
        _up_to(MAX_PAYOUT),
        changes_play=True,
        sentence=tr_later("Any other winning 7½ pays {value} to 1."),
        table_suffix="-exact-{}",
    )
    """How many times its bet any winning 7½ is paid."""
    show_exact: bool = _option(
        False,
        _BANK,
        _flag,
        changes_play=True,
        sentence=tr_later("A player who reaches 7½ turns up its face-down card at once."),
        table_suffix="-shown",
    )
    """Whether a player who reaches 7½ turns up its face-down card at once."""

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
        """Whether the king of coins is wild."""
        return self.matta != "none"

    @property
    def starting_score(self) -> int:
        """The points or chips with which each seat starts."""
        return self.chips if GAMES[self.game].has_bank else 0

    @property
    def units(self) -> int:
        """How many of the engine's units make one that people see: half points a point, or one chip."""
        return GAMES[self.game].units

    def amount(self, units: int) -> float:
        """A score or a gain as people count it: points, or whole chips.

        Args:
            units: The same as the engine counts it: half points, or chips.
        """
        return units / 2 if self.game == "points" else units

    def options(self) -> dict[str, Any]:
        """The options that bear on this game, by name."""
        return {name: getattr(self, name) for name in OPTIONS[self.game]}


DECLARED: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Rules)}
OPTIONS = {game: tuple(name for name, option in DECLARED.items() if game in option.games) for game in GAMES}
"""The names of each game's options."""
_DEFAULTS = {each.name: each.default for each in fields(Rules)}
_FIRST_OPTIONS = tuple(DECLARED)[:16]
"""Those of the first release. Every key of a match has them, and the games word them in their own sentences."""
_OF_THE_OTHER_GAME = {
    "points": tr_later("{key} is an option of the bank game, and this is the points game."),
    "bank": tr_later("{key} is an option of the points game, and this is the bank game."),
}
_NO_SUCH_OPTION = {
    "points": tr_later("{key!r} is not an option of the points game."),
    "bank": tr_later("{key!r} is not an option of the bank game."),
}


class OptionError(ValueError):
    """An option is unknown, or its value is not allowed."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option


def make_rules(game: str = "bank", **options: Any) -> Rules:
    """The rules of a game, with some options changed.

    Args:
        game: `"bank"` or `"points"`.
        **options: Fields of `Rules` that this game has, such as `seats=4` or `matta="whole"`.

    Raises:
        ValueError: An option is unknown, or its value is not allowed.
    """
    game = read_option("", "game", game)
    for name in options:
        check_option_name(game, name)
    rules = Rules(game, **{name: read_option(game, name, value) for name, value in options.items()})
    _check_together(rules)
    return rules


def check_option_name(game: str, name: str) -> None:
    if name in OPTIONS[game]:
        return
    if name in DECLARED:
        message = tr(_OF_THE_OTHER_GAME[game], key=name)
    else:
        message = " ".join([tr(_NO_SUCH_OPTION[game], key=name), suggest(name, OPTIONS[game])])
    raise OptionError(name, message)


def read_option(game: str, name: str, value: object) -> Any:
    """The value of an option, from text or from Python."""
    try:
        return DECLARED[name].read(name, value, game)
    except ValueError as error:
        raise OptionError(name, str(error)) from None


def later_options(rules: Rules) -> dict[str, Any]:
    """The options that came after the first release, as far as these rules set them.

    One that is left at its default changes no key, name or sentence, so adding it changes nothing that is stored.
    """
    later = [name for name in DECLARED if name not in _FIRST_OPTIONS]
    return {name: getattr(rules, name) for name in later if getattr(rules, name) != _DEFAULTS[name]}


def options_in_a_key(rules: Rules) -> dict[str, Any]:
    """What stands for the rules in the key of a match."""
    return {name: getattr(rules, name) for name in _FIRST_OPTIONS} | later_options(rules)


def play_options(rules: Rules) -> dict[str, Any]:
    """The options of this game that bear on hitting and standing."""
    return {name: value for name, value in rules.options().items() if DECLARED[name].changes_play}


def _check_together(rules: Rules) -> None:
    if rules.game == "points" and rules.rounds % rules.seats:
        nearest = max(1, round(rules.rounds / rules.seats)) * rules.seats
        message = tr(
            "rounds must be a multiple of seats ({seats}), so that all deal equally often. "
            "Try {nearest} in place of {rounds}.",
            seats=rules.seats,
            nearest=nearest,
            rounds=rules.rounds,
        )
        raise OptionError("rounds", message)
    if rules.max_bet < rules.min_bet:
        message = tr("max_bet ({high}) is below min_bet ({low}).", high=rules.max_bet, low=rules.min_bet)
        raise OptionError("max_bet", message)
    if rules.chips < rules.min_bet:
        message = tr(
            "chips ({chips}) is below min_bet ({low}): no one could bet.", chips=rules.chips, low=rules.min_bet
        )
        raise OptionError("chips", message)
