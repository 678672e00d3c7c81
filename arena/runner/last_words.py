"""What a program printed, kept to explain its end."""

import os
import re

from arena.runner.environment import JAVA_BANNER
from arena.runner.sandbox.places import PACKAGE

_KEPT_BYTES = 2000
_BANNER = re.compile(re.escape(JAVA_BANNER) + rb".*\n")
_HOSTS_FRAME = (str(PACKAGE), '"<string>"', "<frozen importlib")
_JVM_HEADING = "Error occurred during initialization"
_THROWN = re.compile(r"\S*(Error|Exception)\b|thread '.*' panicked|panic:")
_REPORTED = re.compile(r"\berror\b|undefined reference|not found|denied|not permitted", re.IGNORECASE)


class LastWords:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._first = self._last = b""

    def add(self, data: bytes) -> bytes:
        """Returns what of it belongs in the log."""
        data = _BANNER.sub(b"", data)
        self._first += data[: _KEPT_BYTES - len(self._first)]
        self._last = (self._last + data[-_KEPT_BYTES:])[-_KEPT_BYTES:]
        return data

    def forget(self) -> None:
        self._first = self._last = b""

    def trace(self) -> str:
        """The end, where a crash shows."""
        return "\n".join(self._lines(self._last))

    def opening(self) -> str:
        """The start, where a compiler's first error is."""
        return "\n".join(self._lines(self._first))

    def error_line(self) -> str:
        """The line that best says why a program ended."""
        lines = self._lines(self._last)
        for seen in (lines, self._lines(self._first)):  # A long traceback may start with its cause.
            for number, line in reversed(list(enumerate(seen))):
                if _THROWN.match(line):
                    return ": ".join(seen[number : number + 1 + line.startswith(_JVM_HEADING)])
        return self.first_error(lines)

    def first_error(self, lines: list[str] | None = None) -> str:
        """The line that best says why a build failed. Failing that, the last one."""
        last = self._lines(self._last)
        reported = filter(_REPORTED.search, [*self._lines(self._first), *last] if lines is None else lines)
        return next(reported, last[-1] if last else "").strip()

    def _lines(self, data: bytes) -> list[str]:
        lines = data.decode(errors="replace").replace(f"{self._folder}{os.sep}", "").splitlines()
        return [line for line in lines if line and not any(mark in line for mark in _HOSTS_FRAME)]
