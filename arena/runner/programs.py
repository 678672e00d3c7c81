"""Finds the program that a command names."""

import os
from pathlib import Path

from arena.errors import ArenaError
from arena.model.bot import Bot
from arena.runner.process import ProcessFailure
from arena.runner.system import this_system
from arena.runner.system.interface import CannotRun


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


def check_can_execute(bot: Bot, folder: Path | None, temp: Path) -> None:
    """A disk that runs no programs stops the run, but only for a bot that has a program or a library of its own."""
    try:
        this_system().check_can_execute(temp)
    except ArenaError:
        programs = [command[0] for command in (bot.command, bot.build) if command]
        files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names) if folder else ()
        if any("/" in name and not name.startswith("/") for name in programs) or any(map(_is_compiled, files)):
            raise


def _is_compiled(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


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
