"""Where a league comes from: a file, or a dict of the same shape."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.config.document import Node, python_document, read_document
from arena.errors import UsageError

Config = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Source:
    root: Node
    file: Path | None = None

    @property
    def base(self) -> Path:
        """The folder that its paths start from."""
        return self.file.parent if self.file else Path()

    @property
    def base_text(self) -> str:
        start = "the config file, in" if self.file else "the working folder,"
        return f"Paths are relative to {start} {self.base.resolve()}."


def read_source(config: Config) -> Source:
    if isinstance(config, Mapping):
        return Source(python_document(config, "The league"))
    if not isinstance(config, str | os.PathLike):
        raise UsageError(f"A league is the path of its file, or a dict of the same shape, and not {config!r}.")
    return Source(read_document(Path(config)), Path(config))


def file_of(config: Config | None) -> Path | None:
    """The file to keep out of the bots' snapshots: it may hold the seed."""
    return Path(config).resolve() if isinstance(config, str | os.PathLike) else None


def name_of(config: Config) -> str:
    return "The league" if isinstance(config, Mapping) else str(config)
