"""A run and its workers can be stopped anywhere. Each case strikes at a place that is hard to hit by chance."""

import sys
import tempfile
from pathlib import Path

import pytest

import arena
from tests.stops import leftovers
from tests.support import stands_at, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only forked workers inherit the mishap")


@pytest.fixture
def run_with(club):
    """Play a league with a mishap. Whatever happens, it must end and leave nothing."""

    def run(mishap, status):
        config = club.config(map(stands_at, (4, 5, 6)))
        with tempfile.TemporaryDirectory() as temp:
            done = club.arena("run", config, "--out", "out", mishap=mishap, status=status, env={"TMPDIR": temp})
            wait_until(lambda: not leftovers(Path(temp)), seconds=10)
        return done.stderr

    return run


def test_an_interrupt_that_leaves_futures_locked_ends_the_run(run_with):
    mishap = """
        from arena.league.schedule import dispatch

        def wait(futures, **_):  # The real one starts like this.
            for future in futures:
                future._condition.acquire()
            os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(30)

        dispatch.wait = wait
    """
    assert run_with(mishap, status=130).endswith("To go on: arena resume out\nInterrupted.\n")


def test_a_worker_that_dies_halfway_through_a_reply_is_reported(club, run_with):
    mishap = """
        from multiprocessing.connection import Connection

        def send(self, data, whole=Connection._send):
            whole(self, data[:500])
            if len(data) > 500:
                os.kill(os.getpid(), signal.SIGKILL)

        os.register_at_fork(after_in_child=lambda: setattr(Connection, "_send", send))
    """
    assert "Error: A referee process died." in run_with(mishap, status=1)
    assert arena.resume(club.folder / "out", jobs=1).results() == club.play("league.yaml").results


def test_a_worker_that_misses_a_signal_still_ends(run_with):
    mishap = """
        from multiprocessing.process import BaseProcess

        def terminate(self, real=BaseProcess.terminate):
            self.terminate = lambda: real(self)

        BaseProcess.terminate = terminate
    """
    assert "The report is" in run_with(mishap, status=0)


def test_a_worker_that_dies_at_its_first_deletion_leaves_no_file(run_with):
    mishap = """
        def die(*_, **__):
            os.kill(os.getpid(), signal.SIGKILL)

        os.register_at_fork(after_in_child=lambda: setattr(os, "unlink", die) or setattr(os, "rmdir", die))
    """
    assert "Error: A referee process died." in run_with(mishap, status=1)


def test_a_run_works_under_a_parent_that_ignores_its_children(run_with):
    assert "The report is" in run_with("signal.signal(signal.SIGCHLD, signal.SIG_IGN)", status=0)


def test_a_fork_server_that_dies_before_its_worker_starts_is_reported(run_with):
    mishap = """
        from arena.runner.system.posix.servers import spares

        os.register_at_fork(before=lambda: [server.end() for server in spares])
    """
    assert "Error: The process that starts the bots has died." in run_with(mishap, status=1)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("def run_matches(spec): 1 / 0", "in run_matches\nZeroDivisionError"),
        ("run_matches = lambda spec: 0", "Can't pickle"),
    ],
)
def test_an_error_of_our_own_is_shown_and_not_taken_for_a_death(club, mistake, words):
    mishap = f"from arena.league.workers import executors\n{mistake}\nexecutors.run_matches = run_matches"
    _, errors = club.start("run", club.config([stands_at(4), stands_at(5)]), mishap=mishap).communicate(timeout=60)
    assert all(part in errors for part in words.splitlines())
    assert "died" not in errors
