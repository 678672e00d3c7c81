"""A real Windows Python, under Wine. `.ci/windows` installs it."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import ROOT, Club

INSTALLED = Path(os.environ.get("ARENA_WINDOWS") or Path.home() / ".cache/sette-arena/windows")
WINE = ["setarch", "--addr-no-randomize", "wine"]
"""One start in some thousands would fail: a heap placed at random can cover an address that Wine must have."""


class WindowsClub(Club):
    """Its commands run on Windows. What it does through the Python API stays on Linux."""

    drives = INSTALLED / "wine/dosdevices"

    def __init__(self, folder, commands):
        super().__init__(folder)
        self.commands = commands

    def start(self, *args, program="arena", **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
        return subprocess.Popen([self.commands / program, *map(str, args)], cwd=self.folder, **options)


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    """A folder with `python` and `arena`."""
    if not (shutil.which("wine") and (INSTALLED / "site-packages/.installed").exists()):
        pytest.skip("Wine and a Windows Python are not installed: run .ci/windows")
    folder = tmp_path_factory.mktemp("commands")
    settings = {
        "WINEPREFIX": INSTALLED / "wine",
        "WINEDEBUG": "-all",
        # numpy needs Microsoft's C library, and not Wine's. The mount manager would be asked for the volume's serial
        # number at every `stat`, which takes much of a process's start.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d;mountmgr.sys=d",
        "PYTHONPATH": f"Z:{ROOT}",
        "XDG_CACHE_HOME": f"Z:{folder}/cache",
    }
    python = ["env", *(f"{name}={value}" for name, value in settings.items()), *WINE, f"{INSTALLED}/python/python.exe"]
    for name, command in {"python": python, "arena": [*python, "-m", "arena"]}.items():
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (folder / name).chmod(0o755)
    # Wine's services start with its first program and end with its last. They must not hold a test's pipes open.
    waits = [folder / "python", "-c", "print(flush=True); input()"]
    with subprocess.Popen(waits, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as first:
        assert first.stdout.readline()
        yield folder


@pytest.fixture
def windows(tmp_path, commands):
    (tmp_path / "il circolo è qui").mkdir()
    return WindowsClub(tmp_path / "il circolo è qui", commands)
