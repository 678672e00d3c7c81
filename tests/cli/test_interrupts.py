"""A signal can arrive anywhere. Each case sends one from a place that is hard to hit by chance."""

import subprocess
import sys

import pytest

PROGRAM = """
import os, signal, sys, time
import arena.cli

def stop(*_):
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(30)

class Doomed:
    __del__ = stop

class HalfMade:
    __init__ = stop

    def __del__(self):
        self.missing

def swallow():
    try:
        stop()
    except BaseException:
        pass

def clean_up():
    try:
        stop()
    finally:
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(0.3)
        print("clean")

def work(context):
    {statement}
    time.sleep(30)
    print("went on")

arena.cli.arena.invoke = work
arena.cli.main()
"""


@pytest.mark.parametrize(
    ("statement", "printed"),
    [
        ("Doomed()", ""),
        ("HalfMade()", ""),
        ("exec('stop()')", ""),
        ("type('Wraps', (), {'it': type('It', (), {'__set_name__': stop})()})", ""),
        ("swallow()", ""),
        ("clean_up()", "clean\n"),
    ],
)
def test_an_interrupt_arrives_once_wherever_it_strikes(club, statement, printed):
    program = club.write("program.py", PROGRAM.format(statement=statement))
    done = subprocess.run([sys.executable, program, "init"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (130, printed, "Interrupted.\n")


@pytest.mark.parametrize(
    "statement",
    ["try: stop()\n    finally: time.sleep(600)", "import atexit; atexit.register(time.sleep, 600); stop()"],
)
def test_a_clean_up_that_is_stuck_does_not_keep_the_program_alive(club, statement):
    statement = f"arena.cli.interrupts._CLEAN_UP_SECONDS = 0.5\n    {statement}"
    program = club.write("program.py", PROGRAM.format(statement=statement))
    done = subprocess.run([sys.executable, program, "init"], capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 130
    assert "Stopped without waiting any longer for the clean-up.\n" in done.stderr
