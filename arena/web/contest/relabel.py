"""Changes or erases a name in the grades of closing runs, and in feedback pages. `forget` does so in their matches."""

import codecs
import csv
import io
import json
import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import escape

from arena.classroom.feedback import facts_file, with_names_changed
from arena.classroom.grade import FEEDBACK, GRADEBOOK
from arena.classroom.people import KINDS
from arena.league.folder import GRADES_FILE
from arena.tables import cell_text
from arena.text import file_name
from arena.web.contest.feedback import is_facts
from arena.web.contest.runs import GRADES
from arena.web.models import DELETED, Account, SiteRun, Version, VersionFiles

_Row = dict[str, Any]
_Written = Callable[[str], str]
"""How a file writes a name."""
_TEAM = "; "
"""An earlier release gave a team one row, with this between its names, and between its ids."""
_MARKUP = re.compile(r"(<script\b.*?</script>|<style\b.*?</style>|<[^>]*>)", re.DOTALL)


def person_in_grades(account: Account, name: str | None) -> None:
    """Without a name, they are erased, and their mark stays."""
    keys = {key for kind in KINDS for key in account.person.every(kind)}

    def change(row: _Row, written: _Written, pages: Path) -> None:
        names = _names_in(row, account, written)
        if account.name not in names:
            return
        row["name"] = written(_TEAM.join(name or DELETED if each == account.name else each for each in names))
        if page := _page_of(row, pages):
            _move_page(page, page, account.name, name or DELETED)
        if name is None:
            others = (each for each in row["id"].split(_TEAM) if names[1:] and each not in keys)
            row["id"] = _TEAM.join(others)
            row |= {key: blank for key, blank in (("email", ""), ("person", None)) if key in row}

    for run in SiteRun.objects.filter(kind=SiteRun.Kind.CLOSING):
        _change_rows(run, change)


def has_row(run: SiteRun, account: Account) -> bool:
    path = run.folder / GRADES / GRADEBOOK
    rows = csv.DictReader(path.read_text("utf-8-sig").split("\n")) if path.exists() else ()
    return any(account.name in _names_in(row, account, cell_text) for row in rows)


def _names_in(row: _Row, account: Account, written: _Written) -> list[str]:
    cell: str = row["name"]
    return [account.name] if cell == written(account.name) else cell.split(_TEAM)


def bot_in_grades(
    runs: QuerySet[SiteRun], old: str, new: str, played: Mapping[SiteRun, tuple[str, str]], *, erases: bool
) -> None:
    """`played` has its two names in the runs that it played in. In the others it may have a row as missing."""
    for run in runs.filter(kind=SiteRun.Kind.CLOSING):
        bot_in_run(run, *played.get(run, (old, new)), erases=erases)


def bot_in_run(run: SiteRun, old: str, new: str, *, erases: bool) -> None:
    """To erase takes the bot's feedback page too, since that quotes its code."""

    def change(row: _Row, written: _Written, pages: Path) -> None:
        if row["bot"] != written(old):
            return
        row["bot"] = written(new)
        if row.get("group") and new != old:
            row["group"] = "" if erases else written(new)
        moved = "" if erases else f"{file_name(new)}.html"
        if page := _page_of(row, pages):
            _move_page(page, pages / moved if moved else None, old, new)
            run.given.filter(page=page.name).update(page=moved)
        if row.get("feedback"):
            row["feedback"] = moved and str(pages / moved)
        for each in (row, *row.get("pairings", ())):  # A reason may quote the bot.
            each["reason"] = "" if erases else _in_text(each["reason"], old, new)
        if erases and "code" in row:
            row["code"] = None

    _change_rows(run, change)


def _change_rows(run: SiteRun, change: Callable[[_Row, _Written, Path], None]) -> None:
    """As dicts, so that grades keep the very form in which their release wrote them."""
    folder = run.folder / GRADES
    if not (run.finished or run.given.exists()):  # Its job grades again.
        shutil.rmtree(folder, ignore_errors=True)
    if (path := folder / GRADES_FILE).exists():
        grades = json.loads(before := path.read_bytes())
        for row in grades["grades"]:
            change(row, str, folder / FEEDBACK)
        if grades != json.loads(before):
            _write(path, json.dumps(grades, ensure_ascii=False, indent=2).encode() + b"\n")
    if (path := folder / GRADEBOOK).exists():
        header, *lines = path.read_text("utf-8-sig").removesuffix("\n").split("\n")
        rows = list(csv.DictReader([header, *lines]))
        for number, row in enumerate(rows):
            cells = list(row.values())
            change(row, cell_text, folder / FEEDBACK)
            if list(row.values()) != cells:
                csv.writer(line := io.StringIO(), lineterminator="").writerow(row.values())
                lines[number] = line.getvalue()
        _write(path, codecs.BOM_UTF8 + "\n".join([header, *lines, ""]).encode())


def _page_of(row: _Row, pages: Path) -> Path | None:
    """The stored path may be that of the machine that a backup came from."""
    page = pages / re.split(r"[/\\]", row.get("feedback", ""))[-1]
    return page if page.is_file() else None


def _move_page(page: Path, target: Path | None, old: str, new: str) -> None:
    """With its facts, which go first, since a second try looks for the page. With no target, both are deleted."""
    for source, moved in ((facts_file(page), target and facts_file(target)), (page, target)):
        if source.is_file():
            if moved:
                _write(moved, in_page(source.read_text("utf-8"), old, new).encode())
            if moved != source:
                source.unlink()


def _write(path: Path, data: bytes) -> None:
    (draft := path.with_name(".draft")).write_bytes(data)
    draft.replace(path)


# A version's own texts


def in_versions(versions: QuerySet[Version], old: str, new: str) -> None:
    for version in versions:
        files = VersionFiles.objects.filter(pk=version.pk)
        files.update(feedback=in_page(files.values_list("feedback", flat=True).get(), old, new))
        warnings = [_in_text(warning, old, new) for warning in version.warnings]
        Version.objects.filter(pk=version.pk).update(warnings=warnings, reason=_in_text(version.reason, old, new))


def in_page(page: str, old: str, new: str) -> str:
    """In a page's facts; or in its text, and as a value in the data of its games.

    A name may be any word, so the markup is left alone.
    """
    if is_facts(page):
        return with_names_changed(page, lambda text: _in_text(text, old, new))

    def changed(parts: list[str]) -> Iterable[str]:
        for number, part in enumerate(parts):
            if part.startswith('<script type="application/json"'):
                value = re.escape(htmlsafe_json_dumps(old))
                yield re.sub(f"{value}(?!:)", lambda _: str(htmlsafe_json_dumps(new)), part)
            else:
                yield part if number % 2 else _in_text(part, str(escape(old)), str(escape(new)))

    return "".join(changed(_MARKUP.split(page)))


def _in_text(text: str, old: str, new: str) -> str:
    """A page may come here several times, so a new name that holds the old one must not grow."""
    either = "|".join(map(re.escape, sorted((old, new), key=len, reverse=True)))
    return re.sub(rf"(?<![\w&#])(?:{either})(?!\w)", lambda _: new, text)
