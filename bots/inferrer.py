"""A counter that also reads its rivals: how a seat played says much about its face-down card.

A seat that drew had a low total, and one that stopped has a high one. Bayes' rule turns that into a
chance for each face-down card. The bank then knows how likely it is to be ahead already.
"""

from functools import cache
from itertools import accumulate
from math import exp

# Everything is counted in half points, so that a total can index a list.
VALUES = (1, 2, 4, 6, 8, 10, 12, 14)
EXACT = 15
DRAWS = [1 / (1 + exp(1.2 * (total - 9.3))) for total in range(EXACT)]  # Most seats draw below 5.
WINS = [0.24] * 8 + [0.27, 0.29, 0.37, 0.42, 0.55, 0.6, 0.76, 1.0]  # A player's chance with each total.


def play(view):
    if view.total < 3:
        return "hit"
    if view.total == 7 and any(card.is_matta for card in view.cards):
        return "hit" if len(view.cards) == 1 else "stand"  # No card can bust the matta alone.

    stock = [0] * EXACT
    for card in view.unseen:
        stock[int(2 * card.value)] += 1
    rivals = [(seat, face_down(seat, stock, view.rules)) for seat in view.seats if seat.status == "stood"]
    for _, chances in rivals:  # A card that a rival probably holds is one that I will probably not draw.
        for value, chance in chances:
            stock[value] = max(stock[value] - chance, 0)

    total, worth = int(2 * view.total), chips_beaten(rivals) if view.is_bank else as_player(view)
    after_drawing = sum([stock[value] * worth[total + value] for value in VALUES if total + value <= EXACT])
    return "hit" if after_drawing >= sum(stock) * worth[total] else "stand"


def face_down(seat, stock, rules):
    """Each value that the seat's first card may have, with its chance."""
    if not seat.hidden:
        return []
    highest = EXACT - rules.show_exact if rules.game == "bank" else 2 * EXACT  # Above that, it would have turned up.
    fits = likelihoods(tuple([int(2 * card.value) for card in seat.cards]), highest)
    weights = [(value, fit * stock[value]) for value, fit in fits if stock[value]]
    whole = sum([weight for _, weight in weights])
    return [(value, weight / whole) for value, weight in weights]


@cache
def likelihoods(shown, highest):
    """For each first card, how likely a seat is to draw the cards `shown` and then stop."""
    fits = []
    for value in VALUES:
        *drew_at, stopped_at = accumulate(shown, initial=value)
        if max(drew_at, default=0) >= EXACT or stopped_at > highest:
            continue
        fit = 1 - DRAWS[stopped_at] if stopped_at < EXACT else 1
        for total in drew_at:
            fit *= DRAWS[total]
        fits.append((value, fit))
    return fits


def chips_beaten(rivals):
    """How many of the chips at stake the bank can expect to take with each total."""
    chips_at = [0] * (EXACT + 1)
    for seat, chances in rivals:
        if not seat.hidden or any(card.is_matta for card in seat.cards):
            chips_at[EXACT] += seat.bet
            continue
        shown = int(2 * sum([card.value for card in seat.cards]))
        for value, chance in chances:
            chips_at[shown + value] += seat.bet * chance
    return list(accumulate(chips_at))


def as_player(view):
    return WINS if view.game == "bank" else [*range(EXACT), 2 * view.rules.exact_points + 10]
