"""A closing run's grades and marks, the files that take them back to a platform, and the tables over a course."""

import shutil
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction
from msgspec import structs

from arena.classroom import gradebook
from arena.classroom.assessment import Grade, GradeTerms
from arena.classroom.grade import FEEDBACK, GRADEBOOK, MAX_DEALS, MAX_DEALS_FOR_MARKS, grade_bots
from arena.classroom.season import Finish, SeasonRow, season_table, with_copies_level
from arena.classroom.season_marks import is_left_out, mean_mark
from arena.errors import ArenaError
from arena.language import current_language, speaking, tr, tr_kept
from arena.league.config.file import new_seed
from arena.league.job import Job
from arena.league.store import Store
from arena.league.workers.executors import Workers
from arena.runner.snapshot import code_hash
from arena.web.contest.board import board_of
from arena.web.contest.feedback import feedback_page, stored_beside
from arena.web.contest.runs import GRADES, holds_run, stored_league
from arena.web.contest.teams import members_by_entrant
from arena.web.log import note
from arena.web.models import Account, Assignment, Entrant, Mark, SiteRun, Version, withdrawn_people

# Grading


def grade_run(job: Job, workers: Workers, run: SiteRun) -> None:
    """Each person gets a row. If someone is deleted or renamed meanwhile, it starts again."""
    league, out = stored_league(run.folder), run.folder / GRADES
    bots = {bot.name: bot for bot in league.bots}
    if gone := set(run.baselines) - bots.keys():
        raise ArenaError(
            tr("The league file no longer has the baseline {name!r}. Start another closing run.", name=min(gone))
        )
    terms = GradeTerms(
        league=structs.replace(league, bots=(), seed=new_seed()),
        baselines=tuple(bots[name] for name in run.baselines),
        marks={name: run.marks[name] for name in run.baselines if name in run.marks},
        max_deals=MAX_DEALS_FOR_MARKS if run.marks else MAX_DEALS,
    )
    codes = {name: code_hash(bots[name]) for name in run.entrants}
    while not (run.given.exists() and (out / GRADEBOOK).exists()):
        run.given.all().delete()
        shutil.rmtree(out, ignore_errors=True)
        rows = _blank_rows(run, codes)
        played = [bots[name] for name in dict.fromkeys(row.bot for row in rows.values() if row.code)]
        grades = grade_bots(job, workers, terms, played, list(rows.values()), out).grades if rows else []
        with transaction.atomic():
            now = _blank_rows(run, codes)
            if all(
                each in now and (now[each].name, now[each].bot) == (row.name, row.bot) for each, row in rows.items()
            ):
                Mark.objects.bulk_create(
                    Mark(
                        run=run,
                        account=account,
                        page=Path(row.feedback).name,
                        status=row.status,
                        value=row.mark,
                        is_excused=row.excused,
                    )
                    for account, row in zip(rows, grades, strict=True)
                )
                return


def _blank_rows(run: SiteRun, codes: dict[str, str]) -> dict[Account, Grade]:
    names, rows = {pk: name for name, pk in run.entrants.items()}, {}
    withdrawn = withdrawn_people()
    for team, members in members_by_entrant(run.assignment).items():
        for account in members:
            entrant, person = withdrawn.get(account.pk, team), account.person
            row = _blank_row(run, entrant, names.get(entrant.pk), codes)
            own = {"name": account.name, "id": person.id or person.user_id, "email": person.email}
            group = row.bot if members[1:] and entrant == team else ""
            rows[account] = structs.replace(row, **own, person=person, group=group)
    return rows


def _blank_row(run: SiteRun, entrant: Entrant, bot: str | None, codes: dict[str, str]) -> Grade:
    if bot:
        playing = entrant.playing_in(run.assignment)
        return Grade(bot=bot, code=codes[bot], late=bool(playing and playing.is_late))
    if entrant.is_withdrawn:
        return Grade(bot=entrant.name, status="not graded", reason=tr_kept("Withdrawn by the organiser."))
    sent = entrant.versions_in(run.assignment).filter(created__lte=run.created)
    if sent.exclude(state=Version.State.REFUSED).exists():  # A run waits for all checks but those that failed.
        reason = tr_kept("The site had failed to check an upload in time.")
        return Grade(bot=entrant.name, status="not graded", excused=True, reason=reason)
    if sent.exists():
        return Grade(
            bot=entrant.name, status="refused", reason=tr_kept("No upload had passed the check when the run began.")
        )
    return Grade(bot=entrant.name, status="missing", reason=tr_kept("Nothing was uploaded."))


def page_of(mark: Mark) -> Path:
    return mark.run.folder / GRADES / FEEDBACK / mark.page


# The way back to a platform


def filled_in(run: SiteRun, sheet: gradebook.Sheet, by: Account, *, wants_pages: bool = True) -> gradebook.Upload:
    """Unless the zip is wanted, its pages stay in the run's language, since each takes a tenth of a second to draw.

    An organiser's sheet also settles who is excused.
    """
    reply_tos = dict(run.assignment.entries.values_list("entrant", "reply_to"))
    gradebook.check_sheet(sheet, list(reply_tos.values()))
    language = _page_language(run) if wants_pages else None
    teams = {member: team.pk for team, members in members_by_entrant(run.assignment).items() for member in members}
    given = list(run.given.select_related("account"))
    marks = [
        gradebook.Mark(
            mark.account.person,
            mark.value,
            _page_in(language, page_of(mark)) if page_of(mark).is_file() else "",
            reply_tos.get(teams[mark.account], ""),
        )
        for mark in given
    ]
    upload = gradebook.fill_in(sheet, marks, max(run.marks.values()))
    for place, is_excused in upload.excused.items() if by.is_organiser else ():
        mark = given[place]
        if is_excused != mark.is_excused and (is_excused or mark.status != "not graded"):  # The site excuses those.
            run.given.filter(pk=mark.pk).update(is_excused=is_excused)
            note(by, "excuse" if is_excused else "no excuse", run.assignment, mark.account)
    return upload


def _page_language(run: SiteRun) -> str:
    """The league file's, or else that of the teacher who asks."""
    if not holds_run(run.folder):
        return current_language()
    with Store(run.folder) as store:
        return store.league.page_language


def _page_in(language: str | None, page: Path) -> str:
    written = page.read_text("utf-8")
    if language is None or f'<html lang="{language}">' in written[:100]:
        return written
    with speaking(language):
        return feedback_page(stored_beside(page))


# Over all assignments


@dataclass(frozen=True, slots=True)
class CourseRow:
    account: Account
    marks: list[Mark | None]
    """In each of the marked runs."""
    left_out: list[bool]
    mean: float | None


def marked_runs(assignments: Sequence[Assignment], *, only_published: bool) -> list[SiteRun]:
    """Of each assignment, the published closing run, or else its latest with marks."""
    found = []
    for assignment in assignments:
        runs = assignment.runs.filter(kind=SiteRun.Kind.CLOSING).exclude(finished=None).exclude(marks={})
        found.append(runs.filter(is_published=True).first() or (None if only_published else runs.first()))
    return [run for run in found if run]


def course_marks(runs: Sequence[SiteRun], accounts: Sequence[Account]) -> list[CourseRow]:
    given = [{mark.account_id: mark for mark in run.given.all()} for run in runs]
    weights, rows = [run.assignment.weight for run in runs], []
    for account in accounts if runs else ():
        marks = [each.get(account.pk) for each in given]
        left_out = [bool(mark and is_left_out(mark.status, mark.value, is_excused=mark.is_excused)) for mark in marks]
        mean = mean_mark([mark.value if mark else None for mark in marks], weights, left_out)
        rows.append(CourseRow(account, marks, left_out, mean))
    return rows


def course_standings(runs: Sequence[SiteRun], reader: Account | None) -> tuple[list[tuple[SeasonRow, bool]], bool]:
    """Each row with whether it is the reader's, and whether they are by rating.

    As in `arena season`, a team's week counts for each member. But outsiders may read this, so a row is named after
    its bots, and people who always played together share one.
    """
    counted = [run for run in runs if run.assignment.weight]
    if not counted:
        return [], True
    weeks = [_finishes(run) for run in runs]
    players = [_bots_by_account(run, week) for run, week in zip(runs, weeks, strict=True)]
    careers = {account: tuple(each.get(account) for each in players) for bots in players for account in bots}
    house = [week.keys() - run.entrants.keys() for run, week in zip(runs, weeks, strict=True)]
    rows = {*careers.values(), *(tuple(bot if bot in its else None for its in house) for bots in house for bot in bots)}
    for place, week in enumerate(weeks):  # Two who were deleted may have had one label.
        for bot in week.keys() - {row[place] for row in rows}:
            rows.add(tuple(bot if each == place else None for each in range(len(runs))))
    keyed = {repr(row): row for row in rows}
    finishes = [{key: week[name] for key, row in keyed.items() if (name := row[n])} for n, week in enumerate(weeks)]
    by_rating, own = all(board_of(run).is_by_rating for run in counted), reader and careers.get(reader.pk)
    return [
        (structs.replace(row, bot=" → ".join(dict.fromkeys(filter(None, keyed[row.bot])))), keyed[row.bot] == own)
        for row in season_table(finishes, [run.assignment.weight for run in runs], by_rating=by_rating)
    ], by_rating


def _finishes(run: SiteRun) -> dict[str, Finish]:
    league = board_of(run).league
    places = {p.bot: Finish(*p.rank_range, p.rating, p.rating_low, p.rating_high) for p in league.overall}
    codes = {bot: (bot in run.entrants and league.code_hashes[bot]) or bot for bot in places}
    return {bot: place._replace(among=len(places)) for bot, place in with_copies_level(places, codes).items()}


def _bots_by_account(run: SiteRun, ranked: Container[str]) -> dict[int, str]:
    """Whoever has joined a team since the run began still has the bot that they left."""
    bots = {pk: bot for bot, pk in run.entrants.items() if bot in ranked}
    teams = {team.pk: members for team, members in members_by_entrant(run.assignment).items()}
    found = {account.pk: bots[team] for team in teams.keys() & bots.keys() for account in teams[team]}
    left = Account.objects.filter(former_entrants__in=bots.keys() - teams.keys()).values_list("pk", "former_entrants")
    withdrawn = run.given.filter(status="not graded").values_list("account", flat=True)
    found |= {account: bots[team] for account, team in left}
    return {account: found[account] for account in found.keys() - set(withdrawn)}
