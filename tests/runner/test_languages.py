"""Command bots and the portable path."""

import json
import shutil
import subprocess

import pytest

from tests.runner.matches import match, speaking, standing_at
from tests.support import BANK, HOUSE, POINTS, stands_at

BOTH = {"bank": BANK, "points": POINTS}


def assert_exact_tie(run, bot):
    """Two bots that play alike come out level only if every view and answer got across."""
    for variant in BOTH:
        ours, theirs = run.standings(variant)[bot], run.standings(variant)["at-4"]
        assert {**ours, "bot": ""} == {**theirs, "bot": ""}
        assert ours["games"] > 0


@pytest.mark.parametrize("mode", ["honest", "one-by-one"])
@pytest.mark.parametrize("game", BOTH)
def test_a_command_bot_plays_like_its_python_twin(mode, game):
    command = speaking(mode, transport="zmq", params={"stand_at": 4})
    ours, twins = (match(bot, game=game, deals=600 if mode == "honest" else 9) for bot in (command, standing_at(4)))
    assert ours.seats[0].faults == 0
    assert ours.transcript == twins.transcript


def test_the_messages_have_their_documented_fields():
    log = match(speaking("shows", transport="zmq"), game="bank").logs[0]
    messages = {message["type"]: message for message in map(json.loads, log.splitlines())}
    assert set(messages) == {"start", "bet", "play", "round_over"}
    page = (HOUSE.parent / "docs/reference/protocol.md").read_text(encoding="utf-8")
    view = messages["round_over"]["views"][0]
    fields = {*messages["start"], *messages["play"], *view, *view["seats"][0]}
    assert len(fields) > 25
    assert [field for field in fields if f"`{field}`" not in page and f'"{field}"' not in page] == []


@pytest.fixture(scope="module")
def node_bot(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("Node.js and npm are not installed")
    folder = tmp_path_factory.mktemp("node") / "bot"
    shutil.copytree(HOUSE / "_node", folder)
    command = ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline"]
    if (done := subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)).returncode:
        pytest.skip(f"npm cannot install zeromq: {done.stderr[-300:]}")
    return {"command": ["node", "bot.js"], "dir": str(folder), "name": "node-bot", "params": {"stand_at": 4}}


@pytest.mark.slow
@pytest.mark.parametrize("portable", ["0", "1"])
def test_the_javascript_example_plays_a_league(club, node_bot, portable):
    run = club.run(club.config([node_bot, stands_at(4)], BOTH), env={"ARENA_PORTABLE": portable})
    assert run.reasons() == {}
    assert_exact_tie(run, "node-bot")


def test_the_portable_path_gives_the_same_league(club):
    club.write(
        "where.py",
        """
        import os, random
        print(os.environ["ARENA_ADDRESS"][:3])
        def play(view): return random.choice(["hit", "stand"])
        """,
    )
    config = club.config(["where.py", HOUSE / "random.py"], BOTH)
    fast, portable = (club.run(config, env={"ARENA_PORTABLE": value}) for value in "01")
    assert "ipc" in fast.log("where.log")
    assert "tcp" in portable.log("where.log")
    assert fast.results == portable.results
    assert fast.export() == portable.export()
