"""A Python bot's side of the conversation with the referee."""

import faulthandler
import os
import signal
import sys
from collections.abc import Callable
from typing import Any

import msgspec
import zmq.backend

import arena
from arena.api.view import Setting
from arena.host.loader import explain, load_bot, own_trace, seed_globals
from arena.host.responder import Responder
from arena.host.semaphores import keep_semaphores_private
from arena.protocol.messages import VERSION, PackedRequest, Ready, Reply
from arena.rules.options import Rules

_PAIR = int(zmq.PAIR)
_read_start = msgspec.json.Decoder(dict[str, Any]).decode
_read_request = msgspec.msgpack.Decoder(PackedRequest).decode
_encode = msgspec.json.Encoder().encode


def serve(address: str, folder: str, file: str, once_connected: Callable[[], None]) -> None:
    """Answer requests until the process is killed. `once_connected` runs before any of the bot's code."""
    # pyzmq's compiled classes, without their wrappers: those add about a tenth to a forked bot's start.
    socket = zmq.backend.Socket(zmq.backend.Context(), _PAIR)
    socket.connect(address)
    setting = _setting(_read_start(socket.recv()))
    once_connected()
    log = sys.stderr
    # The log then shows where the bot was at a segfault, or when the referee gave up waiting.
    faulthandler.enable(all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, all_threads=False)
    _make_at_home(file)
    seed_globals(setting.rng_key)
    try:
        responder = Responder(load_bot(folder, file, owns_process=True), setting, folder)
    except BaseException as error:
        socket.send(_encode(Ready(VERSION, error=explain(error, folder), trace=own_trace(error, folder))))
        socket.recv()
        return
    socket.send(_encode(Ready(VERSION, responder.asks)))
    try:
        while True:
            request = _read_request(socket.recv())
            for answers in responder.replies(request.packed):
                socket.send(_encode(Reply(request.id, answers)))
    except BaseException as error:
        print(own_trace(error, folder), file=log, flush=True)
        raise


def _setting(start: dict[str, Any]) -> Setting:
    """The referee has checked the rules, and to do so again would slow every start."""
    rules = object.__new__(Rules)
    for name, value in start["rules"].items():
        object.__setattr__(rules, name, value)
    return Setting(rules=rules, rank_by=start["rank_by"], params=start["params"], rng_key=start["rng_key"])


def _make_at_home(file: str) -> None:
    """Leave the interpreter as `python bot.py` would find it."""
    sys.argv[:] = [file or "bot.py"]
    sys.dont_write_bytecode = True
    arena.__all__[:] = arena._FOR_BOTS  # `from arena import *` must bring no `play`, and nothing heavy.
    if "tempfile" in sys.modules:  # A preloaded library may have asked before TMPDIR was the bot's.
        vars(sys.modules["tempfile"])["tempdir"] = None
    if os.environ.get("ARENA_SANDBOX"):
        keep_semaphores_private()
