"""The list of commands, and the public names behind them."""

import ast
import inspect
import re
import subprocess
import sys

import pytest

import arena

COMMANDS = (
    "run results report export resume replay cup init check duel sweep analyze review solve play "
    "submit intake grade season serve backup invite"
)


def test_the_help_lists_every_command_and_loads_no_heavy_library():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "arena", "--help"], capture_output=True, text=True)
    assert re.findall(r"^  (\w+)", done.stdout.partition("Commands:")[2], re.MULTILINE) == COMMANDS.split()
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "click" in loaded and loaded.isdisjoint(["charset_normalizer", "django", "httpx", "numpy", "yaml"])


@pytest.mark.quick
def test_a_type_checker_sees_just_the_public_names():
    imports = (node for node in ast.walk(ast.parse(inspect.getsource(arena))) if isinstance(node, ast.ImportFrom))
    assert sorted(name.asname for node in imports for name in node.names if name.asname) == arena.__all__
