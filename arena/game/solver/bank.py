"""A round of the two-seat bank game: what a pair of strategies is worth, and the best reply to either.

The player knows its face-down card and its face-up cards. The bank knows its own hand, the player's
face-up cards but not their order, and the level of the bet. Under `show_exact` it sees the whole of a
7½, and knows that a hand with a card face down is less.

There is one level, unless the player bets after its first card. Then there are two, the least and the
most that it may bet. No bet between them can do better: whatever hands make that bet are together
either winners or losers, and moving them all to the one end also tells the bank less.

Nothing that decides a strategy uses a matrix product. Its last digits depend on the processor and learning blows
them up, so nash, whose tables are solved where it plays, would differ from machine to machine.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.hands import HIGHEST_TOTAL, Hand, payoff
from arena.game.rules.options import Rules, make_rules, play_options
from arena.game.solver.hands import ShownCards, face_up, live_hands, shown_cards
from arena.game.solver.lattice import EMPTY, Prospects, Turn

_BUST = Hand(HIGHEST_TOTAL, 3)


@dataclass(frozen=True, slots=True)
class PlayerStrategy:
    """A player's strategy. A bank's is just its chance of drawing, by hand, level and `FaceUp` column."""

    stakes: Floats
    """By level and first card: the chance of betting at that level, times the bet in minimum bets."""
    draws: Floats
    """By face-up cards, level and first card."""


class BankRound:
    """Gains are the player's, in minimum bets a round, unless `worth` says what else two hands are worth to it."""

    def __init__(self, rules: Rules, worth: Callable[[Hand, Hand, Rules], float] = payoff) -> None:
        self.rules = rules
        self.hands = hands = live_hands(rules.matta)
        self.shown = shown_cards(rules.matta)
        self.face_up = face_up(rules.matta, rules.show_exact)
        self.bets: Ints = np.unique([rules.min_bet, rules.max_bet])
        """The chips of each level, if there are two."""
        self.player_turn = self._player_turn(self.shown)
        self.bank_turn = hands.turn(more_axes=2)

        ends = [Hand(*end) for end in zip(hands.totals.tolist(), hands.sizes.tolist(), strict=True)]
        distinct = sorted(set(ends))
        places = [distinct.index(end) for end in ends]
        payoffs = np.array([[worth(ours, theirs, rules) for theirs in distinct] for ours in distinct])
        self.on_own_bust = worth(_BUST, _BUST, rules)
        self.on_banks_bust = np.array([worth(end, _BUST, rules) for end in ends])

        self.chances = hands.chances() * (hands.sizes > 0)
        """Of each of the player's hands, in one order."""
        self.joint_chances = self.chances[:, None] * hands.chances(gone=hands.counts)
        """Of the player's hand and then the bank's."""
        self.first_chances = self.chances[self.shown.hands[0]]
        self._if_bank_busts = self.chances * (self.on_banks_bust - self.on_own_bust)
        self._bank_saves = self.joint_chances * (self.on_banks_bust[:, None] - payoffs[places][:, places])
        self._bank_saves_by_first = [
            (hands.nonzero()[0], self._bank_saves[hands[hands != EMPTY]][:, None]) for hands in self.face_up.hands.T
        ]
        """For each face-down card: the columns that it may lie behind, and `_bank_saves` for those hands."""

    @property
    def bank_shape(self) -> tuple[int, int, int]:
        return len(self.hands.lattice), len(self.bets), len(self.face_up.cards)

    @property
    def player_shape(self) -> tuple[int, int, int]:
        return len(self.shown.lattice), len(self.bets), len(self.hands.supply)

    def stakes(self, raises: Floats | float = 0.0) -> Floats:
        """The stakes of a player who bets the most with this chance, by first card, and else the least."""
        raises = np.broadcast_to(raises, self.first_chances.shape)
        levels = np.stack([1 - raises, raises]) if len(self.bets) > 1 else np.ones((1, len(raises)))
        stakes: Floats = levels * (self.bets / self.bets[0])[:, None]
        return stakes

    def player_standing_at(self, total: float) -> PlayerStrategy:
        draws = self.hands.totals[self.shown.hands][:, None] < 2 * total
        return PlayerStrategy(self.stakes(), self.player_turn.legal(draws * np.ones(self.player_shape)))

    def bank_standing_at(self, total: float) -> Floats:
        draws = self.hands.totals[:, None, None] < 2 * total
        return self.bank_turn.legal(draws * np.ones(self.bank_shape))

    @property
    def careless_draws(self) -> Floats:
        return self.player_turn.legal(self.hands.careless[self.shown.hands][:, None] * np.ones(self.player_shape))

    @cached_property
    def slips(self) -> Floats:
        """Where a careless player ends its turn. A trace of it gives the bank a belief about any cards."""
        return self.player_turn.stands(self.careless_draws)

    def level(self, bet: float) -> int:
        """The level that is nearest to this bet."""
        return int(np.abs(self.bets - bet).argmin())

    def player_standing(self, bank_stands: Floats) -> Floats:
        """What standing is worth to the player at each node, against a bank that ends its turn so."""
        stands = np.ascontiguousarray(bank_stands.T)
        saved = np.zeros((*stands.shape[:2], len(self.hands.supply)))
        for first, (columns, saves) in enumerate(self._bank_saves_by_first):
            saved[columns, :, first] = (stands[columns] * saves).sum(axis=-1)
        standing: Floats = self._if_bank_busts[self.shown.hands][:, None] - self.face_up.by_node(saved)
        return standing

    def bank_standing(self, player_stands: Floats) -> Floats:
        """What standing is worth to the bank at each node, against a player who ends its turn so."""
        stands = self.face_up.by_column(player_stands)
        saved = np.zeros((*stands.shape[:2], len(self.hands.lattice)))
        for first, (columns, saves) in enumerate(self._bank_saves_by_first):
            saved[columns] += stands[columns, :, first, None] * saves
        return np.ascontiguousarray(saved.T)

    def player_prospects(self, bank: Floats, draws: Floats | None = None) -> Prospects:
        return self.player_turn.prospects(self.player_standing(self.bank_turn.stands(bank)), draws)

    def bank_prospects(self, player: PlayerStrategy, draws: Floats | None = None) -> Prospects:
        return self.bank_turn.prospects(self.bank_standing(self.player_stands(player)), draws)

    def player_stands(self, player: PlayerStrategy) -> Floats:
        return self.player_turn.stands(player.draws, player.stakes)

    def gains_by_first_card(self, prospects: Prospects) -> Floats:
        """By level and first card: the chance of that card, times the gain on each chip bet on it."""
        gains: Floats = prospects.at_start + self.on_own_bust * self.first_chances
        return gains

    def gain(self, player: PlayerStrategy, bank: Floats) -> float:
        return float((player.stakes * self.gains_by_first_card(self.player_prospects(bank, player.draws))).sum())

    def mean_stake(self, player: PlayerStrategy) -> float:
        return float((player.stakes * self.first_chances).sum())

    def value(self, player: PlayerStrategy, bank: Floats) -> float:
        """The player's gain per chip bet."""
        return self.gain(player, bank) / self.mean_stake(player)

    def best_player(self, bank: Floats) -> PlayerStrategy:
        prospects = self.player_prospects(bank)
        gains = self.gains_by_first_card(prospects) * self.bets[:, None]
        return PlayerStrategy(self.stakes((gains[-1] > gains[0]).astype(float)), prospects.draws)

    def best_bank(self, player: PlayerStrategy) -> Floats:
        """The best reply that the rules allow: a fixed bank has only the one."""
        if self.rules.bank_stands_at is not None:
            return self.bank_standing_at(self.rules.bank_stands_at)
        return self.bank_prospects(player).draws

    def gap(self, player: PlayerStrategy, bank: Floats) -> float:
        """What the best replies to both strategies gain together, per chip bet. 0 is an equilibrium."""
        gap = self.gain(self.best_player(bank), bank) - self.gain(player, self.best_bank(player))
        return max(0.0, gap) / self.mean_stake(player)

    def gain_if_bank_reads_order(self, player: PlayerStrategy) -> float:
        """The gain against the best free bank that also sees in which order the face-up cards came."""
        ordered = shown_cards(self.rules.matta, in_order=True)
        turn = self._player_turn(ordered)
        nodes = np.array([self.shown.lattice.find(cards) for cards in ordered.lattice.cards])
        stands = turn.stands(turn.legal(player.draws[nodes]), player.stakes)
        gain = (stands * self._if_bank_busts[ordered.hands][:, None]).sum()
        gain -= self.bank_prospects(player).at_start[:, self.face_up.is_whole_hand].sum()  # Order tells nothing more.
        hidden = self.face_up.if_hidden(ordered.hands)
        for part in np.array_split(np.arange(len(nodes)), len(nodes) // len(self.shown.lattice)):
            standing = (stands[part] @ self._bank_saves[hidden[part]]).T
            gain -= self.bank_turn.prospects(np.ascontiguousarray(standing)).at_start.sum()
        return float(gain) + self.on_own_bust * self.mean_stake(player)

    def bank_chances(self, player_stands: Floats) -> Floats:
        """The weight in the bank's values: the stake that meets each of its nodes, in one order."""
        stands = self.face_up.by_column(player_stands)
        chances: Floats = (stands[..., None] * self.joint_chances[self.face_up.hands][:, None]).sum(axis=2).T
        return chances

    def _player_turn(self, shown: ShownCards) -> Turn:
        free = self.hands.has_choice[shown.hands][:, None]
        return Turn(shown.lattice, free, np.zeros_like(free))


def bank_round(rules: Rules) -> BankRound:
    """The round of these rules at two seats. Rules that differ only between rounds share one."""
    most = min(rules.max_bet, rules.chips) if rules.bet_after_first_card else rules.min_bet
    least, most = (rules.min_bet, most) if most > rules.min_bet else (1, 1)
    return _bank_round(make_rules(min_bet=least, max_bet=most, chips=most, **play_options(rules)))


@lru_cache(maxsize=4)
def _bank_round(rules: Rules) -> BankRound:
    return BankRound(rules)
