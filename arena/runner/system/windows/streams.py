"""A socket, and a pair of pipes, that never block. Windows cannot poll a pipe, so each end has a thread."""

import os
import select
import socket
import threading
from contextlib import suppress

_PIECE = 2**16


class SocketStream:
    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        connection.setblocking(False)

    def write(self, data: bytes | bytearray) -> int:
        try:
            return self._socket.send(data[:_PIECE])  # Windows would take any amount at once.
        except BlockingIOError:
            return 0

    def read(self, seconds: float, has_more_to_write: bool = False) -> bytes | None:
        writing = [self._socket] if has_more_to_write else []
        if not select.select([self._socket], writing, [], seconds)[0]:
            return None
        try:
            return self._socket.recv(_PIECE)
        except BlockingIOError:
            return None
        except ConnectionError:
            return b""

    def end_writing(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self._socket.close()


class PipeStream:
    """It holds a piece or two in each direction. The threads own the pipes, and end once the other side has."""

    def __init__(self, reading: int, writing: int | None = None) -> None:
        self._changed = threading.Condition()
        self._incoming = self._outgoing = b""
        self._is_at_end = False
        self._can_write, self._is_closed = writing is not None, False
        threading.Thread(target=self._keep_reading, args=(reading,), daemon=True).start()
        if writing is not None:
            threading.Thread(target=self._keep_writing, args=(writing,), daemon=True).start()

    def write(self, data: bytes | bytearray) -> int:
        with self._changed:
            if not self._can_write:
                raise BrokenPipeError
            if self._outgoing:
                return 0
            self._outgoing = bytes(data[:_PIECE])
            self._changed.notify_all()
            return len(self._outgoing)

    def read(self, seconds: float, has_more_to_write: bool = False) -> bytes | None:
        def is_ready() -> bool:
            return bool(self._incoming) or self._is_at_end or (has_more_to_write and not self._outgoing)

        with self._changed:
            self._changed.wait_for(is_ready, seconds)
            data, self._incoming = self._incoming, b""
            self._changed.notify_all()
            return data if data or self._is_at_end else None

    def end_writing(self) -> None:
        with self._changed:
            self._can_write = False
            self._changed.notify_all()

    def close(self) -> None:
        self._is_closed = True
        self.end_writing()

    def _keep_reading(self, pipe: int) -> None:
        while not (self._is_at_end or self._is_closed):
            try:
                data = os.read(pipe, _PIECE)
            except OSError:
                data = b""
            with self._changed:
                self._incoming += data
                self._is_at_end = not data
                self._changed.notify_all()
                self._changed.wait_for(lambda: len(self._incoming) < _PIECE or self._is_closed)
        os.close(pipe)

    def _keep_writing(self, pipe: int) -> None:
        with suppress(OSError):  # No one can read it any more.
            written = 0
            while data := self._still_to_write(written):
                written = os.write(pipe, data)
        os.close(pipe)
        with self._changed:
            self._outgoing = b""
            self.end_writing()

    def _still_to_write(self, written: int) -> bytes:
        with self._changed:
            self._outgoing = self._outgoing[written:]
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._outgoing or not self._can_write)
            return self._outgoing
