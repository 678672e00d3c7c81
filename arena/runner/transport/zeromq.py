"""The referee's end of a bot's PAIR socket.

It is a ZeroMQ STREAM socket that reads the ZMTP 3.0 frames itself. A PAIR socket would hold every frame of
an unfinished multipart message, without limit, and would drop an oversize frame or a dead peer in silence.
Here each of those is seen at its first bytes.
"""

from pathlib import Path

import zmq

from arena.protocol.messages import MOST_BYTES, ProtocolError

_GREETING = b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0")
_READY = b"\x05READY\x0bSocket-Type\x00\x00\x00\x04PAIR"
_MORE, _LONG, _COMMAND = 1, 2, 4


class Disconnected(Exception):
    """The bot has closed its socket."""


def _frame(body: bytes, flags: int = 0) -> bytes:
    return bytes([flags | _LONG]) + len(body).to_bytes(8) + body


class FrameReader:
    """Turns the bytes that a peer sends into messages, and holds little more than one at a time."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._greeted = False
        self.is_ready = False
        """The peer has finished its handshake. ZeroMQ hangs up on a message that comes before that."""

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def message(self) -> bytes | None:
        buffer = self._buffer
        if not self._greeted:
            if buffer[:1] not in (b"", _GREETING[:1]):
                raise ProtocolError("did not connect with a ZeroMQ PAIR socket")
            if len(buffer) < len(_GREETING):
                return None
            del buffer[: len(_GREETING)]
            self._greeted = True
        while buffer and len(buffer) >= (header := 9 if buffer[0] & _LONG else 2):
            flags, size = buffer[0], int.from_bytes(buffer[1:header])
            if flags & _MORE:
                raise ProtocolError("sent a message of several frames; a message is one frame")
            if size > MOST_BYTES:
                raise ProtocolError(f"sent a message of {size:,} bytes; the limit is {MOST_BYTES:,}")
            if len(buffer) < header + size:
                break
            body = bytes(buffer[header : header + size])
            del buffer[: header + size]
            if not flags & _COMMAND:
                return body
            self.is_ready = True
        return None


class Channel:
    def __init__(self, context: "zmq.Context[zmq.Socket[bytes]]", path: Path | None, wait_seconds: float) -> None:
        """Listen on `path`, or without one on a loopback port."""
        self._socket = context.socket(zmq.STREAM)
        # A send must be allowed to wait: only then does ZeroMQ look again at a queue that it last saw full.
        wait = round(1000 * wait_seconds)
        options = {zmq.LINGER: 0, zmq.SNDTIMEO: wait, zmq.RCVTIMEO: wait}
        for option, value in (options | {zmq.SNDHWM: 16, zmq.RCVHWM: 256}).items():
            self._socket.set(option, value)
        self._socket.bind(f"ipc://{path}" if path else "tcp://127.0.0.1:*")
        self.address = self._socket.get_string(zmq.LAST_ENDPOINT)
        self._path = path
        self._peer = b""
        self._unsent = b""
        self._reader = FrameReader()

    def send(self, message: bytes) -> None:
        """Blocks for one short wait at most. What is sent before the bot connects waits for it."""
        if self._reader.is_ready:
            self._write(_frame(message))
        else:
            self._unsent += _frame(message)

    def receive(self) -> bytes | None:
        """The next message, or None if it is not whole after one short wait."""
        if (message := self._reader.message()) is not None:
            return message
        try:
            peer = self._socket.recv()
        except zmq.Again:
            return None
        data = self._socket.recv()
        if not self._peer:
            self._peer = peer
            self._write(_GREETING + _frame(_READY, _COMMAND))
        elif peer == self._peer:
            if not data:
                raise Disconnected
            self._reader.feed(data)
        message = self._reader.message()
        if self._unsent and self._reader.is_ready:
            self._write(self._unsent)
            self._unsent = b""
        return message

    def close(self) -> None:
        self._socket.close()
        if self._path:
            self._path.unlink(missing_ok=True)

    def _write(self, data: bytes) -> None:
        try:
            self._socket.send(self._peer, zmq.SNDMORE)
            self._socket.send(data)
        except zmq.ZMQError as error:
            raise Disconnected from error
