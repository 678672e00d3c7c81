"""Finds the program that a command names."""

import os
from pathlib import Path

from arena.runner.process import ProcessFailure
from arena.runner.system import this_system
from arena.runner.system.interface import CannotRun

_NATIVE_SUFFIXES = {".so", ".node"}


def resolve(command: tuple[str, ...], folder: Path) -> tuple[tuple[str, ...], str]:
    """The command with its program's full path; and that path again, unless the program is the entrant's own.

    The sandbox opens up a program's installation, and an entrant's file could be a link to anywhere.
    """
    try:
        program = this_system().find_program(command[0], folder)
    except CannotRun as error:
        raise ProcessFailure("crash", str(error)) from None
    is_own = program.is_relative_to(folder)
    if is_own and Path(os.path.realpath(program)).is_relative_to(folder):
        _make_runnable(program, command[0])
    return (str(program), *command[1:]), "" if is_own else str(program)


def needs_to_execute(command: tuple[str, ...], folder: Path | None) -> bool:
    """Whether the bot runs a program, or loads a compiled library, of its own."""
    if command and "/" in command[0] and not Path(command[0]).is_absolute():
        return True
    names = (name for _, _, files in os.walk(folder) for name in files) if folder else ()
    return any(_NATIVE_SUFFIXES.intersection(Path(name).suffixes) for name in names)


def _make_runnable(program: Path, name: str) -> None:
    """An archive or an upload loses the file's mode."""
    try:
        program.chmod(0o755)
        with program.open("rb") as file:
            first_line = file.readline(500)
    except OSError:  # Running it will say why.
        return
    if first_line.startswith(b"#!") and first_line.endswith(b"\r\n"):
        raise ProcessFailure("crash", f"the script {name} has Windows line endings (CRLF). Save it with LF endings.")
