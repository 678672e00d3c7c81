"""The games that are being played: each is a row in the database, and for a while a thread with its bots.

Whatever is shown of a game has been saved first. A game that is set aside loses nothing, and is taken up again
at its next request.
"""

import json
import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from datetime import timedelta
from http import HTTPStatus

from django.db import IntegrityError, connection, transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.http import Http404
from django.utils import timezone

from arena.coach.table.game import Dropped, LiveGame, Moment, Rival
from arena.language import tr, tr_later
from arena.league.config.choice import conditions_of
from arena.league.model import Variant
from arena.runner.house import lacks_table, with_table
from arena.web.contest.league_file import bot_of, league_with
from arena.web.denial import Denial
from arena.web.models import QueuedJob, SeatedRival, TableGame, TableRival
from arena.web.table import solvers
from arena.web.table.choices import OfferedRival, house_bots

MOST_TABLES = 60
MOST_BOTS, MOST_ENTRANTS_BOTS = 240, 60
"""At all the tables together. A house bot takes a few megabytes, and an entrant's may take its `memory_mb`."""
TABLES_FOR_A_PERSON = 2
RESTING_SECONDS = 30.0
"""A table that has had no request for so long gives way to a newcomer."""
GAMES_FOR_A_PERSON, MOST_GUESTS_GAMES, KEPT_FOR = 20, 5000, timedelta(days=30)
_PRUNED_AT_ONCE = 200
_CLOSING = tr_later(
    "Entrants' bots rest while a closing run is played. Come back afterwards, or play against house bots."
)
_FULL = tr_later("All the tables are taken. Try again in a minute.")
_BROKEN = tr_later("The table cannot go on just now, and your game is kept. Try again, or tell the organiser.")
_log = logging.getLogger(__name__)
_lock = threading.Lock()
_open: dict[str, "Table"] = {}
_leaving: list["Table"] = []
"""Dropped, but their bots may not have ended yet."""


class Table:
    def __init__(self, game: TableGame, rivals: Sequence["_Seated"]) -> None:
        self.key, self.owner, self.is_a_guests = game.key, (game.account_id, game.guest), bool(game.guest)
        self.versions = [seat.version for seat in game.seats]
        self.solves = [solve for _, solve in rivals if solve]
        self.live = LiveGame(game.variant, game.seed, game.answers, [rival for rival, _ in rivals])
        self._saving = threading.Lock()
        self._saved = game.saved, game.is_over

    def is_behind(self, game: TableGame) -> bool:
        with self._saving:
            return game.saved > self._saved[0]

    def moment(self, patience: float) -> Moment:
        now = self.live.moment(patience)
        with self._saving:
            if (reached := (len(now.answers), now.record is not None)) > self._saved:
                if not self._save(now):
                    self.live.drop()  # The game is deleted, or an earlier table of it has saved another move.
                    raise Dropped
                self._saved = reached
        return now

    def _save(self, now: Moment) -> bool:
        played = connection.ops.adapt_datetimefield_value(timezone.now())
        number: int = now.steps[-1].state["round"]
        with connection.cursor() as cursor:
            cursor.execute(
                "UPDATE web_tablegame SET answers = %s, saved = %s, round = %s, is_over = %s, played = %s "
                "WHERE key = %s AND saved = %s",
                [json.dumps(now.answers), len(now.answers), number, bool(now.record), played, self.key, self._saved[0]],
            )
            return bool(cursor.rowcount)


_Seated = tuple[Rival | None, Future[str] | None]


def at_table(game: TableGame, patience: float, act: Callable[[LiveGame], object] | None = None) -> tuple[Table, Moment]:
    """The game after `act`, once its bots have answered or one has taken so many seconds."""
    for _ in range(3):
        table = _table_of(game)
        try:
            if act:
                act(table.live)
            return table, table.moment(patience)
        except Dropped:
            if table.live.failure:
                _log.error("A table has failed.", exc_info=table.live.failure)
                break
            if (fresh := TableGame.find(game.key)) is None:
                raise Http404 from None
            game = fresh
    raise Denial(tr(_BROKEN), HTTPStatus.SERVICE_UNAVAILABLE)


def start_game(game: TableGame, variant: Variant, rivals: Sequence[OfferedRival]) -> None:
    """Save a new game, if there is room for it. Old ones make way."""
    game.rules, game.rank_by = variant.rules.options(), variant.rank_by
    seats = [
        TableRival(game=game, seat=seat, house="" if rival.version else rival.name, version_id=rival.version)
        for seat, rival in enumerate(rivals, 1)
    ]
    versions = [rival.version for rival in rivals]
    _check_no_closing_run(versions)
    with _lock:
        _giving_way(game, versions)
    with suppress(IntegrityError), transaction.atomic():  # The other half of a double tap may have come first.
        game.save(force_insert=True)
        TableRival.objects.bulk_create(seats)
    if saved := TableGame.find(game.key):
        _table_of(saved)
    keys = TableGame.objects.values_list("pk", flat=True)
    old = [
        *keys.filter(account=game.account_id, guest=game.guest)[GAMES_FOR_A_PERSON:],
        *keys.filter(account=None)[MOST_GUESTS_GAMES:],
        *keys.filter(played__lt=timezone.now() - KEPT_FOR)[:_PRUNED_AT_ONCE],
    ]
    if old:
        TableGame.objects.filter(pk__in=old).delete()


def _table_of(game: TableGame) -> Table:
    versions = [seat.version for seat in game.seats]

    def known() -> Table | None:
        table = _open.get(game.key)
        if table and (table.versions != versions or table.is_behind(game)):
            table.live.drop()
        return table if table and not table.live.is_dropped else None

    if not game.is_over:
        _check_no_closing_run(versions)
    if table := known():
        return table
    rivals: list[_Seated] = [(None, None)] * len(versions)
    if not game.is_over:
        rivals = [_seated(game, seat) for seat in game.seats]
    with _lock:
        if not (table := known()):
            for other in _giving_way(game, [] if game.is_over else versions):
                other.live.drop()
            table = _open[game.key] = Table(game, rivals)
        return table


def _seated(game: TableGame, seat: SeatedRival) -> _Seated:
    bot = bot_of(seat.version) if seat.version else house_bots(game.assignment).get(seat.house)
    if bot is None:
        return None, None
    conditions = conditions_of(league_with(game.assignment, [bot] if seat.version else []))
    if lacks_table(bot, rules := game.variant.rules):
        solve = solvers.nashs_table(rules)
        return Rival(lambda: with_table(bot, rules, solve.result()), conditions), solve
    return Rival(lambda: bot, conditions), None


def _giving_way(game: TableGame, versions: list[int | None]) -> list[Table]:
    """The tables to drop for this game, or else a refusal. With the lock held.

    `versions` are its rivals': None for a house bot. A table that is dropped counts until its bots have ended.
    """
    for key, table in list(_open.items()):
        if table.live.is_dropped or (not table.live.is_running and _is_resting(table)):
            _leaving.append(_open.pop(key))
    _leaving[:] = [table for table in _leaving if table.live.is_running]
    running = sorted((each for each in _open.values() if each.live.is_running), key=lambda each: -each.live.used)
    own = [table for table in running if table.owner == (game.account_id, game.guest)]
    surplus = own[TABLES_FOR_A_PERSON - 1 :] if versions else []
    running = [table for table in running if table not in surplus]
    while versions and not _fit([versions, *(table.versions for table in (*running, *_leaving))]):
        # A guest can become any number of guests, so their tables give way to a member's.
        willing = [table for table in running if _is_resting(table) or (table.is_a_guests and not game.guest)]
        if not willing:
            raise Denial(tr(_FULL), HTTPStatus.SERVICE_UNAVAILABLE)
        surplus.append(willing[-1])
        running.remove(willing[-1])
    return surplus


def _fit(tables: list[list[int | None]]) -> bool:
    bots = [version for table in tables for version in table]
    return len(tables) <= MOST_TABLES and len(bots) <= MOST_BOTS and sum(map(bool, bots)) <= MOST_ENTRANTS_BOTS


def _is_resting(table: Table) -> bool:
    return time.monotonic() > table.live.used + RESTING_SECONDS


def _check_no_closing_run(versions: list[int | None]) -> None:
    """A process at a table could carry cards from one rotation of a closing run to the next.

    Tables that are open need it too: one may have opened just as the run was queued, or the run is being tried again.
    """
    if any(versions) and QueuedJob.objects.filter(kind=QueuedJob.Kind.CLOSING, finished=None).exists():
        _rest_entrants_bots()
        raise Denial(tr(_CLOSING), HTTPStatus.SERVICE_UNAVAILABLE)


def drop_tables(is_meant: Callable[[Table], object] = bool) -> None:
    for table in filter(is_meant, list(_open.values())):
        table.live.drop()


def _rest_entrants_bots() -> None:
    drop_tables(lambda table: table.live.is_running and any(table.versions))


@receiver(post_save, sender=QueuedJob)
def _rest_for_a_closing_run(instance: QueuedJob, **_: object) -> None:
    if instance.kind == QueuedJob.Kind.CLOSING:
        transaction.on_commit(_rest_entrants_bots)


@receiver(post_delete, sender=TableGame)
def _end_with_its_game(instance: TableGame, **_: object) -> None:
    drop_tables(lambda table: table.key == instance.pk)
