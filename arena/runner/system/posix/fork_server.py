"""A clean process that has imported the host, and perhaps some libraries, and forks a copy of itself for each bot."""

import gc
import importlib
import os
import socket
import sys
from pathlib import Path

import msgspec

from arena.runner.launch import Launch
from arena.runner.system.posix.child import become_bot

_MOST_BYTES = 2**17
_read_order = msgspec.json.Decoder(Launch | int).decode


def main() -> None:
    """Take orders until the referee is gone: a `Launch` with the files that the bot needs, or a pid to reap."""
    control = socket.socket(fileno=int(sys.argv[1]))
    resident, reserved = _preload(sys.argv[2:]) if sys.argv[2:] else (0, 0)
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
