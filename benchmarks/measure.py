"""Times the real `arena` command, and the bare ping-pong that its speed is compared with."""

import multiprocessing
import os
import subprocess
import tempfile
import time
from typing import NamedTuple

import zmq

from arena.league.store import Store


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak resident memory of its largest process."""


def cost(club, *args, cores=None, env=None, mishap=""):
    """From the command's start to its exit, with everything that it does."""
    started = time.perf_counter()
    pin = (lambda: os.sched_setaffinity(0, cores)) if cores else None
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with club.start(*args, env=env, mishap=mishap, preexec_fn=pin, **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    assert status == 0, f"arena {args} failed"
    return Cost(seconds, usage.ru_maxrss / 1024)


def run_cost(club, config, *args, cores=None):
    """The cost of a league, and its folder."""
    out = club.folder / tempfile.mkdtemp(dir=club.folder)
    return cost(club, "run", config, "--out", out, *args, cores=cores), out


def moves(matches):
    """Hit-or-stand decisions. A fault would spoil the measurement."""
    seats = [seat for match in matches for seat in match.seats]
    assert not any(seat.faults for seat in seats), [seat.first_faults for seat in seats]
    return sum(sum(by_total) for seat in seats for by_total in seat.style.asked)


def moves_in(folder):
    with Store(folder) as store:
        return moves(store.all_seats())


def _echo(address):
    socket = zmq.Context().socket(zmq.PAIR)
    socket.connect(address)
    while True:
        socket.send(socket.recv())


def ping_pong(trips=30_000):
    """Round trips a second between two processes over a PAIR socket, on the cores that this process may use."""
    with tempfile.TemporaryDirectory() as folder, zmq.Context() as context, context.socket(zmq.PAIR) as socket:
        socket.bind(address := f"ipc://{folder}/ping")
        peer = multiprocessing.get_context("spawn").Process(target=_echo, args=(address,))
        peer.start()
        for trip in range(-1000, trips):
            if trip == 0:
                started = time.perf_counter()
            socket.send(b"x")
            socket.recv()
        seconds = time.perf_counter() - started
        peer.kill()
        peer.join()
    return trips / seconds
