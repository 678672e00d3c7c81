"""A stored run, and all that can be read from it."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, get_args

import msgspec

from arena.errors import UsageError
from arena.league.folder import latest_run
from arena.league.job import Listener, Result, argument, as_json, explained, new_job
from arena.league.model import Ranking
from arena.league.ranking.overall import LeagueResult, rank_league
from arena.league.replay.search import Filter, find_games
from arena.league.replay.stored import RoundLine, all_games
from arena.league.report import columns as rows
from arena.league.report.columns import overall_table, standings_table, summary
from arena.league.report.wording import row_notes
from arena.league.store import Store
from arena.tables import TextTable
from arena.values import read_choice, read_whole, read_within

if TYPE_CHECKING:
    from arena.league.config.bots import BotChoice
    from arena.league.replay.result import ReplayResult


class Run(Result):
    """It holds no file open, so any thread may use it, also while the run is still being played."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._as_given = folder
        self._finished: dict[str | None, LeagueResult] = {}

    def results(self, *, ranking: str | None = None, timing: bool = False) -> dict[str, Any]:
        """What `arena results --format json` prints. `ranking` takes the place of the league's own, here and below."""
        return as_json(summary(self._ranked(ranking), timing))

    def standings(self, *, ranking: str | None = None) -> list[dict[str, Any]]:
        """The rows of `arena results --format csv`."""
        return rows.standings(self._ranked(ranking)).as_dicts()

    def crosstable(self, *, ranking: str | None = None) -> list[dict[str, Any]]:
        """The same with `--crosstable`."""
        return rows.crosstable(self._ranked(ranking)).as_dicts()

    def overall(self, *, ranking: str | None = None) -> list[dict[str, Any]]:
        """The same with `--overall`."""
        return rows.overall(self._ranked(ranking)).as_dicts()

    def rounds(self) -> list[dict[str, Any]]:
        """The rows of `arena export --format csv`. For a run too long to hold in memory, use `export`."""
        return rows.rounds(self._games()).as_dicts()

    def export(self) -> Iterator[dict[str, Any]]:
        """The lines of `arena export`, one at a time."""
        for lines in self._games():
            yield from msgspec.to_builtins(lines)

    def text(
        self,
        format: str = "table",
        *,
        ranking: str | None = None,
        details: bool = False,
        crosstable: bool = False,
        overall: bool = False,
    ) -> str:
        """What `arena results` prints in the format `table`, `csv` or `markdown`."""
        from arena import tables as csv_tables
        from arena.league.report.text import markdown_text, terminal_text

        format, result = argument("format", format, read_choice, ("table", "csv", "markdown")), self._ranked(ranking)
        if format == "csv":
            table = rows.overall if overall else rows.crosstable if crosstable else rows.standings
            return b"".join(csv_tables.csv_bytes(table(result))).decode()
        if format == "markdown":
            return markdown_text(result, crosstable)
        return terminal_text(result, self._folder(), details or crosstable) + "\n"

    def notes(self, *, ranking: str | None = None) -> list[str]:
        """What a reader of the rows must also know: disqualifications and warnings."""
        return row_notes(self._ranked(ranking))

    def write_export(self, file: BinaryIO, format: str = "json") -> None:
        """Write what `arena export` prints, in constant memory."""
        from arena.tables import csv_bytes

        if argument("format", format, read_choice, ("json", "csv")) == "csv":
            file.writelines(csv_bytes(rows.rounds(self._games())))
        else:
            file.writelines(map(msgspec.json.Encoder().encode_lines, self._games()))

    def report(
        self,
        out: str | os.PathLike[str] | None = None,
        *,
        ranking: str | None = None,
        public: bool = False,
        aliases: bool = False,
    ) -> Path:
        """Write the web page, and return its path: by default `report.html`, or `public.html`, in the run's folder.

        The `public` form is safe to post. With `aliases` it names no bot, and the key is the folder's `aliases.csv`.
        """
        from arena.league.report.page import write_public_report, write_report

        if aliases and not public:
            raise UsageError("--aliases goes with --public: the full report's faults and replays can name a bot.")
        path = None if out is None else Path(out)
        with self._store() as store:
            if public:
                return write_public_report(store, partial(rank_league, ranking=_ranking(ranking)), path, aliases)
            return write_report(store, self._ranked(ranking), path)

    def games(
        self,
        *,
        variant: str | None = None,
        bot: str | None = None,
        rival: str | None = None,
        lost: bool = False,
        faults: bool = False,
        min_swing: float = 0,
        limit: int = 20,
    ) -> list[dict[str, Any]]:
        """The games that `arena replay --list` shows, the biggest swing first. The variants share the limit."""
        wanted = Filter(
            limit=argument("limit", limit, read_whole, 1, 10**9),
            variant=variant,
            bot=bot,
            rival=rival,
            lost=lost,
            faults=faults,
            min_swing=argument("min_swing", min_swing, read_within, 0, 10**18),
        )
        with self._store() as store:
            found = find_games(store, wanted)
            in_turn = sorted((place, n) for n, games in enumerate(found.values()) for place in range(len(games)))
            shares = Counter(number for _, number in in_turn[: wanted.limit])
            return [
                {"variant": name, "unit": store.variant(name).currency, **game._asdict()}
                for number, (name, games) in enumerate(found.items())
                for game in games[: shares[number]]
            ]

    def replay(
        self,
        game_id: str,
        *,
        seat: int | str | None = None,
        round: int | None = None,
        html: str | os.PathLike[str] | None = None,
        ask: "BotChoice | None" = None,
        progress: Listener | None = None,
    ) -> "ReplayResult":
        """One game, card by card. `html` also writes it as a page; `ask` puts a seat's decisions to that bot."""
        from arena.league.replay.result import replay_game

        with new_job(progress) as job, self._store() as store:
            return replay_game(job, store, game_id, seat=seat, only_round=round, html=html, ask=ask)

    def to_dict(self) -> dict[str, Any]:
        return self.results()

    def __str__(self) -> str:
        return self.text().rstrip("\n")

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def __fspath__(self) -> str:
        return str(self.folder)

    def _tables(self) -> dict[str, TextTable]:
        result = self._ranked()
        tables = {each.variant.name: standings_table(each) for each in result.variants}
        return tables | {f"{result.name}, overall": overall_table(result)}

    def _folder(self) -> Path:
        """As the user wrote it, for messages, while that still leads here."""
        return self._as_given if self._as_given.absolute() == self.folder else self.folder

    @contextmanager
    def _store(self) -> Iterator[Store]:
        with explained(), Store(self._folder()) as store:
            yield store

    def _ranked(self, ranking: str | None = None) -> LeagueResult:
        if ranking in self._finished:
            return self._finished[ranking]
        with self._store() as store:
            result = rank_league(store, _ranking(ranking))
        if result.complete:
            self._finished[ranking] = result
        return result

    def _games(self) -> Iterator[list[RoundLine]]:
        with self._store() as store:
            yield from all_games(store)


def open_run(folder: str | os.PathLike[str] | None = None) -> Run:
    """The run in `folder`: without one, the latest in `results/`."""
    with explained(), Store(run_folder(folder)) as store:
        return Run(store.folder)


def run_folder(folder: str | os.PathLike[str] | None) -> Path:
    return latest_run() if folder is None else Path(folder)


def _ranking(wanted: str | None) -> Ranking | None:
    return None if wanted is None else argument("ranking", wanted, read_choice, get_args(Ranking))
