"""`make words`: brings the catalogues in line with the code. With a language's code, it also starts one for that."""

import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from arena.catalogue import forms
from arena.game.rules.cards import Card
from arena.game.view import Seat, View
from arena.web.reference import documented

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "arena" / "locale"
_JINJA = "jinja2.ext:babel_extract"
_METHODS = {".py": "python", ".js": "javascript", ".html": _JINJA, ".svg": _JINJA}
_CALLS = {"tr": None, "trn": (1, 2), "trc": ((1, "c"), 2), "tr_later": None, "tr_kept": None, "trn_kept": (1, 2)}
_JINJA_CALLS = {"_": None, "gettext": None, "ngettext": (1, 2), "pgettext": ((1, "c"), 2)}
_OPTIONS = {"trimmed": "true", "newstyle_gettext": "true", "silent": "false", "parse_template_string": True}
_HEADER = (
    "# arena's words. They are machine-made: docs/reference/languages.md has the glossary, and how to correct one."
)


def sources() -> list[Path]:
    return sorted(file for file in (ROOT / "arena").rglob("*") if file.suffix in _METHODS)


def marked_in(file: Path) -> list[tuple]:
    """Each text, with its context and the comments that start with `Translators:`."""
    method = _METHODS[file.suffix]
    calls = _JINJA_CALLS if method == _JINJA else _CALLS
    found = extract_from_file(method, file, calls, ["Translators:"], _OPTIONS, strip_comment_tags=True)
    return [(text, context, comments) for _, text, comments, context in found]


def template() -> Catalog:
    """A place is a file with no line, so that an edit elsewhere in it changes no catalogue."""
    marked = Catalog()
    for file in sources():
        place = [(file.relative_to(ROOT).as_posix(), None)]
        for text, context, comments in marked_in(file):
            marked.add(text, locations=place, auto_comments=comments, context=context)
    for kind in (View, Seat, Card):  # The site shows the docstrings of their fields to bots' authors.
        for text in documented(kind).values():
            marked.add(text, locations=[("arena/web/reference.py", None)])
    return marked


def read(file: Path) -> Catalog:
    with file.open("rb") as text:
        return read_po(text, locale=file.stem)


def write(file: Path, catalogue: Catalog) -> None:
    for message in catalogue:
        # Babel takes the "% o" of "50% of" for a place, and editors would insist on it.
        if "%(" not in str(message.id):
            message.flags.discard("python-format")
    with file.open("wb") as text:
        write_po(text, catalogue, width=None, ignore_obsolete=True)


def started(code: str) -> Catalog:
    nobody = dict.fromkeys(("msgid_bugs_address", "last_translator", "language_team"), "none")
    return Catalog(code, header_comment=_HEADER, project="sette-arena", version="1", fuzzy=False, **nobody)


def catalogues(new: list[str]) -> Iterator[tuple[Path, Catalog]]:
    for file in sorted({*FOLDER.glob("*.po"), *(FOLDER / f"{code}.po" for code in new)}):
        yield file, read(file) if file.exists() else started(file.stem)


def update(file: Path, catalogue: Catalog, marked: Catalog) -> int:
    """Returns how many texts are left to translate."""
    catalogue.update(marked, update_creation_date=False)
    write(file, catalogue)
    return sum(message.fuzzy or not all(forms(message.string or "")) for message in catalogue if message.id)


if __name__ == "__main__":
    marked = template()
    for file, catalogue in catalogues(sys.argv[1:]):
        left = update(file, catalogue, marked)
        print(f"{file.relative_to(ROOT)}: {left} of {len(catalogue)} texts to translate")
