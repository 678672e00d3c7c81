"""The referee's end of each transport, and fuzzing of the readers of a bot's bytes."""

import json
import socket
import tracemalloc
from contextlib import closing, contextmanager, suppress

import pytest
import zmq
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.game.protocol import MOST_BYTES, ProtocolError, Ready, Reply, read
from arena.runner.transport import FrameReader, LineReader, ZmqTransport
from tests.support import wait_until

GREETING = b"\xff" + bytes(8) + b"\x7f\x03\x01" + b"NULL".ljust(52, b"\0")


@contextmanager
def connecting(kind=zmq.PAIR, **options):
    """The referee's end, and a libzmq socket on its way there."""
    with zmq.Context() as context, closing(ZmqTransport(None)) as transport, context.socket(kind) as bot:
        for name, value in {"linger": 0, **options}.items():
            setattr(bot, name, value)
        bot.connect(transport.address)
        yield transport, bot


def received(transport):
    return wait_until(lambda: transport.receive(0.1), seconds=20)


def test_messages_of_any_size_cross_both_ways():
    with connecting() as (transport, bot):
        for size in (1, 255, 256, 70_000, MOST_BYTES):
            transport.send(b"a" * size)
            while not bot.poll(0):
                assert transport.receive(0.001) is None
            assert bot.recv() == b"a" * size
            bot.send(b"b" * size)
            assert received(transport) == b"b" * size


def test_a_bot_that_never_reads_cannot_hold_up_the_referee():
    with connecting(rcvhwm=1) as (transport, bot):
        bot.send(b"hello")
        received(transport)
        with pytest.raises(ProtocolError, match="does not read"):
            for _ in range(200):
                transport.send(bytes(MOST_BYTES))


@pytest.mark.parametrize("kind", ["REQ", "REP", "DEALER", "ROUTER", "PUSH", "SUB"])
def test_a_wrong_socket_type_is_named(kind):
    with connecting(getattr(zmq, kind)) as (transport, _), pytest.raises(ProtocolError) as caught:
        received(transport)
    assert str(caught.value) == f"connected with a ZeroMQ socket of type {kind}; it must be PAIR"


def test_a_ping_gets_a_pong_with_its_context():
    ready = b"\x05READY\x0bsocket-type\x00\x00\x00\x04PAIR"
    with closing(ZmqTransport(None)) as transport, socket.socket() as peer:
        peer.connect(("127.0.0.1", int(transport.address.rpartition(":")[2])))
        peer.sendall(GREETING + bytes([4, len(ready)]) + ready + b"\x04\x0a\x04PING\x00\x09abc" + b"\x00\x01!")
        assert received(transport) == b"!"
        transport.close()
        assert peer.makefile("rb").read().endswith(b"PAIR\x04\x08\x04PONGabc")


def messages_in(chunks, reader=None):
    reader = reader or FrameReader(on_command=lambda command: None)
    for chunk in chunks:
        reader.feed(chunk)
        yield from iter(reader.message, None)


@given(st.lists(st.binary(max_size=400)), st.integers(1, 100))
def test_messages_survive_any_cutting_of_the_stream(bodies, size):
    frames = (bytes([0, len(b)]) + b if len(b) < 256 else b"\x02" + len(b).to_bytes(8) + b for b in bodies)
    stream = GREETING + b"\x04\x05\x04PING" + b"".join(frames)
    assert list(messages_in(stream[at : at + size] for at in range(0, len(stream), size))) == bodies


@settings(max_examples=500)
@given(st.lists(st.binary(max_size=30)))
def test_any_bytes_give_messages_or_a_protocol_error(chunks):
    with suppress(ProtocolError):
        assert sum(map(len, messages_in([GREETING, *chunks]))) <= sum(map(len, chunks))


def test_an_oversize_frame_is_refused_at_its_header():
    with pytest.raises(ProtocolError, match="the limit is"):
        list(messages_in([GREETING, b"\x02" + (MOST_BYTES + 1).to_bytes(8)]))


@given(st.lists(st.from_regex(rb"[!-~]([ -~]*[!-~])?", fullmatch=True)), st.integers(1, 50), st.data())
def test_lines_survive_any_cutting_and_any_ending(lines, size, data):
    stream = b"".join(line + data.draw(st.sampled_from([b"\n", b"\r\n", b"\n\n", b" \n \n"])) for line in lines)
    assert list(messages_in((stream[at : at + size] for at in range(0, len(stream), size)), LineReader())) == lines


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_an_oversize_line_is_refused_with_or_without_its_end(ending):
    assert list(messages_in([b"x" * MOST_BYTES, b"\n"], LineReader())) == [b"x" * MOST_BYTES]
    with pytest.raises(ProtocolError, match="which is the limit"):
        list(messages_in([b"x" * MOST_BYTES, b"x" + ending], LineReader()))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["fault", "message", "trace", "x"]), inner),
    max_leaves=8,
)
FIELDS = st.sampled_from(["id", "answers", "protocol", "asks", "error"])


@settings(max_examples=600)
@given(
    st.binary() | st.dictionaries(FIELDS, JSON).map(lambda d: json.dumps(d).encode()), st.sampled_from([Ready, Reply])
)
def test_any_message_is_read_or_refused(data, kind):
    with suppress(ProtocolError):
        assert isinstance(read(data, kind), kind)


@pytest.mark.parametrize("item", [b"[]", b"{}", b"1e3", b'"ab"', b'{"fault":"error","message":""}', b"[", b"9" * 5000])
def test_the_largest_message_takes_bounded_memory(item):
    data = b'{"id":1,"answers":[' + (item + b",") * (MOST_BYTES // (len(item) + 1)) + b"1]}"
    tracemalloc.start()
    with suppress(ProtocolError):
        read(data, Reply)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * MOST_BYTES
