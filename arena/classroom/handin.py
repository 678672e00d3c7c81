"""From whatever someone hands in, a notebook included, to a bot, or to a refusal that says what to change."""

import io
import re
import tempfile
import tokenize
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from arena.classroom.files import (
    ENDING,
    Allowance,
    File,
    Member,
    Refusal,
    composed,
    is_archive,
    list_archive,
    list_path,
    shown,
)
from arena.errors import UsageError
from arena.runner.bot import Bot
from arena.runner.snapshot import MANIFEST, Parts, decode_source, default_name, enter_bot, is_bot
from arena.text import decode_file, one_spelling

SOURCE_ENDING = re.compile(r"(\.py)+(\.txt)?$|\.ipynb$", re.IGNORECASE)
"""Windows hides endings, so people save `bot.py.py` and `bot.py.txt`."""
_COPY = r"([ _-]?\(?\d{1,2}\)?| - copy| copy( \d)?)?"
_BOT_STEM = re.compile(rf"(copy of )?(my[_ -]?)?bot{_COPY}", re.IGNORECASE)
_MANIFEST_NAME = re.compile(rf"bot{_COPY}\.ya?ml(\.txt)?", re.IGNORECASE)
_DEFINES = re.compile(r"^(def +play(_batch)? *\(|class +Bot\b|(play|Bot) *=)", re.MULTILINE)
_TAKES_OVER = re.compile(r"^from +[\w.]+ +import\b.{0,200}(\b(play|play_batch|Bot)\b|[*(])", re.MULTILINE)
_IMPORTS = re.compile(r"^ {0,40}(?:from|import) +\.?(\w+)", re.MULTILINE)
_LISTED = 8
_MOST_BYTES, _MOST_ITEMS = 30 * 2**20, 500_000
"""An item of JSON may take a hundred times its size in memory."""
_FOR_IPYTHON = re.compile(r"(\s*)(?:[%!?]|[\w, ]+=\s*[%!]|[\w.]+\?\??\s*$|(?:pip|conda) install )")
"""`%time`, `!ls`, `files = !ls`, `view?` and a bare `pip install`."""
_CELLS_OF_PYTHON = ("time", "timeit", "capture", "prun", "writefile", "file")
_MOST_CODE = 2**20
_MOST_TESTS = 20
"""In one cell. Each reads the cell from its start."""
_MOST_NESTING = 4
_MOST_ARCHIVES = 10


class Handin(NamedTuple):
    bot: Bot
    notes: list[str]
    """What was renamed, passed over or left out on the way."""


@dataclass(frozen=True, slots=True)
class Entry:
    """The file that is the bot."""

    parts: Parts
    passed_over: list[Parts]
    """The other files that could have been it."""


def read_handin(path: Path, name: str | None = None, leave_out: Path | None = None) -> Handin:
    """`leave_out` is a file that the bot must not get, such as the config."""
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    name = name or name_of(path)
    if is_bot(path):
        return Handin(_snapshot(path, name, leave_out), [])
    return read_members(list_path(path, leave_out), name)


def read_members(members: Sequence[Member], name: str) -> Handin:
    files, sources, entry = _open(members)
    folder, file = entry.parts[:-1], entry.parts[-1]
    own = {parts[len(folder) :]: each for parts, each in files.items() if parts[: len(folder)] == folder}
    notes = [f"Its bot is {shown(entry.parts)}, and not {_listed(entry.passed_over)}."] if entry.passed_over else []
    if outside := [parts for parts in files if parts[: len(folder)] != folder]:
        notes.append(f"Left out, since they lie outside {shown(folder)}: {_listed(outside)}.")
    proper = MANIFEST if is_manifest(file) else "bot.py"
    if file.lower().endswith(".ipynb"):
        notes.append(f"The code cells of {file} are its bot, without their magics and shell lines.")
    elif file != proper and len(own) > 1:
        notes.append(f"{file} is entered as {proper}.")
    if not any(_stem(file) in _imports(text) for parts, text in sources.items() if parts != entry.parts):
        del own[file,]
    own[proper,] = File(sources[entry.parts])
    with tempfile.TemporaryDirectory(prefix="arena-handin-") as staging:
        root = Path(staging, "bot")
        _write(own, root)
        return Handin(_snapshot(root / "bot.py" if list(own) == [("bot.py",)] else root, name), notes)


def name_of(path: Path) -> str:
    return default_name(path) if is_bot(path) or path.is_dir() else handin_name(composed(path.name))


def handin_name(file_name: str) -> str:
    """`ana.tar.gz` is ana's."""
    return one_spelling(_stem(ENDING.sub("", file_name)))


def _open(members: Sequence[Member]) -> tuple[dict[Parts, File], dict[Parts, bytes], Entry]:
    """An archive is opened only while no bot has been found, since a bot's own data may be one."""
    allowance = Allowance()
    files = allowance.read(members)
    for _ in range(_MOST_NESTING + 1):
        sources = _sources(files)
        if entry := _find_entry(sources):
            return files, sources, entry
        packed = {parts: file.data for parts, file in files.items() if file.data and is_archive(parts[-1])}
        if not packed:
            return files, sources, _only_source(files, sources)
        if len(packed) > _MOST_ARCHIVES:
            raise _ambiguous(list(packed))
        for parts, data in packed.items():
            del files[parts]
            allowance.give_back(data)
            # Alone, an archive is the hand-in itself, and its name adds nothing to the paths in messages.
            place = parts if files or len(packed) > 1 else ()
            inside = list_archive(io.BytesIO(data), shown(parts))
            files |= allowance.read(member.at((*place, *member.parts)) for member in inside)
    raise Refusal(f"It has archives inside archives, more than {_MOST_NESTING} deep. Pack the bot's files once.")


def _sources(files: dict[Parts, File]) -> dict[Parts, bytes]:
    """A damaged notebook matters only if there is nothing else."""
    sources, damage = {}, None
    for parts, (data, _) in files.items():
        if data is not None and (SOURCE_ENDING.search(parts[-1]) or is_manifest(parts[-1])):
            try:
                sources[parts] = _notebook_source(data, shown(parts)) if parts[-1].lower().endswith(".ipynb") else data
            except Refusal as refusal:
                damage = refusal
    if damage and not sources:
        raise damage
    return sources


def _only_source(files: dict[Parts, File], sources: dict[Parts, bytes]) -> Entry:
    """It defines no `play` that we can see. The check will say more."""
    if len(sources) > 1:
        raise Refusal(f"None of these files defines play(view): {_listed(list(sources))}. Name the bot's file bot.py.")
    if not sources:
        has = f"It has only {_listed(list(files))}." if files else "It is empty."
        raise Refusal(f"{has} A bot is a .py file, a notebook, or a folder with bot.py or {MANIFEST}.")
    return Entry(next(iter(sources)), [])


def _write(files: dict[Parts, File], root: Path) -> None:
    for parts, (data, is_executable) in files.items():
        path = root.joinpath(*parts)
        try:
            (path if data is None else path.parent).mkdir(parents=True, exist_ok=True)
            if data is not None:
                path.write_bytes(data)
                path.chmod(0o755 if is_executable else 0o644)
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise Refusal(f"{shown(parts)} has the name of both a file and a folder. Rename one.") from None


def _snapshot(path: Path, name: str, leave_out: Path | None = None) -> Bot:
    bot = enter_bot(path, name, leave_out=leave_out)
    if bot.refusal:
        raise Refusal(f"Its files cannot be entered: {bot.refusal}")
    return bot


# Which file is the bot


def _find_entry(sources: Mapping[Parts, bytes]) -> Entry | None:
    """None if no file looks like a bot. `sources` are the Python files, the notebooks' code and the manifests.

    A file beats another if its name says "bot" or it lies less deep, and it loses on neither count.
    """
    sources = {parts: text for parts, text in sources.items() if "node_modules" not in parts}
    found = [parts for parts, text in sources.items() if _may_be_entry(parts[-1], text)]
    used = {
        (*parts[:-1], f"{module}.py") for parts in found for module in _imports(sources[parts]) - {_stem(parts[-1])}
    }
    candidates = [parts for parts in found if _is_named(parts[-1]) or parts not in used] or found
    if not candidates:
        return None
    depth = min(map(len, candidates))
    named = [parts for parts in candidates if _is_named(parts[-1])]
    shallowest = [parts for parts in named or candidates if len(parts) == depth]
    if not shallowest:
        raise _ambiguous([parts for parts in candidates if len(parts) == depth] + named)
    rank = min(_rank(parts[-1]) for parts in shallowest)
    best = [parts for parts in shallowest if _rank(parts[-1]) == rank]
    if len({sources[parts] for parts in best}) > 1 or len({parts[:-1] for parts in best}) > 1:
        raise _ambiguous(best)
    return Entry(best[0], [parts for parts in candidates if parts != best[0]])


def says_entry(name: str) -> bool:
    return bool(SOURCE_ENDING.search(name) and (_is_named(name) or _stem(name).lower() == "main")) or is_manifest(name)


def is_manifest(name: str) -> bool:
    return bool(_MANIFEST_NAME.fullmatch(name))


def _may_be_entry(name: str, source: bytes) -> bool:
    if name == "bot.py" or is_manifest(name):
        return True
    text = decode_source(source)
    if says_entry(name):
        return bool(_DEFINES.search(text) or _TAKES_OVER.search(text))
    return not name.lower().startswith("test_") and bool(_DEFINES.search(text))


def _is_named(name: str) -> bool:
    return is_manifest(name) or bool(_BOT_STEM.fullmatch(_stem(name)))


def _rank(name: str) -> tuple[bool, ...]:
    """Among files in one folder. A notebook beside a Python file is usually its draft."""
    return name != "bot.py", name != MANIFEST, name.lower().endswith(".ipynb"), _stem(name).lower() != "bot"


def _stem(name: str) -> str:
    return SOURCE_ENDING.sub("", name)


def _imports(source: bytes) -> set[str]:
    return set(_IMPORTS.findall(decode_source(source)))


def _ambiguous(candidates: list[Parts]) -> Refusal:
    return Refusal(
        f"Its bot could be any of these files: {_listed(candidates)}. "
        "Name the right one bot.py and put it in the top folder, or hand in only that one."
    )


def _listed(paths: list[Parts]) -> str:
    more = f" and {len(paths) - _LISTED:,} more" if len(paths) > _LISTED else ""
    return ", ".join(map(shown, sorted(paths)[:_LISTED])) + more


# Jupyter notebooks


def _notebook_source(data: bytes, name: str) -> bytes:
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
