"""A bot pays for all the time that it causes, and for none that it does not."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

from arena.league.referee import run_matches
from arena.runner.launcher import launching
from arena.runner.snapshot import take_snapshot
from arena.runner.system import this_system
from tests.runner.matches import STANDS, match, spec_of, written
from tests.support import FIXTURES, POINTS, PYTHON, Run, stands_at, wait_until

pytestmark = pytest.mark.skipif(not this_system().has_fair_clock, reason="this machine has only a wall clock")

WORK = """
import sys, threading, time

def work(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass

def once(seconds, done=[]):
    return 0 if done else done.append(1) or seconds
"""
LINES = """
import json
input()
print('{"protocol": 1}', flush=True)
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], "answers": [play(view) for view in request["views"]]}), flush=True)
"""
ROOMY = {"move_seconds": 30}


def bot_that(club, play, before=""):
    return take_snapshot(club.write("bot.py", f"{WORK}\n{before}\ndef play(view):\n    {play}\n    return 'stand'\n"))


@contextmanager
def crowded_core(hogs=3):
    """This thread, and the bots that it starts, share one core with busy processes."""
    cores = os.sched_getaffinity(0)
    with launching():
        pass  # A fork server that may use every core ends here.
    os.sched_setaffinity(0, {min(cores)})
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True) for _ in range(hogs)]
    try:
        with launching():
            yield
    finally:
        os.sched_setaffinity(0, cores)
        for hog in busy:
            hog.kill()
            hog.wait()


@pytest.mark.parametrize(
    "thinking",
    [
        "work(once(0.3))",
        "helper = threading.Thread(target=work, args=[once(0.3)]); helper.start(); helper.join()",
        "time.sleep(once(0.35))",
    ],
    ids=["itself", "in a thread that ends", "asleep"],
)
def test_on_a_crowded_core_a_bot_pays_for_its_own_time_alone(club, thinking):
    with crowded_core():
        seat = match(bot_that(club, thinking), limits={"move_seconds": 0.6}).seats[0]
    assert seat.faults == 0
    assert 0.25 < seat.seconds < 0.6


@pytest.mark.parametrize(
    ("launcher", "thinking"),
    [
        (f"{PYTHON} real.py; true", "work(once(0.3))"),
        (f"exec {PYTHON} real.py", "once(1) and subprocess.run([sys.executable, '-c', WORK + 'work(0.3)'])"),
    ],
    ids=["through a launcher", "in a child that ends"],
)
def test_all_the_processes_of_a_command_count(club, launcher, thinking):
    code = f"{WORK}\nimport subprocess\nWORK = {WORK!r}\ndef play(view):\n    {thinking}\n    return 'stand'\n{LINES}"
    bot = take_snapshot(club.write("bot/real.py", code).parent, command=["sh", "-c", launcher], transport="stdio")
    with crowded_core(hogs=2):
        seat = match(bot, limits=ROOMY).seats[0]
    assert seat.faults == 0
    assert 0.28 < seat.seconds < 0.8


def test_thinking_on_a_rivals_time_counts(club):
    """The rival waits for as long as the thread could need."""
    ponderer = bot_that(club, "once(1) and threading.Thread(target=work, args=[0.25]).start()")
    rival = take_snapshot(club.write("rival.py", f"{WORK}\ndef play(view):\n    work(0.05)\n    return 'stand'"))
    with crowded_core(hogs=0):
        assert 0.24 < match(ponderer, rival, limits=ROOMY, rounds=4).seats[0].seconds < 0.5


@pytest.mark.parametrize(
    "thinking",
    ["time.sleep(once(0.9))", "work(once(0.9))", "time.sleep(next(pauses, 0))"],
    ids=["asleep", "busy", "after a part of its reply"],
)
def test_a_bot_cannot_hide_a_slow_move_behind_another_match_of_its_group(club, thinking):
    """All three are asked at once, and the referee waits for the first one first. Only a first life is slow."""
    in_time = bot_that(club, "work(once(0.5))")
    is_new = "import os; is_new = not os.path.exists('lived'); open('lived', 'w'); pauses = iter([0.06, 0.9])"
    late, quick = bot_that(club, f"is_new and {thinking}", before=is_new), written(club, STANDS)
    records = run_matches([spec_of(bot, limits={"move_seconds": 0.6}, deals=8) for bot in (in_time, late, quick)])
    assert [record.seats[0].fault_counts for record in records] == [{}, {"timeout": 1}, {}]
    assert records[2].seats[0].seconds < 0.1


def test_many_short_sleeps_add_up(club):
    seat = match(bot_that(club, "time.sleep(0.004)"), deals=1, rounds=200).seats[0]
    assert 0.002 < seat.seconds / seat.decisions < 0.008


def test_restarts_are_on_the_bots_clock_and_the_first_start_is_not():
    def seat(mode):
        bot = take_snapshot(FIXTURES / "raw", command=[PYTHON, "speaker.py", mode, "0.3"], transport="stdio")
        return match(bot, limits={"average_seconds": 0.0004}, deals=50).seats[0]

    assert seat("slow-start").seconds < 0.25
    staller = seat("slow-start-garbage")
    assert "slower than average_seconds" in staller.disqualified_for
    assert staller.fault_counts["protocol"] <= 3


def test_without_schedstat_the_clock_is_a_wall_clock(club, monkeypatch):
    monkeypatch.setattr(this_system(), "has_fair_clock", False)
    with crowded_core():
        assert match(bot_that(club, "work(once(0.2))"), limits=ROOMY).seats[0].seconds > 0.4
    assert "timed by the wall clock" in club.league([stands_at(4), stands_at(5)], deals=1).stderr


@pytest.mark.parametrize("whole_machine", [False, True], ids=["Ctrl-Z", "a laptop sleeps"])
def test_no_bot_pays_for_a_pause(club, whole_machine):
    """The pause is longer than `move_seconds`, and than all that `average_seconds` allows."""
    sign = club.folder / "thinking"
    bot_that(club, f"open({str(sign)!r}, 'w'); time.sleep(once(0.3))")
    limits = {"move_seconds": 1, "average_seconds": 0.0007}
    config = club.config(["bot.py", stands_at(5)], {"v": POINTS}, limits=limits, sandbox="off")
    with club.start("run", config, "--out", "out", "--jobs", 1, start_new_session=True) as process:
        wait_until(sign.exists)
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
        paused = [member for member in family if whole_machine or os.getpgid(member.pid) == process.pid]
        for member in paused:
            member.send_signal(signal.SIGSTOP)
        time.sleep(2)
        for member in reversed(paused):
            member.send_signal(signal.SIGCONT)
        process.communicate(timeout=60)
    run = Run(club, club.folder / "out")
    assert run.reasons() == {}
    assert not run.results["clock_faults"]
