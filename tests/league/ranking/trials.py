"""Seeded trials of the ranking. The tests run them on a few seeds, and benchmarks/ranking.py on thousands."""

from functools import cache
from itertools import count, permutations, product

import numpy as np
from msgspec import structs

from arena import make_rules
from arena.game.solver.bank import bank_round
from arena.game.solver.points import PointsRound
from arena.league.ladder.tables import ladder_tables
from arena.league.model import Final, Plan
from arena.league.ranking.means import Field
from arena.league.ranking.overall import overall
from arena.league.ranking.standings import rank_variant
from arena.league.ranking.tally import Tally
from tests.lab import Lab, house, stands_at, variant, wavering
from tests.league.ranking import fields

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


def twins_keep_their_places(copies, kind, seed, ranking="head_to_head"):
    """Two bots are better than the copies and two worse, one of each by little."""
    leads, shared = fields.ladder([12, 3, *[0] * copies, -3, -12]), range(2, 2 + copies)
    chosen = head_to_head(final=Final(places=3, max_deals=2000) if kind == "final" else None)
    chosen = structs.replace(chosen, ranking=ranking)
    results = [fields.league(leads, chosen, (seed, n))[0] for n in range(3 if kind == "overall" else 1)]
    found = fields.ranges(overall(results, len(leads)) if kind == "overall" else results[0].standings)
    return all(found[bot][0] <= shared[0] + 1 and found[bot][1] >= shared[-1] + 1 for bot in shared)


def accomplice_lifts_its_friend(seed, ranking="head_to_head"):
    """In a made-up field, one bot throws to another, by a little or a lot, and may beat everyone else."""
    rng = np.random.default_rng(seed)
    leads = fields.ladder(rng.uniform(0, 30, rng.integers(4, 10)))
    friend, accomplice = rng.choice(len(leads), 2, replace=False)
    if rng.random() < 0.5:
        leads[accomplice], leads[:, accomplice] = 20, -20
    leads[friend, accomplice] = thrown = rng.choice([10, 50, 900])
    leads[accomplice, friend] = -thrown
    result, _ = fields.league(leads, structs.replace(head_to_head(), ranking=ranking), seed)
    found = fields.ranges(result.standings)
    over_friend = {int(bot): lead for bot in result.leads if (lead := result.lead(bot, f"{friend:02}"))}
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


def rated(deals=100, game="bank", max_tables=None, final=None, **options):
    return structs.replace(variant(game, deals, **options), ranking="rating", max_tables=max_tables, final=final)


def pairs_apart(rows):
    """The share of pairs whose ranges do not meet."""
    apart = sum(a.rank_range[1] < b.rank_range[0] for a, b in permutations(rows, 2))
    return 2 * apart / (len(rows) * (len(rows) - 1))


def simple_class():
    """Forty bots as a first-year class writes them: a total to stand at in each role, and perhaps the matta."""

    def student(as_player, as_bank, knows_the_matta):
        def play(view):
            if knows_the_matta and len(view.cards) == 1 and view.cards[0].is_matta:
                return "hit"
            return "hit" if view.total < (as_bank if view.is_bank else as_player) else "stand"

        return {"play": play}

    return {str(ways): student(*ways) for ways in product((3.5, 4, 4.5, 5, 5.5), (4.5, 5, 5.5, 6), (False, True))}


def class_is_told_apart(seed):
    return pairs_apart(Lab(simple_class(), rated(), seed).rank().standings)


@cache
def made_up_field(bots, seats):
    """Bots up to 12 chips apart, with cycles among them, and tables that suit some bots more than others."""
    rng = np.random.default_rng([bots, seats])
    strengths, quirks = rng.uniform(0, 12, bots), rng.normal(0, 0.5, (bots, bots))

    def scores_at(table):
        scores = strengths[[*table]] + quirks[np.ix_(table, table)].sum(axis=1)
        return scores - scores.mean()

    return scores_at, fields.long_run_ratings(scores_at, bots, seats)


def ranges_hold(bots, seats, max_tables, wildness, seed):
    """Whether every range holds its long-run rank, the share of ratings' intervals that hold, and of pairs apart.

    The best bot is `wildness` times as noisy as the others. That is the hard case, since noise pulls it to a draw.
    """
    scores_at, truth = made_up_field(bots, seats)
    chosen = rated(seats=seats, max_tables=max_tables)
    rows = fields.at_tables(scores_at, bots, chosen, seed, {int(np.argmax(truth)): wildness}).standings
    ranks = {row.bot: 1 + sum(other > truth[int(row.bot)] for other in truth) for row in rows}
    all_hold = all(row.rank_range[0] <= ranks[row.bot] <= row.rank_range[1] for row in rows)
    covered = [row.rating_low <= truth[int(row.bot)] <= row.rating_high for row in rows if row.rating_low is not None]
    return all_hold, np.mean(covered), pairs_apart(rows)


@cache
def large_field(kind, bots):
    """The true lead of each bot over each other.

    `even`: up to 12 chips apart. `class`: most within a few chips, a tenth far behind, and strong cycles.
    `real`: the leads of `simple_class` on real deals, each of its bots entered several times.
    """
    rng = np.random.default_rng(bots)
    if kind == "real":
        result = Lab(simple_class(), rated(), 0).rank()
        names = rng.choice(sorted(result.leads), bots)
        return np.array([[0.0 if a == b else result.leads[a][b].mean for b in names] for a in names])
    strengths, quirks = rng.uniform(0, 12, bots), rng.normal(0, 0.5, (bots, bots))
    if kind == "class":
        strengths, quirks = -rng.exponential(4, bots) - 60 * (rng.random(bots) < 0.1), quirks * 3
    return fields.ladder(strengths) + quirks - quirks.T


def on_a_ladder(kind, bots, seed):
    """The ladder's own tables and ranking, with the noise of real deals on made-up leads."""
    rng, leads, chosen = np.random.default_rng(seed), large_field(kind, bots), rated()
    tally = Tally(chosen, [f"{number:03}" for number in range(bots)])
    tables = ladder_tables(str(seed), chosen, tally.names)
    for one, other in tables:
        scores = leads[int(one), int(other)] / 2 + rng.choice(fields.noise(), chosen.deals)
        tally.add_scores((one, other), 0, np.stack([scores, -scores], axis=1))
    return rank_variant(tally, Plan("v", tuple(tally.names), tuple(map(str, tables)), bots * (bots - 1) // 2, 0))


def ladder_agrees(kind, bots, seed, result=None):
    """Whether all ranges hold the ranks of a full round robin: over endless deals, and played once on other cards.

    Then the share of pairs whose ranges are apart, and the correlation of the two orders.
    """
    rows, leads = (result or on_a_ladder(kind, bots, seed)).standings, large_field(kind, bots)
    luck = np.triu(np.random.default_rng([seed, 1]).normal(0, 2 * fields.noise().std() / 10, leads.shape), 1)
    hold, order = [], [int(row.bot) for row in rows]
    for played in (leads + luck - luck.T, leads):
        ratings = np.tanh(played / 10).sum(axis=1).round(9)[order]
        firsts, lasts = 1 + (ratings > ratings[:, None]).sum(axis=1), (ratings >= ratings[:, None]).sum(axis=1)
        bests, worsts = np.array([row.rank_range for row in rows]).T
        hold.append(bool(((bests <= lasts) & (firsts <= worsts)).all()))
    return hold[1], hold[0], pairs_apart(rows), np.corrcoef(firsts + lasts, range(bots))[0, 1]


def copies_are_put_in_order(bots, seats, max_tables, seed):
    rows = fields.at_tables(lambda table: 0, bots, rated(seats=seats, max_tables=max_tables), seed).standings
    return any(row.rank_range != (1, bots) for row in rows)


def friend_passes_a_better_bot(bots, seats, seed):
    """In a close field, an accomplice hands its friend a little or a lot, and may beat everyone else."""
    rng = np.random.default_rng(seed)
    strengths = rng.uniform(0, rng.choice([2, 10, 30]), bots)
    friend, accomplice = rng.choice(bots, 2, replace=False)
    strengths[accomplice] += rng.choice([0, 30])
    thrown = rng.choice([10, 50, 900])

    def scores_at(table):
        gift = thrown * (friend in table and accomplice in table)
        scores = np.array([strengths[bot] + gift * (int(bot == friend) - int(bot == accomplice)) for bot in table])
        return scores - scores.mean()

    chosen = rated(seats=seats, max_tables=None if seats == 2 else 500)
    found = fields.ranges(fields.at_tables(scores_at, bots, chosen, seed).standings)
    betters = [bot for bot in range(bots) if bot != accomplice and strengths[bot] > strengths[friend]]
    return any(found[friend][1] < found[bot][0] for bot in betters)


def rare_bets_are_covered(max_bet, seed):
    """One bet in 500 is the largest. Both stand at 5, so each chip bet above the least loses the solver's figure."""
    rare = {**stands_at(5), "bet": lambda view: view.max_bet if view.rng.random() < 0.002 else view.min_bet}
    chosen = rated(max_bet=max_bet, chips=max(500, 100 * max_bet))
    solver = bank_round(chosen.rules)
    a_chip = solver.value(solver.player_standing_at(5), solver.bank_standing_at(5))
    rows = Lab({"rare": rare, "plain": stands_at(5)}, chosen, seed).rank().standings
    row = next(row for row in rows if row.bot == "rare")
    return row.low <= 5 * 0.002 * (max_bet - 10) * a_chip <= row.high


def widening(game, totals, seed):
    """How many times as wide the widest grows, of some threshold bots' intervals, by allowing for rare stakes."""
    lab = Lab({str(total): stands_at(total) for total in totals}, rated(game=game), seed)
    tally = Tally(lab.variant, [bot.name for bot in lab.bots])
    for block in lab.blocks():
        tally.add(block)
    plain = Field(len(totals), tally.tables, len(tally.tables))
    rows = rank_variant(tally, lab.schedule.plan).standings
    return max((row.high - row.low) / np.ptp(plain.of(tally.names.index(row.bot)).interval()) for row in rows)
