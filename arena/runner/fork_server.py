"""A clean process that has imported the host, and forks a copy of itself for each bot."""

import gc
import os
import socket
import sys

import msgspec

from arena.runner import sandbox
from arena.runner.child import become_bot
from arena.runner.launch import Launch

_MOST_BYTES = 2**16
_read_order = msgspec.json.Decoder(Launch | int).decode


def main() -> None:
    """Take orders until the referee is gone: a `Launch` with the bot's three streams, or a pid to reap."""
    control = socket.socket(fileno=int(sys.argv[1]))
    sandbox.layer("landlock")
    if seccomp := sandbox.layer("seccomp"):
        seccomp.prepare(None)
    gc.freeze()  # Otherwise each bot's collector would touch, and so copy, every page.
    while True:
        message, streams, _, _ = socket.recv_fds(control, _MOST_BYTES, 3)
        if not message:
            os._exit(0)
        order = _read_order(message)
        if isinstance(order, int):
            result = os.waitstatus_to_exitcode(os.waitpid(order, 0)[1])
        elif (result := os.fork()) == 0:
            control.close()
            os.setsid()
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
                os.close(stream)
            become_bot(order)
        for stream in streams:
            os.close(stream)
        control.send(str(result).encode())
