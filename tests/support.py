"""Runs arena in a folder of its own: through the Python API, or as the real command."""

import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import yaml

import arena

ROOT = Path(__file__).parents[1]
HOUSE = ROOT / "bots"
FIXTURES = ROOT / "tests" / "fixtures"
ARENA = [sys.executable, "-m", "arena"]
PYTHON = "python"
"""For a bot's command. The command decides the bot's cards, so a full path would deal anew in every checkout."""
BANK, POINTS = {"game": "bank"}, {"game": "points"}


def stands_at(total, name=None):
    """A league entry for the threshold bot."""
    return {"path": str(HOUSE / "threshold.py"), "name": name or f"at-{total}", "params": {"stand_at": total}}


class Club:
    """A working folder, and the commands that a user would type in it."""

    def __init__(self, folder):
        self.folder = folder
        self._runs = 0

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return path

    def config(self, bots, variants=None, file="league.yaml", **top):
        entries = [bot if isinstance(bot, dict) else str(bot) for bot in bots]
        league = {"seed": 1, "deals": 20, **top, "bots": entries, "variants": variants or {"v": BANK}}
        return self.write(file, yaml.safe_dump(league, sort_keys=False).encode())

    def start(self, *args, env=None, mishap="", **options):
        """`mishap` is code that the process runs first, to make something go wrong at an exact place."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
        program = f"import os, signal, time, arena.cli\n{textwrap.dedent(mishap)}\narena.cli.main()"
        command = [sys.executable, "-c", program] if mishap else ARENA
        return subprocess.Popen([*command, *map(str, args)], cwd=self.folder, env=os.environ | (env or {}), **options)

    def arena(self, *args, status=0, input="", **options):
        """Run a command to its end, and check its exit status."""
        process = self.start(*args, stdin=subprocess.PIPE, **options)
        try:
            stdout, stderr = process.communicate(input, timeout=300)
        finally:
            process.kill()
        assert process.returncode == status, f"exit status {process.returncode}\n{stdout}\n{stderr}"
        assert str(ROOT / "arena") not in (stderr or ""), f"one of our tracebacks:\n{stderr}"
        return subprocess.CompletedProcess(args, status, stdout, stderr)

    def run(self, config, *args, **options):
        """Play a league into a new folder, by the command."""
        out = self._new_folder()
        done = self.arena("run", config, "--out", out, *args, **options)
        return Run(self, out, done.stdout, done.stderr)

    def play(self, config, **options):
        """The same by the Python API and with one job, which is quicker."""
        events, options = [], {"jobs": 1} | options
        run = arena.run(self.folder / config, out=self._new_folder(), progress=events.append, **options)
        notices = "".join(f"{event}\n" for event in events if isinstance(event, arena.Notice))
        return Run(self, run.folder, run.text(), notices)

    def league(self, bots, variants=None, **top):
        return self.play(self.config(bots, variants, **top))

    def _new_folder(self):
        self._runs += 1
        return self.folder / f"run-{self._runs}"


class Run:
    def __init__(self, club, folder, stdout="", stderr=""):
        self.club, self.folder, self.stdout, self.stderr = club, folder, stdout, stderr
        self.stored = arena.open_run(folder)
        self.results = self.stored.results()

    def standings(self, variant="v"):
        return {row["bot"]: row for row in self.results["variants"][variant]["standings"]}

    def reasons(self):
        return {row["bot"]: row["reason"] for row in self.results["disqualified"]}

    def export(self):
        return list(self.stored.export())

    def games(self):
        """The exported rounds of each game, by its id."""
        games = {}
        for line in self.export():
            games.setdefault(line["game_id"], []).append(line)
        return games

    def log(self, name):
        return (self.folder / "logs" / name).read_text(encoding="utf-8")

    def printed(self, bot):
        """The lines of JSON that a bot printed."""
        return [json.loads(line) for line in self.log(f"{bot}.log").splitlines() if not line.startswith("---")]


def speaker(*args, **entry):
    """A league entry for the command bot that speaks the protocol by hand."""
    command = [PYTHON, "speaker.py", *args]
    return {"command": command, "dir": str(FIXTURES / "raw"), "name": args[0], **entry}


def wait_until(condition, seconds=60):
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.01)
    return value
