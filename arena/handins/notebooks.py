"""A notebook's code cells as one Python file."""

import io
import re
import tokenize
from collections import deque

from arena.handins.members import Refusal
from arena.text import decode_file

_MOST_BYTES, _MOST_ITEMS = 30 * 2**20, 500_000
"""An item of JSON may take a hundred times its size in memory."""
_FOR_IPYTHON = re.compile(r"(\s*)(?:[%!?]|[\w, ]+=\s*[%!]|[\w.]+\?\??\s*$|(?:pip|conda) install )")
"""`%time`, `!ls`, `files = !ls`, `view?` and a bare `pip install`."""
_CELLS_OF_PYTHON = ("time", "timeit", "capture", "prun", "writefile", "file")
_MOST_CODE = 2**20
_MOST_TESTS = 20
"""In one cell. Each reads the cell from its start."""


def notebook_source(data: bytes, name: str) -> bytes:
    import nbformat.reader  # It is slow to import, and few hand-ins need it.

    if len(data) > _MOST_BYTES or sum(map(data.count, (b",", b"[", b"{"))) > _MOST_ITEMS:
        raise Refusal(f"{name} is too large for a notebook. Clear its outputs, and save it again.")
    try:
        # Not `nbformat.reads`, which logs whatever departs from the schema. Colab's files often do.
        notebook = nbformat.convert(nbformat.reader.reads(decode_file(data)), 4)  # type: ignore[no-untyped-call]
        cells = ["".join(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    except Exception as error:  # Any JSON at all may be in there.
        raise Refusal(f"{name} is damaged, or is not a Jupyter notebook. Save it again.") from error
    if sum(map(len, cells)) > _MOST_CODE:
        raise Refusal(f"{name} has more than {_MOST_CODE >> 20} MB of code. Put its data in a file beside it.")
    code = (f"# Code cell {number}\n{_python(cell)}\n" for number, cell in enumerate(cells, 1))
    return "\n".join(code).encode(errors="replace")


def _python(cell: str) -> str:
    """Magics and shell lines become comments, so that a traceback still shows where it is."""
    lines = cell.strip("\n").split("\n")
    if (magic := re.match(r"\s*%%(\w+)", cell)) and magic[1] not in _CELLS_OF_PYTHON:
        return "\n".join(f"# {line}" for line in lines)
    kept: list[str] = []
    goes_on, tests = False, 0
    for line in lines:
        found = _FOR_IPYTHON.match(line[:200])
        tests += bool(found)
        if goes_on:
            kept.append(f"# {line}")
        elif found and (tests > _MOST_TESTS or _starts_a_statement(kept)):
            kept.append(f"{found[1]}{'pass  ' if found[1] else ''}# {line.lstrip()}")
        else:
            kept.append(line)
            continue
        goes_on = line.endswith("\\")
    return "\n".join(kept)


def _starts_a_statement(before: list[str]) -> bool:
    """Inside brackets or a string, a line may start with `%` or `!=` and be plain Python."""
    try:
        deque(tokenize.generate_tokens(io.StringIO("".join(f"{line}\n" for line in before)).readline), maxlen=0)
    except (tokenize.TokenError, SyntaxError) as error:
        return "multi-line" not in str(error) and "triple-quoted" not in str(error)
    return True
