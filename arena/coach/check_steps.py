"""The steps of a check: short real games, with the cards stacked so that each kind of situation comes up."""

from dataclasses import dataclass

import numpy as np

from arena.model.league import League, Variant
from arena.rules.arrays import Ints
from arena.rules.cards import DECK, INDEX
from arena.rules.deck import LOT, ShuffledDeck
from arena.rules.options import make_rules


@dataclass(frozen=True, slots=True)
class CheckStep:
    title: str
    variant: Variant
    seat: int = 0
    top_cards: tuple[str, ...] = ()
    """The first cards of every odd round, in which seat 0 plays first."""


def steps_for(league: League, with_its_variants: bool) -> list[CheckStep]:
    def step(title: str, game: str, seat: int = 0, top: str = "", **options: object) -> CheckStep:
        return CheckStep(title, Variant(title, make_rules(game, **options)), seat, tuple(top.split()))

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
    own = [CheckStep(f"the variant {variant.name}", variant) for variant in league.variants if with_its_variants]
    return [step for step in usual if step.variant.rules.game in games] + own


class StackedDeck(ShuffledDeck):
    """Every odd round starts with the step's top cards. Heads-up, seat 1 wins the lot."""

    def __init__(self, games: int, step: CheckStep) -> None:
        super().__init__(b"check", games, step.variant.rules)
        self._top_cards = [INDEX[code] for code in step.top_cards]
        self._lot = [INDEX["1c"], INDEX["Kc"]] if step.variant.rules.seats == 2 else []
        self._stacked: list[list[int]] = [[] for _ in range(games)]

    def shuffle(self, games: Ints, rounds: Ints | int, again: Ints | int = 0) -> None:
        super().shuffle(games, rounds, again)
        for game, number, is_again in np.broadcast(games, rounds, again):
            top = self._lot if number == LOT else self._top_cards if number % 2 and not is_again else []
            self._stacked[game] = top[::-1]
            self.restock(game, [card for card in DECK if card not in top])

    def draw(self, games: Ints) -> Ints:
        is_stacked = np.array([bool(self._stacked[game]) for game in games], dtype=bool)
        cards = np.empty(len(games), dtype=np.uint8)
        cards[is_stacked] = [self._stacked[game].pop() for game in games[is_stacked]]
        cards[~is_stacked] = super().draw(games[~is_stacked])
        return cards
