import json

import numpy as np
import pytest

import arena
from arena.coach.judge.choice import judge_of
from arena.coach.judge.judge import Judge
from arena.coach.review import review_game
from arena.game.rules.cards import INDEX
from arena.game.rules.deck import ShuffledDeck
from arena.game.rules.game import new_games, play_rounds
from arena.game.rules.transcript import Recorder, Stream, Transcript
from arena.game.solver.hint import hint
from arena.game.steps import BETS, CHOOSES, DRAWN, steps_of
from tests.support import BANK, POINTS, Club, stands_at


def written(cards, moves, bets=()):
    """One game. The lot comes first, and makes the last seat the dealer."""
    streams = [INDEX[card] for card in cards.split()], [move == "h" for move in moves], bets
    return Transcript(*(Stream(np.array([len(each)]), np.array(each, dtype=int)) for each in streams))


def played(rules, games=1, hits=None):
    """By seats that toss a coin for each move, and bet anything."""
    rng, state = np.random.default_rng(1), new_games(rules, ShuffledDeck([b"review"], games, rules))
    recorder = Recorder(state)

    def bets(asked):
        return rng.integers(rules.min_bet, state.table.most_bet(state.hand[asked]) + 1)

    list(play_rounds(state, bets, lambda asked: rng.random(len(asked)) < (hits or 0.5)))
    return recorder.transcript()


def test_a_round_worked_out_by_hand():
    """Seat 0 hits on a 7: 12 figures of 39 cards make 10 points. Seat 1 stands on a figure, which cannot be best."""
    rules = arena.make_rules("points", rounds=2, extra_play="none")
    found = review_game(rules, "score", written("1c 2c  7c Jc 5c  6c 6s", "hsss"))
    first, second, *rest = found.decisions
    assert (first.seat, first.round, first.cards, first.did, first.better) == (0, 1, ["7c"], "hit", "stand")
    assert (first.cost, first.error, found.unit) == (pytest.approx(7 - 10 * 12 / 39), 0, "points")
    assert (second.better, [(each.better, each.cost) for each in rest]) == ("hit", [("stand", 0)] * 2)
    bust = next(card for card in found.cards if card.card == "5c")
    assert abs(bust.luck + 10 * 11 / 38) < 1.7 * bust.error < 0.3  # Luck knows that seat 1 has one of the figures.
    assert found.expected[0] == pytest.approx([2 * 4.886165] * 2, abs=0.15) and found.expected[-1] == [6, 6.5]
    assert len(found.expected) == 1 + len(found.cards) + len(found.decisions)


def test_the_bank_game_agrees_with_the_hint_and_the_reference_values():
    rules = arena.make_rules(rounds=1)
    bet, player, bank = review_game(rules, "score", written("1c 2c  3c 2s", "ss", [60]), outlook=False).decisions
    assert (bet.did, bet.better, bet.cost) == (60, 10, pytest.approx(50 * 0.1485, abs=0.01))
    for decision, view in [(player, arena.situation("3c")), (bank, arena.situation("2s", rivals=["?"], is_bank=True))]:
        told = hint(view)
        assert (decision.better, decision.cost) == ("hit", pytest.approx(60 * (told.hit_value - told.stand_value)))


@pytest.mark.parametrize(("seats", "rank_by"), [(2, "score"), (3, "score"), (3, "wins")])
def test_a_decision_is_judged_on_what_its_seat_could_see(seats, rank_by):
    """The bank stands on 5½. Whether the first player has a 5 or a 7 face down must change nothing."""
    rules, lot, others = arena.make_rules(seats=seats, rounds=1), "1s " * (seats - 1) + "2s", "6b" * (seats - 2)
    games = [
        written(f"{lot} {hidden} {others} 5d Jb", "s" * (seats - 1) + "hs", [10] * (seats - 1))
        for hidden in ("5c", "7c")
    ]
    one, other = (review_game(rules, rank_by, game, seats - 1, outlook=False).decisions for game in games)
    assert one == other and [each.seat for each in one] == [seats - 1] * 2


@pytest.mark.parametrize(
    "options", [{"matta": "none", "exact_pays": 2, "show_exact": True}, {"bank_stands_at": 5, "matta": "whole"}, {}]
)
def test_rollouts_agree_with_the_solver(options):
    rules = arena.make_rules(rounds=1, **options)
    steps, judge = steps_of(rules, played(rules, games=12)), judge_of(rules, "score")
    for kind in (BETS, CHOOSES):
        rows = np.flatnonzero(steps.kinds[steps.decided] == kind)
        made = steps.values[steps.decided[rows], None]
        moves = np.full(made.shape, 10) if kind == BETS else 1 - made
        (exact, _), (rolled, errors) = judge.gains(steps, rows, moves, 0), judge.rolled_out(steps, rows, moves, 40_000)
        assert (np.abs(rolled - exact) <= 2 * errors + 0.3).all() and errors.mean() < 0.25 * np.abs(exact).mean()


@pytest.mark.parametrize(
    ("options", "rank_by"),
    [
        ({"seats": 12, "rounds": 1, "matta": "whole", "bank_stands_at": 6}, "score"),
        ({"seats": 3, "rounds": 3, "chips": 20, "bank_passes": "on_reale"}, "score"),
        ({"game": "points", "seats": 3, "rounds": 3}, "wins"),
    ],
)
def test_rollouts_claim_only_what_is_beyond_their_error(options, rank_by, monkeypatch):
    monkeypatch.setattr("arena.coach.review._HANDS_FOR_COSTS", 60_000)
    monkeypatch.setattr("arena.coach.review._HANDS_FOR_LUCK", 20_000)
    rules = arena.make_rules(**options)
    found = review_game(rules, rank_by, played(rules, hits=0.9 if rules.seats == 12 else None))
    mistakes = [each for each in found.decisions if each.better != each.did]
    assert mistakes and all(each.cost > each.error for each in mistakes) and not found.is_exact
    assert sum(each.cost > 0 for each in found.decisions) == len(mistakes)
    assert np.sum(found.expected, axis=1) == pytest.approx(float(rank_by == "wins"), abs=1e-6)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("review"))
    shaky = club.write("shaky.py", "def play(view):\n    return 1 / 0 if view.total == 2 else 'stand'\n")
    variants = {"v": {**POINTS, "rounds": 4}, "bank": {**BANK, "rounds": 2}}
    return club.league([shaky, stands_at(4)], variants, deals=3, limits={"fault_share": 1})


def test_the_command_reviews_one_seat_and_tells_a_fault_from_a_mistake(run):
    game_id = run.stored.games(variant="v", faults=True)[0]["game_id"]
    done = run.club.arena("review", game_id, "--run", run.folder, "--seat", "shaky", "--format", "json")
    found = json.loads(done.stdout)
    assert found["unit"] == "points" and {found["bots"][each["seat"]] for each in found["decisions"]} == {"shaky"}
    assert [each["round"] for each in found["decisions"]] == [1, 2, 3, 4]
    assert [each["is_fault"] for each in found["decisions"]] == [
        each["cards"][0][0] == "2" for each in found["decisions"]
    ]
    text = str(arena.review(game_id, run=run.stored, html=run.folder / "game.html"))
    assert '"better"' in (run.folder / "game.html").read_text(encoding="utf-8")
    assert "stand (fault)" in text and max(map(len, text.split("\n"))) <= 80
    with pytest.raises(arena.ArenaError, match="shaky"):
        arena.review(game_id, run=run.stored, seat="shakey")


def test_a_run_has_a_row_for_each_decision(run):
    rows = run.stored.decisions()
    hands = {(row["game_id"], row["round"], row["seat"]): row for row in run.stored.rounds()}
    for row in rows:
        hand = hands[row["game_id"], row["round"], row["seat"]]
        assert row["role"] == "extra_play" or (hand["cards"].startswith(row["cards"]) and row["bet"] == hand["bet"])
        assert row["bot"] == hand["bot"] and row["rivals"][:1] in ("?", "")
        if row["did"] != "bet":
            assert (row["did"] == "hit") == (row["bot"] == "at-4" and row["total"] < 4)
    assert sum(row["did"] == "bet" for row in rows) == 3 * 2 * 2
    assert {row["role"] for row in rows} >= {"player", "bank", "round"}


def test_by_wins_a_bet_too_small_to_catch_up_costs_the_whole_chance():
    """Seat 0 wins 50 and then loses 100, so it is 100 behind. Only a bet of more than 50 can bring it the lead."""
    rules = arena.make_rules(rounds=3, bank_stands_at=5, bank_passes="never", matta="none", reale_pays=1)
    found = review_game(rules, "wins", written("1c 2c  7c 5c  5c 7c  7c 5c", "sss", [50, 100, 10]))
    bet, stand = found.decisions[-2:]
    assert (found.unit, bet.did, bet.better, stand.cost) == ("wins", 10, 51, 0)
    assert bet.cost == pytest.approx((1 + arena.solve(rule=rules.options()).value) / 2)
    assert found.expected[bet.step - 1][0] == pytest.approx(bet.cost) and found.expected[bet.step] == [0, 1]


@pytest.mark.parametrize("options", [{"game": "points", "rounds": 2}, {"rounds": 2, "bank_stands_at": 5}])
def test_by_wins_rollouts_agree_with_the_table(options):
    rules = arena.make_rules(**options)
    games, judge = played(rules, games=6), judge_of(rules, "wins")
    for game in range(6):
        steps = steps_of(rules, games.of_games([game]))
        (exact, luck, _), (rolled, _, _) = judge.outlook(steps, 0), Judge.outlook(judge, steps, 20_000)
        ends = [0, *np.flatnonzero(np.diff(steps.rounds, append=0)) + 1]
        assert exact[ends] == pytest.approx(rolled[ends], abs=0.07) and luck.any()
        for step in np.flatnonzero((steps.kinds == DRAWN) & (steps.seats == steps.dealers[0, steps.rounds - 1])):
            assert exact[step + 1] == pytest.approx(rolled[step + 1], abs=0.07)
