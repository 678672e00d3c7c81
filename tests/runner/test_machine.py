"""A failing machine is never a bot's fault, and a container's limits size the run."""

import errno
import os
import resource
import shutil
import subprocess
import textwrap
from types import SimpleNamespace

import pytest

from arena.errors import ArenaError
from arena.runner import machine
from arena.runner.launcher import close_launchers
from arena.runner.snapshot import take_snapshot
from tests.runner.matches import STANDS, start
from tests.support import ARENA, stands_at

GIGABYTE = 2**30


def run_with_temp(club, temp, config, options, then="true"):
    """In a mount namespace of its own, with a new tmpfs as TMPDIR."""
    unshare = ["unshare", "--user", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], check=False).returncode:
        pytest.skip("this machine allows no mount namespace")
    script = f'mount -t tmpfs -o {options} none "$TMPDIR" && {{ {then}; exec "$@"; }}'
    command = [*unshare, "sh", "-c", script, "sh", *ARENA, "run", config, "--out", "out", "--jobs", "1"]
    env = os.environ | {"TMPDIR": str(temp)}
    return subprocess.run(command, cwd=club.folder, env=env, capture_output=True, text=True, check=False, timeout=120)


def assert_blames_no_one(club, done, *words):
    assert done.returncode == 1, done.stdout + done.stderr
    assert all(word in done.stderr for word in (*words, "No bot is to blame")), done.stderr
    assert "Traceback" not in done.stderr
    assert " is out " not in done.stderr
    assert "clock faults" not in club.arena("results", "out").stdout


@pytest.fixture
def temp(tmp_path_factory):
    return tmp_path_factory.mktemp("t")


@pytest.mark.parametrize("when", ["before", "during"])
def test_a_full_temporary_folder_stops_the_run_and_it_resumes(club, temp, when):
    club.write("logger.py", "open('log', 'w').write('x' * 3_000_000)" + STANDS)
    config = club.config(["logger.py", stands_at(5)])
    fill = 'head -c 9M /dev/zero >"$TMPDIR/full" 2>/dev/null' if when == "before" else "true"
    assert_blames_no_one(club, run_with_temp(club, temp, config, "size=2m", fill), str(temp), "No space left")
    assert " is out " not in club.arena("resume", "out").stderr


def test_a_bot_that_is_broken_anyway_is_still_out_on_a_small_disk(club, temp):
    club.write("broken.py", "1 / 0")
    done = run_with_temp(club, temp, club.config(["broken.py", stands_at(4), stands_at(5)]), "size=2m")
    assert (done.returncode, "broken is out" in done.stderr) == (0, True)


def test_noexec_stops_a_run_only_if_a_bot_has_a_program_of_its_own(club, temp):
    assert run_with_temp(club, temp, club.config([stands_at(4), stands_at(5)]), "noexec").returncode == 0
    shutil.rmtree(club.folder / "out")
    club.write("own/run.sh", "#!/bin/sh\n")
    config = club.config([{"command": ["./run.sh"], "dir": "own"}, stands_at(5)])
    assert_blames_no_one(club, run_with_temp(club, temp, config, "noexec"), str(temp), "noexec")


@pytest.mark.parametrize(("files", "seats"), [(30, 2), (70, 12)])
def test_too_few_open_files_stop_the_run(club, files, seats):
    config = club.config([stands_at(5, f"bot-{n}") for n in range(seats)], {"v": {"game": "bank", "seats": seats}})

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))

    done = club.arena("run", config, "--out", "out", "--jobs", 1, status=1, preexec_fn=limit)
    assert_blames_no_one(club, SimpleNamespace(**vars(done) | {"returncode": 1}), "open files", "ulimit -n")


def test_a_fork_that_fails_is_the_machines_fault(club, monkeypatch):
    def refuse(*args, **options):
        raise OSError(errno.EAGAIN, os.strerror(errno.EAGAIN))

    close_launchers()
    monkeypatch.setattr(subprocess, "Popen", refuse)
    with pytest.raises(ArenaError, match="out of memory or processes"):
        start(take_snapshot(club.write("bot.py", STANDS)))


@pytest.mark.quick
@pytest.mark.parametrize(
    ("groups", "mounts", "files"),
    [
        (
            "0::/outer/inner",
            "1 1 0:1 / {top} rw shared:1 - cgroup2 cgroup2 rw",
            {
                **{"outer/cpu.max": "250000 100000", "outer/inner/cpu.max": "max 100000"},
                **{"outer/memory.max": GIGABYTE, "outer/inner/memory.max": "max", "memory.max": 2 * GIGABYTE},
            },
        ),
        (
            "4:memory:/docker/id/job\n2:cpu,cpuacct:/docker/id\n3:cpuset:/",
            """
            1 1 0:1 /docker/id {top}/memory rw - cgroup cgroup rw,memory
            2 1 0:2 /docker/id {top}/cpu rw - cgroup cgroup rw,cpu,cpuacct
            """,
            {
                **{"cpu/cpu.cfs_quota_us": 300000, "cpu/cpu.cfs_period_us": 100000},
                **{"memory/job/memory.limit_in_bytes": GIGABYTE, "memory/memory.limit_in_bytes": 2**63 - 4096},
            },
        ),
    ],
    ids=["cgroup v2", "cgroup v1 in a container"],
)
def test_nested_limits_size_the_run(club, monkeypatch, groups, mounts, files):
    club.write("proc/cgroup", groups)
    club.write("proc/mountinfo", textwrap.dedent(mounts).strip().format(top=club.folder / "top"))
    for name, content in files.items():
        club.write(f"top/{name}", f"{content}\n")
    monkeypatch.setattr(machine, "_PROC", club.folder / "proc")
    monkeypatch.setattr(machine, "_visible_cores", lambda: 64)
    monkeypatch.setattr(machine.psutil, "virtual_memory", lambda: SimpleNamespace(available=500 * GIGABYTE))
    assert (machine.usable_cores(), machine.usable_memory()) == (3, GIGABYTE)
    assert "A CPU quota allows 3 cores of this machine's 64." in machine.notices()
