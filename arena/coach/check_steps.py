"""The steps of a check, which are short real games with the cards stacked, and the advice for what fails in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arena.errors import suggest
from arena.game.rules.arrays import Ints
from arena.game.rules.cards import DECK, INDEX, SUITS
from arena.game.rules.deck import LOT, ShuffledDeck
from arena.game.rules.options import Rules, make_rules
from arena.game.view import View
from arena.league.model import League, Variant
from arena.runner.bot import Bot, Fault

_MATTA = "Kd"
_SEVEN_AND_A_HALF = "Jc Js 7b"
"""Heads-up, for the first seat to play if it hits."""
_OWN_FILES = "To bring files of your own, put them in a folder with bot.py, and name that folder, not the file."
_NOTEBOOK = (
    "That line works only in a notebook. Delete the lines that start with % or !, "
    "and the calls of get_ipython() and display() that an export leaves."
)
_NOTEBOOK_NAME = re.compile(r"name '(get_ipython|display)' is not defined|No module named '(google\.colab|IPython)")
_MAGIC_LINE = re.compile(r"^\s*[%!].*\n.*\^.*\n\w+Error", re.MULTILINE)
_BY_SIGN = {
    "SyntaxError": "Correct that line; Python cannot read the file.",
    "IndentationError": "Correct the indentation of that line.",
    "TabError": "Indent with spaces only.",
    "defines no play": 'Define it: def play(view): return "hit" if view.total < 5 else "stand"',
    "EOFError: EOF when reading a line": "A bot has no keyboard, so remove input(). To use breakpoint(), add --debug.",
    "BdbQuit": "Remove breakpoint(), or add --debug to use it.",
    "MemoryError": "Keep less in memory.",
    "start_seconds": "Do less when the file is loaded, and look for a loop that never ends.",
}


@dataclass(frozen=True, slots=True)
class CheckStep:
    title: str
    variant: Variant
    seat: int = 0
    top_cards: str = ""
    """The first cards of every odd round."""
    first_dealer: int | None = None
    """Without one, each seat deals first in some of the games."""
    chips: int | None = None
    """What the bot has left, if not all that it started with."""


def steps_for(league: League, with_its_variants: bool) -> list[CheckStep]:
    """A bot is held only to the rules of its league. Without a league, it must cope with all the rules."""
    if with_its_variants:
        return _own_steps(league.variants)
    games = {variant.rules.game for variant in league.variants}
    return [step for step in _general_steps() if step.variant.rules.game in games]


def _general_steps() -> list[CheckStep]:
    def step(title: str, game: str, seat: int = 0, top: str = "", **options: object) -> CheckStep:
        variant = Variant(title, make_rules(game, **options))
        return CheckStep(title, variant, seat=seat, top_cards=top, first_dealer=None if "seats" in options else 1)

    return [
        step("the points game", "points", extra_play="none"),
        step("extra plays", "points", top=_SEVEN_AND_A_HALF),
        step("the bank game, as a player", "bank", matta="none", bank_passes="never"),
        step("the bank game, as the bank", "bank", seat=1, matta="none", bank_passes="never"),
        step("the matta", "bank", top=_MATTA),
        step("a bet after the first card", "bank", bet_after_first_card=True, matta="whole"),
        step("a short stack", "bank", chips=15),
        step("a full table at the points game", "points", seat=5, seats=8, rounds=8),
        step("a full table at the bank game", "bank", seat=9, seats=12, rounds=12, show_exact=True),
    ]


def _own_steps(variants: Sequence[Variant]) -> list[CheckStep]:
    steps = [CheckStep(f"the variant {each.name}", each, top_cards=_rare_cards(each.rules)) for each in variants]
    for variant in variants:
        rules = variant.rules
        few = (3 * rules.min_bet) // 2
        if rules.game == "bank" and rules.chips - (rules.rounds - 1) * rules.max_bet <= few < rules.max_bet:
            return [*steps, CheckStep(f"a short stack in {variant.name}", variant, chips=min(few, rules.chips))]
    return steps


def _rare_cards(rules: Rules) -> str:
    """The matta for the first to play, or else a figure with a 7 to come."""
    figures = [rank + suit for rank in "JNK" for suit in SUITS]
    return _MATTA if rules.has_matta else " ".join([*figures[: rules.seats], "7b"])


class StackedDeck(ShuffledDeck):
    """Every odd round starts with the step's top cards, and the lot goes as the step says."""

    def __init__(self, games: int, step: CheckStep) -> None:
        super().__init__([b"check"], games, step.variant.rules)
        self._step = step
        self._stacked: list[list[int]] = [[] for _ in range(games)]

    def shuffle(self, games: Ints, rounds: Ints | int, again: Ints | int = 0) -> None:
        super().shuffle(games, rounds, again)
        for game, number, is_again in np.broadcast(games, rounds, again):
            codes = self._step.top_cards.split() if number % 2 and not is_again else []
            top = self._lot(game) if number == LOT else [INDEX[code] for code in codes]
            self._stacked[game] = top[::-1]
            self.restock(game, [card for card in DECK if card not in top])

    def _lot(self, game: int) -> list[int]:
        seats, dealer = self._step.variant.rules.seats, self._step.first_dealer
        winner = game % seats if dealer is None else dealer
        return [DECK[-1] if seat == winner else DECK[seat] for seat in range(seats)]

    def draw(self, games: Ints) -> Ints:
        is_stacked = np.array([bool(self._stacked[game]) for game in games], dtype=bool)
        cards = np.empty(len(games), dtype=np.uint8)
        cards[is_stacked] = [self._stacked[game].pop() for game in games[is_stacked]]
        cards[~is_stacked] = super().draw(games[~is_stacked])
        return cards


def advice(bot: Bot, fault: Fault) -> str | None:
    """None where we know nothing that would help."""
    if fault.kind == "illegal":
        return "Give one of the allowed answers in this situation too."
    if bot.command or bot.refusal or "The sandbox " in fault.message:
        return None
    return _for_the_error(bot, fault) or (None if fault.game is None else _for_a_decision(fault))


def _for_the_error(bot: Bot, fault: Fault) -> str | None:
    message = fault.message
    if _NOTEBOOK_NAME.search(message) or ("SyntaxError" in message and _MAGIC_LINE.search(fault.trace)):
        return _NOTEBOOK
    if missing := re.search(r"'View' object has no attribute '(\w+)'", message):
        return suggest(missing[1], (name for name in dir(View) if not name.startswith("_")))
    if "ModuleNotFoundError" in message:
        return "Import only what is installed with arena" + (
            f". {_OWN_FILES}" if bot.file else ", or is in the folder."
        )
    if "FileNotFoundError" in message:
        return _OWN_FILES if bot.file else "Put the file in the bot's folder, and give its path from there."
    return next((text for sign, text in _BY_SIGN.items() if sign in message), None)


def _for_a_decision(fault: Fault) -> str | None:
    if fault.kind == "error":
        return "Make that line handle this situation."
    if fault.kind == "timeout":
        return "Look for a loop that never ends, or do less in one move."
    if fault.kind == "crash" and "exited with status" in fault.message:
        return "Return an answer; do not end the process."
    return None
