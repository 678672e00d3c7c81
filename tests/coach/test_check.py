import pytest

from tests.support import BANK, FIXTURES, HOUSE, speaker, stands_at


@pytest.mark.parametrize("bot", sorted(path.stem for path in HOUSE.iterdir() if not path.name.startswith("_")))
def test_the_house_bots_pass(club, bot):
    said = club.arena("check", bot).stdout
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
        ("0 < view.max_bet < 20", "a short stack"),
        ("len(view.seats) == 12", "a full table at the bank game"),
    ],
)
def test_each_kind_of_situation_is_tried(club, weakness, step):
    line = f"assert not ({weakness})"
    club.write("weak.py", f"def play(view):\n    {line}\n    return 'hit' if view.total < 5 else 'stand'")
    said = club.arena("check", "weak.py", status=1).stdout
    assert said.split("FAILED  ")[1].startswith(f"{step}\n    error: weak.py, line 2")
    assert all(words in said for words in (line, "situation: play:", "What to change:"))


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
def test_a_failure_says_what_to_change(club, bot, words):
    assert words in club.arena("check", FIXTURES / f"broken/{bot}.py", status=1).stdout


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
