"""What every transport does: move bytes without ever blocking, and hold little more than one message of them."""

from abc import ABC, abstractmethod

from arena.protocol.messages import MOST_BYTES, ProtocolError
from arena.runner.system.interface import ProcessGroup, Stream

_MOST_UNREAD_BYTES = 16 * MOST_BYTES


class Disconnected(Exception):
    """The bot has closed its end."""


class Transport(ABC):
    address = ""
    """Where the bot connects. Empty if it is reached through its standard streams."""
    end: str
    """What the bot's end is called."""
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
            raise ProtocolError("does not read what it is sent")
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
