"""Finds the program that a command names, and runs a bot's `build` in the sandbox, once for each snapshot."""

import os
import time
from pathlib import Path

import msgspec

from arena.errors import ArenaError
from arena.language import tr_kept
from arena.runner import machine, sandbox
from arena.runner.bot import Bot, Conditions, Fault, ProcessFailure
from arena.runner.folders import Size, exceeds
from arena.runner.launch import MOST_WRITTEN_BYTES, MOST_WRITTEN_FILES, Launch, Preload
from arena.runner.process import OF_A_BUILD, Process
from arena.runner.snapshot import unpack_snapshot
from arena.runner.system import this_system
from arena.runner.system.interface import Starter

SECONDS = 60
MEMORY_MB = 2048
_LONGEST_PATH = 1000


def resolve(command: tuple[str, ...], folder: Path) -> tuple[tuple[str, ...], str]:
    """The command with its program's full path; and that path again, unless the program is the entrant's own.

    The sandbox opens up a program's installation, and an entrant's file could be a link to anywhere.
    """
    program = this_system().find_program(command[0], folder)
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
        text = tr_kept("the script {name} has Windows line endings (CRLF). Save it with LF endings.", name=name)
        raise ProcessFailure("crash", text)


def built(bot: Bot, builds: Path, starter: Starter, conditions: Conditions) -> Path | Fault:
    """The folder with the built files. Of the workers that share `builds`, the first to come does the work."""
    folder = builds / f"{bot.snapshot[:20]}-{conditions.sandbox}"
    outcome = folder.with_suffix(".json")
    with this_system().locked(folder.with_suffix(".lock")):
        if not outcome.exists():
            if folder.exists():  # An earlier try was cut off.
                this_system().remove_folder(folder)
            unpack_snapshot(bot.archive, folder)
            draft = folder.with_suffix(".new")
            draft.write_bytes(msgspec.json.encode(_build(bot, folder, starter, conditions)))
            draft.rename(outcome)
        fault: Fault | None = msgspec.json.decode(outcome.read_bytes(), type=Fault | None)
    return fault or folder


def _build(bot: Bot, folder: Path, starter: Starter, conditions: Conditions) -> Fault | None:
    shipped = {path: path.stat() for path in folder.rglob("*")}
    size = sum(stat.st_size for stat in shipped.values())
    quota = Size(bytes=size + MOST_WRITTEN_BYTES, files=len(shipped) + MOST_WRITTEN_FILES)
    try:
        _run(bot.build, folder, quota, starter, conditions)
    except ProcessFailure as failure:
        fault = failure.fault("building")
        if not exceeds(folder, quota):
            machine.check_disk(folder, [fault])
        this_system().remove_folder(folder)
        return fault
    return None


def _run(build: tuple[str, ...], folder: Path, quota: Size, starter: Starter, conditions: Conditions) -> None:
    command, program = resolve(build, folder)
    launch = Launch(
        folder=str(folder),
        memory_mb=MEMORY_MB,
        command=command,
        portable=conditions.portable,
        confinement=sandbox.confinement(conditions.sandbox, program=program, address="", snapshot=folder),
    )
    process = Process(starter.start(launch, Preload()), launch, quota, endings=OF_A_BUILD)
    try:
        has_ended = _wait(process)
    finally:
        status = process.stop()
    words = process.last_words
    if not has_ended:
        text = tr_kept("the build did not end within {seconds:g} s", seconds=SECONDS)
        raise ProcessFailure("timeout", text, words.opening())
    if status or process.complaint:
        said = [process.cause_of_death(), "" if process.complaint else words.first_error()]
        raise ProcessFailure("error", ": ".join(filter(None, said)), words.opening())
    if exceeds(folder, quota):
        raise ProcessFailure("error", OF_A_BUILD.overfilled())
    _set_modes(folder)


def _wait(process: Process) -> bool:
    clock = process.clock
    clock.start_waiting()
    while not process.group.has_ended():
        if clock.silence > SECONDS:
            return False
        time.sleep(clock.mark())
        clock.look(clock.sees_it_asleep())
    return True


def _set_modes(folder: Path) -> None:
    """In the sandbox chmod does nothing, so a linker could not mark its output as a program."""
    unseen = [folder]
    while unseen:
        for path in unseen.pop().iterdir():
            if len(os.fsencode(path)) - len(os.fsencode(folder)) > _LONGEST_PATH:
                text = tr_kept("the build made a path of more than {most:,} bytes", most=_LONGEST_PATH)
                raise ProcessFailure("error", text)
            if not path.is_symlink():
                path.chmod(0o755)
                if path.is_dir():
                    unseen.append(path)
