"""The reader's language: which it is, its catalogue in `locale/`, and how it writes numbers.

Every text that a person reads goes through `tr`, `trn` or `trc`, as whole sentences with named places:

    tr("{bot} wins {share:.1%} of the games.", bot=name, share=0.515)
    trn("Kept {n:,} file.", "Kept {n:,} files.", len(kept))

A place takes Python's format, and a number then gets the language's separators. What is stored, or is part of JSON or
CSV, is the same in every language: it is a fact, or else a sentence from `tr_kept`, which `retell` translates later.
English loads no catalogue and no library, and a bot's process is always English.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.catalogue import Catalogue

ENGLISH = "en"
_SHIPPED = Path(__file__).with_name("locale")
_NAMES = {
    **dict.fromkeys(("español", "espanol", "castellano", "spagnolo"), "es"),
    **dict.fromkeys(("inglés", "ingles", "inglese"), ENGLISH),
    "italiano": "it",
}
"""Python knows only the English names."""
_spoken: ContextVar[str | None] = ContextVar("language", default=None)


class CatalogueError(Exception):
    """Its message is in English. It is no `ValueError`, which the readers of users' values would take for theirs."""


@cache
def catalogue_files() -> dict[str, Path]:
    """By the language's code. One in the folder ARENA_LOCALE_DIR takes the place of ours."""
    own = os.environ.get("ARENA_LOCALE_DIR")
    return {file.stem: file for file in (*sorted(_SHIPPED.glob("*.po")), *(_own_catalogues(own) if own else ()))}


def _own_catalogues(given: str) -> list[Path]:
    folder = Path(given).absolute()
    if not folder.is_dir():
        raise CatalogueError(f"ARENA_LOCALE_DIR must name a folder of catalogues, and {folder} is no folder.")
    files = sorted(folder.glob("[!.]*.po"))  # A Mac leaves a hidden file beside each one.
    if not files:
        raise CatalogueError(f"ARENA_LOCALE_DIR names {folder}, which has no catalogue, such as es.po.")
    for file in files:
        if not _is_a_code(file.stem):
            raise CatalogueError(
                f"Cannot use the catalogue {file}: its name must be just the code of a language other than English, "
                "in small letters, such as es.po. Rename it, or move it out of ARENA_LOCALE_DIR."
            )
    return files


def _is_a_code(name: str) -> bool:
    """Python's own list has the usual languages, and spares English the import of Babel."""
    import locale

    if name == ENGLISH or not re.fullmatch("[a-z]{2,3}", name):
        return False
    if name in locale.locale_alias:
        return True
    from babel.localedata import exists

    return exists(name)


def languages() -> list[str]:
    return [ENGLISH, *catalogue_files()]


def language_of(name: str) -> str | None:
    """`es` for `es`, `ES`, `es-MX`, `es_ES.UTF-8`, `español` or Windows's `Spanish_Spain`. None if not spoken."""
    import locale
    import unicodedata

    first = re.split("[-_.@ ]", unicodedata.normalize("NFC", name).strip())[0].lower()
    code = first if first in languages() else _NAMES.get(first) or locale.normalize(first).partition("_")[0]
    return code if code in languages() else None


def current_language() -> str:
    return _spoken.get() or _of_the_process()


def speak(code: str) -> None:
    """From now on, in every thread, and in the processes of arena's own that this one starts."""
    os.environ["ARENA_LANG"] = code
    _of_the_process.cache_clear()


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """For this block, in this thread alone."""
    token = _spoken.set(code)
    try:
        yield
    finally:
        _spoken.reset(token)


@cache
def _of_the_process() -> str:
    import locale

    system = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), None)
    system = system or locale.setlocale(locale.LC_CTYPE)  # Only reads it. Windows sets no variable.
    # As in GNU gettext, LANGUAGE lists preferences, and a script's LC_ALL=C overrules them.
    is_overruled = os.environ.get("LC_ALL", "").partition(".")[0] in ("C", "POSIX")
    preferred = [] if is_overruled else os.environ.get("LANGUAGE", "").split(":")
    wanted = [os.environ.get("ARENA_LANG", ""), *preferred, system]
    return next(filter(None, map(language_of, wanted)), ENGLISH)


def catalogue() -> "Catalogue | None":
    """That of the current language. English has none."""
    code = current_language()
    return None if code == ENGLISH else _catalogue(code)


@cache
def _catalogue(code: str) -> "Catalogue":
    from arena.catalogue import Catalogue

    file = catalogue_files()[code]
    try:
        return Catalogue(file)
    except ValueError as error:
        raise CatalogueError(f"Cannot use the catalogue {file}: {error}") from error


def tr(message: str, /, **values: object) -> str:
    words = catalogue()
    return words.format(words.gettext(message), **values) if words else message.format(**values)


def trn(singular: str, plural: str, n: int, /, **values: object) -> str:
    """The form that goes with the count `n`, which is also the place `{n}`."""
    words = catalogue()
    if words is None:
        return trn_kept(singular, plural, n, **values)
    return words.format(words.ngettext(singular, plural, n), n=n, **values)


def trc(context: str, message: str, /, **values: object) -> str:
    """For a short text that could mean several things. Its translator sees `context`."""
    words = catalogue()
    return words.format(words.pgettext(context, message), **values) if words else message.format(**values)


def tr_later(message: str) -> str:
    """Puts a constant in the catalogues. It goes through `tr` where it is used, since the language is known then."""
    return message


def tr_kept(message: str, /, **values: object) -> str:
    """In English, whatever the language: for a sentence that is stored or is part of a result, such as a fault's."""
    return message.format(**values)


def trn_kept(singular: str, plural: str, n: int, /, **values: object) -> str:
    return (singular if n == 1 else plural).format(n=n, **values)


def retell(text: str) -> str:
    """Stored English in the reader's language. What is no sentence of arena's, such as a bot's own error, stays."""
    words = catalogue()
    return words.retell(text) if words else text


def tr_number(value: float, form: str = ",") -> str:
    """By one of Python's formats, with the language's separators."""
    words = catalogue()
    return words.format_field(value, form) if words else format(value, form)


def tr_list(names: Sequence[str]) -> str:
    """`a, b and c`."""
    if len(names) < 2:
        return "".join(names)
    return trc("the end of a list", "{some} and {last}", some=", ".join(names[:-1]), last=names[-1])
