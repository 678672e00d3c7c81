"""Every decision of a round, listed, for whoever must go through them one by one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from arena.game.rules.arrays import Floats, Ints
from arena.game.solver.bank import BankRound
from arena.game.solver.lattice import Kinds, Turn
from arena.game.solver.points import PointsRound

RoleName = Literal["player", "bank", "round", "extra_play"]


@dataclass(frozen=True, slots=True)
class Decision:
    """One decision to hit or stand."""

    cards: Kinds
    total: int
    shown: Kinds = ()
    """For the bank: the player's face-up cards."""
    level: int = 0
    shows_all: bool = False
    """For the bank: the player has turned up a 7½, so `shown` is its whole hand."""


@dataclass(frozen=True, slots=True)
class Role:
    """The decisions of one part in a round, and where each lies in the arrays of its turn."""

    name: RoleName
    turn: Turn
    decisions: list[Decision]
    places: tuple[Ints, ...]
    met: Floats
    """The chance of meeting each node when all play carelessly: a weight that is never quite 0."""

    def pick(self, by_node: Floats) -> Floats:
        by_decision: Floats = by_node[self.places]
        return by_decision

    def strategy(self, hits: Floats) -> Floats:
        """The strategy that hits at each decision with these chances."""
        draws = np.zeros_like(self.met)
        draws[self.places] = hits
        return self.turn.legal(draws)


def points_roles(game: PointsRound) -> list[Role]:
    """The round, and the extra play if there is one."""
    hands = game.hands
    places = hands.has_choice.nonzero()
    decisions = [Decision(hands.lattice.cards[hand], int(hands.totals[hand])) for hand in places[0]]
    met = game.turn.reach(game.turn.legal(hands.careless)) * game.chances
    names: list[RoleName] = ["round"] if game.rules.extra_play == "none" else ["round", "extra_play"]
    return [Role(name, game.turn, decisions, places, met) for name in names]


def bank_roles(game: BankRound) -> list[Role]:
    """The player, and the bank if it is free."""
    if game.rules.bank_stands_at is not None:
        return [_player(game)]
    return [_player(game), _bank(game)]


def _player(game: BankRound) -> Role:
    turn, hands = game.player_turn, game.shown.hands[:, None]
    places = np.broadcast_to(turn.free, game.player_shape).nonzero()
    totals, shown = game.hands.totals[hands], game.shown.lattice.cards
    decisions = [
        Decision((first, *shown[node]), int(totals[node, 0, first]), level=level)
        for node, level, first in np.transpose(places).tolist()
    ]
    return Role("player", turn, decisions, places, turn.reach(game.careless_draws) * game.chances[hands])


def _bank(game: BankRound) -> Role:
    turn, chances = game.bank_turn, game.bank_chances(game.slips)
    places = (turn.free & (chances > 0)).nonzero()
    totals, cards = game.hands.totals.tolist(), game.hands.lattice.cards
    shown, shows_all = game.face_up.cards, game.face_up.is_whole_hand.tolist()
    decisions = [
        Decision(cards[hand], totals[hand], shown[column], level, shows_all=shows_all[column])
        for hand, level, column in np.transpose(places).tolist()
    ]
    return Role("bank", turn, decisions, places, turn.reach(turn.legal(game.hands.careless[:, None, None])) * chances)
