"""The steps of a check: short real games, with the cards stacked so that each kind of situation comes up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arena.model.league import League, Variant
from arena.rules.cards import DECK, INDEX
from arena.rules.deck import Ints, ShuffledDeck
from arena.rules.options import make_rules


@dataclass(frozen=True, slots=True)
class Step:
    title: str
    variant: Variant
    seat: int = 0
    top_cards: tuple[str, ...] = ()
    """The first cards of every odd round, in which seat 0 plays first."""


def steps_for(league: League, with_its_variants: bool) -> list[Step]:
    def step(title: str, game: str, seat: int = 0, top: str = "", **options: object) -> Step:
        return Step(title, Variant(title, make_rules(game, **options)), seat, tuple(top.split()))

    usual = [
        step("the points game", "points", extra_play="none"),
        step("extra plays", "points", top="Jc Js 7b"),
        step("the bank game, as a player", "bank", matta="none", bank_passes="never"),
        step("the bank game, as the bank", "bank", seat=1, matta="none", bank_passes="never"),
        step("the matta", "bank", top="Kd"),
        step("a bet after the first card", "bank", bet_after_first_card=True, matta="whole"),
        step("a short stack", "bank", chips=15),
        step("a full table at the points game", "points", seat=5, seats=8, rounds=8),
        step("a full table at the bank game", "bank", seat=9, seats=12, rounds=12),
    ]
    games = {variant.rules.game for variant in league.variants}
    own = [Step(f"the variant {variant.name}", variant) for variant in league.variants if with_its_variants]
    return [step for step in usual if step.variant.rules.game in games] + own


class StackedDeck:
    """Every odd round starts with the step's top cards. Heads-up, seat 1 wins the lot."""

    def __init__(self, games: int, step: Step) -> None:
        self._shuffled = ShuffledDeck(b"check", games)
        self._games = games
        self._top_cards = [INDEX[code] for code in step.top_cards]
        self._lot = [INDEX["1c"], INDEX["Kc"]] if step.variant.rules.seats == 2 else []
        self.shuffle("")

    def shuffle(self, name: str) -> None:
        self._shuffled.shuffle(name)
        self._drawn = np.zeros(self._games, dtype=int)
        self._top: list[int] = []
        if name.startswith("lot"):
            self._top = self._lot
        elif name.removeprefix("round ").isdecimal() and int(name.split()[1]) % 2:
            self._top = self._top_cards
        for game in range(self._games if self._top else 0):
            self._shuffled.restock(game, [card for card in DECK if card not in self._top])

    def restock(self, game: int, cards: Sequence[int]) -> None:
        self._shuffled.restock(game, cards)

    def draw(self, games: Ints) -> Ints:
        drawn = self._drawn[games]
        self._drawn[games] += 1
        is_stacked = drawn < len(self._top)
        cards = np.empty(len(games), dtype=np.uint8)
        cards[is_stacked] = np.array(self._top)[drawn[is_stacked]]
        cards[~is_stacked] = self._shuffled.draw(games[~is_stacked])
        return cards
