"""Bots on standard input and output: the same faults, the classic slips, and programs that cannot be run."""

import re

import pytest

from arena.runner import sandbox
from arena.runner.snapshot import take_snapshot
from tests.runner.matches import match, speaking, standing_at, start
from tests.support import PYTHON

QUICK = {"move_seconds": 0.15, "start_seconds": 0.6}
GREETS = """echo '{"protocol": 1}'"""


def shell(club, script, command="[./run.sh]"):
    """The script is not marked as a program, as after an upload."""
    club.write("bot/run.sh", script.encode())
    return take_snapshot(club.write("bot/bot.yaml", f"command: {command}").parent)


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("mode", ["honest", "one-by-one"])
def test_it_plays_like_its_python_twin(mode, portable):
    """The requests are far larger than a pipe."""
    twin = standing_at(5)
    piped, python = (match(bot, game="bank", deals=600, portable=portable) for bot in (speaking(mode), twin))
    assert piped.seats[0].faults == 0
    assert piped.transcript == python.transcript


@pytest.mark.parametrize(
    ("mode", "message"),
    [
        ("garbage", "which is no valid reply"),
        ("nested", "which is no valid reply"),
        ("no-answers", "which is no valid reply"),
        ("huge", "wrote a line of more than 1,048,576 bytes"),
        ("extra-replies", "sent an extra reply"),
        ("extra-answers", "more answers than it was asked for"),
    ],
)
def test_a_breach_of_the_protocol_costs_one_decision(mode, message):
    seat = match(speaking(mode)).seats[0]
    assert (seat.fault_counts, seat.disqualified_for) == ({"protocol": 1}, "")
    assert message in seat.first_faults[0].message


@pytest.mark.parametrize(
    ("mode", "reason"),
    [
        ("endless-line", "cannot start: wrote a line of more than 1,048,576 bytes"),
        ("newer", "cannot start: speaks protocol 2"),
        ("exits", "3 crashes in one match: the bot exited with status 3"),
        ("hangs", "3 timeouts in one match: no answer within move_seconds (0.15 s)"),
        ("never-reads", "3 timeouts in one match: no answer within move_seconds (0.15 s)"),
    ],
)
def test_a_bot_that_cannot_go_on_is_out(mode, reason):
    seat = match(speaking(mode), limits=QUICK | {"start_seconds": 5}, deals=400).seats[0]
    assert seat.disqualified_for.startswith(reason)
    assert "flush" not in seat.disqualified_for


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (
            f"""#!/bin/sh\nexec {PYTHON} -c 'import sys; print("{{}}"); sys.stdin.read()'""",
            "never flushed: flush standard output",
        ),
        ("""#!/bin/sh\nprintf '{"protocol": 1}'; sleep 9""", "and no newline"),
        (f"#!/bin/sh\necho starting up; {GREETS}", "b'starting up'.* Print for debugging on standard error"),
        (f"#!/bin/sh\r\n{GREETS}\r\n", r"the script ./run.sh has Windows line endings \(CRLF\)"),
        ("#!/opt/no-such/lua\n", "cannot run the program run.sh: its first line is '#!/opt/no-such/lua'.*No such file"),
        (GREETS, "no script that starts with a line such as #!/bin/sh"),
        ("#!/bin/sh\nno-such-tool", "exited with status 127: .*no-such-tool: not found"),
        ("#!/bin/sh\nexec >&-; sleep 9", "closed its standard output"),
    ],
    ids=lambda text: text[:25],
)
def test_a_slip_is_named(club, script, cause):
    assert re.search(cause, start(shell(club, script), limits=QUICK).record.first_faults[0].message)


@pytest.mark.parametrize("delay", ["sleep 0.4", f"{PYTHON} -c 'sum(range(20_000_000))'"], ids=["asleep", "busy"])
def test_a_bot_that_is_just_late_is_not_told_to_flush(club, delay):
    record = start(shell(club, f"#!/bin/sh\n{delay}; {GREETS}"), limits={"start_seconds": 0.02}).record
    assert record.disqualified_for == "cannot start: no answer within start_seconds (0.02 s)"


@pytest.mark.skipif(bool(sandbox.check("auto")), reason="this machine has no full sandbox")
def test_a_blocked_call_names_the_sandbox(club):
    reason = start(shell(club, f"#!/bin/sh\ncat {club.write('notes', '')}")).record.disqualified_for
    assert reason.endswith("notes: Permission denied. The sandbox keeps a bot to its own folder, and off the network.")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("[run.sh]", "there is no program 'run.sh' on the PATH. For the one in the bot's folder, write ./run.sh"),
        ("[./bot]", "there is no program './bot' in the bot's folder"),
        (f"[./{'x' * 300}]", "there is no program"),
    ],
    ids=lambda text: text[:25],
)
def test_a_missing_program_is_named(club, command, cause):
    assert cause in start(shell(club, "", command)).record.disqualified_for


def test_a_piped_bot_entered_as_a_zeromq_one_is_told(club):
    folder = club.write("bot/run.sh", f"#!/bin/sh\n{GREETS}; sleep 9").parent
    assert "needs transport: stdio" in start(take_snapshot(folder, command=["./run.sh"]), QUICK).record.disqualified_for


def test_heartbeats_are_answered_while_a_rival_thinks(club):
    rival = club.write("slow.py", "import time\ntime.sleep(1.5)\ndef play(view): return 'stand'")
    assert match(speaking("heartbeats", transport="zmq"), take_snapshot(rival)).seats[0].first_faults == []
