"""Plays the points game to win it, not for its average: safe when ahead, bold when behind.

It turns each score that this hand could make into a chance of winning the game, and draws if that
chance goes up. With many rounds left every point counts about the same, and it stands at 4.
In the bank game it stands at 5, and chases with its bets if only wins count.
"""

from functools import cache
from itertools import accumulate
from math import exp, log, sqrt

DECK = {0.5: 0.3, **dict.fromkeys(range(1, 8), 0.1)}  # Each card's value and its chance.
AVERAGE, VARIANCE = 5.2, 19  # Of a round's score.


def bet(view):
    behind = max(seat.score for seat in view.seats) - view.seats[view.seat].score
    if view.rank_by == "wins" and view.rounds - view.round < 2 * view.rules.seats:
        return max(view.min_bet, min(view.max_bet, behind // 2 + view.min_bet))
    return view.min_bet


def play(view):
    if view.game == "bank":
        return "hit" if view.total < 5 else "stand"

    rounds_left = view.rounds - view.round
    if rounds_left and view.total < 3:
        return "hit"

    me = view.seats[view.seat]
    exact = view.rules.exact_points + AVERAGE * (view.rules.extra_play != "none")
    outlooks = [(seat.score - me.score, *to_come(seat, exact)) for seat in view.seats if seat is not me]
    doubt = sum([variance for _, _, variance in outlooks]) / len(outlooks)
    scale = 0.55 * sqrt(2 * VARIANCE * rounds_left + doubt + 0.2)

    # The score that gives me an even chance: the leader's, and more if others are close to it.
    leads = [lead + gain for lead, gain, _ in outlooks]
    top = max(leads)
    target = top + scale * log(sum([exp((lead - top) / scale) for lead in leads]))
    return "hit" if draws(view.total, round(2 * target) / 2, round(scale, 1), exact) else "stand"


def to_come(seat, exact):
    """The mean and the variance of what a rival will still score in this round."""
    if seat.status == "waiting":
        return AVERAGE, VARIANCE
    if seat.status == "out":  # I am in an extra play, and this round is on the score sheet already.
        return 0, 0
    return after_drawing(tuple([card.value for card in seat.cards]), exact)


@cache
def after_drawing(shown, exact):
    """The same for a rival that drew these cards, if it probably stands at 4."""
    weights = mean = square = 0
    for first, weight in DECK.items():
        *drew_at, total = accumulate(shown, initial=first)
        if total < 4 or max(drew_at, default=0) >= 4:
            weight /= 20
        score = exact if total == 7.5 else total if total < 7.5 else 0
        weights, mean, square = weights + weight, mean + weight * score, square + weight * score**2
    return mean / weights, square / weights - (mean / weights) ** 2


@cache
def draws(total, target, scale, exact):
    """Whether to draw, worked out backwards from 7½."""
    target = max(target, -20 * scale)  # Any further ahead, and every chance would round to 1.

    def winning(score):
        return 1 / (1 + exp(min((target - score) / scale, 700)))

    bust, best = winning(0), {7.5: winning(exact)}
    for halves in range(14, int(2 * total) - 1, -1):
        held = halves / 2
        standing = winning(held)
        drawing = sum([chance * best.get(held + value, bust) for value, chance in DECK.items()])
        best[held] = max(standing, drawing)
    return drawing > standing
