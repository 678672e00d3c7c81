import runpy

import pytest

import arena
from arena.coach.check import advice
from arena.runner.bot import Bot, Fault
from arena.runner.host import loader as blocked
from tests.support import BANK, FIXTURES, HOUSE, speaker, stands_at

NASH = pytest.param("nash", marks=pytest.mark.slow)  # Each step's rules must be solved for it.


@pytest.mark.parametrize("bot", [*sorted(path.stem for path in HOUSE.glob("[!_]*.py")), NASH])
def test_the_house_bots_pass(bot):
    said = str(arena.check(HOUSE / bot if bot == "nash" else HOUSE / f"{bot}.py"))
    assert said.count("  ok  ") == 9
    assert "Warning" not in said


@pytest.mark.parametrize(
    ("weakness", "step"),
    [
        ("view.game == 'points'", "the points game"),
        ("view.is_extra_play", "extra plays"),
        ("view.is_bank", "the bank game, as the bank"),
        ("view.game == 'bank' and not view.is_bank", "the bank game, as a player"),
        ("view.cards[0].is_matta", "the matta"),
        ("0 < view.max_bet < 20", "few chips left"),
        ("len(view.seats) == 12", "a full table at the bank game"),
    ],
)
def test_each_kind_of_situation_is_tried(club, weakness, step):
    line = f"assert not ({weakness})"
    bot = club.write("weak.py", f"def play(view):\n    {line}\n    return 'hit' if view.total < 5 else 'stand'")
    check = arena.check(bot)
    said = str(check)
    assert said.split("FAILED  ")[1].startswith(f"{step}\n    error: weak.py, line 2")
    assert all(words in said for words in (line, "situation: play:", "What to change:"))
    assert eval(weakness, {"view": eval(next(step.call for step in check.steps if step.fault))})


@pytest.mark.parametrize(
    ("bot", "words"),
    [
        ("no_play", "What to change: Define it"),
        ("missing_import", "Import only what is installed"),
        ("sleeps", 'File "sleeps.py", line 5 in play'),
        ("calls_exit", "do not end the process"),
        ("reads_input", "remove input()"),
    ],
)
def test_a_failure_says_what_to_change(bot, words):
    check = arena.check(FIXTURES / f"broken/{bot}.py", variant={"game": "points"})
    assert not check.passed and words in str(check)


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("time.sleep(0.004); return 'stand'", "is slow"),
        ("return 'hit' if os.urandom(1)[0] % 2 else 'stand'", "not reproducible"),
    ],
)
def test_warnings_do_not_fail_a_bot(club, body, warning):
    club.write("odd.py", f"import os, time\ndef play(view): {body}")
    config = club.config([], {"v": {"game": "points"}}, limits={"average_seconds": 0.002})
    assert warning in club.arena("check", "odd.py", "--config", config).stdout


def test_a_config_gives_its_variants_and_its_command_bots(club):
    config = club.config([speaker("honest"), stands_at(5)], {"short": {**BANK, "rounds": 3}})
    said = club.arena("check", "honest", "--config", config).stdout
    assert "ok      the variant short" in said
    assert "points game" not in said
    assert "'short'?" in club.arena("check", "honest", "--config", config, "--variant", "shirt", status=2).stderr


ONLY_ANY = """
    def play(view):
        if len(view.cards) > 1 and any(card.is_matta for card in view.cards):
            assert view.total == 7.5
        return "hit" if view.total < 5 else "stand"
"""


def test_only_the_leagues_own_rules_can_refuse_and_a_failure_names_them(club):
    bot = club.write("mine.py", ONLY_ANY)
    assert arena.check(bot, config=club.config([], {"v": BANK})).passed
    config = club.config([], {"v": {**BANK, "matta": "whole"}})
    said = club.arena("check", bot, "--config", config, status=1).stdout
    assert "The rules: bank game, 2 seats, 10 rounds, matta: whole" in said
    view = eval(said.split("To test it: view = ")[1].split("\n")[0])
    with pytest.raises(AssertionError):
        runpy.run_path(bot)["play"](view)


@pytest.mark.parametrize(
    ("weakness", "variant", "passes"),
    [
        ("view.max_bet < 20", BANK, False),
        ("view.max_bet < 20", {**BANK, "chips": 5000}, True),
        ("view.is_bank", {**BANK, "seats": 12, "bank_passes": "never", "rounds": 2}, False),
        ("view.is_extra_play", {"game": "points", "seats": 8, "rounds": 8}, False),
    ],
)
def test_a_leagues_rare_situations_are_tried_under_its_rules(club, weakness, variant, passes):
    bot = club.write("weak.py", f"def play(view):\n    assert not ({weakness})\n    return 'hit'")
    assert arena.check(bot, config=club.config([], {"v": variant})).passed == passes


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("%matplotlib inline\ndef play(view): return 'hit'", "only in a notebook"),
        ("!pip install numpy\ndef play(view): return 'hit'", "only in a notebook"),
        ("get_ipython().run_line_magic('time', '')\ndef play(view): return 'hit'", "only in a notebook"),
        ("def play(view):\n    return 5 % \n", "Correct that line"),
        ("LIMIT = 1 / 0\ndef play(view): return 'hit'", None),
        ("import ctypes\ndef play(view): ctypes.string_at(0)", None),
    ],
)
def test_advice_fits_the_cause_or_is_left_out(club, source, words):
    step = arena.check(club.write("mine.py", source), variant={"game": "points"}).steps[0]
    assert not step.passed
    assert step.advice is None if words is None else words in step.advice


@pytest.mark.parametrize(
    ("bot", "fault"),
    [
        (Bot("b", "", "", command=("./run.sh",)), Fault("crash", "the bot exited with status 1: Error", game=3)),
        (Bot("b", "", "", command=("java",)), Fault("error", "there is no program 'java' on the PATH")),
        (Bot("b", "", ""), Fault("error", f"PermissionError: [Errno 1]. {blocked.PROCESS}", game=3)),
    ],
)
def test_a_message_that_names_its_cause_gets_no_advice(bot, fault):
    assert advice(bot, fault) is None
