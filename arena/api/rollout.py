"""Rebuilds a table from a view, and lets the rules finish the round."""

import random
from collections.abc import Callable, Sequence

import numpy as np

from arena.api.moves import HIT, read_move
from arena.api.packer import pack_views
from arena.api.view import Setting, View, views
from arena.rules import bank, points
from arena.rules.cards import FACE_DOWN
from arena.rules.deck import Bools, Deck, Ints, ShuffledDeck
from arena.rules.hands import SEVEN_AND_A_HALF, total_of
from arena.rules.options import Rules, make_rules
from arena.rules.round import Round
from arena.rules.status import OUT, STOOD, WAITING
from arena.rules.table import Players, Table

_ATTEMPTS = 100


class _Policies:
    """Seats that follow `play` functions and bet the minimum."""

    def __init__(self, setting: Setting, policies: Sequence[Callable[[View], str]], first: str | None) -> None:
        self._setting = setting
        self._policies = policies
        self._first = first

    def bet(self, table: Table, hands: Ints) -> Ints:
        return np.full(len(hands), table.rules.min_bet)

    def hit(self, table: Table, hands: Ints) -> Bools:
        first, self._first = self._first, None
        hits = np.full(len(hands), first == HIT)
        if first is None:
            rows, seats = np.divmod(hands, table.rules.seats)
            for seat in sorted(set(seats.tolist())):
                asked = views(self._setting, pack_views(table, "play", seat, rows[seats == seat]))
                hits[seats == seat] = [read_move(self._policies[seat](view)) == HIT for view in asked]
        return hits


def roll_out(
    view: View, move: str | None, mine: Callable[[View], str], theirs: Callable[[View], str], count: int
) -> list[float]:
    rules, rng = view.rules, view.rng
    betting = view._packed.ask == "bet"
    if move is not None and (betting or view.total >= 7.5):
        raise ValueError("It is not my turn to hit or stand, so leave `move` out.")
    bets, scores, statuses, hands = zip(*map(view._place, range(rules.seats)), strict=True)
    deck = ShuffledDeck(rng.randbytes(16), count)
    dealers = np.full(count, view.dealer)
    table = Table(rules, deck, view.round, np.arange(count), dealers, np.tile(scores, count), view.is_extra_play)

    unseen = view._unseen()
    fitting = {
        seat: _fitting_cards(rules, hand[1:], statuses[seat], unseen)
        for seat, hand in enumerate(hands)
        if hand[:1] == bytes([FACE_DOWN])
    }
    guesses = [_guess(list(fitting.values()), rng) for _ in range(count)]
    for game, guess in enumerate(guesses):
        deck.restock(game, list(unseen.translate(None, bytes(guess))))
    table.stock_sizes[:] = len(unseen) - len(fitting)
    _lay_out(table, hands, bets, statuses, dict(zip(fitting, np.array(guesses).T, strict=True)))
    for seat in set(range(rules.seats)) - {view.seat, *fitting}:
        table.turn_up(table.rows * rules.seats + seat)

    setting = Setting(rules, view.rank_by, view.params, rng.randbytes(16).hex())
    players = _Policies(setting, [mine if seat == view.seat else theirs for seat in range(rules.seats)], move)
    if betting:
        bank.start_round(table, players)
    gains = _finish(table, players).gains[:, view.seat]
    return [rules.amount(gain) for gain in gains.tolist()]


def settle(rules: Rules, round: int, hands: Sequence[bytes], scores: Sequence[int], bets: Sequence[int]) -> Round:
    """The showdown of these finished hands. The last seat deals, and no extra play follows."""
    frozen = {"extra_play": "none"} if rules.game == "points" else {"bank_stands_at": 0.5}
    rules = make_rules(**{**rules.options(), **frozen})
    deck: Deck = ShuffledDeck(b"", 1)
    table = Table(rules, deck, round, np.arange(1), np.array([rules.seats - 1]), np.array(scores))
    _lay_out(table, hands, bets, [STOOD if hand else OUT for hand in hands], {})
    return _finish(table, _Policies(Setting(rules), [], None))


def _finish(table: Table, players: Players) -> Round:
    finish_round = bank.finish_round if table.rules.game == "bank" else points.finish_round
    return finish_round(table, players)


def _lay_out(
    table: Table,
    hands: Sequence[bytes],
    bets: Sequence[int],
    statuses: Sequence[int],
    guessed: dict[int, Ints],
) -> None:
    for seat, hand in enumerate(hands):
        place = table.rows * table.rules.seats + seat
        table.bets[place] = bets[seat]
        table.status[place] = statuses[seat]
        if hand:
            table.give_first(place, guessed.get(seat, np.array(hand[0])))
        for card in hand[1:]:
            table.give(place, np.array(card))


def _fitting_cards(rules: Rules, shown: bytes, status: int, unseen: bytes) -> list[int]:
    """The face-down cards with which a seat could have drawn `shown`, and then not been shown as bust."""

    def fits(first: int) -> bool:
        hand = [first, *shown]
        could_draw = all(total_of(hand[:size], rules) < SEVEN_AND_A_HALF for size in range(1, len(hand)))
        return could_draw and (rules.game == "points" or total_of(hand, rules) <= SEVEN_AND_A_HALF)

    return [card for card in unseen if status == WAITING or fits(card)]


def _guess(fitting: list[list[int]], rng: random.Random) -> list[int]:
    """A different card from each list. The shortest lists choose first, so that a dead end is rare."""
    order = sorted(range(len(fitting)), key=lambda seat: len(fitting[seat]))
    for _ in range(_ATTEMPTS):
        chosen: dict[int, int] = {}
        for seat in order:
            free = [card for card in fitting[seat] if card not in chosen.values()] if chosen else fitting[seat]
            if not free:
                break
            chosen[seat] = rng.choice(free)
        else:
            return [chosen[seat] for seat in range(len(fitting))]
    raise ValueError("No face-down cards fit the hands on this table.")
