"""The referee's end of the socket, and fuzzing of the two readers of a bot's bytes."""

import json
import tracemalloc
from contextlib import closing, contextmanager, suppress

import pytest
import zmq
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.protocol.messages import MOST_BYTES, ProtocolError, Ready, Reply, read
from arena.runner.transport.zeromq import Channel, Disconnected, FrameReader
from tests.support import wait_until

GREETING = b"\xff" + bytes(8) + b"\x7f\x03\x01" + b"NULL".ljust(52, b"\0")


@contextmanager
def connected(wait_seconds):
    """A channel, and a bot's socket that has greeted it."""
    with zmq.Context() as context, closing(Channel(context, None, wait_seconds)) as channel:
        bot = context.socket(zmq.PAIR)
        with closing(bot):
            bot.linger, bot.rcvhwm = 0, 1
            bot.connect(channel.address)
            bot.send(b"hello")
            assert wait_until(channel.receive) == b"hello"
            yield channel, bot


def test_a_bot_that_reads_at_once_is_never_taken_for_gone():
    """The referee then never waits, which is when ZeroMQ notes that its queue has room again."""
    with connected(wait_seconds=30) as (channel, bot):
        for _ in range(5000):
            channel.send(b"request")
            assert bot.recv() == b"request"


def test_a_bot_that_never_reads_cannot_hold_up_the_referee():
    with connected(wait_seconds=0.05) as (channel, _), pytest.raises(Disconnected):
        for _ in range(200):
            channel.send(bytes(MOST_BYTES))


def messages_in(chunks):
    reader = FrameReader()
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
