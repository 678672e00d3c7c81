"""Leagues on a real Dask cluster, which loses workers and even its scheduler."""

import json
import socket
import subprocess
import sys

import pytest

from tests import stops
from tests.support import BANK, HOUSE, POINTS, Run, stands_at, wait_until


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback."""
    processes, contact = [], tmp_path / "scheduler.json"

    def start(*args):
        command = [sys.executable, "-m", "dask", *args, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
        return processes[-1]

    try:
        start("scheduler", "--port", "0", "--scheduler-file", str(contact))
        address = json.loads(wait_until(lambda: contact.exists() and contact.read_text()))["address"]
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        from distributed import Client

        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[0], workers
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_results(club, cluster):
    address, _, workers = cluster
    spy = club.write("spy.py", f"open({str(club.folder / 'league.yaml')!r})\ndef play(view): return 'stand'")
    mine = club.write("mine.py", "def play(view): return 'stand'")
    config = club.config([spy, mine, HOUSE / "random.py", *map(stands_at, (4, 5, 6))], {"v": BANK, "w": POINTS})
    local = club.run(config)
    process = club.start("run", config, "--out", "out", "--cluster", address)
    wait_until(lambda: stops.stored_matches(club.folder / "out") >= 6)
    mine.unlink()
    workers[0].kill()
    assert stops.stored_matches(club.folder / "out") < 40
    _, errors = process.communicate(timeout=200)
    assert process.returncode == 0, errors
    remote = Run(club, club.folder / "out")
    assert (remote.results, remote.export()) == (local.results, local.export())
    assert "PermissionError" in remote.reasons()["spy"]


@pytest.mark.slow
def test_a_worker_without_the_sandbox_runs_only_trusted_bots_also_if_it_joins_late(club, cluster):
    address, sign = cluster[0], club.folder / "sign"
    club.write("spy.py", f"open({str(sign)!r}, 'w').close()\ndef play(view): return 'stand'")
    config = club.config(["spy.py", stands_at(4)])
    loses_landlock = "import arena.runner.sandbox as sandbox; sandbox.landlock_abi = int"
    after_the_first_look = f"""
        import distributed

        def run(self, *args, real=distributed.Client.run):
            found = real(self, *args)
            real(self, exec, {loses_landlock!r})
            return found

        distributed.Client.run = run
    """
    command = ["run", config, "--cluster", address]
    assert "A worker joined" in club.arena(*command, mishap=after_the_first_look, status=2).stderr
    assert "On a worker: No full sandbox" in club.arena(*command, status=2).stderr
    assert not sign.exists()
    assert club.run(*command[1:], "--trust-bots").results["sandbox"] == "partial"
    assert sign.exists()


def while_fetching(statement):
    """A mishap at the moment when the matches that were submitted are played, and their records are on the way."""
    return f"""
        import asyncio, distributed

        async def gather(self, *args, real=distributed.Client._gather_remote):
            while any(state.status == "pending" for state in self.futures.values()):
                await asyncio.sleep(0.01)
            await asyncio.sleep(0.1)
            {statement}
            return await real(self, *args)

        distributed.Client._gather_remote = gather
    """


@pytest.mark.slow
def test_an_interrupt_or_the_schedulers_death_while_records_arrive_shows_no_traceback(club, cluster):
    address, scheduler, _ = cluster
    config, mishap = club.config([stands_at(4), stands_at(5)]), while_fetching("os.kill(os.getpid(), signal.SIGTERM)")
    said = club.arena("run", config, "--out", "first", "--cluster", address, mishap=mishap, status=130).stderr
    assert said.endswith("arena resume first\nInterrupted.\n")
    mishap = while_fetching(f"os.kill({scheduler.pid}, 9)")
    said = club.arena("run", config, "--out", "out", "--cluster", address, mishap=mishap, status=1).stderr
    assert "Error: The cluster failed" in said
    assert "Traceback" not in said
    club.arena("resume", "out")
    assert Run(club, club.folder / "out").results == club.run(config).results


@pytest.mark.slow
@pytest.mark.parametrize(("scheme", "cause"), [("tls", "no certificates"), ("tcp", "Cannot reach"), ("x", "unknown")])
def test_a_cluster_that_cannot_be_reached_is_explained(club, scheme, cause):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{unanswered.getsockname()[1]}"
        config, impatient = club.config([stands_at(4), stands_at(5)]), "import arena.league.workers.cluster as c"
        said = club.arena(
            "run", config, "--cluster", address, mishap=f"{impatient}; c._CONNECT_SECONDS = 1", status=1
        ).stderr
    assert cause in said
    assert "Traceback" not in said
    assert not (club.folder / "results").exists()
