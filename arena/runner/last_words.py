"""What a program printed, kept to explain its end."""

import os
import re

from arena.runner.environment import JAVA_BANNER
from arena.runner.sandbox.places import PACKAGE
from arena.text import shorten

_KEPT_BYTES = 2000
_BANNER = re.compile(re.escape(JAVA_BANNER) + rb".*\n")
_HOSTS_FRAME = (str(PACKAGE), '"<string>"', "<frozen importlib")
_JVM_HEADING = "Error occurred during initialization"
_THROWN = re.compile(r"\S*(Error|Exception)\b|thread '.*' panicked|panic:")
_REPORTED = re.compile(r"\berror\b|undefined reference|not found|denied|not permitted", re.IGNORECASE)
_REFUSED = re.compile(r"Permission denied|not permitted|EACCES|EPERM|AccessDenied")
_RULES = "The sandbox keeps a bot to its own folder, and off the network."


class LastWords:
    def __init__(self, folder: str, is_confined: bool) -> None:
        self._folder = folder
        self._is_confined = is_confined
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
        for lines in map(self._lines, (self._last, self._first)):  # A long traceback may start with its cause.
            for number, line in reversed(list(enumerate(lines))):
                if _THROWN.match(line):
                    return self._explained(": ".join(lines[number : number + 1 + line.startswith(_JVM_HEADING)]))
        return self._reported(self._lines(self._last))

    def first_error(self) -> str:
        """The line that best says why a build failed."""
        return self._reported(self._lines(self._first) + self._lines(self._last))

    def _reported(self, lines: list[str]) -> str:
        """The first that speaks of an error, or else the last."""
        return self._explained(next(filter(_REPORTED.search, lines), lines[-1] if lines else ""))

    def _explained(self, line: str) -> str:
        line = shorten(line.strip(), 220)
        return f"{line}. {_RULES}" if self._is_confined and _REFUSED.search(line) else line

    def _lines(self, data: bytes) -> list[str]:
        lines = data.decode(errors="replace").replace(f"{self._folder}{os.sep}", "").splitlines()
        return [line for line in lines if line and not any(mark in line for mark in _HOSTS_FRAME)]
