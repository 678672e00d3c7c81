"""What every result of the Python API can do."""

from typing import Any

import msgspec

from arena.report.figures import TextTable
from arena.report.notebook import html_tables


class Result:
    """`str` gives what the command prints, and a notebook shows tables."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--format json`."""
        return as_json(self)

    def _tables(self) -> dict[str, TextTable]:
        """By their captions."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return html_tables(self._tables())


def as_json(record: object) -> dict[str, Any]:
    """Just what a reader of the JSON would get: lists, for one, and no tuples."""
    data: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(record))
    return data
