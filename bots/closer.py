"""Plays to win the game, and does not care by how much.

The lesson is one function for each game: my chance of winning, from my lead and the rounds left. After the last
round that is 1, ½ or 0. Before any other, it is the average over how that round can end, if I play it well.
A move is good if it raises that chance, even where it loses chips or points on average.
"""

from collections import Counter
from functools import cache, lru_cache
from itertools import accumulate
from math import ceil, floor, prod, sqrt, tanh

CARDS = {0.5: 0.3, **dict.fromkeys(range(1, 8), 0.1)}  # Each card's value and its chance.
TOTALS = [halves / 2 for halves in range(1, 29)]
BELOW_4, BELOW_5 = frozenset(TOTALS[:7]), frozenset(TOTALS[:9])
remember = lru_cache(maxsize=5000)


def play(view):
    me, left, first = view.seats[view.seat], view.rounds - view.round, view.cards[0]
    if (first.is_matta and len(view.cards) == 1) or (view.total < 2.5 and left > 1):
        return "hit"  # No card can bust the matta alone.
    if view.game == "points":
        if view.rank_by != "wins":  # Then only the points count, and the most come from standing at 4.
            return "hit" if view.total < 4 else "stand"
        rivals = tuple([(me.score - seat.score, clue(seat)) for seat in view.seats if seat is not me])
        if left and len(rivals) > 1:  # Against several, only the last round is worked out in full, or a move is slow.
            left = max(left, 3)
        if left > 2:  # This early, a rough idea of my lead will do.
            rivals = ((2 * round(min([lead for lead, _ in rivals]) / 2), "waiting"),)
        prize = view.rules.exact_points, view.rules.extra_play != "none"
        standing, best = for_the_game(rivals, left, prize, None if left or view.seat == view.dealer else first.value)
    elif view.is_bank:
        standing, best = as_bank(tuple([(seat.bet, clue(seat)) for seat in view.seats if seat.status == "stood"]))
    else:
        standing, best = as_player()
    after = [best[7.5 if card.is_matta else view.total + card.value] for card in view.unseen]
    return "hit" if sum(after) / len(after) > standing[view.total] - 1e-12 else "stand"


def work_back(worth):
    """What each total is worth if I stand, and if I go on as well as I can."""
    standing = {total: worth(total) for total in TOTALS}
    best = dict(standing)
    for total in reversed(TOTALS[:14]):
        best[total] = max(best[total], sum([p * best[total + card] for card, p in CARDS.items()]))
    return standing, best


def clue(seat):
    """The values of a rival's face-up cards, or else its status: `waiting`, or `out` during my extra play."""
    if seat.status != "stood":
        return seat.status
    is_exact = not seat.hidden or any(card.is_matta for card in seat.cards)
    return (7,) if is_exact else tuple(sorted([card.value for card in seat.cards]))


@remember
def likely_totals(seen, hits, slips=0.01):
    """The chance of each total for a seat that usually draws to the totals `hits`. A bust is 0."""
    totals = Counter(CARDS if seen == "waiting" else {0: 1} if seen == "out" else {})
    if seen == "waiting":
        for total in sorted(hits):
            drawing = totals.pop(total, 0)
            totals.update({total + card: drawing * p for card, p in CARDS.items()})
    elif seen != "out":
        for first, p in CARDS.items():
            *drew_at, total = accumulate(seen, initial=first)
            totals[total] = p if hits.issuperset(drew_at) and total not in hits else p * slips
    ends = Counter()
    for total, p in totals.items():
        ends[total if total <= 7.5 else 0] += p / totals.total()
    return ends


# The points game is won by the draws.


@cache
def chance(lead, left, prize):
    """My chance of winning, between two rounds."""
    if not left:
        return (lead > 0) + (lead == 0) / 2
    if left > 2:  # Several rounds add up to a smooth curve.
        return (1 + tanh(lead / (0.42 * average(7.5, prize) * sqrt(left)))) / 2
    _, best = for_the_game(((lead, "waiting"),), left - 1, prize, None)
    return sum([p * best[card] for card, p in CARDS.items()])


@remember
def for_the_game(rivals, left, prize, face_down):
    """My chance of winning with each total. Given `face_down`, I allow for what my other cards tell the dealer."""

    def worth(total):
        shown = "waiting" if not face_down else (total - face_down,) if total > face_down else ()
        hits = [guess(-lead, shown if seen == "waiting" else "waiting", left, prize) for lead, seen in rivals]
        return sum(
            p
            * prod(
                [ahead(lead + score, seen, its, left, prize) for (lead, seen), its in zip(rivals, hits, strict=True)]
            )
            for score, p in scores(total, prize)
        )

    return work_back(worth)


@lru_cache(maxsize=50_000)
def ahead(lead, seen, hits, left, prize):
    """My chance against one rival, once my own score for this round is in my lead."""
    ends = likely_totals(seen, hits).items()
    return sum([p * q * chance(lead - score, left, prize) for end, p in ends for score, q in scores(end, prize)])


@remember
def guess(lead, seen, left, prize):
    """The totals to which a rival draws, if it aims roughly at the score to beat, as chaser does."""
    if left > 1:
        return BELOW_4
    ends = [(average(end, prize), p) for end, p in likely_totals(seen, BELOW_4, slips=0.05).items()]
    mean = sum([p * score for score, p in ends])
    doubt = 19 if seen == "waiting" else sum([p * (score - mean) ** 2 for score, p in ends])  # A variance.
    target, spread = round(2 * mean) / 2 - lead, 1.1 * sqrt(38 * left + doubt + 0.2)
    standing, best = work_back(lambda total: tanh((average(total, prize) - target) / spread))
    return frozenset([total for total in TOTALS if best[total] > standing[total]])


@cache
def scores(total, prize):
    """What a total may score, with the extra play that 7½ earns."""
    exact, has_extra_play = prize
    if total != 7.5 or not has_extra_play:
        return [(average(total, prize), 1)]
    return [(exact + average(end, prize), p) for end, p in likely_totals("waiting", BELOW_4).items()]


def average(total, prize):
    exact, has_extra_play = prize
    return exact + 5.2 * has_extra_play if total == 7.5 else total if total < 7.5 else 0


# The bank game is won by the bets. The draws only try to win the round.


@cache
def as_player():
    bank = likely_totals("waiting", BELOW_5)
    return work_back(lambda total: sum([p for end, p in bank.items() if end < total <= 7.5]))


@remember
def as_bank(players):
    chips = Counter()
    for stake, seen in players:
        ends = likely_totals(seen, BELOW_5)
        chips.update({end: stake * p / (1 - ends[0]) for end, p in ends.items() if end})  # A bust would be face up.
    return work_back(lambda total: sum([stake for end, stake in chips.items() if end <= total <= 7.5]))


def bet(view):
    left, chips = view.rounds - view.round + 1, [seat.score for seat in view.seats]
    if view.rank_by != "wins" or left > 10:
        return view.min_bet
    mine = chips.pop(view.seat)
    return best_bet((mine - max(chips)) / 2, left, view.max_bet, view.rules)  # A chip that I win is one that it loses.


@remember
def best_bet(lead, left, most, rules):
    """From here on, chips are counted in tenths of the limit, so that the table of chances stays small."""
    step = rules.max_bet / 10
    table = max(round(rules.min_bet / step), 1), rules.reale_pays, rules.bank_passes == "each_round"
    bets = [*range(rules.min_bet, most, ceil(most / 100)), most]
    return max(bets, key=lambda chips: round(after_bet(lead / step, chips / step, left, False, table), 9))


def after_bet(lead, stake, left, is_bank, table):
    _, reale_pays, passes = table
    odds = (0.61, 0.35, 0.04) if is_bank else (0.58, 0.355, 0.065)  # The player loses, wins, or makes a reale.
    winning = 0
    for gain, p in zip((-stake, stake, reale_pays * stake), odds, strict=True):
        after = round(lead - gain if is_bank else lead + gain, 6)
        for low in floor(after), ceil(after) - 1:  # A lead counts as the middle of its tenth, or half as each of two.
            winning += p / 2 * before_bet(low + 0.5, left - 1, is_bank != passes, table)
    return winning


@cache
def before_bet(lead, left, is_bank, table):
    """My chance of winning, between two rounds. Most rivals bet the least until the end is near."""
    if not left or abs(lead) > 15 * left:
        return lead > 0
    stakes = [table[0]] if is_bank and left > 4 else range(table[0], 11)
    return (min if is_bank else max)([after_bet(lead, stake, left, is_bank, table) for stake in stakes])
