"""The luck in a game's win: what each card did to each seat's chance of it.

Each final score is taken as its expected value plus noise. The chance that it is the highest is then a softmax.

A card changes the chances of how its hand will end, and each ending is worth some chance of winning the game.
That worth may rest on all that came before the card, and on nothing after it.
"""

import numpy as np

from arena.game.luck.cards import ALL_CARDS, FIRST_CARD, LATER_CARDS, Shuffles, batches
from arena.game.luck.worth import Worth, bank_odds, points_odds
from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.options import Rules
from arena.game.rules.table import Round
from arena.game.solver.hands import endings_of

_LOGISTIC = 1.702
"""The logistic curve of this many standard deviations is the nearest to the normal one."""
_LEAST_VARIANCE = 1e-3
"""With no round left, the highest score wins, and equal scores share."""
_BANK_STAYS = {"never": 1.0, "on_reale": 0.85, "on_exact": 0.8}
"""About how much of the bank's hold on its seat lasts from one round to the next."""
_SAME_BANK = 0.35
"""About the correlation between two players' gains in a round."""


def luck_in_wins(rounds: Round, games: int) -> Floats:
    """Each game's luck, by seat, in wins. A game's adds up to 0."""
    table, seats = rounds.table, rounds.table.rules.seats
    luck = np.zeros(games * seats)
    stakes = _stakes_seen(rounds, games) if table.rules.facts.has_bank else None

    def add(rows: Ints, hands: Ints, by_position: Floats) -> None:
        places = hands + (rounds.games[rows] - rows) * seats
        luck[:] += np.bincount(places.ravel(), by_position.ravel(), luck.size)

    for rows in batches(len(rounds.games)):
        dealt = _Dealt(rounds, rows)
        add(rows, dealt.hands, _points_luck(dealt) if stakes is None else _bank_luck(dealt, *stakes[:, dealt.hands]))
    if len(rounds.extra_plays):
        dealt = _Dealt(rounds, rounds.extra_play_rows)
        add(rounds.extra_play_rows, dealt.hands, _extra_play_luck(dealt, rounds))
    return luck.reshape(games, seats)


class _Dealt:
    """Some rounds, by playing position and row."""

    def __init__(self, rounds: Round, rows: Ints) -> None:
        table = rounds.table
        self.rules = table.rules
        self.hands = hands = table.in_playing_order(rows)
        self.rounds_left = table.rules.rounds - table.rounds[rows]
        self.scores = (table.scores[hands] - rounds.gains.take(hands)).astype(float)
        """At the start of the round."""
        self.bets = table.bets[hands]
        self.sizes = table.sizes[hands]
        self.endings = endings_of(table.totals[hands], self.sizes)
        self.shuffles = Shuffles(table.rules.matta, table.shown.take(hands, axis=0), self.sizes)

    def whole_hand(self, position: int, worth: Worth) -> Floats:
        """No one sees a first card before that seat's turn, so until then it counts as part of the stock."""
        return self.shuffles.surprise(position, ALL_CARDS, worth, (self.sizes[position + 1 :] > 0).sum(axis=0))


def _points_luck(dealt: _Dealt) -> Floats:
    odds, seats = points_odds(dealt.rules), dealt.rules.seats
    expected, luck = dealt.scores + odds.mean, np.zeros(dealt.scores.shape)
    for position in range(seats):
        variance = odds.variance * (2 * dealt.rounds_left + (seats - 1 - position) / (seats - 1))
        could_be = dealt.scores[position] + odds.in_round[:, None]
        is_own = np.arange(seats)[:, None] == position
        luck += _one_seats_luck(dealt.whole_hand(position, odds.endings), could_be, is_own, expected, variance)
        expected[position] = dealt.scores[position] + odds.in_round[dealt.endings[position]]
    return luck


def _extra_play_luck(dealt: _Dealt, rounds: Round) -> Floats:
    odds, plays, seats = points_odds(dealt.rules), rounds.extra_plays, dealt.rules.seats
    own_hands = rounds.extra_play_rows * seats + plays["seat"]
    is_own, numbers = dealt.hands == own_hands, np.arange(len(plays))
    first_of_chain = np.maximum.accumulate(numbers * (np.diff(own_hands, prepend=-1) != 0))
    so_far = (dealt.scores * is_own).sum(axis=0) + odds.points[-1] * (1 + numbers - first_of_chain)
    surprise = Shuffles(dealt.rules.matta, plays["cards"][None], plays["size"][None]).surprise(
        0, ALL_CARDS, odds.endings
    )
    expected, variance = (
        dealt.scores + odds.in_round[dealt.endings],
        odds.variance * 2 * dealt.rounds_left.astype(float),
    )
    return _one_seats_luck(surprise, so_far + odds.in_extra_play[:, None], is_own, expected, variance)


def _one_seats_luck(surprise: Floats, could_be: Floats, is_own: Bools, expected: Floats, variance: Floats) -> Floats:
    """Where only one score moves, the others lose what it gains, each in proportion to its own chance."""
    others, slope = np.where(is_own, -np.inf, expected), _steepness(variance)
    shares = _win_chances(others, variance)
    to_beat = others.max(axis=0) - np.log(shares.max(axis=0)) / slope
    chances = 0.5 + 0.5 * np.tanh((could_be - to_beat) * (slope / 2), dtype=np.float32)
    luck: Floats = np.einsum("ki,ik->i", chances, surprise) * (is_own - shares)
    return luck


def _bank_luck(dealt: _Dealt, earlier_stakes: Floats, stakes: Floats) -> Floats:
    rules, odds, bank = dealt.rules, bank_odds(dealt.rules), dealt.rules.seats - 1
    luck = np.zeros(dealt.scores.shape)
    if rules.bet_after_first_card:
        # A bet placed after a card must not weigh that card, or the skill of betting would be erased.
        usual = _BankOutlook(dealt, earlier_stakes[:bank] * (dealt.bets[:bank] > 0), earlier_stakes)
        for player in range(bank):
            luck += usual.players_luck(player, dealt.shuffles.surprise(player, FIRST_CARD, odds.players_gains))
    outlook = _BankOutlook(dealt, dealt.bets[:bank].astype(float), stakes)
    for player in range(bank):
        if rules.bet_after_first_card:
            surprise = dealt.shuffles.surprise(player, LATER_CARDS, odds.players_gains, reserved=1)
        else:
            surprise = dealt.whole_hand(player, odds.players_gains)
        luck += outlook.players_luck(player, surprise)
        outlook.per_chip[player] = odds.by_ending[dealt.endings[player]]
    return luck + outlook.banks_luck(dealt.endings[:bank], dealt.whole_hand(bank, odds.banks_endings))


class _BankOutlook:
    """The final chips that each seat can expect, as a round goes on."""

    def __init__(self, dealt: _Dealt, bets: Floats, stakes: Floats) -> None:
        self._odds = odds = bank_odds(dealt.rules)
        self._bets = bets
        later, self._variance = _chips_to_come(dealt.rules, stakes, dealt.rounds_left, odds.mean, odds.variance)
        self._scores = dealt.scores + later
        self.per_chip = np.full(bets.shape, odds.mean)
        """What each player can expect of this round."""

    def players_luck(self, player: int, surprise: Floats) -> Floats:
        per_chip = np.repeat(self.per_chip[:, None], len(self._odds.gains), axis=1)
        per_chip[player] = self._odds.gains[:, None]
        other_bets = (self._bets**2).sum(axis=0) - self._bets[player] ** 2
        return self._luck(per_chip, surprise, self._variance + 4 * self._odds.variance * other_bets / len(self._bets))

    def banks_luck(self, players_endings: Ints, surprise: Floats) -> Floats:
        return self._luck(self._odds.payoffs.T.take(players_endings, axis=1).swapaxes(0, 1), surprise, self._variance)

    def _luck(self, per_chip: Floats, surprise: Floats, variance: Floats) -> Floats:
        """`per_chip` is by player, by the way in which the hand could end, and by row."""
        gains = per_chip * self._bets[:, None]
        scores = self._scores[:, None] + np.concatenate([gains, -gains.sum(axis=0, keepdims=True)])
        luck: Floats = np.einsum("pki,ik->pi", _win_chances(scores, variance), surprise)
        return luck


def _stakes_seen(rounds: Round, games: int) -> Floats:
    """Each hand's seat's average bet in its game: before this round, and with it.

    A seat that has not bet yet is taken to bet like the others, or else the minimum.
    """
    table, rules = rounds.table, rounds.table.rules
    bets = np.zeros((rules.seats, rules.rounds + 1, games))
    bets[:, table.rounds, rounds.games] = table.by_seat(table.bets).T
    chips, times = bets.cumsum(axis=1), (bets > 0).cumsum(axis=1)
    anyones = np.maximum(chips.sum(axis=0) / np.maximum(times.sum(axis=0), 1), rules.min_bet)
    stakes = np.where(times > 0, chips / np.maximum(times, 1), anyones)
    return np.stack([stakes[:, table.rounds - back, rounds.games].T.ravel() for back in (1, 0)])


def _win_chances(scores: Floats, variance: Floats) -> Floats:
    """`variance` is that of the gap between two of the final scores."""
    leads = (scores - scores.max(axis=0)) * _steepness(variance)
    weights = np.exp(leads, dtype=np.float32)
    chances: Floats = weights / weights.sum(axis=0)
    return chances


def _steepness(variance: Floats) -> Floats:
    return _LOGISTIC / np.sqrt(variance + _LEAST_VARIANCE)


def _chips_to_come(
    rules: Rules, stakes: Floats, rounds_left: Ints, mean: float, variance: float
) -> tuple[Floats, Floats]:
    """What each seat can expect of the later rounds if it bets `stakes`, and the variance that they add to a gap.

    `mean` and `variance` are those of a player's gain per chip.
    """
    seats, positions = rules.seats, np.arange(rules.seats)[:, None]
    if rules.bank_passes == "each_round":
        as_bank = (rounds_left - positions + seats - 1) // seats
    else:
        stays = np.cumsum(_BANK_STAYS[rules.bank_passes] ** np.arange(rules.rounds))[rounds_left] - 1
        as_bank = rounds_left / seats + stays * ((positions == seats - 1) - 1 / seats)
    as_player = rounds_left - as_bank
    gains = mean * (as_player * stakes - as_bank * (stakes.sum(axis=0) - stakes))
    together = _SAME_BANK * rounds_left * (seats - 1) * (seats - 2) * stakes.mean(axis=0) ** 2
    of_gap = 2 * variance * (2 * (as_player * stakes**2).sum(axis=0) + together) / (seats - 1)
    # A few bets won or lost are spread more flatly than a normal curve. A little more variance fits them better.
    return gains, of_gap * (1 + 1 / ((seats - 1) * np.maximum(rounds_left, 1)))
