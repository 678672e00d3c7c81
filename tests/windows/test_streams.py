"""The streams of Windows use nothing that only Windows has, so they are tested here without Wine."""

import os
import socket
import time

import pytest

from arena.runner.system.windows.streams import PipeStream, SocketStream
from tests.support import wait_until

pytestmark = pytest.mark.quick


@pytest.fixture(params=["pipes", "socket"])
def ends(request):
    """The referee's stream, and the files from which the bot reads and to which it writes."""
    if request.param == "pipes":
        (stdin, requests), (replies, stdout) = os.pipe(), os.pipe()
        stream = PipeStream(reading=replies, writing=requests)
    else:
        ours, theirs = socket.socketpair()
        stream, stdout, stdin = SocketStream(ours), os.dup(theirs.fileno()), theirs.detach()
    with os.fdopen(stdin, "rb", buffering=0) as reading, os.fdopen(stdout, "wb", buffering=0) as writing:
        yield stream, reading, writing
    stream.close()


def test_a_bot_that_reads_late_blocks_no_one_and_gets_every_byte(ends):
    stream, stdin, _ = ends
    message = bytes(range(251)) * 8000
    sent = 0
    for _ in range(20):
        sent += stream.write(message[sent:])
        assert stream.read(0.005, has_more_to_write=True) is None
    assert 0 < sent < len(message) / 2
    received = b""
    while len(received) < len(message):
        sent += stream.write(message[sent:])
        received += stdin.read(sent - len(received))
    stream.end_writing()
    assert received + stdin.read() == message


def test_what_a_bot_said_before_it_left_is_read_and_then_the_end(ends):
    stream, stdin, stdout = ends
    assert stream.read(0) is None
    stdout.write(b"last words")
    stdout.close()
    stdin.close()
    assert [stream.read(5) for _ in range(3)] == [b"last words", b"", b""]
    with pytest.raises(ConnectionError):
        wait_until(lambda: stream.write(b"anyone?") < 0, 5)


def test_a_bot_that_never_stops_writing_is_held_up(ends):
    _, _, stdout = ends
    os.set_blocking(stdout.fileno(), False)
    written = 0
    for _ in range(20):
        while size := stdout.write(bytes(2**16)):
            written += size
            assert written < 2**20
        time.sleep(0.002)
