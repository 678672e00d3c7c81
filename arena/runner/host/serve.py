"""A Python bot's side of the conversation with the referee."""

import faulthandler
import signal
import sys
from collections.abc import Callable
from typing import Any

import msgspec
import zmq.backend

from arena.game.protocol import VERSION, PackedRequest, Ready, Reply
from arena.game.rules.options import Rules
from arena.game.view import Setting
from arena.runner.host.interpreter import make_at_home
from arena.runner.host.loader import explain, load_bot, own_trace
from arena.runner.host.responder import Responder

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
    make_at_home(file, setting.rng_key)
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
