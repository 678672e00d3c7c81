"""A Jupyter notebook as plain Python: its own code, and the files that its `%%writefile` cells write."""

import io
import re
import tokenize
from collections import deque
from typing import NamedTuple

from arena.classroom.files import Refusal, composed
from arena.language import tr_kept
from arena.runner.snapshot import Parts
from arena.text import decode_file

_MOST_BYTES, _MOST_ITEMS = 30 * 2**20, 500_000
"""An item of JSON may take a hundred times its size in memory."""
_MOST_CODE = 2**20
_MOST_TESTS = 20
"""In one cell. Each reads the cell from its start."""
_FOR_IPYTHON = re.compile(r"(\s*)(?:[%!?]|[\w, ]+=\s*[%!]|[\w.]+\?\??\s*$|(?:pip|conda) install )")
"""`%time`, `!ls`, `files = !ls`, `view?` and a bare `pip install`."""
_TIMED = re.compile(r"(\s*(?:[\w, ]+=\s*)?)%time +(?=[^\s%!#-])")
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n){0,20}[ \t]*%%(?P<name>\w+)(?P<arguments>.*)\n?")
_CELLS_OF_PYTHON = ("time", "timeit", "capture", "prun")
_CELLS_THAT_WRITE = ("writefile", "file")
_APPEND = re.compile(r"(?<!\S)(-a|--append)(?!\S)")
_IMPORTS_DISPLAY = re.compile(r"^from IPython(?:\.core)?\.display import (\w+(?:, *\w+)*) *$", re.MULTILINE)
_SHOWS_NOTHING = "lambda *objects, **options: None"


class Notebook(NamedTuple):
    code: bytes
    written: dict[Parts, bytes]
    """By their paths from the notebook's folder."""


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def read_notebook(data: bytes, name: str) -> Notebook:
    code, written = [], dict[Parts, bytes]()
    for number, cell in enumerate(_code_cells(data, name), 1):
        magic = _CELL_MAGIC.match(cell)
        if magic and magic["name"] in _CELLS_THAT_WRITE and (path := _path(_APPEND.sub("", magic["arguments"]))):
            before = written.get(path, b"") if _APPEND.search(magic["arguments"]) else b""
            written[path] = before + f"{cell[magic.end() :].removesuffix(chr(10))}\n".encode(errors="replace")
            continue
        lines = cell.strip("\n").split("\n")
        is_python = not magic or magic["name"] in _CELLS_OF_PYTHON
        text = "\n".join(_python(lines) if is_python else (f"# {line}" for line in lines))
        code.append(f"# Code cell {number}\n{text}\n")
    return Notebook(_without_a_screen("\n".join(code)).encode(errors="replace"), written)


def _code_cells(data: bytes, name: str) -> list[str]:
    import nbformat.reader  # It is slow to import, and few hand-ins need it.

    if len(data) > _MOST_BYTES or sum(map(data.count, (b",", b"[", b"{"))) > _MOST_ITEMS:
        raise Refusal(tr_kept("{file} is too large for a notebook. Clear its outputs, and save it again.", file=name))
    try:
        # Not `nbformat.reads`, which logs whatever departs from the schema. Colab's files often do.
        notebook = nbformat.convert(nbformat.reader.reads(decode_file(data)), 4)  # type: ignore[no-untyped-call]
        cells = ["".join(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    except Exception as error:  # Any JSON at all may be in there.
        raise Refusal(tr_kept("{file} is damaged, or is not a Jupyter notebook. Save it again.", file=name)) from error
    if sum(map(len, cells)) > _MOST_CODE:
        raise Refusal(
            tr_kept(
                "{file} has more than {mb} MB of code. Put its data in a file beside it.",
                file=name,
                mb=_MOST_CODE >> 20,
            )
        )
    return cells


def _path(argument: str) -> Parts:
    """A file that is written elsewhere, such as Colab's `/content/bot.py`, goes beside the notebook."""
    path = composed(argument.strip().strip("\"'"))
    parts = tuple(part for part in re.split(r"[/\\]", path) if part not in ("", "."))
    return parts[-1:] if ".." in parts or re.match(r"[/\\~]|[A-Za-z]:", path) else parts


def _python(lines: list[str]) -> list[str]:
    """Magics and shell lines become comments, so that a traceback still shows where it is. What `%time` times stays."""
    kept: list[str] = []
    goes_on, tests = False, 0
    for line in lines:
        found = _FOR_IPYTHON.match(line[:200])
        tests += bool(found)
        if goes_on:
            kept.append(f"# {line}")
        elif not (found and (tests > _MOST_TESTS or _starts_a_statement(kept))):
            kept.append(line)
            continue
        elif timed := _TIMED.match(line[:200]):
            kept.append(timed[1] + line[timed.end() :])
            continue
        else:
            kept.append(f"{found[1]}{'pass  ' if found[1] else ''}# {line.lstrip()}")
        goes_on = line.endswith("\\")
    return kept


def _starts_a_statement(before: list[str]) -> bool:
    """Inside brackets or a string, a line may start with `%` or `!=` and be plain Python."""
    try:
        deque(tokenize.generate_tokens(io.StringIO("".join(f"{line}\n" for line in before)).readline), maxlen=0)
    except (tokenize.TokenError, SyntaxError) as error:
        return "multi-line" not in str(error) and "triple-quoted" not in str(error)
    return True


def _without_a_screen(code: str) -> str:
    """`display`, which a notebook has without an import, and what comes from `IPython.display` do nothing."""
    code = _IMPORTS_DISPLAY.sub(lambda found: " = ".join([*re.split(", *", found[1]), _SHOWS_NOTHING]), code)
    if not re.search(r"(?<![\w.])display *\(", code):
        return code
    # Only comments may come before an import from `__future__`.
    start = max((found.end() for found in re.finditer(r"^from __future__ .*\n", code, re.MULTILINE)), default=0)
    return f"{code[:start]}display = {_SHOWS_NOTHING}\n{code[start:]}"
