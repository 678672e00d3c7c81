"""Takes an entrant's name, and their code with it, out of every ladder and closing run. No one else's rank changes."""

import itertools
import secrets
import shutil
from collections.abc import Container, Iterable
from functools import partial
from typing import TypeVar

import msgspec
from django.conf import settings
from django.db import connection, transaction
from msgspec import structs

from arena.league.folder import GAMES, REPORT_FILE
from arena.league.ranking.summary import LeagueSummary, RankWarning, VariantSummary
from arena.league.relabel import relabel_run, relabelled_verdict
from arena.league.report.page import PUBLIC_FILE
from arena.league.store import Store
from arena.web.contest import queue
from arena.web.contest.board import StoredBoard
from arena.web.contest.runs import GRADES, holds_run, write_reports
from arena.web.folder import steady
from arena.web.models import DELETED, Assignment, Entrant, QueuedJob, SiteRun

_T = TypeVar("_T")


def forget_entrant(entrant: Entrant, assignment: Assignment | None = None) -> dict[SiteRun, tuple[str, str]]:
    """Call it in the transaction that deletes them, and before that.

    Returns, for each finished closing run that they played in, their bot's name and what stands in its place.
    """
    return _relabel(entrant, None, assignment)


def rename_entrant(entrant: Entrant, name: str) -> dict[SiteRun, tuple[str, str]]:
    """The same, but their code stays. Call it before the entrant has that name, in the same transaction."""
    return _relabel(entrant, name)


@transaction.atomic
def erase_code(entrants: Container[int], fingerprints: Container[str]) -> list[tuple[SiteRun, str]]:
    """Wherever one of these entrants played with one of these fingerprints. Its name and results stay.

    An erased bot keeps its fingerprint, so to repeat this after it was cut off finishes the work.

    Returns each finished closing run where one did, with the bot's name.
    """
    closed = []
    with steady(settings.SITE_FOLDER):
        for run in SiteRun.objects.exclude(kind=SiteRun.Kind.PRACTICE):
            theirs = [bot for bot, pk in run.entrants.items() if pk in entrants]
            if theirs and run.kind == SiteRun.Kind.CLOSING and not run.finished:
                _start_again(run)
            elif theirs and holds_run(run.folder):
                with Store(run.folder) as store:
                    erased = {bot.name for bot in store.league.bots if bot.fingerprint in fingerprints}
                for bot in theirs:
                    if run.kind == SiteRun.Kind.LADDER:  # Its store's free pages may hold any earlier version.
                        _relabel_in(run, bot, bot, erases=bot in erased)
                        queue.ladder_changed(run.assignment)
                    elif bot in erased:
                        closed.append((run, _relabel_in(run, bot, bot, erases=True)))
    transaction.on_commit(partial(_afterwards, [run for run, _ in closed]))
    return closed


def empty_log() -> None:
    """What was deleted from the database would otherwise linger in SQLite's log."""
    connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


@transaction.atomic
def _relabel(
    entrant: Entrant, name: str | None, assignment: Assignment | None = None
) -> dict[SiteRun, tuple[str, str]]:
    """The files go first. If it is cut off, the entrant is still there, and to repeat it finishes the work."""
    closed, wanted, erases = {}, name or DELETED, name is None
    (entrant.cups.filter(run__assignment=assignment) if assignment else entrant.cups.all()).delete()
    with steady(settings.SITE_FOLDER):
        for run in (assignment.runs if assignment else SiteRun.objects).exclude(kind=SiteRun.Kind.PRACTICE):
            old = next((bot for bot, pk in run.entrants.items() if pk == entrant.pk), None)
            if run.kind == SiteRun.Kind.LADDER:
                # Its store may have matches that no board has shown yet, or free pages with those of long ago.
                if old or entrant.name not in run.entrants:
                    _relabel_in(run, old or entrant.name, wanted, erases=erases)
                queue.ladder_changed(run.assignment)
            elif old and run.finished:
                closed[run] = old, _relabel_in(run, old, wanted, erases=erases)
            elif old:
                _start_again(run)
    transaction.on_commit(partial(_afterwards, list(closed)))
    return closed


def _relabel_in(run: SiteRun, old: str, wanted: str, *, erases: bool) -> str:
    run.refresh_from_db(fields=["entrants", "board"])  # Another of its bots may just have been relabelled.
    stored = msgspec.json.decode(run.board, type=StoredBoard) if run.finished else None
    taken = {*run.entrants, *(stored.league.code_hashes if stored else ())} - {old}
    labels = itertools.chain([wanted], (f"{wanted} {number}" for number in itertools.count(2)))
    new = next(label for label in labels if label not in taken)
    for folder in filter(holds_run, (run.folder, run.folder / GRADES / GAMES)):
        relabel_run(folder, old, new, erases=erases)
    for report in (REPORT_FILE, PUBLIC_FILE):
        (run.folder / report).unlink(missing_ok=True)
    renamer, row = _Renamer(old, new, erases=erases), SiteRun.objects.filter(pk=run.pk)
    row.update(entrants=renamer.keys(run.entrants), digest=secrets.token_hex())  # Nothing that was cached holds now.
    if stored:
        stored.league, stored.provisional = renamer.league(stored.league), renamer.names(stored.provisional)
        row.update(board=msgspec.json.encode(stored).decode())
    return new


def _start_again(run: SiteRun) -> None:
    """Its bots cannot change midway. If it is being played, its job notices, and clears the folder itself."""
    SiteRun.objects.filter(pk=run.pk).update(entrants={})
    if not run.jobs.filter(state=QueuedJob.State.RUNNING).exists():
        shutil.rmtree(run.folder, ignore_errors=True)


def _afterwards(closed: list[SiteRun]) -> None:
    empty_log()
    with steady(settings.SITE_FOLDER):
        for run in closed:
            if holds_run(run.folder):
                write_reports(run.folder)


class _Renamer:
    """Every place in a summary that names a bot."""

    def __init__(self, old: str, new: str, *, erases: bool) -> None:
        self._old = old
        self._new = new
        self._erases = erases

    def name(self, bot: str) -> str:
        return self._new if bot == self._old else bot

    def names(self, bots: Iterable[str]) -> list[str]:
        return [self.name(bot) for bot in bots]

    def keys(self, by_bot: dict[str, _T]) -> dict[str, _T]:
        return {self.name(bot): value for bot, value in by_bot.items()}

    def league(self, league: LeagueSummary) -> LeagueSummary:
        hashes = {bot: "" if self._erases and bot == self._old else code for bot, code in league.code_hashes.items()}
        return structs.replace(
            league,
            variants=[self._variant(each) for each in league.variants],
            overall=[structs.replace(place, bot=self.name(place.bot)) for place in league.overall],
            code_hashes=self.keys(hashes),
        )

    def _variant(self, result: VariantSummary) -> VariantSummary:
        more, final = result.more_games, result.final
        if final:
            pairs = {
                key: [(self.name(one), self.name(other)) for one, other in getattr(final, key)]
                for key in ("ties", "undecided", "hopeless")
            }
            final = structs.replace(final, contenders=self.names(final.contenders), **pairs)
        out = (relabelled_verdict(each, self._old, self._new, erases=self._erases) for each in result.disqualified)
        return structs.replace(
            result,
            disqualified=tuple(out),
            standings=[structs.replace(row, bot=self.name(row.bot)) for row in result.standings],
            leads={self.name(bot): self.keys(leads) for bot, leads in result.leads.items()},
            more_games=more and structs.replace(more, ahead=self.name(more.ahead), behind=self.name(more.behind)),
            final=final,
            warnings=[self._warning(each) for each in result.warnings if not self._is_outdated(each.message)],
            styles=self.keys(result.styles),
            fault_kinds=self.keys(result.fault_kinds),
            move_seconds=self.keys(result.move_seconds),
        )

    def _is_outdated(self, message: str) -> bool:
        return self._old != self._new and self._old in message

    def _warning(self, warning: RankWarning) -> RankWarning:
        rival = warning.rival and self.name(warning.rival)
        return structs.replace(
            warning, bot=self.name(warning.bot), others=tuple(self.names(warning.others)), rival=rival
        )
