"""The run's SQLite file as a file: its version and tables, opening it, and what its errors mean."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.model.snapshot import STORE_FILE

VERSION = 2
"""Raise it with any change that a released arena would misread, and keep reading the old ones.

A new key in a row's JSON is no such change, if it has a default: readers skip the keys that they do not know.
"""
_APPLICATION_ID = int.from_bytes(b"7.5A")
_LONGEST_PATH = 490
"""SQLite's own limit, less room for the journal's name."""

SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE run (league TEXT NOT NULL, engine TEXT NOT NULL, started TEXT NOT NULL);
CREATE TABLE snapshots (hash TEXT PRIMARY KEY, archive BLOB NOT NULL);
CREATE TABLE plans (variant TEXT PRIMARY KEY, plan TEXT NOT NULL);
CREATE TABLE matches (
    key TEXT PRIMARY KEY, variant TEXT NOT NULL, table_id TEXT NOT NULL,
    first_deal INTEGER NOT NULL, deals INTEGER NOT NULL, rotation INTEGER NOT NULL,
    seats TEXT NOT NULL, results BLOB NOT NULL, adjusted BLOB NOT NULL, transcript BLOB NOT NULL
);
CREATE INDEX matches_in_order ON matches (table_id, first_deal, rotation);
"""


def connect(path: Path, mode: str) -> sqlite3.Connection:
    path = path.resolve()
    if len(bytes(path)) > _LONGEST_PATH:
        raise ArenaError(f"SQLite cannot open a path of more than {_LONGEST_PATH} bytes. Use a shorter one: {path}")
    # SQLite takes a network drive as part of the path, and refuses it as a host.
    uri = path.as_uri().replace("file://", "file:////", 1) if path.drive.startswith("\\\\") else path.as_uri()
    return sqlite3.connect(f"{uri}?mode={mode}", uri=True, timeout=60, isolation_level=None)


def check_header(path: Path) -> None:
    if path.parent.is_file():
        raise UsageError(f"{path.parent} is a file. Name the run's folder.")
    if not path.is_file():
        raise UsageError(f"{path.parent} is not a run's folder: it has no {STORE_FILE}.")
    with path.open("rb") as file:
        header = file.read(100)
    if not header.startswith(b"SQLite format 3\0") or int.from_bytes(header[68:72]) != _APPLICATION_ID:
        raise ArenaError(f"{path} is damaged, or was not written by arena.")
    if (version := int.from_bytes(header[60:64])) > VERSION:
        raise ArenaError(
            f"{path} is from a newer arena: it has format {version}, and this one reads up to {VERSION}. "
            "Upgrade arena to open it."
        )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:
        cause = getattr(error, "sqlite_errorname", "")
        if cause.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            advice = "Is the disk full, or the folder read-only? What was stored is safe."
            raise ArenaError(f"Cannot use {path}: {error}. {advice}") from error
        if cause.startswith("SQLITE_BUSY"):
            raise ArenaError(f"Another program keeps {path} locked. What was stored is safe.") from error
        raise ArenaError(f"{path} is damaged: {error}.") from error
