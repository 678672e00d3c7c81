"""How a process becomes a bot: forked by a fork server, or spawned, and then confined before the bot's code runs.

A fork server is a clean process that has imported the host, and perhaps some libraries.
"""

import errno
import gc
import importlib
import os
import resource
import signal
import socket
import sys
import traceback
from pathlib import Path
from typing import NoReturn

import msgspec

from arena.language import tr_kept
from arena.runner.host.serve import serve
from arena.runner.launch import MOST_FILE_BYTES, MOST_OPEN_FILES, SEALED, Launch, bot_environment
from arena.runner.sandbox import kernel

_MOST_BYTES = 2**17
_read_order = msgspec.json.Decoder(Launch | int).decode


def spawned() -> NoReturn:
    """The entry point on the portable path."""
    become_bot(msgspec.json.decode(sys.argv[1], type=Launch), *map(int, sys.argv[2:]))


def serve_forks() -> None:
    """Take orders until the referee is gone: a `Launch` with the files that the bot needs, or a pid to reap."""
    control = socket.socket(fileno=int(sys.argv[1]))
    resident, reserved = _preload(sys.argv[2:]) if sys.argv[2:] else (0, 0)
    _open_streams_as_pipes()
    modules = {name.partition(".")[0] for name in sys.modules}
    control.send(msgspec.json.encode({"modules": modules, "preloaded_bytes": resident}))
    gc.freeze()  # Otherwise each bot's collector would touch, and so copy, every page.
    while True:
        message, streams, _, _ = socket.recv_fds(control, _MOST_BYTES, 5)
        if not message:
            os._exit(0)
        order = _read_order(message)
        if isinstance(order, int):
            result = os.waitstatus_to_exitcode(os.waitpid(order, 0)[1])
        elif (result := _fork()) == 0:
            control.close()
            os.setsid()
            for number, stream in enumerate(streams[:3]):
                os.dup2(stream, number)
                os.close(stream)
            become_bot(order, *streams[3:], preloaded_bytes=reserved)
        for stream in streams:
            os.close(stream)
        control.send(b"%d" % result)


def _open_streams_as_pipes() -> None:
    """Once for all the bots. Python remembers what kind of file a stream is on, and a bot's log is a pipe."""
    nowhere, (reading, writing) = os.dup(1), os.pipe()
    for number in (1, 2):
        os.dup2(writing, number)
    _open_streams()
    for number in (1, 2):
        os.dup2(nowhere, number)
    for file in (nowhere, reading, writing):
        os.close(file)


def _fork() -> int:
    """The negative of the error's number, if it fails."""
    try:
        return os.fork()
    except OSError as error:
        return -(error.errno or 1)


def _preload(libraries: list[str]) -> tuple[int, int]:
    """The memory that they use, and that they reserve. If anything is amiss, the server ends and is done without."""
    before, shared = _memory(), _shared_with_copies()
    for name in libraries:
        importlib.import_module(name)
    if _shared_with_copies() != shared:
        sys.exit("A bot could leave notes there for a later match.")
    resident, reserved = (now - then for now, then in zip(_memory(), before, strict=True))
    return resident, reserved


def _memory() -> tuple[int, int]:
    _, resident, of_files, _, _, data, _ = map(int, Path("/proc/self/statm").read_text().split())
    page = os.sysconf("SC_PAGE_SIZE")
    return (resident - of_files) * page, data * page


def _shared_with_copies() -> tuple[int, int]:
    """How many open files, and writable shared mappings, a fork does not make private."""
    modes = [line.split()[1] for line in Path("/proc/self/maps").read_bytes().splitlines()]
    return len(list(Path("/proc/self/fd").iterdir())), sum(mode[1::2] == b"ws" for mode in modes)


def become_bot(launch: Launch, report: int, ruleset: int | None = None, *, preloaded_bytes: int = 0) -> NoReturn:
    """`report` gets `SEALED`, or why it did not come to that. It is closed first, so a bot can forge neither."""
    status, is_sealed = 1, False

    def seal() -> None:
        nonlocal is_sealed
        if launch.confinement.filter:
            kernel.load_filter(launch.confinement.filter)
        _limit_resources(launch.memory_mb * 2**20 + preloaded_bytes)
        os.write(report, SEALED)
        is_sealed = True
        os.close(report)

    try:
        _prepare(launch, ruleset)
        if launch.command:
            seal()
            _execute(launch)
        serve(launch.address, launch.folder, launch.file, once_connected=seal)
    except SystemExit as leaving:
        status = leaving.code % 256 if isinstance(leaving.code, int) else int(leaving.code is not None)
    except BaseException as error:
        if is_sealed:
            traceback.print_exc(limit=0)
        else:
            os.write(report, f"{type(error).__name__}: {error}".encode(errors="replace"))
    finally:
        os._exit(status)


def _prepare(launch: Launch, ruleset: int | None) -> None:
    os.chdir(launch.folder)
    for name, value in bot_environment(launch).items():
        os.environ[name] = value
    if launch.portable or launch.shares_terminal:
        _open_streams()
    confinement = launch.confinement
    if confinement.has_a_layer:
        kernel.drop_privileges()
    if confinement.landlock_abi:
        if ruleset is None:
            raise RuntimeError("Landlock's rules did not arrive")
        kernel.apply_ruleset(ruleset)
    if sys.platform == "linux":
        kernel.die_with_parent()
        if os.getppid() != launch.parent:  # It died too soon to send that signal, and no janitor knows of us.
            sys.exit(1)


def _open_streams() -> None:
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout, sys.stderr = (os.fdopen(fd, "w", 1, errors="backslashreplace", closefd=False) for fd in (1, 2))


def _limit_resources(memory: int) -> None:
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: MOST_FILE_BYTES,
        resource.RLIMIT_NOFILE: MOST_OPEN_FILES,
    }
    if sys.platform == "linux":  # Elsewhere the watchdog alone limits memory.
        limits[resource.RLIMIT_DATA] = memory  # Not its address space, which mapped files and runtimes use freely.
    for name, wanted in limits.items():
        hard = resource.getrlimit(name)[1]
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(name, (limit, limit))


def _execute(launch: Launch) -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a program would inherit that.
    program = Path(launch.command[0])
    try:
        os.execv(program, launch.command)
    except OSError as error:
        text = tr_kept("cannot run the program {name}: {reason}", name=program.name, reason=_why_not(program, error))
        print(f"Error: {text}", file=sys.stderr)
        sys.exit(126)


def _why_not(program: Path, error: OSError) -> str:
    try:
        with program.open("rb") as file:
            first_line = file.readline(200)
    except OSError:
        return str(error.strerror)
    if first_line.startswith(b"#!"):
        line = first_line.decode(errors="replace").strip()
        return tr_kept("its first line is {line!r}, and that gives: {error}", line=line, error=error.strerror)
    if error.errno == errno.ENOEXEC:
        return tr_kept("it is no program for this machine, and no script that starts with a line such as #!/bin/sh")
    return str(error.strerror)
