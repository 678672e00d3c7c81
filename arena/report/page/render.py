"""The look that every page shares: the base template, the stylesheet and the script."""

import base64
import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from arena.errors import ArenaError, UsageError
from arena.text import count, printable

_TEMPLATES = Path(__file__).with_name("templates")
_MARK = b'<meta name="generator" content="sette-arena">'


@cache
def stylesheet() -> str:
    return "".join((_TEMPLATES / name).read_text("utf-8") for name in ("page.css", "viewer.css"))


@cache
def script() -> str:
    """A JavaScript module. It works the viewer and the charts' legends, where a page has them."""
    return (_TEMPLATES / "viewer.js").read_text("utf-8")


def render(template: str, **values: Any) -> str:
    """Fill a file of `templates/`. One that extends `base.html` is a whole page, and needs a `title`."""
    return _environment().get_template(template).render(**values)


def write_page(path: Path, template: str, **values: Any) -> None:
    """The file appears whole or not at all, and replaces nothing but another of our pages."""
    _check_free(path)
    draft = path.with_name(f".arena-{os.getpid()}.new")
    try:
        draft.write_bytes(render(template, **values).encode())
        draft.replace(path)
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def _check_free(path: Path) -> None:
    """A page can be made again. Any other file may be someone's work."""
    if path.is_file():
        with path.open("rb") as file:
            if _MARK in file.read(300):
                return
    if path.exists():
        raise UsageError(f"{path} exists and is not a page that arena wrote. Name another file.")


def compile_templates() -> None:
    for name in _environment().list_templates(["html"]):
        _environment().get_template(name)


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
    environment.filters.update(text=printable, counted=count)
    environment.globals.update(
        stylesheet=stylesheet(),
        script=script(),
        script_hash=base64.b64encode(hashlib.sha256(script().encode()).digest()).decode(),
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
