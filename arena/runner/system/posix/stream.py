"""A pair of pipes, or a socket, that never blocks."""

import os
import select


class FileStream:
    def __init__(self, reading: int, writing: int) -> None:
        self._reading = reading
        self._writing: int | None = writing
        self._readable, self._either = select.poll(), select.poll()
        for poll in (self._readable, self._either):
            poll.register(reading, select.POLLIN)
        self._either.register(writing, select.POLLOUT)
        os.set_blocking(reading, False)
        os.set_blocking(writing, False)

    def write(self, data: bytes | bytearray) -> int:
        if self._writing is None:
            raise BrokenPipeError
        try:
            return os.write(self._writing, data)
        except BlockingIOError:
            return 0

    def read(self, seconds: float, has_more_to_write: bool = False) -> bytes | None:
        if not (self._either if has_more_to_write else self._readable).poll(1000 * seconds):
            return None
        try:
            return os.read(self._reading, 2**16)
        except BlockingIOError:
            return None
        except ConnectionError:
            return b""

    def end_writing(self) -> None:
        if self._writing is not None:
            self._either.unregister(self._writing)
            os.close(self._writing)
            self._writing = None

    def close(self) -> None:
        self.end_writing()
        os.close(self._reading)
