"""A run and its workers can be stopped anywhere. Each case strikes at a place that is hard to hit by chance."""

import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

from benchmarks.kills import leftovers
from tests.support import Run, stands_at, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only forked workers inherit the mishap")


@pytest.fixture
def run_with(club):
    """Play a league in a process that first runs `mishap`. Whatever happens, it must end and leave nothing."""

    def run(mishap):
        lines = ["import os, signal, time, arena.cli", textwrap.dedent(mishap), "arena.cli.main()"]
        config = club.config(map(stands_at, (4, 5, 6)))
        with tempfile.TemporaryDirectory() as temp:
            command = ["env", f"TMPDIR={temp}", sys.executable, "-c", "\n".join(lines), "run", config, "--out", "out"]
            done = subprocess.run(command, cwd=club.folder, capture_output=True, text=True, timeout=60, check=False)
            wait_until(lambda: not leftovers(Path(temp)), seconds=10)
        return done

    return run


def test_an_interrupt_that_leaves_futures_locked_ends_the_run(run_with):
    done = run_with("""
        from arena.league import scheduler

        def wait(futures, **_):  # The real one starts like this.
            for future in futures:
                future._condition.acquire()
            os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(30)

        scheduler.wait = wait
    """)
    assert done.returncode == 130
    assert done.stderr.endswith("To go on: arena resume out\nInterrupted.\n")


def test_a_worker_that_dies_halfway_through_a_reply_is_reported(club, run_with):
    done = run_with("""
        from multiprocessing.connection import Connection

        def send(self, data, whole=Connection._send):
            whole(self, data[:500])
            if len(data) > 500:
                os.kill(os.getpid(), signal.SIGKILL)

        os.register_at_fork(after_in_child=lambda: setattr(Connection, "_send", send))
    """)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("Error: A referee process died.")
    club.arena("resume", "out")
    assert Run(club, club.folder / "out").results == club.run("league.yaml").results


def test_a_worker_that_misses_a_signal_still_ends(run_with):
    done = run_with("""
        from multiprocessing.process import BaseProcess

        def terminate(self, real=BaseProcess.terminate):
            self.terminate = lambda: real(self)

        BaseProcess.terminate = terminate
    """)
    assert done.returncode == 0, done.stderr


def test_a_worker_that_dies_at_its_first_deletion_leaves_no_file(run_with):
    done = run_with("""
        def die(*_, **__):
            os.kill(os.getpid(), signal.SIGKILL)

        os.register_at_fork(after_in_child=lambda: setattr(os, "unlink", die) or setattr(os, "rmdir", die))
    """)
    assert "A referee process died" in done.stderr


def test_a_run_works_under_a_parent_that_ignores_its_children(run_with):
    done = run_with("signal.signal(signal.SIGCHLD, signal.SIG_IGN)")
    assert done.returncode == 0, done.stderr


def test_a_fork_server_that_dies_before_its_worker_starts_is_reported(run_with):
    done = run_with("""
        from arena.runner.starting import spares

        os.register_at_fork(before=lambda: [server.end() for server in spares])
    """)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("Error: The process that starts the bots has died.")
    assert "Traceback" not in done.stderr


def test_an_error_of_our_own_shows_where_in_the_worker_it_arose(run_with):
    done = run_with("""
        from arena.league import executors

        def mistaken(spec):
            return 1 / 0

        executors.run_match = mistaken
    """)
    assert done.returncode == 1
    assert "ZeroDivisionError" in done.stderr
    assert "in mistaken" in done.stderr
