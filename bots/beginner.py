"""The advice that a beginner is given: draw to 4, and as the bank, draw until most players look beaten."""

import arena

HIDDEN_CARD = 3  # About what a face-down card is worth.


def play(view):
    if not view.is_bank:
        return "hit" if view.total <= 4 else "stand"
    guesses = [guess(seat, view.rules) for seat in view.seats if seat.status == "stood"]
    beaten = sum(view.total >= total for total in guesses)
    return "stand" if 2 * beaten > len(guesses) else "hit"


def guess(seat, rules):
    """No one stands much below 4½, and a seat that is still in has not gone over."""
    if not seat.hidden:
        return arena.total(seat.cards, rules)
    return min(max(arena.total(seat.cards, rules) + HIDDEN_CARD, 4.5), 6.5)
