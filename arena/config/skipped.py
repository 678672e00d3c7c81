"""What to say of the things that a glob matches and that are no bots."""

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

_PACKED = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".ipynb", ".py.txt")


def skip_texts(paths: Sequence[Path]) -> Iterator[str]:
    others = []
    for path in (Path(os.path.normpath(path)) for path in paths):
        command = f"arena submit {shlex.quote(str(path))} --to {shlex.quote(str(path.parent))}"
        if path.is_dir():
            yield f"Skipped {path}: it has no bot.py or bot.yaml at its top. To enter it: {command} --replace"
        elif path.name.lower().endswith(_PACKED):
            yield f"Skipped {path}: a league opens no archive or notebook. To enter it: {command}, then remove it."
        else:
            others.append(str(path))
    if others:
        yield f"Skipped {', '.join(others)}: a bot is a .py file, or a folder with bot.py or bot.yaml."
