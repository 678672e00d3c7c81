"""The look that every page shares: the base template, the stylesheet, the scripts and the cards."""

import base64
import gettext
import hashlib
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from arena.cache import cache_folder
from arena.errors import ArenaError, UsageError, cause_of
from arena.game.rules.cards import plain_name
from arena.game.wording import card_name
from arena.language import catalogue, current_language, retell, tr, tr_list, tr_number
from arena.league.report.wording import page_text

_TEMPLATES = Path(__file__).with_name("templates")
_MARK = b'<meta name="generator" content="sette-arena">'
_IMPORT = re.compile(r'^import .* from "\./(.+)";\n', re.MULTILINE)
_SPRITE = '{% from "cards.html" import sprite %}{{ sprite(decks) }}'


@cache
def stylesheet() -> str:
    return "".join((_TEMPLATES / name).read_text("utf-8") for name in ("page.css", "table.css", "viewer.css"))


@cache
def script(name: str = "viewer.js") -> str:
    """A JavaScript module, with those of `templates/` that it imports put before it, so that a page is one file.

    `name` is a file of `templates/`, or another package's whole path.
    """
    return "".join(_IMPORT.sub("", _source(module)) for module in dict.fromkeys(_modules(name)))


def card_sprite(*decks: str) -> Markup:
    """The drawings of these decks' cards. A page that shows any card has it once."""
    return _card_sprite(decks, current_language())


@cache
def _card_sprite(decks: tuple[str, ...], language: str) -> Markup:
    return Markup(_environment().from_string(_SPRITE).render(decks=decks))


def render(template: str | Path, **values: Any) -> str:
    """Fill a file of `templates/`, or another package's by its path.

    One that extends `base.html` is a whole page, and needs a `title`.
    """
    return _template(template).render(**values)


def write_page(path: Path, template: str | Path, **values: Any) -> None:
    """The file appears whole or not at all, and replaces nothing but another of our pages."""
    check_free(path)
    draft = path.with_name(f".arena-{os.getpid()}.new")
    try:
        draft.write_bytes(render(template, **values).encode())
        draft.replace(path)
    except OSError as error:
        raise ArenaError(tr("Cannot write {path}: {why}.", path=path, why=cause_of(error))) from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def add_languages(environment: jinja2.Environment) -> None:
    """`_`, `ngettext`, `pgettext` and `{% trans %}`, in whatever language is current when a page is drawn."""
    english = gettext.NullTranslations()
    environment.add_extension("jinja2.ext.i18n")
    environment.policies["ext.i18n.trimmed"] = True
    environment.install_gettext_callables(  # type: ignore[attr-defined]
        gettext=lambda *message: (catalogue() or english).gettext(*message),
        ngettext=lambda *message: (catalogue() or english).ngettext(*message),
        pgettext=lambda *message: (catalogue() or english).pgettext(*message),
        newstyle=True,
    )
    environment.filters.update(number=tr_number, listed=tr_list, retell=retell)
    environment.globals.update(language=current_language, script_words=lambda: _script_words(current_language()))


@cache
def _script_words(language: str) -> Markup:
    """For the head of a page with scripts."""
    if (words := catalogue()) is None:
        return Markup()
    data = htmlsafe_json_dumps(words.for_scripts(), ensure_ascii=False, separators=(",", ":"))
    return Markup('<script type="application/json" id="words">{}</script>').format(data)


def compile_templates() -> None:
    """Those of the report."""
    for name in ("base", "report", "variant", "chart", "bot", "viewer", "speeds", "cards"):
        _environment().get_template(f"{name}.html")


def _source(module: str) -> str:
    return (_TEMPLATES / module).read_text("utf-8")


def _modules(name: str) -> list[str]:
    return [*(module for imported in _IMPORT.findall(_source(name)) for module in _modules(imported)), name]


@cache
def _script_hash(name: str) -> str:
    return base64.b64encode(hashlib.sha256(script(name).encode()).digest()).decode()


def check_free(path: Path) -> None:
    """A page can be made again. Any other file may be someone's work."""
    if path.is_file():
        with path.open("rb") as file:
            if _MARK in file.read(300):
                return
    if path.exists():
        raise UsageError(tr("{path} exists and is not a page that arena wrote. Name another file.", path=path))


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """The report's templates take 20 times as long to compile as to load from here: 120 ms, against 6.

    Whatever goes wrong with this cache, a template is just not in it.
    """

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def _template(template: str | Path) -> jinja2.Template:
    if isinstance(template, Path):
        return jinja2.FileSystemLoader(template.parent).load(_environment(), template.name, _environment().globals)
    return _environment().get_template(template)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )
    with suppress(RuntimeError):  # The user has no home folder.
        environment.bytecode_cache = _CompiledTemplates(str(cache_folder()), f"template-{jinja2.__version__}-%s.cache")
    add_languages(environment)
    environment.filters.update(text=page_text)
    environment.globals.update(
        stylesheet=stylesheet(),
        script=script,
        script_hash=_script_hash,
        card_name=card_name,
        plain_name=plain_name,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
