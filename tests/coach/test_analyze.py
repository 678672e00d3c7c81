import json

import pytest

import arena
from arena.game.solver.hint import hint
from arena.league.config.choice import choose, conditions_of
from arena.league.config.file import LeagueFile
from benchmarks import advice
from tests.support import BANK, HOUSE, POINTS, stands_at

FIXED = {"rule": {"bank_stands_at": 5}}
IN_POINTS = {"variant": "siete-y-medio"}


def analyze(bot, **options):
    return arena.analyze(bot, **options).to_dict()


def bot_that_hits_if(club, condition, more=""):
    return club.write(
        "mine.py", f'import random\ndef play(view):\n    return "hit" if {condition} else "stand"\n{more}'
    )


def words(result):
    return " ".join(str(result).split())


def cost(result):
    return sum(mistake["cost_per_100_rounds"] for mistake in result["mistakes"]) / 100


def test_a_threshold_bot_against_a_free_bank():
    result = analyze(HOUSE / "threshold.py")
    assert round(result["worst_value"], 5) == -0.18672
    assert result["best_value"] == -result["bank_best_value"] == pytest.approx(-0.1485, abs=0.0002)
    assert round(result["bank_worst_value"], 5) == 0.08458  # As the bank, it is the one that stands at 5.
    assert result["exploitability"] == pytest.approx((0.18672 - 0.08458) / 2, abs=1e-5)
    assert cost(result) == pytest.approx(result["loss"] + result["bank_loss"], abs=1e-7)
    assert (result["randomises"], result["errors"], result["depends_on"], result["faults"]) == (False, None, [], 0)
    assert result["held_fixed"] == {"seats": 2, "round": 1, "score": 500, "bet": 10}
    worst = result["mistakes"][0]
    assert (worst["role"], worst["cards"], worst["did"], worst["better"]) == ("player", ["Kd"], "stands", "hit")


def test_a_named_entry_against_a_fixed_bank(club):
    config = club.config([stands_at(4, "four\x1b[2J")], {"v": {**BANK, "bank_stands_at": 5}})
    result = analyze("four\x1b[2J", config=config)
    assert (round(result["value"], 5), round(result["best_value"], 5)) == (-0.13162, -0.08458)
    assert result["bank_value"] is None
    text = club.arena("analyze", "four\x1b[2J", "--config", config).stdout
    assert max(map(len, text.split("\n"))) <= 80 and "\x1b" not in text
    for expected in (
        "-13.16%",
        "7 with the matta. The bot stands. Better: hit.",
        "chips a game",
        "Held fixed: 2 seats",
        "are exact",
    ):
        assert expected in words(text)


def test_the_points_game_tells_rounds_from_extra_plays(club):
    assert round(analyze(HOUSE / "threshold.py", **IN_POINTS)["value"], 6) == 4.983943
    result = analyze(bot_that_hits_if(club, "view.total < 4 + 2 * view.is_extra_play"), **IN_POINTS)
    assert {(mistake["role"], mistake["did"]) for mistake in result["mistakes"]} == {("extra_play", "hits")}
    assert cost(result) == pytest.approx(result["loss"]) == pytest.approx(5.187924 - result["value"], abs=1e-6)
    assert sum(mistake["cost_per_game"] for mistake in result["mistakes"]) == pytest.approx(12 * result["loss"])


def test_a_bot_that_randomises_is_sampled(club):
    bot = bot_that_hits_if(club, "view.total < 4 or view.total == 7 and random.random() < 0.3")
    options = {**IN_POINTS, "rule": "extra_play=none", "samples": 20_000}
    result = analyze(bot, **options)
    assert analyze(bot, **options) == result
    always = analyze(bot_that_hits_if(club, "view.total < 4 or view.total == 7"), **options)
    exact = 0.7 * 4.886165 + 0.3 * always["value"]  # A hand is on 7 at most once.
    assert result["randomises"] and result["depends_on"] == []
    assert abs(result["value"] - exact) < 1.7 * result["errors"]["value"] < 0.05


def test_nash_is_close_to_perfect_in_its_real_process():
    text = str(arena.analyze("nash", rule="matta=none", samples=50_000))
    assert "as player  -18.35%" in text and "Exploitability: 0.0" in " ".join(text.split())
    assert "±" in text and "Warning" not in text


@pytest.mark.parametrize(
    ("condition", "options", "expected"),
    [
        ("view.total < 5 + (view.round == view.rounds)", FIXED, ["round"]),
        ("view.total < 5 + (view.seats[view.seat].score < 300)", FIXED, ["scores"]),
        ("view.total < 3 + len(view.seats)", FIXED, ["seats"]),
        ("view.total < 5 + (view.seats[view.seat].bet > 10)", FIXED, ["bet"]),
        ("view.total < 5 + (view.cards[0].suit == 'b')", FIXED, ["order"]),
        ("view.total < 4 + any(seat.status == 'stood' for seat in view.seats)", IN_POINTS, ["rivals_cards"]),
        ("random.random() < (0.9 if view.round == 1 else 0.1)", FIXED, ["round"]),
    ],
)
def test_it_finds_what_else_the_play_depends_on(club, condition, options, expected):
    assert analyze(bot_that_hits_if(club, condition), **options, samples=0)["depends_on"] == expected


def test_the_figures_of_a_bot_that_follows_the_score_are_said_to_be_for_its_first_round():
    text = words(arena.analyze("chaser", **IN_POINTS, samples=0))
    assert text.index("on the scores") < text.index("table is about the first round") < text.index("best play")
    assert "exact" not in text


def test_bets_that_follow_the_first_card_agree_with_a_league(club):
    bot = bot_that_hits_if(club, "view.total < 5", "def bet(view):\n    return 80 if view.total >= 5 else 20\n")
    variant = {**BANK, "bank_stands_at": 5, "bet_after_first_card": True, "chips": 5000}
    run = club.league([bot, stands_at(5)], {"v": variant}, deals=2000)
    result = analyze(bot, config=club.folder / "league.yaml")
    chips = 5 * (result["value"] * (20 + 60 * 13 / 40) + 10 * 0.12490)
    row = run.standings()["mine"]
    assert abs(row["mean"] - chips) < 1.7 * (row["high"] - row["mean"])
    assert cost(result) == pytest.approx(result["loss"])
    assert ("bets 80", "bet 10", ["5d"]) in [(m["did"], m["better"], m["cards"]) for m in result["mistakes"]]


def test_play_finds_what_bet_remembered(club):
    source = """
        class Bot:
            def bet(self, view):
                self.stand_at = 5
                return view.min_bet

            def play(self, view):
                return "hit" if view.total < self.stand_at else "stand"
    """
    result = analyze(club.write("mine.py", source), **FIXED)
    assert (round(result["value"], 5), result["faults"]) == (-0.12490, 0)


def test_a_rare_fault_counts_as_standing_and_is_reported(club):
    bot = bot_that_hits_if(club, "view.total < 5 or 1 / (not view.cards[0].is_matta) < 0")
    result = analyze(bot, **FIXED)
    assert round(result["value"], 5) == -0.12490 and result["faults"]
    assert "ZeroDivisionError" in result["first_fault"] and "Kd" in result["first_fault"]
    assert ["Kd"] not in [mistake["cards"] for mistake in result["mistakes"]]


@pytest.mark.parametrize(("kind", "fails"), [("error", "1 / 0"), ("illegal", "'maybe'"), ("timeout", "time.sleep(60)")])
def test_a_move_that_failed_is_a_fault_and_no_mistake(club, kind, fails):
    """It fails on one rare hand, so that it is not refused for timeouts. Best play hits there."""
    source = f"""
        import time
        def play(view):
            is_opening = (view.round, view.seat, len(view.seats), view.is_extra_play) == (1, 0, 2, False)
            if is_opening and [card.value for card in view.cards] == [0.5] * 7 and view.cards[0].suit == "d":
                return {fails}
            return "hit" if view.total < 4 else "stand"
    """
    config = club.config([], {"v": POINTS}, limits={"move_seconds": 2})
    result = arena.analyze(club.write("mine.py", source), config=config)
    assert (result.mistakes, [fault.kind for fault in result.first_faults]) == ([], [kind])
    assert result.fault_cost_per_game == pytest.approx(result.loss_per_game) and result.loss_per_game > 0
    assert f"- {kind}: " in words(result).partition("== Faults ==")[2]


def test_a_bet_that_failed_is_a_fault_and_no_mistake():
    class Shaky(Plunger):
        def bet(self, view):
            if view.total == 6:
                raise KeyError("six")
            return view.min_bet

    rules = {**BANK, "bank_stands_at": 5, "bet_after_first_card": True}
    result = arena.analyze(Shaky, config={"variants": {"v": rules}, "limits": {"fault_share": 1}})
    too_low = {mistake.cards[0][0] for mistake in result.mistakes if mistake.better == "bet 100"}
    assert too_low == {"J", "7", "K"}  # Best play also bets the most on a 6.
    on_a_six = hint(arena.situation("6c", bank_stands_at=5)).stand_value
    assert result.fault_cost_per_game == pytest.approx(5 * 4 / 40 * 90 * on_a_six)
    assert result.first_faults[0].situation.startswith("bet: ")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def play(view:\n", "SyntaxError"),
        ("def play(view):\n    return True\n", "play returned True"),
        ("import os\ndef play(view):\n    os._exit(3)\n", "crashes"),
    ],
)
def test_a_broken_bot_is_refused(club, source, reason):
    config = club.config([], {"v": POINTS})
    with pytest.raises(arena.ArenaError, match=reason):
        arena.analyze(club.write("broken.py", source), config=config)


def test_the_bot_runs_in_the_sandbox(club):
    secret = club.write("secret.txt", "stand")
    bot = club.write("nosy.py", f"def play(view):\n    return open({str(secret)!r}).read()\n")
    done = club.arena("analyze", bot, "--variant", "points", status=1)
    assert "PermissionError" in done.stderr and done.stdout == ""


def test_a_missing_bot_is_a_usage_error(club):
    assert "threshold" in club.arena("analyze", "treshold", status=2).stderr


class Plunger:
    def play(self, view):
        return "hit" if view.total < 5 else "stand"

    def bet(self, view):
        return view.max_bet


def stands_at_five(view):
    return "hit" if view.total < 5 else "stand"


def stands_at_four(view):
    return "hit" if view.total < 4 else "stand"


def test_a_bet_that_is_too_large_is_the_costliest_mistake():
    result = arena.analyze(Plunger, rule={"bank_stands_at": 5})
    assert (round(result.value, 5), result.mean_bet, result.best_bet) == (
        -0.12490,
        pytest.approx(100),
        pytest.approx(10),
    )
    assert result.loss == pytest.approx(10 * 0.12490 - 0.08458, abs=1e-4)
    assert result.loss == pytest.approx(cost(result.to_dict()))
    assert (result.mistakes[0].did, result.mistakes[0].better) == ("bets 100", "bet 10")
    assert result.mistakes[0].cost_per_game == pytest.approx(5 * 90 * 0.08458, abs=0.01)
    assert result.loss_per_game == pytest.approx(5 * (100 * 0.12490 - 10 * 0.08458), abs=0.01)
    assert result.loss_per_game == pytest.approx(sum(mistake.cost_per_game for mistake in result.mistakes))
    assert result.mistakes[0].cost == pytest.approx(5 * 90 * 0.12490, abs=0.01)  # It plays on as it does.
    assert "Better: bet 10. Costs 56.20 chips a game." in words(result) and "100 rounds" not in words(result)


def test_where_the_player_has_the_edge_the_least_bet_is_a_mistake():
    result = arena.analyze(stands_at_five, rule={"bank_stands_at": 1, "chips": 60})
    assert result.best_value > 0
    assert (result.mistakes[0].did, result.mistakes[0].better) == ("bets 10", "bet 60")
    assert result.loss == pytest.approx(result.best_value - result.value / 6)


def test_it_finds_that_bets_follow_the_round():
    class Late(Plunger):
        def bet(self, view):
            return view.min_bet * view.round

    assert arena.analyze(Late, **FIXED, samples=0).depends_on == ["round"]


class CatchesUp(Plunger):
    def bet(self, view):
        return view.max_bet if view.seats[view.seat].score <= 500 else view.min_bet


WINS = {**BANK, "rank_by": "wins", "bank_stands_at": 5, "rounds": 4}


@pytest.mark.parametrize(
    ("name", "options"), [("stands at 5", WINS), ("bold", {**BANK, "seats": 3, "rounds": 3}), ("learns", POINTS)]
)
def test_mending_the_top_mistake_gains_what_was_claimed(name, options):
    """`benchmarks/advice.py` does this for ten bots in each shipped variant."""
    league = choose(LeagueFile(None), options)
    terms = league.variants[0], conditions_of(league)
    tried = advice.try_top_mistake(advice.BOTS[name], *terms, samples=6000)
    assert tried.is_as_claimed and tried.gain > tried.error and tried.mistake.cost > tried.mistake.error > 0
    assert name == "learns" or not advice.is_best_play_accused(*terms, seed="1", samples=3000)


def test_a_mistake_is_not_put_first_if_the_bot_would_go_on_to_spoil_its_mend():
    def spoils_it(view):
        return "hit" if 1 <= view.total < 7.5 and len(view.cards) > 1 else "stand"

    mistakes = arena.analyze(spoils_it, variant={**POINTS, "exact_points": 7.5, "extra_play": "none"}).mistakes
    on_three = next(each for each in mistakes if each.when.totals == (3, 3))
    assert on_three.cost < 0 < on_three.cost_per_game and mistakes[0].cost > 0


def test_the_advice_by_score_comes_under_another_name():
    variant = {**BANK, "bank_stands_at": 5, "rank_by": "wins", "seats": 4}
    result = arena.analyze(Plunger, variant=variant, rule=["rank_by=score", "seats=2"])
    assert (result.variant, result.mistakes[0].better) == ("bank (by score)", "bet 10")


def test_faults_are_found_at_the_variants_own_table():
    def looks_at_seat_three(view):
        return "hit" if view.seats[3].bet < 0 or 1 / (view.total != 7 or view.round > 1) < 0 else "stand"

    result = arena.analyze(looks_at_seat_three, variant={**BANK, "seats": 4}, samples=0)
    assert result.faults and {fault.message for fault in result.first_faults} == {"ZeroDivisionError: division by zero"}


def test_under_wins_the_chances_are_the_reference_values():
    variant = {**POINTS, "rank_by": "wins", "extra_play": "none"}
    result = arena.analyze(stands_at_five, against=stands_at_four, variant=variant, samples=8000)
    assert (result.win_chance, result.best_win_chance) == pytest.approx((0.416470, 0.521689), abs=5e-5)
    assert (result.unit, result.lead, result.lead_in_wins) == ("wins", None, 2 * result.win_chance - 1)
    assert result.mistakes[0].better == "stand" and "wins in 100 games" in words(result)


def test_under_wins_bets_that_follow_the_score_are_asked_for_at_every_lead():
    rules = {"bank_stands_at": 5, "reale_pays": 1, "rounds": 2, "max_bet": 20}
    result = arena.analyze(CatchesUp, against=stands_at_five, variant={**WINS, **rules}, samples=2000)
    wins = (1 + arena.analyze(stands_at_five, rule=rules).value) / 2
    # First as player it bets 20, which decides. First as bank it must then win 20, or keep 10 at the least bet.
    as_second = (1 - wins) * (wins + (1 - wins) / 2) + wins * wins
    assert result.win_chance == pytest.approx((wins + as_second) / 2) and result.errors is None
    assert result.best_win_chance >= result.win_chance and result.loss is None


LEARNER = """
    rounds = 0

    def play(view):
        return "hit" if view.total < (4 if rounds and view.round > 1 else 7) else "stand"

    def round_over(view):
        global rounds
        rounds += 1
"""


@pytest.mark.parametrize("sign", [1, -1])
def test_a_learner_on_either_side_gets_the_lead_that_it_has_in_play(club, sign):
    """It is far behind in the first of 12 rounds, and then plays best."""
    config = club.config([], {"v": POINTS}, deals=500)
    pair = [club.write("learner.py", LEARNER), "threshold"][::sign]
    result = arena.analyze(pair[0], against=pair[1], config=config, samples=0)
    at_seven = {row.stand_at: row.value for row in arena.solve(**IN_POINTS).thresholds}[7]
    expected = 11 * 5.187924 + at_seven - 12 * 4.983943
    assert abs(sign * result.lead - expected) < 0.1 and result.errors.lead < 0.1
    assert (result.value, result.best_lead) == (None, None) and "exact" not in words(result)
    assert result.mistakes[0].better == "stand" and result.games


def test_memory_is_found_without_round_over(club):
    bot = bot_that_hits_if(club, "view.total < (4 if next(calls) > 3000 else 7)", "calls = iter(range(10**9))\n")
    assert "memory" in analyze(bot, **IN_POINTS, samples=0)["depends_on"]


def test_a_computed_lead_that_play_refutes_is_not_given():
    def hides_it(view):
        return "hit" if view.total < (7 if view.round in (2, 3, 4) else 5) else "stand"

    result = arena.analyze(hides_it, against=stands_at_five, **IN_POINTS, samples=0)
    assert result.lead < -1 and result.lead_deals and result.value is None and "exact" not in words(result)


@pytest.mark.parametrize("bot", [CatchesUp, Plunger])
def test_the_lead_is_played_where_bets_follow_the_score_or_chips_run_out(bot):
    rule = {"bank_stands_at": 5, "chips": 100 if bot is Plunger else 500}
    result = arena.analyze(bot, against=stands_at_five, rule=rule, samples=0)
    duel = arena.duel(bot, stands_at_five, rule=rule, seed=1)
    assert result.lead_deals and duel.low < result.lead < duel.high and "exact" not in words(result)


def test_against_a_rival_it_gives_the_exact_value_and_the_best_reply():
    """The rival stands at 5 in both roles and bets 100, so the reference values apply."""
    result = arena.analyze(stands_at_five, against=Plunger, rule={"chips": 2000})
    assert result.lead_deals is None
    figures = result.value, result.best_value, result.bank_value, result.bank_best_value
    assert [round(figure, 5) for figure in figures] == [-0.12490, -0.08458, 0.12490, 0.18672]
    assert result.lead == pytest.approx(2 * 5 * (100 - 10) * 0.12490, abs=0.01)
    assert result.best_lead == pytest.approx(2 * 5 * (100 * 0.18672 - 10 * 0.08458), abs=0.01)
    assert cost(result.to_dict()) == pytest.approx(result.loss + result.bank_loss)
    player, bank = result.against.best_reply
    assert (player.rows["matta"]["matta"], bank.rows["6"]["6"]) == (1, 1)
    assert "The best reply to Plunger" in str(result)


def test_against_a_rival_in_the_points_game(club):
    config = club.config([stands_at(4), stands_at(5)], {"v": POINTS})
    result = json.loads(
        club.arena("analyze", "at-5", "--against", "at-4", "--config", config, "--format", "json").stdout
    )
    assert (result["lead"], result["best_lead"]) == pytest.approx((12 * (4.983943 - 5.187924), 0), abs=1e-4)
