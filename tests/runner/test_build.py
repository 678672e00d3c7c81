"""The build step of bot.yaml, and the starter bots."""

import json
import re
import shutil

import pytest

import arena
from arena.runner import build, sandbox
from arena.runner.snapshot import take_snapshot
from tests.runner.matches import match, start
from tests.support import BANK, FIXTURES, HOUSE, POINTS, PYTHON, stands_at

PROGRAMS = {"c": "gcc", "java": "javac", "javascript": "node"}
confined = pytest.mark.skipif(bool(sandbox.check("auto")), reason="this machine has no full sandbox")


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def building(club, script, command=(PYTHON, "speaker.py", "honest"), name="bot"):
    club.write(f"{name}/speaker.py", (FIXTURES / "raw/speaker.py").read_bytes())
    manifest = json.dumps({"build": ["sh", "-c", script], "command": command})
    return club.write(f"{name}/bot.yaml", manifest).parent


@pytest.mark.parametrize("language", PROGRAMS)
def test_a_starter_makes_the_same_moves_as_python_on_the_same_cards(tmp_path, language):
    needs(PROGRAMS[language])
    folder = arena.init(tmp_path, language=language) / "my_bot"
    assert sum(len(file.read_text().splitlines()) for file in folder.iterdir()) <= 60
    for game, params in (("bank", {"stand_at": 5}), ("points", {"stand_at": 3.5})):
        bots = [take_snapshot(path, params=params) for path in (folder, HOUSE / "threshold.py")]
        starter, python = (match(bot, game=game, deals=300, rounds=2) for bot in bots)
        assert starter.seats[0].first_faults == []
        assert starter.transcript == python.transcript
        assert starter.logs[0] == b""


def test_init_keeps_a_starter_of_another_language(club):
    assert "arena check my_bot\n" in club.arena("init", "--language", "C").stdout
    arena.init(club.folder, language="java")
    assert sorted(path.name for path in (club.folder / "my_bot").iterdir()) == ["bot.c", "bot.yaml"]
    with pytest.raises(arena.ArenaError, match="Did you mean 'javascript'"):
        arena.init(club.folder, language="javascrip")


def test_a_compile_error_reaches_the_author(club):
    needs("gcc")
    folder = arena.init(club.folder, language="c") / "my_bot"
    (folder / "bot.c").write_text("int main(void) {\n    return stand_at;\n}\n")
    (fault,) = start(take_snapshot(folder)).record.first_faults
    assert fault.message.startswith("the build exited with status 1: bot.c:2:12: error:")
    assert "return stand_at;" in fault.trace


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("Missing", "Could not find or load main class Missing"),
        ("-Xms4g, Missing", "commit_memory.*Not enough space"),
        ("-Xmx1k, Missing", "Error occurred during initialization of VM: Too small maximum heap"),
    ],
)
def test_an_error_of_the_jvm_is_the_cause(club, arguments, cause):
    needs("java")
    folder = club.write("bot/bot.yaml", f"command: [java, {arguments}]").parent
    assert re.search(cause, start(take_snapshot(folder)).record.disqualified_for)


def test_the_jvm_sizes_itself_by_memory_mb_and_not_by_the_host(club):
    needs("java")
    folder = club.write("bot/bot.yaml", "command: [java, -XX:+PrintCommandLineFlags, Missing]").parent
    log = start(take_snapshot(folder), limits={"memory_mb": 512}).log.decode()
    assert int(re.search(r"InitialHeapSize=(\d+)", log)[1]) == 512 * 2**20 // 64


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("while :; do :; done", "the build did not end within 1 s"),
        ("sleep 99", "the build did not end within 1 s"),
        ("yes", "the build did not end within 1 s"),
        ("for n in 1 2 3; do truncate -s 30M $n; done", "the build filled its scratch folder"),
        (f"{PYTHON} -c 'bytearray(3 << 30)'", "MemoryError"),
        pytest.param("cat {secret} >loot", "secret: Permission denied", marks=confined),
        pytest.param("echo >{secret}", "secret: Permission denied", marks=confined),
    ],
)
def test_a_build_is_held_to_its_limits(club, monkeypatch, script, cause):
    monkeypatch.setattr(build, "SECONDS", 1)
    secret = club.write("secret", "the seed")
    record = start(take_snapshot(building(club, script.format(secret=secret)))).record
    assert cause in record.disqualified_for
    assert len(record.first_faults[0].trace) <= 4000
    assert secret.read_text() == "the seed"


@confined
@pytest.mark.parametrize("command", [["./loot"], ["sh", "-c", "cat loot >&2"]])
def test_a_link_that_a_build_makes_opens_nothing_up(club, command):
    secret = club.write("secret", "#!/bin/sh\necho the seed >&2")
    secret.chmod(0o700)
    player = start(take_snapshot(building(club, f"ln -s {secret} loot", command)))
    assert "Permission denied" in player.record.disqualified_for
    assert b"the seed" not in player.log
    assert secret.stat().st_mode & 0o777 == 0o700


def test_a_league_builds_each_bot_once_and_a_broken_one_stops_no_one(club):
    script = f"cat stamp >&2; exec {PYTHON} speaker.py honest"
    building(club, "sleep 0.3; date +%N >stamp", ["sh", "-c", script], name="bots/stamped")
    building(club, "echo error: no good; exit 2", name="bots/unbuilt")
    club.write("bots/typo/bot.yaml", "comand: [x]")
    club.write("bots/linked/bot.py", "")
    (club.folder / "bots/linked/data").symlink_to(club.write("secret", ""))
    organisers = {"command": [PYTHON, "speaker.py", "honest"], "dir": "bots/unbuilt", "transport": "stdio"}
    bots = ["bots/*", {**organisers, "name": "listed"}, stands_at(4)]
    run = club.play(club.config(bots, {"bank": BANK, "points": POINTS}, deals=2), jobs=2)
    assert run.reasons() == {
        "unbuilt": "cannot start: the build exited with status 2: error: no good",
        "typo": "cannot start: bot.yaml, line 1: unknown key 'comand'. Did you mean 'command'?",
        "linked": "cannot start: data is a link to a folder, or out of the bot's folder. Copy the files in.",
    }
    assert set(run.standings("bank")) == {"stamped", "listed", "at-4"}
    stamps = [line for line in run.log("stamped.log").splitlines() if line.isdigit()]
    assert (len(stamps) >= 8, len(set(stamps))) == (True, 1)
    assert club.play(run.folder / "config.yaml").results == run.results


def test_a_folder_with_a_manifest_goes_through_every_job(club):
    needs("gcc")
    folder = arena.init(club.folder, language="c") / "my_bot"
    submitted = arena.submit(folder, name="ana", to=club.folder / "entries", variant="points")
    assert sorted(path.name for path in submitted.iterdir()) == ["bot.c", "bot.yaml"]
    twin = stands_at(5)
    assert arena.duel(submitted, twin, variant="points", max_deals=200, jobs=1).to_dict()["lead"] == 0
    in_c, in_python = (arena.analyze(bot, variant="points", samples=2000).to_dict() for bot in (submitted, twin))
    assert in_c | {"bot": ""} == in_python | {"bot": ""}


@pytest.mark.slow
def test_a_cluster_builds_a_bot_from_its_files_alone(club):
    from distributed import LocalCluster

    config = club.config([building(club, "cp speaker.py built.py", [PYTHON, "built.py", "honest"]), stands_at(4)])
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster:
        remote = club.play(config, cluster=cluster.scheduler_address)
    assert remote.reasons() == {}
    assert remote.results == club.play(config, jobs=1).results
