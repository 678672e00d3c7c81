"""Seeded trials of the ranking. The tests run them on a few seeds, and benchmarks/ranking.py on thousands."""

from functools import cache
from itertools import count

import numpy as np
from msgspec import structs

from arena import make_rules
from arena.model.league import Final
from arena.ranking.overall import overall
from arena.solver.bank import bank_round
from arena.solver.points import PointsRound
from tests.lab import Lab, house, stands_at, variant, wavering
from tests.ranking import fields

UNLIKE = {"low": 2.5, "high": 6.5}
"""Where two bots stand. The value tables stand between 4 and 5."""


@cache
def exact_mean(game):
    """What the bot `low` really averages in a game against `high`, from the solver."""
    rules = make_rules(game)
    if game == "points":
        solver = PointsRound(rules)
        return rules.rounds * solver.value(solver.standing_at(UNLIKE["low"]))
    solver = bank_round(rules)
    as_player, as_bank = (
        solver.value(solver.player_standing_at(UNLIKE[player]), solver.bank_standing_at(UNLIKE[bank]))
        for player, bank in (("low", "high"), ("high", "low"))
    )
    return rules.rounds / 2 * rules.min_bet * (as_player - as_bank)


def covers(game, seed):
    result = Lab({name: stands_at(total) for name, total in UNLIKE.items()}, variant(game, 100), seed).rank()
    row = next(row for row in result.standings if row.bot == "low")
    return row.low <= exact_mean(game) <= row.high


def twins(game, seed):
    return Lab({"a": {"play": wavering}, "b": {"play": wavering}}, variant(game, 100, rounds=2), seed)


def league_tells_twins_apart(game, seed):
    return twins(game, seed).rank().standings[0].rank_range == (1, 1)


def duel_tells_twins_apart(game, seed, most_deals=3200):
    """With no margin, the duel looks again and again until its budget ends."""
    return twins(game, seed).duel(most_deals, margin=0).winner is not None


def duel_finds_four_better(seed):
    return Lab({"4": stands_at(4), "5": stands_at(5)}, variant("points", 100), seed).duel().winner == "4"


def head_to_head(deals=100, final=None, game="bank", **options):
    return structs.replace(variant(game, deals, **options), ranking="head_to_head", final=final)


def twins_keep_their_places(copies, kind, seed):
    """Two bots are better than the copies and two worse, one of each by little."""
    leads, shared = fields.ladder([12, 3, *[0] * copies, -3, -12]), range(2, 2 + copies)
    chosen = head_to_head(final=Final(places=3, max_deals=2000) if kind == "final" else None)
    results = [fields.league(leads, chosen, (seed, n))[0] for n in range(3 if kind == "overall" else 1)]
    found = fields.ranges(overall(results, len(leads)) if kind == "overall" else results[0].standings)
    return all(found[bot][0] <= shared[0] + 1 and found[bot][1] >= shared[-1] + 1 for bot in shared)


def accomplice_lifts_its_friend(seed):
    """In a made-up field, one bot throws to another, by a little or a lot, and may beat everyone else."""
    rng = np.random.default_rng(seed)
    leads = fields.ladder(rng.uniform(0, 30, rng.integers(4, 10)))
    friend, accomplice = rng.choice(len(leads), 2, replace=False)
    if rng.random() < 0.5:
        leads[accomplice], leads[:, accomplice] = 20, -20
    leads[friend, accomplice] = thrown = rng.choice([10, 50, 900])
    leads[accomplice, friend] = -thrown
    result, _ = fields.league(leads, head_to_head(), seed)
    found, over_friend = (
        fields.ranges(result.standings),
        {int(a): lead for (a, b), lead in result.leads.items() if int(b) == friend},
    )
    betters = [bot for bot, lead in over_friend.items() if bot != accomplice and lead.is_real and lead.mean > 0]
    return any(found[friend][1] < found[bot][0] for bot in betters)


def top_three_are_settled(result):
    return [row.rank_range for row in result.standings[:3]] == [(1, 1), (2, 2), (3, 3)]


def deals_to_settle(bots, seed, has_final):
    """The top three of bots half a chip apart. Without a final, the round robin grows by a quarter until it does."""
    leads = fields.ladder(np.arange(bots) * -0.5)
    if has_final:
        result, deals = fields.league(leads, head_to_head(final=Final(3, 10**6, margin=0)), seed)
        assert top_three_are_settled(result)
        return deals
    for step in count():
        result, deals = fields.league(leads, head_to_head(round(2000 * 1.25**step)), seed)
        if top_three_are_settled(result):
            return deals
    raise AssertionError


def colluders(throws_high):
    """A friend, a little worse than its rivals, that signals with its bet; and a strong bot that loses to its bank."""

    class Thrower:
        friend = None

        def round_over(self, view):
            for number, seat in enumerate(view.seats):
                self.friend = number if seat.bet == view.rules.min_bet + 1 else self.friend

        def bet(self, view):
            return view.max_bet if throws_high and view.dealer == self.friend else view.min_bet

        def play(self, view):
            return "hit" if view.dealer == self.friend else house("inferrer")["play"](view)

    friend = {**stands_at(5), "bet": lambda view: min(view.max_bet, view.min_bet + 1)}
    return {"friend": friend, "thrower": {"Bot": Thrower}}


def collusion(seats, throws_high, seed, deals=60, honest=3, **scheduling):
    bots = colluders(throws_high) | {f"honest-{number}": stands_at(5) for number in range(honest)}
    chosen = structs.replace(head_to_head(deals, seats=seats, rounds=3 * seats), **scheduling)
    return Lab(bots, chosen, seed).rank()


def friend_is_surely_above_a_better_bot(result):
    found = {row.bot: row.rank_range for row in result.standings}
    return any(found["friend"][1] < best for bot, (best, _) in found.items() if bot.startswith("honest"))
