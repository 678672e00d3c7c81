"""The product as it is installed: from a built wheel, and from a git URL."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def only_git(folder):
    """A PATH with no gettext program."""
    folder.mkdir()
    for program in filter(None, map(shutil.which, ["git", "git-upload-pack"])):
        (folder / Path(program).name).symlink_to(program)
    return str(folder)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_init_and_run_outside_the_checkout(tmp_path, source):
    building = os.environ | {"PATH": only_git(tmp_path / "programs")}
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, env=building)
        (package,) = tmp_path.glob("*.whl")
    elif shutil.which("git") and (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--target",
        tmp_path / "site-packages",
        package,
        env=building,
    )
    # Without site, the checkout is off the path, and the libraries come from this environment.
    path = os.pathsep.join([str(tmp_path / "site-packages"), str(Path(click.__file__).parents[1])])
    arena = [sys.executable, "-S", tmp_path / "site-packages/bin/arena"]
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": path}}
    run(*arena, "init", "club", **options)
    assert (tmp_path / "club/configs/league.yaml").read_bytes() == (ROOT / "configs/league.yaml").read_bytes()
    league = "small.yaml"  # The tutorial's test plays the whole of that file.
    (tmp_path / "club" / league).write_text("deals: 4\nbots: [bots/*]\nvariants: {a: {game: bank}, b: {game: points}}")
    said = run(*arena, "run", league, "--gauntlet", "my_bot.py", **options | {"cwd": tmp_path / "club"})
    assert "== Overall ==" in said
    assert "Disqualified" not in said
    assert list((tmp_path / "club/results").glob("small-*/report.html"))
    assert (tmp_path / "site-packages/arena/py.typed").exists()
    bare = {"PYTHONPATH": path, "PATH": building["PATH"], "PYTHONUTF8": "1"}
    assert "Torneos para bots" in run(*arena, "--lang", "es", "--help", cwd=tmp_path, env=bare)
    said = run(*arena, "init", "circolo", cwd=tmp_path, env=bare | {"LANG": "it_IT.UTF-8"})
    assert said.startswith("La cartella del campionato è pronta.")
