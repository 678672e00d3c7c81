"""What a bot cannot reach. Every target is a file, a process or a loopback listener that the test made."""

import json
import os
import socket
import subprocess
import sys
import sysconfig

import pytest

from arena.errors import ArenaError
from arena.runner import folders, sandbox
from arena.runner.launcher import close_launchers, launching
from arena.runner.sandbox import places
from arena.runner.snapshot import take_snapshot
from tests.runner.matches import STANDS, printed, start
from tests.support import ARENA, FIXTURES, POINTS, PYTHON, Club, stands_at

pytestmark = pytest.mark.skipif(bool(sandbox.check("auto")), reason="this machine has no full sandbox")

KINDS = {
    "python": {},
    "zmq": {"command": [PYTHON, "bot.py"]},
    "stdio": {"command": [PYTHON, "bot.py"], "transport": "stdio"},
}
ITS_OWN = {"read its folder", "write its folder", "write a temporary file", "read a large subfolder"}


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    """The spy's folder, which lists what it aims at."""
    club = Club(tmp_path_factory.mktemp("s"))
    club.write("spy/bot.py", (FIXTURES / "raw/spy.py").read_bytes())
    for number in range(folders.MOST_COPIED_FILES + 1):
        club.write(f"spy/large/{number}", "shipped")
    files = {name: str(club.write(name, "secret")) for name in ("rival", "config")}
    bystander = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(900)"])
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as local:
        local.bind(str(club.folder / "s"))
        local.listen(100)
        listeners = {"port": tcp.getsockname()[1], "socket": local.getsockname()}
        club.write(
            "spy/targets.json", json.dumps({**files, **listeners, "folder": str(club.folder), "pid": bystander.pid})
        )
        yield club.folder / "spy"
    bystander.kill()
    bystander.wait()


@pytest.fixture(scope="module")
def spies(targets):
    return {kind: take_snapshot(targets, **entry) for kind, entry in KINDS.items()}


def allowed(kind, abi, portable):
    """With the limits of older kernels that the docs state."""
    found = set(ITS_OWN)
    if kind != "python":
        found.add("start a process")
    if kind == "zmq" and not portable and abi < 9:
        found.add("connect to a socket file")
    if kind == "zmq" and portable and abi < 4:
        found.add("connect by TCP")
    if kind == "zmq":
        found.add("make a socket")
    return found


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("abi", "portable"),
    [*((abi, False) for abi in range(1, sandbox.landlock_abi() + 1)), (1, True), (sandbox.landlock_abi(), True)],
)
def test_a_bot_reaches_its_own_files_and_nothing_else_at_every_abi(spies, monkeypatch, kind, abi, portable):
    monkeypatch.setattr(sandbox, "landlock_abi", lambda: abi)
    report = printed(start(spies[kind], sandbox="required", portable=portable))[0]
    assert set(report["done"]) == allowed(kind, abi, portable)


def test_the_spy_gets_through_without_the_sandbox(spies):
    report = printed(start(spies["python"], sandbox="off"))[0]
    assert report["done"] == report["tried"]


def refusing(call):
    """Code that makes a system call fail in this process and in all that it starts, after it has looked."""
    return f"""
        import errno, pyseccomp
        from arena.runner import sandbox
        sandbox.check("required")
        rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "{call}")
        rules.load()
    """


@pytest.mark.parametrize(
    ("call", "kind", "mode", "portable"),
    [
        ("landlock_create_ruleset", "python", "required", "0"),
        ("landlock_restrict_self", "stdio", "auto", "1"),
        ("seccomp", "python", "auto", "1"),
        ("seccomp", "zmq", "required", "0"),
        ("capset", "python", "required", "0"),
    ],
)
def test_a_bot_whose_own_process_lacks_a_layer_is_never_run(club, call, kind, mode, portable):
    club.write("spy/bot.py", f"open({str(club.folder / 'ran')!r}, 'w')")
    club.write("piped/bot.yaml", "command: [python, bot.txt]")
    club.write("piped/bot.txt", (club.folder / "spy/bot.py").read_bytes())
    entry = {"python": "spy", "zmq": {**KINDS["zmq"], "dir": "spy"}, "stdio": "piped"}[kind]
    config = club.config([entry, stands_at(5)], sandbox=mode)
    done = club.arena("run", config, "--jobs", 1, status=1, mishap=refusing(call), env={"ARENA_PORTABLE": portable})
    assert "could not be set up and confined" in done.stderr
    assert "is out" not in done.stdout + done.stderr
    assert not (club.folder / "ran").exists()


@pytest.mark.parametrize("portable", [False, True])
def test_libraries_that_only_the_referee_finds_leave_no_bot_unconfined(spies, monkeypatch, portable):
    """The bot's interpreter cannot import them, as when ours came through PYTHONPATH."""
    from arena.runner.system.posix import servers, starter

    def without_them(*args):
        *python, code, argument = python_command(*args)
        return [*python, f"import sys; sys.modules.update(py_landlock=None, pyseccomp=None); {code}", argument]

    python_command = servers.python_command
    for module in (servers, starter):
        monkeypatch.setattr(module, "python_command", without_them)
    close_launchers()
    with launching():
        assert set(printed(start(spies["python"], sandbox="required", portable=portable))[0]["done"]) == ITS_OWN


@pytest.mark.parametrize(
    ("call", "number", "is_whole"), [("ptrace", -1, False), ("socket", -101, False), ("chmod", -10170, True)]
)
def test_a_call_that_cannot_be_filtered_makes_seccomp_count_as_missing(monkeypatch, call, number, is_whole):
    """libseccomp gives -1 for a name that it does not know, and less for a call that the architecture lacks."""
    import pyseccomp

    from arena.runner.sandbox import seccomp

    resolve = pyseccomp.resolve_syscall
    monkeypatch.setattr(
        pyseccomp, "resolve_syscall", lambda arch, name: number if name == call else resolve(arch, name)
    )
    monkeypatch.setattr(seccomp, "python_filter", seccomp.python_filter.__wrapped__)
    monkeypatch.setattr(sandbox, "seccomp_lack", sandbox.seccomp_lack.__wrapped__)
    if is_whole:
        assert sandbox.check("required") == ""
    else:
        with pytest.raises(ArenaError, match=f"lacks seccomp .a libseccomp that can filter {call}"):
            sandbox.check("required")


def test_the_time_zones_that_come_with_python_are_readable(club, monkeypatch):
    """conda keeps them beside its own Python."""
    zones = club.write("share/zoneinfo/Rome", "1")
    monkeypatch.setitem(sysconfig.get_config_vars(), "TZPATH", f"/nowhere{os.pathsep}{zones.parent}")
    monkeypatch.setattr(places, "for_every_bot", places.for_every_bot.__wrapped__)
    assert printed(start(take_snapshot(club.write("bot.py", f"print(open('{zones}').read())" + STANDS)))) == [1]


def test_the_seed_and_the_rivals_are_nowhere_in_a_bots_memory(club):
    """The bot holds only the reversed words, and reads all its own memory, stack and environment included."""
    club.write(
        "seeker.py",
        """
        import os

        def play(view):
            if view.round == 2 and not os.path.exists("looked"):
                open("looked", "w").close()
                memory = open("/proc/self/mem", "rb", 0)
                found = set()
                for line in open("/proc/self/maps").readlines():
                    start, end = (int(part, 16) for part in line.split()[0].split("-"))
                    if line.split()[1].startswith("rw"):
                        try:
                            memory.seek(start)
                            backwards = memory.read(end - start)[::-1]
                        except OSError:
                            continue
                        found |= {word for word in view.params["words"] if word.encode() in backwards}
                        del backwards
                print(sorted(found & set(view.params["words"])))
            return "stand"
        """,
    )
    seed, rival, canary = "the-seed-of-this-league", "a-rival-by-name", "seen-in-params"
    params = {"words": [word[::-1] for word in (seed, rival, canary)], "canary": canary}
    bots = [{"path": "seeker.py", "params": params}, stands_at(5, rival)]
    run = club.run(club.config(bots, sandbox="off"), "--seed", seed, env={"SEED": seed})
    assert set(run.log("seeker.log").splitlines()[1::2]) == {str([canary[::-1]])}


def test_nothing_carries_over_from_one_rotation_to_the_next(club):
    club.write(
        "elephant.py",
        """
        import os, arena

        def play(view):
            if not hasattr(arena, "memory"):
                arena.memory = True
                folders = (".", os.environ["HOME"], os.path.dirname(__file__))
                notes = [os.path.join(folder, "note") for folder in folders]
                print("remembers:", any(map(os.path.exists, notes)))
                for note in notes:
                    try:
                        open(note, "w").close()
                    except PermissionError:
                        pass
            return "stand"
        """,
    )
    run = club.run(club.config(["elephant.py", stands_at(5)], {"v": {**POINTS, "seats": 2}}), "--jobs", 1)
    assert run.log("elephant.log").splitlines()[1::2] == ["remembers: False"] * 2


WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.mark.parametrize(("mode", "status", "words"), [("auto", 0, "No full sandbox"), ("required", 1, "required")])
def test_a_kernel_without_landlock(club, mode, status, words):
    config = club.config([stands_at(4), stands_at(5)], sandbox=mode)
    command = [sys.executable, "-c", WITHOUT_LANDLOCK, *ARENA, "run", config]
    done = subprocess.run(command, cwd=club.folder, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == status
    assert done.stderr.count(words) == done.stderr.count("lacks Landlock") == 1
    assert (club.folder / "results").exists() == ("at-4" in done.stdout) == (mode == "auto")
