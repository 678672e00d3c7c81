"""What a person at the table reads. Every card in it comes from that seat's own view."""

from collections.abc import Iterable, Sequence

from arena.api.view import Seat, View, total
from arena.layout import grid, paragraph
from arena.model import packing
from arena.model.league import Variant
from arena.model.match import MatchRecord
from arena.report.decks import amount_text, card_name
from arena.report.rules_text import rule_sentences
from arena.rules.cards import Card
from arena.rules.hands import Hand
from arena.text import count


class SeatText:
    def __init__(self, variant: Variant, names: Sequence[str], seat: int) -> None:
        self._variant = variant
        self._rules = variant.rules
        self._names = names
        self._seat = seat

    def welcome(self) -> str:
        rivals = ", ".join(name for seat, name in enumerate(self._names) if seat != self._seat)
        lines = [f"{self._variant.name}: you against {rivals}.", *(f"- {s}" for s in rule_sentences(self._rules))]
        return "\n".join(paragraph(line, "  ") for line in lines)

    def heading(self, view: View) -> str:
        name, is_me = self._names[view.dealer], view.dealer == view.seat
        role = ("are the bank", "is the bank") if view.game == "bank" else ("deal", "deals")
        return "\n" + paragraph(f"== Round {view.round} of {view.rounds}: {name} {role[not is_me]} ==")

    def table(self, view: View) -> str:
        """The seats that have something before them, in playing order, and then my own hand."""
        lines = [
            paragraph(f"  {self._names[number]}: {self._describe(seat)}", "      ")
            for number, seat in self._in_order(view)
            if number != view.seat and (seat.bet or seat.cards or seat.hidden)
        ]
        if view.is_extra_play:
            lines.append("7½ earns you an extra hand, from a fresh shuffle.")
        if view.cards:
            lines.append(paragraph(f"You hold {self._cards(view.cards)}: {amount_text(view.total)}.", "  "))
        if view.seats[view.seat].status != "playing":
            lines.append(f"You have {count(int(view.seats[view.seat].score), 'chip')}.")
        return "\n".join(lines)

    def drawn(self, view: View) -> str:
        return f"You draw {self._cards(view.cards[-1:])}: {amount_text(view.total)}."

    def showdown(self, view: View) -> str:
        lines = ["Showdown."]
        for number, seat in self._in_order(view):
            hand = self._hand(seat.cards) if seat.cards else "no cards"
            lines.append(f"  {self._names[number]}: {hand}{f'; bet {seat.bet}' if seat.bet else ''}")
            lines += [f"    extra play: {self._hand(cards)}" for cards in seat.extra_plays]
        rows = [
            [name, amount_text(seat.gain or 0, signed=True), amount_text(seat.score)]
            for name, seat in zip(self._names, view.seats, strict=True)
        ]
        sheet = grid(["seat", "gain", self._variant.currency], rows, names=0)
        return "\n".join([*(paragraph(line, "      ") for line in lines), sheet])

    def ending(self, record: MatchRecord) -> str:
        results = [self._rules.amount(r) for r in packing.unpack_results(record.results, self._rules.seats)[0].tolist()]
        winners = [name for name, result in zip(self._names, results, strict=True) if result == max(results)]
        if len(winners) > 1:
            outcome = f"{' and '.join(winners)} share the win"
        else:
            outcome = "You win" if results[self._seat] == max(results) else f"{winners[0]} wins"
        mine = amount_text(results[self._seat], signed=self._rules.game == "bank")
        lines = [f"Game over. {outcome}. Your result: {mine} {self._variant.currency}."]
        lines += [
            f"{seat.bot} had {count(seat.faults, 'fault')}. The first: {seat.first_faults[0].message}"
            for seat in record.seats
            if seat.faults
        ]
        return "\n" + "\n".join(map(paragraph, lines))

    def _in_order(self, view: View) -> list[tuple[int, Seat]]:
        seats = list(enumerate(view.seats))
        return seats[view.dealer + 1 :] + seats[: view.dealer + 1]

    def _describe(self, seat: Seat) -> str:
        cards = ", ".join(["a card face down"] * seat.hidden + [self._cards([card]) for card in seat.cards])
        parts = [cards, seat.status if seat.status in ("stood", "bust") else "", f"bet {seat.bet}" if seat.bet else ""]
        return "; ".join(filter(None, parts))

    def _hand(self, cards: Sequence[Card]) -> str:
        points = total(cards, self._rules)
        hand = Hand(round(2 * points), len(cards))
        is_reale = hand.is_reale and self._rules.game == "bank"
        return f"{self._cards(cards)}: {amount_text(points)}{', bust' if hand.is_bust else ', reale' * is_reale}"

    def _cards(self, cards: Iterable[Card]) -> str:
        return ", ".join(card_name(str(card), self._rules) for card in cards)
