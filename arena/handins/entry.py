"""Finds the file that a hand-in's bot starts from, by names and by a look at the text."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from arena.handins.members import Parts, Refusal, shown
from arena.model.snapshot import MANIFEST
from arena.text import decode_file

SOURCE_ENDING = re.compile(r"(\.py)+(\.txt)?$|\.ipynb$", re.IGNORECASE)
"""Windows hides endings, so people save `bot.py.py` and `bot.py.txt`."""
_COPY = r"([ _-]?\(?\d{1,2}\)?| - copy| copy( \d)?)?"
_BOT_STEM = re.compile(rf"(copy of )?(my[_ -]?)?bot{_COPY}", re.IGNORECASE)
_MANIFEST_NAME = re.compile(rf"bot{_COPY}\.ya?ml(\.txt)?", re.IGNORECASE)
_DEFINES = re.compile(r"^(def +play(_batch)? *\(|class +Bot\b|(play|Bot) *=)", re.MULTILINE)
_TAKES_OVER = re.compile(r"^from +[\w.]+ +import\b.{0,200}(\b(play|play_batch|Bot)\b|[*(])", re.MULTILINE)
_IMPORTS = re.compile(r"^ {0,40}(?:from|import) +\.?(\w+)", re.MULTILINE)
_LISTED = 8


class Entry(NamedTuple):
    parts: Parts
    passed_over: list[Parts]
    """The other files that could have been it."""


def is_manifest(name: str) -> bool:
    return bool(_MANIFEST_NAME.fullmatch(name))


def says_entry(name: str) -> bool:
    return bool(SOURCE_ENDING.search(name) and (_is_named(name) or stem(name).lower() == "main")) or is_manifest(name)


def stem(name: str) -> str:
    return SOURCE_ENDING.sub("", name)


def imports(source: bytes) -> set[str]:
    return set(_IMPORTS.findall(decode_file(source)))


def find_entry(sources: Mapping[Parts, bytes]) -> Entry | None:
    """None if no file looks like a bot. `sources` are the Python files, the notebooks' code and the manifests.

    A file beats another if its name says "bot" or it lies less deep, and it loses on neither count.
    """
    sources = {parts: text for parts, text in sources.items() if "node_modules" not in parts}
    found = [parts for parts, text in sources.items() if _may_be_entry(parts[-1], text)]
    used = {(*parts[:-1], f"{module}.py") for parts in found for module in imports(sources[parts]) - {stem(parts[-1])}}
    candidates = [parts for parts in found if _is_named(parts[-1]) or parts not in used] or found
    if not candidates:
        return None
    depth = min(map(len, candidates))
    named = [parts for parts in candidates if _is_named(parts[-1])]
    shallowest = [parts for parts in named or candidates if len(parts) == depth]
    if not shallowest:
        raise ambiguous([parts for parts in candidates if len(parts) == depth] + named)
    rank = min(_rank(parts[-1]) for parts in shallowest)
    best = [parts for parts in shallowest if _rank(parts[-1]) == rank]
    if len({sources[parts] for parts in best}) > 1 or len({parts[:-1] for parts in best}) > 1:
        raise ambiguous(best)
    return Entry(best[0], [parts for parts in candidates if parts != best[0]])


def ambiguous(candidates: list[Parts]) -> Refusal:
    return Refusal(
        f"Its bot could be any of these files: {listed(candidates)}. "
        "Name the right one bot.py and put it in the top folder, or hand in only that one."
    )


def listed(paths: list[Parts]) -> str:
    more = f" and {len(paths) - _LISTED:,} more" if len(paths) > _LISTED else ""
    return ", ".join(map(shown, sorted(paths)[:_LISTED])) + more


def _is_named(name: str) -> bool:
    return is_manifest(name) or bool(_BOT_STEM.fullmatch(stem(name)))


def _may_be_entry(name: str, source: bytes) -> bool:
    if name == "bot.py" or is_manifest(name):
        return True
    text = decode_file(source)
    if says_entry(name):
        return bool(_DEFINES.search(text) or _TAKES_OVER.search(text))
    return not name.lower().startswith("test_") and bool(_DEFINES.search(text))


def _rank(name: str) -> tuple[bool, ...]:
    """Among files in one folder. A notebook beside a Python file is usually its draft."""
    return name != "bot.py", name != MANIFEST, name.lower().endswith(".ipynb"), stem(name).lower() != "bot"
