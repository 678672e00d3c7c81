"""arena on Windows. A process takes a second to start under Wine, so each test does much with few of them."""

import json
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

import arena
from arena.text import file_name
from tests.support import BANK, FIXTURES, HOUSE, POINTS, speaker, stands_at, wait_until

pytestmark = pytest.mark.slow

PATIENT = {"start_seconds": 120, "move_seconds": 20, "average_seconds": 1}
WANDERER = """
import random
from pathlib import Path

import numpy as np

ODDS = float((Path(__file__).parent / "Data" / "odds.txt").read_text())


def play(view):
    if view.total == 7 and view.round == 1:
        print("sette e ½")
        raise ValueError("perché")
    return "hit" if view.total < 6 and random.random() < ODDS else "stand"


def bet(view):
    return np.random.randint(view.min_bet, view.max_bet + 1)
"""
GLUTTON = "import time\nhoard = b'x' * 2**28\ntime.sleep(60)"
LOITERER = """
import subprocess, sys, time
from pathlib import Path


def play(view):
    signs = Path(view.params["signs"])
    if not (signs / "play on").exists():
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)", view.params["signs"]],
                         creationflags=subprocess.DETACHED_PROCESS)
        (signs / "new").write_text(str(Path.cwd()))
        (signs / "new").replace(signs / "folder")
        time.sleep(600)
    return "stand"
"""


def test_a_league_with_a_crashing_and_a_hanging_bot_has_the_standings_of_linux(windows):
    windows.write("Zoë/bot.py", WANDERER.replace("\n", "\r\n").encode())
    windows.write("Zoë/Data/odds.txt", "0.8")
    windows.write("Zoë/run.sh", "").chmod(0o755)
    windows.write("hangs.py", "def play(view):\n    while True: pass")
    windows.write("crashes.py", "import os\ndef play(view): os._exit(3)")
    piped = speaker("honest", transport="stdio") | {"command": ["python3", "speaker.py", "honest"]}
    rich = {**BANK, "chips": 10**9, "min_bet": 10**6, "max_bet": 10**7}
    limits = PATIENT | {"move_seconds": 2}
    config = windows.config(["Zoë", piped, "hangs.py", "crashes.py"], {"v": rich}, deals=300, limits=limits)
    assert "no sandbox on Windows" in windows.arena("run", config.name, status=2).stderr
    there, here = windows.run(config.name, "--gauntlet", "Zoë", "--trust-bots"), windows.play(config, gauntlet="Zoë")

    assert "no sandbox on Windows" in there.stderr
    assert there.reasons() == here.reasons()
    assert there.reasons()["hangs"].startswith("3 timeouts")
    assert there.reasons()["crashes"].startswith("3 crashes")
    assert 'File "hangs.py", line 2 in play' in there.log("hangs.faults.txt")
    assert "\nsette e ½\n" in there.log(f"{file_name('Zoë')}.log")
    assert there.standings()["Zoë"]["faults"] > 0
    assert there.results == here.results | {"sandbox": "none"}
    assert there.export() == here.export()
    printed = windows.start("results", there.folder.name, "--format", "csv", encoding=None).communicate()[0]
    assert printed == here.stored.text("csv").encode()


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT], ids=["killed", "Ctrl-C"])
def test_no_bot_outlives_a_stopped_run(windows, tmp_path, blow):
    bot = {"path": windows.write("loiterer.py", LOITERER).name, "params": {"signs": f"Z:{tmp_path}"}}
    config = windows.config([bot, stands_at(4)], limits=PATIENT | {"move_seconds": 500}, deals=2)
    with windows.start(
        "run", config.name, "--out", "a run", "--jobs", 1, "--trust-bots", stdin=subprocess.DEVNULL
    ) as run:
        try:
            wait_until((tmp_path / "folder").exists, 200)
            drive, *parts = (tmp_path / "folder").read_text().split("\\")
            folder = Path(windows.drives, drive.lower(), *parts).parent.resolve()
            assert len(standing_in(folder)) == 3
            if blow == signal.SIGKILL:
                assert "Another arena is writing" in windows.arena("resume", "a run", status=1).stderr
            run.send_signal(blow)
            said = run.communicate(timeout=60)[1]
        finally:
            run.kill()
    if blow == signal.SIGINT:
        assert (run.returncode, standing_in(folder), folder.exists()) == (130, [], False)
        assert 'arena resume "a run"' in said
    else:
        wait_until(lambda: not standing_in(folder) and not folder.exists())
        (tmp_path / "play on").touch()
        windows.arena("resume", "a run")
        assert arena.open_run(windows.folder / "a run").results()["complete"]


def standing_in(folder):
    """The living processes whose working folder is inside this one."""
    return [each for each in psutil.process_iter(["cwd"]) if (each.info["cwd"] or "").startswith(f"{folder}/")]


def test_the_python_api_and_the_other_commands(windows):
    broken = {
        "endless": speaker("endless-line", transport="stdio") | {"command": ["python3", "speaker.py", "endless-line"]},
        "glutton": windows.write("glutton.py", GLUTTON).name,
        "missing": {"command": ["no-such-program"], "dir": str(FIXTURES / "raw")},
        "linux": {"command": ["./bot"], "dir": str(windows.write("linux/bot.exe", b"\x7fELF").parent)},
    }
    config = windows.config([HOUSE / "bold.py", HOUSE / "timid.py"], {"v": POINTS}, limits=PATIENT | {"memory_mb": 128})
    script = f"""
        import json, threading, arena

        def work():
            run = arena.run({config.name!r}, out="api", jobs=1)
            checks = {{name: str(arena.check(bot, config={config.name!r})) for name, bot in {broken!r}.items()}}
            print(json.dumps([run.results(), checks, run.report(public=True, aliases=True).name]))

        threading.Thread(target=work).start()
    """
    results, checks, page = json.loads(windows.arena(windows.write("use.py", script).name, program="python").stdout)
    assert results == windows.play(config).results | {"sandbox": "none"}
    assert "timid" not in (windows.folder / "api" / page).read_text(encoding="utf-8")
    assert "wrote a line of more than" in checks["endless"]
    assert "memory_mb" in checks["glutton"]
    assert "no program 'no-such-program' on the PATH" in checks["missing"]
    assert "cannot run the program bot.exe: it is no program for this Windows" in checks["linux"]
    assert windows.arena("solve", "--variant", "siete-y-medio").stdout == f"{arena.solve(variant='siete-y-medio')}\n"
    played = windows.arena("play", "timid", "--config", config.name, input="s\n" * 99).stdout
    assert "All the cards are turned up." in played
