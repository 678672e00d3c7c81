"""One message a line, on the bot's standard input and output."""

from contextlib import suppress

from arena.protocol.messages import MOST_BYTES, ProtocolError
from arena.runner.system import this_system
from arena.runner.system.interface import ProcessGroup
from arena.runner.transport.base import Disconnected, Transport

_SECONDS_TO_LEAVE = 0.5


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
            raise ProtocolError(f"wrote a line of more than {MOST_BYTES:,} bytes, which is the limit")
        if end < 0:
            self._searched = len(buffer)
            return None
        line = bytes(buffer[:end]).strip()
        del buffer[: end + 1]
        self._searched = 0
        return line


class StdioTransport(Transport):
    end = "standard output"
    advice = "Standard output is for replies alone, each on one line. Print for debugging on standard error."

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
            return f"It wrote {bytes(self._reader.buffer[:40])!r} and no newline: end each message with one, and flush."
        if self._unsent:
            return "It does not read its standard input."
        assert self._stream and self._group
        can_tell = this_system().has_fair_clock
        if can_tell and not any(self._group.is_asleep() for _ in range(3)):
            return ""
        self._stream.end_writing()
        has_stirred = not can_tell or not self._group.is_asleep()
        with suppress(Disconnected):
            if not self._read(_SECONDS_TO_LEAVE if has_stirred else 0):
                return ""
        return "It was waiting for input, so its answer was never written or never flushed: flush standard output."

    def keep_alive(self) -> None:
        """Pipes need no care."""
