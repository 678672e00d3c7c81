"""The two transports: lines on a bot's standard streams, and the referee's end of its ZeroMQ PAIR socket.

Each moves bytes without ever blocking, and holds little more than one message of them.

The referee speaks ZMTP 3.0, ZeroMQ's wire protocol, on a plain socket. A PAIR socket would hold every frame of an
unfinished multipart message, without limit, would drop an oversize frame or a dead peer in silence, and would
pass every message through one more thread.
"""

import socket
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from arena.game.protocol import MOST_BYTES, ProtocolError
from arena.language import tr_kept
from arena.runner.system import this_system
from arena.runner.system.interface import ProcessGroup, Stream

_MOST_UNREAD_BYTES = 16 * MOST_BYTES
_SECONDS_TO_LEAVE = 0.5
_GREETING = b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0")
_SOCKET_TYPE = b"\x0bSocket-Type"
_READY, _PING, _PONG = b"\x05READY", b"\x04PING", b"\x04PONG"
_MORE, _LONG, _COMMAND = 1, 2, 4


class Disconnected(Exception):
    """The bot has closed its end."""


class Transport(ABC):
    address = ""
    """Where the bot connects. Empty if it is reached through its standard streams."""
    hung_up: str
    """The fault of a bot that closes its end."""
    advice = ""
    """Goes with every message from the bot that makes no sense."""

    def __init__(self) -> None:
        self._stream: Stream | None = None
        self._unsent = bytearray()
        self.bytes_sent = 0

    @abstractmethod
    def attach(self, group: ProcessGroup) -> None:
        """The bot has been started."""

    @abstractmethod
    def send(self, message: bytes) -> None:
        """What does not fit now goes during `receive`."""

    @abstractmethod
    def receive(self, seconds: float) -> bytes | None:
        """The next message, or None if it is not whole after one wait of at most that long."""

    @abstractmethod
    def why_silent(self) -> str:
        """A guess at the slip, when a bot's time is up, or nothing. The transport is of no use afterwards."""

    @abstractmethod
    def keep_alive(self) -> None:
        """Called now and then from another thread, also while the referee attends to other bots."""

    def close(self) -> None:
        if self._stream:
            self._stream.close()
            self._stream = None

    def _write(self, data: bytes) -> None:
        if len(self._unsent) > _MOST_UNREAD_BYTES:
            raise ProtocolError(tr_kept("does not read what it is sent"))
        self._unsent += data
        self._flush()

    def _read(self, seconds: float) -> bytes:
        assert self._stream
        data = self._stream.read(seconds, has_more_to_write=bool(self._unsent))
        if data == b"":
            raise Disconnected
        if self._unsent:
            self._flush()
        return data or b""

    def _flush(self) -> None:
        assert self._stream
        try:
            sent = self._stream.write(self._unsent)
        except ConnectionError:  # What the bot said before it left is still to be read.
            self._unsent.clear()
        else:
            del self._unsent[:sent]
            self.bytes_sent += sent


class LineReader:
    """Turns the bytes that a bot writes into messages. Blank lines are none."""

    def __init__(self) -> None:
        self.buffer = bytearray()
        self._searched = 0

    def feed(self, data: bytes) -> None:
        self.buffer += data

    def message(self) -> bytes | None:
        buffer = self.buffer
        if buffer[:1].isspace() and (blank := buffer.rfind(b"\n", 0, len(buffer) - len(buffer.lstrip())) + 1):
            del buffer[:blank]
            self._searched = 0
        end = buffer.find(b"\n", self._searched)
        if (len(buffer) if end < 0 else end) > MOST_BYTES:
            raise ProtocolError(
                tr_kept("wrote a line of more than {most:,} bytes, which is the limit", most=MOST_BYTES)
            )
        if end < 0:
            self._searched = len(buffer)
            return None
        line = bytes(buffer[:end]).strip()
        del buffer[: end + 1]
        self._searched = 0
        return line


class StdioTransport(Transport):
    hung_up = tr_kept("the bot closed its standard output")
    advice = tr_kept("Standard output is for replies alone, each on one line. Print for debugging on standard error.")

    def __init__(self) -> None:
        super().__init__()
        self._reader = LineReader()
        self._group: ProcessGroup | None = None

    def attach(self, group: ProcessGroup) -> None:
        self._group, self._stream = group, group.stdio

    def send(self, message: bytes) -> None:
        self._write(message + b"\n")

    def receive(self, seconds: float) -> bytes | None:
        if (message := self._reader.message()) is not None:
            return message
        self._reader.feed(self._read(seconds))
        return self._reader.message()

    def why_silent(self) -> str:
        """A bot that holds its answer in a buffer is waiting for the next request. So it stirs when its input ends."""
        if self._reader.buffer:
            return tr_kept(
                "It wrote {data!r} and no newline: end each message with one, and flush.",
                data=bytes(self._reader.buffer[:40]),
            )
        if self._unsent:
            return tr_kept("It does not read its standard input.")
        assert self._stream and self._group
        can_tell = this_system().has_fair_clock
        if can_tell and not any(self._group.is_asleep() for _ in range(3)):
            return ""
        self._stream.end_writing()
        has_stirred = not can_tell or not self._group.is_asleep()
        with suppress(Disconnected):
            if not self._read(_SECONDS_TO_LEAVE if has_stirred else 0):
                return ""
        return tr_kept(
            "It was waiting for input, so its answer was never written or never flushed: flush standard output."
        )

    def keep_alive(self) -> None:
        """Pipes need no care."""


def _frame(body: bytes, flags: int = 0) -> bytes:
    if len(body) < 256:
        return bytes([flags, len(body)]) + body
    return bytes([flags | _LONG]) + len(body).to_bytes(8) + body


class FrameReader:
    """Turns the bytes that a peer sends into messages, and holds little more than one at a time."""

    def __init__(self, on_command: Callable[[bytes], None]) -> None:
        self._on_command = on_command
        self.buffer = bytearray()
        self._greeted = False

    def feed(self, data: bytes) -> None:
        self.buffer += data

    def message(self) -> bytes | None:
        buffer = self.buffer
        if not (self._greeted or self._read_greeting()):
            return None
        while buffer and len(buffer) >= (header := 9 if buffer[0] & _LONG else 2):
            flags, size = buffer[0], int.from_bytes(buffer[1:header])
            if flags & _MORE:
                raise ProtocolError(tr_kept("sent a message of several frames; a message is one frame"))
            if size > MOST_BYTES:
                raise ProtocolError(
                    tr_kept("sent a message of {size:,} bytes; the limit is {most:,}", size=size, most=MOST_BYTES)
                )
            if len(buffer) < header + size:
                break
            body = bytes(buffer[header : header + size])
            del buffer[: header + size]
            if not flags & _COMMAND:
                return body
            self._on_command(body)
        return None

    def _read_greeting(self) -> bool:
        buffer = self.buffer
        if buffer[:1] not in (b"", _GREETING[:1]):
            raise ProtocolError(tr_kept("did not connect with a ZeroMQ PAIR socket"))
        if len(buffer) > 10 and buffer[10] < _GREETING[10]:
            raise ProtocolError(tr_kept("connected with a ZeroMQ older than release 4"))
        if len(buffer) < len(_GREETING):
            return False
        del buffer[: len(_GREETING)]
        self._greeted = True
        return True


class ZmqTransport(Transport):
    hung_up = tr_kept("the bot closed its socket")

    def __init__(self, path: Path | None) -> None:
        """Listen on `path`, or without one on a loopback port."""
        super().__init__()
        self._listener = socket.socket(socket.AF_UNIX if path else socket.AF_INET)
        try:
            self._listener.bind(str(path) if path else ("127.0.0.1", 0))
            self._listener.listen()
        except OSError:
            self._listener.close()
            raise
        self.address = f"ipc://{path}" if path else f"tcp://127.0.0.1:{self._listener.getsockname()[1]}"
        self._path = path
        self._reader = FrameReader(self._obey)
        self._held: bytes | None = b""
        """What waits for the end of the handshake. ZeroMQ hangs up on a message that comes sooner."""
        self._early: bytes | ProtocolError | None = None
        """What `keep_alive` came across."""
        self._lock = threading.Lock()

    def attach(self, group: ProcessGroup) -> None:
        """The bot comes to us."""

    def send(self, message: bytes) -> None:
        with self._lock:
            if self._held is None:
                self._write(_frame(message))
            else:
                self._held += _frame(message)

    def receive(self, seconds: float) -> bytes | None:
        with self._lock:
            early, self._early = self._early, None
            if isinstance(early, ProtocolError):
                raise early
            return self._next(seconds) if early is None else early

    def why_silent(self) -> str:
        if self._stream:
            return ""
        return tr_kept(
            "It never connected to ARENA_ADDRESS. A bot that uses standard input and output needs transport: stdio."
        )

    def keep_alive(self) -> None:
        if self._lock.acquire(blocking=False):
            try:
                with suppress(Disconnected):  # The referee will find that for itself.
                    if self._stream and self._early is None:
                        self._early = self._next(0)
            except ProtocolError as error:
                self._early = error
            finally:
                self._lock.release()

    def close(self) -> None:
        with self._lock:
            super().close()
        self._listener.close()
        if self._path:
            self._path.unlink(missing_ok=True)

    def _next(self, seconds: float) -> bytes | None:
        if self._stream is None:
            self._accept(seconds)
            return None
        if self._reader.buffer and (message := self._reader.message()) is not None:
            return message
        self._reader.feed(self._read(seconds))
        return self._reader.message()

    def _accept(self, seconds: float) -> None:
        self._listener.settimeout(seconds)
        try:
            connection, _ = self._listener.accept()
        except (TimeoutError, BlockingIOError, ConnectionError):
            return
        self._listener.close()
        if not self._path:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._stream = this_system().stream(connection)
        self._write(_GREETING)

    def _obey(self, command: bytes) -> None:
        """Our READY comes second, or a socket of the wrong type would hang up before it had named itself."""
        if command.startswith(_PING):
            self._write(_frame(_PONG + command[len(_PING) + 2 :][:16], _COMMAND))
        elif command.startswith(_READY) and self._held is not None:
            _, _, value = command.upper().partition(_SOCKET_TYPE.upper())
            kind = value[4 : 4 + min(int.from_bytes(value[:4]), 20)].decode(errors="replace")
            if kind != "PAIR":
                raise ProtocolError(
                    tr_kept("connected with a ZeroMQ socket of type {kind}; it must be PAIR", kind=kind or "?")
                )
            self._write(_frame(_READY + _SOCKET_TYPE + len(kind).to_bytes(4) + b"PAIR", _COMMAND) + self._held)
            self._held = None
