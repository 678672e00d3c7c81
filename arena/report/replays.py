"""A stored game told step by step, for the terminal and for the page's viewer."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from arena.model.match import MatchRecord
from arena.replay.rounds import RoundLine, SeatLine, chosen_games
from arena.report.decks import amount_text, card_name
from arena.rules.cards import INDEX
from arena.rules.hands import SEVEN_AND_A_HALF, Hand, total_of
from arena.rules.options import Rules
from arena.text import count, printable


class Step(Struct, omit_defaults=True):
    """One thing that happens at the table. A seat's first card lies face down until a step `shows` it."""

    kind: Literal["round", "bet", "card", "status", "showdown", "extra", "score"]
    text: str
    """It follows the name of the seat's bot, where there is a seat."""
    seat: int | None = None
    public: str = ""
    """What the other seats are told, where `text` would give away a face-down card."""
    card: str = ""
    card_name: str = ""
    total: str = ""
    status: str = ""
    public_status: str = ""
    shows: bool = False

    def told_to(self, viewer: int | None) -> str:
        return self.public if self.public and viewer not in (None, self.seat) else self.text


class Scene(Struct):
    """One round."""

    number: int
    dealer: int
    bets: list[int]
    gains: list[float]
    scores: list[float]
    steps: list[Step]


class Replay(Struct):
    game_id: str
    deal_id: str
    variant: str
    rules: Rules
    bots: list[str]
    scenes: list[Scene]
    results: list[float]
    faults: list[str]

    @property
    def winners(self) -> list[str]:
        return [bot for bot, result in zip(self.bots, self.results, strict=True) if result == max(self.results)]


def replays(rules: Rules, games: Sequence[tuple[MatchRecord, int]]) -> list[Replay]:
    """Each game is put through the rules again, and checked against its stored result."""
    return [
        Replay(
            *(match.game_id(game), match.deal_id(game), match.variant, rules),
            bots=[seat.bot for seat in match.seats],
            scenes=[_scene(line, rules) for line in lines],
            results=[seat.score - rules.starting_score for seat in lines[-1].seats],
            faults=list(_faults(match, game)),
        )
        for (match, game), lines in zip(games, chosen_games(rules, games), strict=True)
    ]


def _faults(match: MatchRecord, game: int) -> Iterator[str]:
    for seat in match.seats:
        kept = [fault for fault in seat.first_faults if fault.game == game]
        for fault in kept:
            yield printable(f"Fault of {seat.bot} in round {fault.round} ({fault.kind}): {fault.message}")
        if game in seat.fault_games and (not kept or seat.faults > len(seat.first_faults)):
            had = "may have had more faults" if kept else "had a fault"
            yield printable(f"{seat.bot} {had} in this game. Only a match's first faults are kept in full.")
    if any(game in seat.fault_games for seat in match.seats):
        yield "At a fault the referee stands, or bets the minimum, and the replay shows that as the bot's move."


def _scene(line: RoundLine, rules: Rules) -> Scene:
    order = [(line.dealer + 1 + place) % rules.seats for place in range(rules.seats)]
    seats = {seat: line.seats[seat] for seat in order}
    is_bank_game = rules.game == "bank"
    steps = [
        Step("round", "is the bank" if is_bank_game else "deals", line.dealer),
        *(_bank_round(seats, line.dealer, rules) if is_bank_game else _points_round(seats, rules)),
    ]
    return Scene(
        *(line.round, line.dealer),
        bets=[seat.bet for seat in line.seats],
        gains=[seat.gain for seat in line.seats],
        scores=[seat.score for seat in line.seats],
        steps=steps,
    )


def _points_round(seats: dict[int, SeatLine], rules: Rules) -> Iterator[Step]:
    yield from (_first_card(seat, hand.cards, rules) for seat, hand in seats.items())
    for seat, hand in seats.items():
        yield from _turn(seat, hand.cards, rules)
    yield Step("showdown", "Showdown: every card is turned up")
    for seat, hand in seats.items():
        for cards in hand.extra_plays:
            yield Step("extra", "plays an extra hand alone, from a fresh shuffle", seat)
            yield _first_card(seat, cards, rules)
            yield from _turn(seat, cards, rules)
            yield Step("status", f"turns up {_with_total(cards, rules)}", seat, shows=True)
    yield Step("score", "The points go on the sheet")


def _bank_round(seats: dict[int, SeatLine], bank: int, rules: Rules) -> Iterator[Step]:
    players = {seat: hand for seat, hand in seats.items() if seat != bank and hand.cards}
    for seat, hand in seats.items():
        if seat != bank and not hand.cards:
            yield Step("status", "sits out, short of the minimum bet", seat, status="out")
    if not players:
        yield Step("score", "No one can bet, so the round is void")
        return
    bets = [Step("bet", f"bets {count(hand.bet, 'chip')}", seat) for seat, hand in players.items()]
    deal = [_first_card(seat, hand.cards, rules) for seat, hand in seats.items() if hand.cards]
    yield from deal + bets if rules.bet_after_first_card else bets + deal
    for seat, hand in players.items():
        yield from _turn(seat, hand.cards, rules)
    cards = seats[bank].cards
    yield Step("status", f"turns up {_with_total(cards[:1], rules)}", bank, shows=True)
    if any(2 * hand.total <= SEVEN_AND_A_HALF for hand in players.values()):
        yield from _turn(bank, cards, rules, is_open=True)
    yield Step("showdown", "Showdown: every card is turned up")
    yield Step("score", "The bets are settled")


def _first_card(seat: int, cards: list[str], rules: Rules) -> Step:
    name, total = card_name(cards[0], rules), _total(cards[:1], rules)
    return Step("card", f"is dealt {name}, face down", seat, "is dealt a card, face down", cards[0], name, total)


def _turn(seat: int, cards: list[str], rules: Rules, is_open: bool = False) -> Iterator[Step]:
    for size, card in enumerate(cards[1:], 2):
        name, total = card_name(card, rules), _total(cards[:size], rules)
        yield Step("card", f"draws {name}: {total}", seat, "" if is_open else f"draws {name}", card, name, total)
    hand = _hand(cards, rules)
    total = amount_text(hand.total / 2)
    if hand.is_bust and rules.game == "bank":
        text = f"is bust with {total}" if is_open else f"is bust with {total}, and shows {card_name(cards[0], rules)}"
        yield Step("status", text, seat, status="bust", shows=True)
        return
    if hand.is_bust:
        text, status = f"is bust with {total}", "bust"
    elif hand.total < SEVEN_AND_A_HALF:
        text, status = f"stands on {total}", "stood"
    else:
        text, status = ("has a reale", "reale") if rules.game == "bank" and hand.is_reale else ("has 7½", "stood")
    yield Step("status", text, seat, "" if is_open else "stands", status=status, public_status="stood")


def _hand(cards: list[str], rules: Rules) -> Hand:
    return Hand(total_of([INDEX[card] for card in cards], rules), len(cards))


def _total(cards: list[str], rules: Rules) -> str:
    return amount_text(_hand(cards, rules).total / 2)


def _with_total(cards: list[str], rules: Rules) -> str:
    return f"{card_name(cards[0], rules)}: {_total(cards, rules)}"
