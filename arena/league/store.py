"""What a run stores: its SQLite file, with the league, the bots' snapshots and a row for each match; and its logs.

The file uses no write-ahead log, so at rest it is one file. Standings read only the matches' results. Export and
replay put the transcripts through the rules, and need no seed.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import groupby
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeVar

import msgspec
from msgspec import structs

from arena.errors import ArenaError, UsageError
from arena.language import tr, tr_number
from arena.league.folder import GRADES_FILE, LOGS
from arena.league.match import ENGINE, MatchRecord
from arena.league.model import League, Plan, Variant
from arena.runner.bot import Bot, SandboxLevel, SeatRecord
from arena.runner.snapshot import STORE_FILE, code_hash, sha256
from arena.runner.wording import fault_text, kind_name
from arena.text import file_name, printable, printable_lines

VERSION = 3
"""Raise it with any change that a released arena would misread, and keep reading the old ones.

A new key in a row's JSON is no such change, if it has a default: readers skip the keys that they do not know.
With each new version, add a small run to tests/fixtures/stored/, and never regenerate one that is there.
Version 1 has no start time, finals, newer options or luck in wins. It is read as it is, and never written.
Version 2 knows no ranking by rating. A resume adds nothing that it cannot hold, so it keeps its number.
"""
_APPLICATION_ID = int.from_bytes(b"7.5A")
_LONGEST_PATH = 490
"""SQLite's own limit, less room for the journal's name."""
_SCHEMA = f"""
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
_COLUMNS = "key, variant, table_id, first_deal, deals, rotation, seats, results, adjusted"
_WEAKEST_FIRST: tuple[SandboxLevel | None, ...] = ("none", "partial", None, "full")
_T = TypeVar("_T")
MOST_LOG_BYTES = 64 * 2**10
MOST_FAULTS = 10
_CUT = b"\n[The log is cut here.]\n"


class Store:
    """Every transaction is short, so a reader never holds up a running league."""

    def __init__(self, folder: Path) -> None:
        """Open the run in `folder`. A file that is not ours, or is newer, is refused before SQLite sees it."""
        self.folder = folder
        self._path = folder / STORE_FILE
        _check_header(self._path)
        with _explained(self._path):
            self._db = _connect(self._path, "rw")
        runs = self._query("SELECT * FROM run")
        self.league = _bare(self._decode(runs[0][0] if runs else "", League))
        """Without the bots' files: see `league_with_files`."""
        self.engine: str = runs[0][1]
        self.started: str = runs[0][2] if len(runs[0]) > 2 else ""
        """The local time in ISO form, with its offset. A run that version 1 began has none."""

    @classmethod
    def create(cls, folder: Path, league: League, engine: str) -> Self:
        """The file appears whole or not at all."""
        draft = folder / f"{STORE_FILE}.new"
        draft.unlink(missing_ok=True)
        try:
            with _explained(draft), closing(_connect(draft, "rwc")) as db:
                db.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_SCHEMA}")
                started = datetime.now().astimezone().isoformat(timespec="seconds")
                db.execute("INSERT INTO run VALUES (?, ?, ?)", (_json(_bare(league)), engine, started))
                archives = {bot.snapshot: bot.archive for bot in league.bots}
                db.executemany("INSERT INTO snapshots VALUES (?, ?)", archives.items())
                db.execute("COMMIT")
            draft.rename(folder / STORE_FILE)
        finally:
            draft.unlink(missing_ok=True)
        return cls(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._db.close()

    def league_with_files(self) -> League:
        archives = dict(self._query("SELECT hash, archive FROM snapshots"))
        bots = tuple(structs.replace(bot, archive=archives.get(bot.snapshot, b"")) for bot in self.league.bots)
        for bot in bots:
            if sha256(bot.archive) != bot.snapshot:
                raise ArenaError(
                    tr(
                        "{path} is damaged: the snapshot of {bot!r} is not as it was stored.",
                        path=self._path,
                        bot=bot.name,
                    )
                )
        return structs.replace(self.league, bots=bots)

    def code_hashes(self) -> dict[str, str]:
        return {bot.name: code_hash(bot) for bot in self.league_with_files().bots}

    def sandbox(self) -> SandboxLevel | None:
        """The weakest that any stored match had. It is `full` only if every match says so."""
        rows = self._query("SELECT DISTINCT json_extract(seats, '$[0].sandbox') FROM matches")
        return weakest_sandbox({level for (level,) in rows})

    def variant(self, name: str) -> Variant:
        return next(variant for variant in self.league.variants if variant.name == name)

    def plan(self, variant: str) -> Plan | None:
        """None if the variant has not been started."""
        rows = self._query("SELECT plan FROM plans WHERE variant = ?", variant)
        return self._decode(rows[0][0], Plan) if rows else None

    def save_plan(self, plan: Plan) -> None:
        self._query("INSERT OR REPLACE INTO plans VALUES (?, ?)", plan.variant, _json(plan))

    def add(self, matches: Sequence[MatchRecord]) -> None:
        with self._transaction():
            for match in matches:
                self._db.execute(
                    "INSERT INTO matches VALUES (:key, :variant, :table_id, :first_deal, :deals, :rotation, "
                    ":seats, :results, :adjusted, :transcript)",
                    structs.asdict(match) | {"seats": _json(match.seats)},
                )

    def copy(self, earlier: "Store", keys: Sequence[str]) -> list[str]:
        """Add those of these matches that `earlier` has, and return their keys."""
        rows = earlier._query("SELECT * FROM matches WHERE key IN (SELECT value FROM json_each(?))", _json(keys))
        with self._transaction():
            self._db.executemany("INSERT OR IGNORE INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        return [row[0] for row in rows]

    def drop(self, keys: Collection[str]) -> None:
        self._query("DELETE FROM matches WHERE key IN (SELECT value FROM json_each(?))", _json(list(keys)))

    def replace(self, league: League, plans: Sequence[Plan], keys: Collection[str] | None = None) -> None:
        """Make it this league's run, all at once. With `keys`, only those matches stay, and they are this engine's."""
        with self._transaction():
            self._db.execute("UPDATE run SET league = ?", [_json(_bare(league))])
            archives = {bot.snapshot: bot.archive for bot in league.bots}
            stored = {snapshot for (snapshot,) in self._query("SELECT hash FROM snapshots")}
            self._db.executemany("DELETE FROM snapshots WHERE hash = ?", zip(stored - archives.keys()))
            self._db.executemany(
                "INSERT INTO snapshots VALUES (?, ?)", [a for a in archives.items() if a[0] not in stored]
            )
            self._db.execute("DELETE FROM plans")
            for plan in plans:
                self.save_plan(plan)
            if keys is not None:
                self.drop([key for (key,) in self._query("SELECT key FROM matches") if key not in keys])
                self._db.execute("UPDATE run SET engine = ?", [ENGINE])
                self._db.execute(f"PRAGMA user_version = {VERSION}")
        self.league, self.engine = _bare(league), self.engine if keys is None else ENGINE

    def shrink(self) -> None:
        """Give back the room of the matches that were dropped, if that is most of the file."""
        if 2 * self._query("PRAGMA freelist_count")[0][0] > self._query("PRAGMA page_count")[0][0]:
            self._query("VACUUM")

    def edit_seats(self, bot: str, edit: Callable[[SeatRecord], SeatRecord]) -> None:
        """In every match of that bot. The file is then written afresh, so that no page keeps what was there."""
        rows = self._query("SELECT key, seats FROM matches WHERE instr(seats, ?)", f'"bot":{_json(bot)}')
        with self._transaction():
            for key, text in rows:
                seats = [edit(seat) if seat.bot == bot else seat for seat in self._decode(text, list[SeatRecord])]
                self._db.execute("UPDATE matches SET seats = ? WHERE key = ?", (_json(seats), key))
        self._query("VACUUM")

    def has(self, key: str) -> bool:
        return bool(self._query("SELECT 1 FROM matches WHERE key = ?", key))

    def seats(self, key: str) -> list[SeatRecord]:
        return self._decode(self._query("SELECT seats FROM matches WHERE key = ?", key)[0][0], list[SeatRecord])

    def match(self, key: str, transcript: bool = True) -> MatchRecord:
        columns = f"{_COLUMNS}, transcript" if transcript else _COLUMNS
        row = list(self._query(f"SELECT {columns} FROM matches WHERE key = ?", key)[0])
        row[6] = self._decode(row[6], list[SeatRecord])
        return MatchRecord(*row)

    def matches(self, keys: Sequence[str]) -> list[MatchRecord]:
        """Those of these that are stored, in this order and without their transcripts."""
        query = f"SELECT {_COLUMNS} FROM matches WHERE key IN (SELECT value FROM json_each(?))"
        found = {}
        for row in map(list, self._query(query, _json(keys))):
            row[6] = self._decode(row[6], list[SeatRecord])
            found[row[0]] = MatchRecord(*row)
        return [found[key] for key in keys if key in found]

    def blocks(self, plan: Plan, transcripts: bool = False) -> Iterator[list[MatchRecord]]:
        """The matches that count, in the schedule's order: a list for each block that has all its rotations."""
        variant = self.variant(plan.variant)
        seats, planned = variant.rules.seats, set(plan.table_ids)
        for table_id in dict.fromkeys((*plan.table_ids, *plan.final_deals)):
            rows = self._query(
                "SELECT first_deal, key FROM matches WHERE table_id = ? AND first_deal >= ? AND first_deal < ? "
                "ORDER BY first_deal, rotation",
                table_id,
                0 if table_id in planned else variant.deals,
                variant.deals + plan.final_deals.get(table_id, 0),
            )
            for _, block in groupby(rows, key=lambda row: row[0]):
                matches = [self.match(key, transcripts) for _, key in block]
                if len(matches) == seats and all(match.results for match in matches):
                    yield matches

    def next_rotation(self, match: MatchRecord) -> MatchRecord | None:
        """The same deals with every bot moved on by a seat, if they were played to the end."""
        rotation = (match.rotation + 1) % len(match.seats)
        rows = self._query(
            "SELECT key FROM matches WHERE table_id = ? AND first_deal = ? AND rotation = ? AND length(results)",
            *(match.table_id, match.first_deal, rotation),
        )
        return self.match(rows[0][0]) if rows else None

    def all_seats(self) -> Iterator[MatchRecord]:
        """Every stored match without its results, also those cut short or played with a disqualified bot."""
        last = 0
        columns = "rowid, key, variant, table_id, first_deal, deals, rotation, seats"
        while rows := self._query(f"SELECT {columns} FROM matches WHERE rowid > ? ORDER BY rowid LIMIT 100", last):
            last = rows[-1][0]
            for _, key, variant, table_id, first_deal, deals, rotation, seats in rows:
                yield MatchRecord(
                    key, variant, table_id, first_deal, deals, rotation, self._decode(seats, list[SeatRecord])
                )

    def find_game(self, game_id: str) -> tuple[MatchRecord, int]:
        """The match of a game, and the game's number in it."""
        prefix, _, number = game_id.strip().lower().partition("-")
        if len(prefix) == 12 and prefix.isascii() and number.isdecimal() and len(number) < 9:
            for (key,) in self._query("SELECT key FROM matches WHERE key >= ? AND key < ?", prefix, prefix + "g"):
                match = self.match(key)
                if int(number) >= match.deals:
                    break
                if not match.results:
                    raise ArenaError(
                        tr("Game {id} was never finished: a bot was disqualified during its match.", id=game_id)
                    )
                return match, int(number)
        raise UsageError(
            tr(
                "{folder} has no game {id!r}. `arena replay --list` shows some that it has.",
                folder=self.folder,
                id=game_id,
            )
        )

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with _explained(self._path), self._db:
            self._db.execute("BEGIN")
            yield

    def _query(self, statement: str, *values: object) -> list[Any]:
        with _explained(self._path):
            return self._db.execute(statement, values).fetchall()

    def _decode(self, text: str, kind: type[_T]) -> _T:
        try:
            return msgspec.json.decode(text, type=kind)
        except (msgspec.DecodeError, TypeError, ValueError) as error:
            raise ArenaError(tr("{path} is damaged: {error}.", path=self._path, error=error)) from error


def weakest_sandbox(levels: Collection[SandboxLevel | None]) -> SandboxLevel | None:
    return next((level for level in _WEAKEST_FIRST if level in levels), None)


def log_file(bot: str) -> Path:
    """Relative to the run's folder."""
    return Path(LOGS, f"{file_name(bot)}.log")


def faults_file(bot: str) -> Path:
    """Relative to the run's folder."""
    return Path(LOGS, f"{file_name(bot)}.faults.txt")


def append_logs(folder: Path, match: MatchRecord) -> None:
    """Add what each bot printed to its log file, until that is full."""
    for seat, log in zip(match.seats, match.logs, strict=False):
        if not log:
            continue
        (folder / LOGS).mkdir(exist_ok=True)
        with (folder / log_file(seat.bot)).open("ab") as file:
            if (room := MOST_LOG_BYTES - file.tell()) > 0:
                heading = f"--- {printable(match.variant)}, match {match.key[:12]}\n"
                text = printable_lines(log.decode(errors="backslashreplace").expandtabs().rstrip("\n"))
                entry = f"{heading}{text}\n".encode()
                file.write(entry if len(entry) < room else entry[:room].decode(errors="ignore").encode() + _CUT)


def write_faults(store: Store) -> None:
    """Write a file of each bot's first faults, from all stored matches."""
    entries: dict[str, list[str]] = defaultdict(list)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for match in store.all_seats():
        for seat in match.seats:
            kinds_seen = set(counts[seat.bot])
            counts[seat.bot].update(seat.fault_counts)
            for fault in seat.first_faults:
                if len(entries[seat.bot]) < MOST_FAULTS or fault.kind not in kinds_seen:
                    place = printable(match.variant)
                    if fault.game is not None:
                        place = tr("{variant}, game {id}", variant=place, id=match.game_id(fault.game))
                    entries[seat.bot].append(f"--- {place}\n{fault_text(fault)}")
    for bot, texts in entries.items():
        (store.folder / LOGS).mkdir(exist_ok=True)
        summary = ", ".join(f"{kind_name(kind)}: {tr_number(number)}" for kind, number in counts[bot].most_common())
        heading = tr("The first faults of {bot}. In all, {counts}.", bot=printable(bot), counts=summary)
        (store.folder / faults_file(bot)).write_text("\n\n".join([heading, *texts]) + "\n", encoding="utf-8")


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    path = path.resolve()
    if len(bytes(path)) > _LONGEST_PATH:
        raise ArenaError(
            tr(
                "SQLite cannot open a path of more than {most} bytes. Use a shorter one: {path}",
                most=_LONGEST_PATH,
                path=path,
            )
        )
    # SQLite takes a network drive as part of the path, and refuses it as a host.
    uri = path.as_uri().replace("file://", "file:////", 1) if path.drive.startswith("\\\\") else path.as_uri()
    return sqlite3.connect(f"{uri}?mode={mode}", uri=True, timeout=60, isolation_level=None)


def _check_header(path: Path) -> None:
    if path.parent.is_file():
        raise UsageError(tr("{path} is a file. Name the run's folder.", path=path.parent))
    if not path.is_file() and (path.parent / GRADES_FILE).is_file():
        raise UsageError(
            tr(
                "{path} holds grades, and no league. `arena replay` shows its games, if the arena that "
                "graded kept them. If not, grade again with the seed in its grades.json.",
                path=path.parent,
            )
        )
    if not path.is_file():
        raise UsageError(tr("{path} is not a run's folder: it has no {file}.", path=path.parent, file=STORE_FILE))
    with path.open("rb") as file:
        header = file.read(100)
    if not header.startswith(b"SQLite format 3\0") or int.from_bytes(header[68:72]) != _APPLICATION_ID:
        raise ArenaError(tr("{path} is damaged, or was not written by arena.", path=path))
    if (version := int.from_bytes(header[60:64])) > VERSION:
        raise ArenaError(
            tr(
                "{path} is from a newer arena: it has format {its}, and this one reads up to {ours}. "
                "Upgrade arena to open it.",
                path=path,
                its=version,
                ours=VERSION,
            )
        )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:
        cause = getattr(error, "sqlite_errorname", "")
        if cause.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise ArenaError(
                tr(
                    "Cannot use {path}: {error}. Is the disk full, or the folder read-only? What was stored is safe.",
                    path=path,
                    error=error,
                )
            ) from error
        if cause.startswith("SQLITE_BUSY"):
            raise ArenaError(tr("Another program keeps {path} locked. What was stored is safe.", path=path)) from error
        raise ArenaError(tr("{path} is damaged: {error}.", path=path, error=error)) from error


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _bare(league: League) -> League:
    """As its row holds it: without the bots' files and places, or the caller's own functions."""
    kept = [name for name in Bot.__struct_fields__ if name not in ("archive", "place")]
    bots = tuple(Bot(**{name: getattr(bot, name) for name in kept}) for bot in league.bots)
    return structs.replace(league, bots=bots)
