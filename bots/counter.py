"""Counts the cards that it has not seen, and draws when one more card is worth the risk."""

from collections import Counter

# A rough guess at how often each total wins in the bank game. Low totals win only when the rival busts.
WINS = {4.5: 0.28, 5.0: 0.36, 5.5: 0.44, 6.0: 0.55, 6.5: 0.66, 7.0: 0.8, 7.5: 1.0}


def worth(total, view):
    if total > 7.5:
        return 0
    if view.game == "points":
        return view.rules.exact_points + 3 if total == 7.5 else total
    return WINS.get(total, 0.02 * total if view.is_bank else 0.24)


def play(view):
    unseen = view.unseen
    counts = Counter([card.value for card in unseen])
    after_drawing = sum(count * worth(view.total + value, view) for value, count in counts.items())
    return "hit" if after_drawing / len(unseen) >= worth(view.total, view) else "stand"
