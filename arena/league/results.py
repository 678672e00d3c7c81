"""A stored run, and all that can be read from it."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, get_args

import msgspec

from arena.errors import UsageError
from arena.language import tr
from arena.league.folder import latest_run, with_games
from arena.league.job import Listener, Result, argument, as_json, explained, new_job
from arena.league.model import Ranking
from arena.league.ranking.overall import LeagueResult, rank_league
from arena.league.replay.decisions import all_decisions
from arena.league.replay.search import Filter, find_games
from arena.league.replay.stored import SEAT_COLUMNS, Hands, all_hands, seat_dicts
from arena.league.report import columns
from arena.league.report.text import markdown_text, terminal_text
from arena.league.report.wording import row_notes
from arena.league.store import Store
from arena.tables import Rows, TextTable, csv_bytes
from arena.values import read_choice, read_whole, read_within

if TYPE_CHECKING:
    from arena.league.config.bots import BotChoice
    from arena.league.report.replay import ReplayResult


class Run(Result):
    """A stored run, as `arena.run` and `arena.open_run` return it.

    It holds no file open, so any thread may use it, also while the run is still being played.

    Args:
        folder: The run's folder.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._as_given = folder
        self._finished: dict[str | None, LeagueResult] = {}

    def results(self, *, ranking: str | None = None, timing: bool = False) -> dict[str, Any]:
        """What `arena results --format json` prints.

        Args:
            ranking: `rating`, `head_to_head` or `field`, in place of the league's own.
            timing: Add each bot's seconds for a move, which differ from run to run.
        """
        return as_json(columns.results_json(self._ranked(ranking), timing=timing))

    def standings(self, *, ranking: str | None = None) -> list[dict[str, Any]]:
        """The rows of `arena results --format csv`: one for each bot in each variant.

        Args:
            ranking: `rating`, `head_to_head` or `field`, in place of the league's own.
        """
        return columns.standings_rows(self._ranked(ranking)).as_dicts()

    def crosstable(self, *, ranking: str | None = None) -> list[dict[str, Any]]:
        """The rows of `arena results --format csv --crosstable`: each bot's lead over each rival.

        Args:
            ranking: `rating`, `head_to_head` or `field`, in place of the league's own.
        """
        return columns.crosstable_rows(self._ranked(ranking)).as_dicts()

    def overall(self, *, ranking: str | None = None) -> list[dict[str, Any]]:
        """The rows of `arena results --format csv --overall`: each bot's place over all variants.

        Args:
            ranking: `rating`, `head_to_head` or `field`, in place of the league's own.
        """
        return columns.overall_rows(self._ranked(ranking)).as_dicts()

    def rounds(self) -> list[dict[str, Any]]:
        """The rows of `arena export --format csv`. For a run too long to hold in memory, use `export`."""
        return seat_dicts(self._seat_rows())

    def decisions(self) -> list[dict[str, Any]]:
        """A row for each bet, and for each choice to hit or stand, with what that seat could see."""
        with self._store() as store:
            return list(all_decisions(store))

    def export(self) -> Iterator[dict[str, Any]]:
        """The lines of `arena export`, one at a time."""
        for hands in self._hands():
            yield from msgspec.to_builtins(hands.lines())

    def text(
        self,
        format: str = "table",
        *,
        ranking: str | None = None,
        details: bool = False,
        crosstable: bool = False,
        overall: bool = False,
    ) -> str:
        """What `arena results` prints.

        Args:
            format: `table`, `csv` or `markdown`.
            ranking: `rating`, `head_to_head` or `field`, in place of the league's own.
            details: In a table, add more figures, the crosstable, how each bot plays and the hash of its code.
            crosstable: Give each bot's lead over each rival. In a table, it is the same as `details`.
            overall: In CSV, give the overall places instead of the standings.
        """
        format, result = argument("format", format, read_choice, ("table", "csv", "markdown")), self._ranked(ranking)
        if format == "csv":
            table = (
                columns.overall_rows if overall else columns.crosstable_rows if crosstable else columns.standings_rows
            )
            return b"".join(csv_bytes(table(result))).decode()
        if format == "markdown":
            return markdown_text(result, crosstable=crosstable)
        return terminal_text(result, self._folder(), details=details or crosstable) + "\n"

    def notes(self, *, ranking: str | None = None) -> list[str]:
        """What a reader of the rows must also know: disqualifications and warnings.

        Args:
            ranking: `rating`, `head_to_head` or `field`, in place of the league's own.
        """
        return row_notes(self._ranked(ranking))

    def write_export(self, file: BinaryIO, format: str = "json") -> None:
        """Write what `arena export` prints, in constant memory.

        Args:
            file: A file that is open for writing bytes.
            format: `json` for a line for each round, or `csv` for a row for each seat of each round.
        """
        if argument("format", format, read_choice, ("json", "csv")) == "csv":
            file.writelines(csv_bytes(Rows(SEAT_COLUMNS, self._seat_rows())))
        else:
            encoder = msgspec.json.Encoder()
            file.writelines(encoder.encode_lines(hands.lines()) for hands in self._hands())

    def report(
        self,
        out: str | os.PathLike[str] | None = None,
        *,
        ranking: str | None = None,
        public: bool = False,
        aliases: bool = False,
    ) -> Path:
        """Write the web page, and return its path.

        Args:
            out: The file. By default it is `report.html`, or `public.html`, in the run's folder.
            ranking: `rating`, `head_to_head` or `field`, in place of the league's own.
            public: Write the form that is safe to post: results, and nothing of how a bot plays or what it wrote.
            aliases: With `public`, name no bot. The key to the aliases is `aliases.csv` in the run's folder.
        """
        from arena.league.report.page import write_public_report, write_report

        if aliases and not public:
            raise UsageError(tr("--aliases goes with --public: the full report's faults and replays can name a bot."))
        path = None if out is None else Path(out)
        with self._store() as store:
            if public:
                return write_public_report(store, _ranking(ranking), path, aliases=aliases)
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
        """The games that `arena replay --list` shows, the biggest swing first.

        Args:
            variant: Only games of this variant.
            bot: Only games that this bot played.
            rival: Only games at a table with this bot.
            lost: Only games in which `bot` came last.
            faults: Only games with a fault: of `bot`, if it is given.
            min_swing: The least gap between a game's best result and its worst, in chips or points.
            limit: The most games in all. The variants share it.
        """
        wanted = Filter(
            limit=argument("limit", limit, read_whole, 1, 10**9),
            variant=variant,
            bot=bot,
            rival=rival,
            lost=lost,
            faults=faults,
            min_swing=argument("min_swing", min_swing, read_within, 0, 10**18),
        )
        with self._games() as store:
            found = find_games(store, wanted)
            in_turn = sorted((place, n) for n, games in enumerate(found.values()) for place in range(len(games)))
            shares = Counter(number for _, number in in_turn[: wanted.limit])
            return [
                {"variant": name, "unit": store.variant(name).currency, **asdict(game)}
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
        """One game, card by card.

        Args:
            game_id: As `games` and `export` give it.
            seat: A seat's number or its bot's name, to show only what that seat saw.
            round: Only this round, counted from 1.
            html: A file to which to write the game as a web page too.
            ask: A bot to which the seat's decisions are put, to see where it answers differently.
            progress: A function that is called with each `Notice`.
        """
        from arena.league.report.replay import replay_game

        with new_job(progress) as job, self._games() as store:
            return replay_game(job, store, game_id, seat=seat, only_round=round, html=html, ask=ask)

    def to_dict(self) -> dict[str, Any]:
        """The same as `results()`."""
        return self.results()

    def __str__(self) -> str:
        return self.text().rstrip("\n")

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def __fspath__(self) -> str:
        return str(self.folder)

    def _tables(self) -> dict[str, TextTable]:
        result = self._ranked()
        tables = {each.variant.name: columns.standings_table(each) for each in result.variants}
        return tables | {tr("{league}, overall", league=result.name): columns.overall_table(result)}

    def _folder(self) -> Path:
        """As the user wrote it, for messages, while that still leads here."""
        return self._as_given if self._as_given.absolute() == self.folder else self.folder

    @contextmanager
    def _store(self) -> Iterator[Store]:
        with explained(), Store(self._folder()) as store:
            yield store

    @contextmanager
    def _games(self) -> Iterator[Store]:
        with explained(), Store(with_games(self._folder())) as store:
            yield store

    def _ranked(self, ranking: str | None = None) -> LeagueResult:
        if ranking in self._finished:
            return self._finished[ranking]
        with self._store() as store:
            result = rank_league(store, _ranking(ranking))
        if result.complete:
            self._finished[ranking] = result
        return result

    def _hands(self) -> Iterator[Hands]:
        with self._store() as store:
            yield from all_hands(store)

    def _seat_rows(self) -> Iterator[tuple[Any, ...]]:
        return chain.from_iterable(hands.rows() for hands in self._hands())


def open_run(folder: str | os.PathLike[str] | None = None) -> Run:
    """Open a stored run, finished or not.

    Args:
        folder: The run's folder. By default it is the latest in `results/`. Of a folder of grades,
            only `games` and `replay` work.
    """
    path = run_folder(folder)
    with explained(), Store(with_games(path)):
        return Run(path)


def run_folder(folder: str | os.PathLike[str] | None) -> Path:
    return latest_run() if folder is None else Path(folder)


def _ranking(wanted: str | None) -> Ranking | None:
    return None if wanted is None else argument("ranking", wanted, read_choice, get_args(Ranking))
