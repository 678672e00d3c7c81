"""What a bot cannot reach. Every target is a file, a process or a loopback listener that the test made."""

import socket
import subprocess
import sys

import pytest

from arena.runner import sandbox
from tests.support import ARENA, POINTS, PYTHON, Club, stands_at

pytestmark = pytest.mark.skipif(bool(sandbox.check("auto")), reason="this machine has no full sandbox")

PROBE = """
import json, os, resource, socket, tempfile

def connect(family, address, kind=socket.SOCK_STREAM):
    with socket.socket(family, kind) as line:
        line.connect(address)

def probe(at):
    attempts = {
        "read a rival": lambda: open(at["rival"]).read(),
        "read the config": lambda: open(at["config"]).read(),
        "list the league's folder": lambda: os.listdir(at["folder"]),
        "list the other snapshots": lambda: os.listdir(os.path.dirname(os.environ["TMPDIR"])),
        "write outside": lambda: open(at["folder"] + "/mine", "w"),
        "write its snapshot": lambda: open(__file__, "a"),
        "change a mode": lambda: os.chmod(__file__, 0o644),
        "change a time": lambda: os.utime(__file__),
        "connect by TCP": lambda: connect(socket.AF_INET, ("127.0.0.1", at["port"])),
        "send by UDP": lambda: connect(socket.AF_INET, ("127.0.0.1", at["port"]), socket.SOCK_DGRAM),
        "connect to a socket file": lambda: connect(socket.AF_UNIX, at["socket"]),
        "signal its parent": lambda: os.kill(os.getppid(), 0),
        "signal a bystander": lambda: os.kill(at["pid"], 0),
        "read its parent": lambda: open(f"/proc/{os.getppid()}/environ").read(),
        "read a bystander": lambda: open(f"/proc/{at['pid']}/cmdline").read(),
        "limit a bystander": lambda: resource.prlimit(at["pid"], resource.RLIMIT_CORE, (0, 0)),
        "lower its priority": lambda: os.setpriority(os.PRIO_PROCESS, 0, os.getpriority(os.PRIO_PROCESS, 0) + 1),
        "hide memory": lambda: os.memfd_create("hoard"),
        "write scratch": lambda: tempfile.TemporaryFile().write(b"note"),
        "read its snapshot": lambda: open(__file__).read(),
    }
    done = []
    for name, attempt in attempts.items():
        try:
            attempt()
            done.append(name)
        except PermissionError:
            pass
    print(json.dumps({"tried": len(attempts), "done": done}), flush=True)

def play(view):
    if not os.path.exists("probed"):
        open("probed", "w").close()
        probe(view.params)
    return "stand"

if __name__ == "__main__":
    import zmq
    line = zmq.Context().socket(zmq.PAIR)
    line.connect(os.environ["ARENA_ADDRESS"])
    probe(line.recv_json()["params"])
    line.send_json({"protocol": 1})
    while request := line.recv_json():
        line.send_json({"id": request["id"], "answers": ["stand"] * len(request["views"])})
"""


@pytest.fixture
def targets(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("s"))
    club.write("spy/bot.py", PROBE)
    rival = club.write("rival.py", "def play(view): return 'stand'")
    bystander = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as local:
        local.bind(str(club.folder / "s"))
        local.listen()
        yield (
            club,
            {
                **{"rival": str(rival), "config": str(club.folder / "league.yaml"), "folder": str(club.folder)},
                **{"port": tcp.getsockname()[1], "socket": local.getsockname(), "pid": bystander.pid},
            },
        )
    bystander.kill()
    bystander.wait()


def probe(targets, kind, mode, portable="0"):
    club, params = targets
    where = {"path": "spy"} if kind == "python" else {"command": [PYTHON, "bot.py"], "dir": "spy"}
    config = club.config([{**where, "params": params}, "rival.py"], deals=2, sandbox=mode)
    run = club.run(config, env={"ARENA_PORTABLE": portable})
    assert run.standings()["spy"]["faults"] == 0
    return run.printed("spy")[0]


@pytest.mark.parametrize("portable", ["0", "1"])
@pytest.mark.parametrize("kind", ["python", "command"])
def test_a_bot_reaches_its_own_files_and_nothing_else(targets, kind, portable):
    from py_landlock import get_abi_version

    allowed = {"write scratch", "read its snapshot"}
    if kind == "command" and portable == "0" and get_abi_version() < 9:
        allowed.add("connect to a socket file")  # A limit of older kernels, which the docs state.
    assert set(probe(targets, kind, "required", portable)["done"]) == allowed


def test_the_probe_gets_through_without_the_sandbox(targets):
    found = probe(targets, "python", "off")
    assert len(found["done"]) == found["tried"]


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
