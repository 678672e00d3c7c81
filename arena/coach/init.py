"""`init`: makes a league folder."""

import os
import re
import shutil
from pathlib import Path

from arena.errors import UsageError, suggest
from arena.language import tr, tr_later, trn
from arena.league.job import Listener, new_job
from arena.runner.house import shipped
from arena.text import without_accents

STARTER = '''"""Your bot. Try it with `arena check my_bot.py`, and enter it with `arena submit my_bot.py`."""

import arena


def play(view: arena.View) -> str:
    # "hit" asks for another card, and "stand" ends your turn.
    return "hit" if view.total < 5 else "stand"


def bet(view: arena.View) -> int:
    # Your bet in the bank game, from view.min_bet to view.max_bet.
    return view.min_bet
'''
_COMMENTS = (
    tr_later("Your bot. Try it with `arena check my_bot.py`, and enter it with `arena submit my_bot.py`."),
    tr_later('"hit" asks for another card, and "stand" ends your turn.'),
    tr_later("Your bet in the bank game, from view.min_bet to view.max_bet."),
    tr_later("Your bot. Try it with `arena check my_bot`, and enter it with `arena submit my_bot`."),
    tr_later("Each line of standard input is a JSON message: see docs/reference/protocol.md."),
    tr_later("Print for debugging on stderr only."),
    tr_later("Print for debugging on System.err only."),
    tr_later("Print for debugging with console.error only."),
    tr_later("The first number under a key, such as total, from `text` on."),
    tr_later("The first number under a key. To read more of a view, put a JSON library's jar in this folder."),
    tr_later("From `params` in the league file, if it is there."),
    tr_later("From your entry in the league file."),
    tr_later("Or the reply may stay in a buffer, and the referee waits."),
    tr_later("The request's own keys, then each view."),
)
"""Those of all the starters. Each stands on one line of its file, which is a working bot as it is."""
_ENDS_A_COMMENT = re.compile(r'\\|(?<=\*)/|/(?=\*)|"(?="|$)')
"""In some language. Java reads a backslash even in a comment."""
_COMMENT = re.compile(rb'\A"""(?:(?!""").)*"""|^ *#[^\r\n]*', re.MULTILINE)
LONGEST_STARTER = 2000
"""In bytes, with its comments in any script."""
_PLAIN_SIGNS = str.maketrans("«»“”\u2018\u2019", '""""\'\'', "¿¡")
LANGUAGES = ("python", "c", "java", "javascript")
_NOT_COPIED = {"__pycache__", "node_modules", "_starters"}


def init(folder: str | os.PathLike[str] = ".", *, language: str = "python", progress: Listener | None = None) -> Path:
    """Give `folder` the house bots, a starter bot, configs and a results folder. Files that exist are kept.

    Args:
        folder: The league folder, which is returned. It is made if need be.
        language: `python` for the starter `my_bot.py`, or `c`, `java` or `javascript` for a folder `my_bot`.
        progress: Is called with each `Notice` and `Progress`.
    """
    if language not in LANGUAGES:
        raise UsageError(
            tr(
                "There is no starter bot in {language!r}. {hint}",
                language=language,
                hint=suggest(str(language), LANGUAGES),
            )
        )
    root = Path(folder)
    with new_job(progress) as job:
        sources = {root / part / file: shipped(part) / file for part in ("bots", "configs") for file in _files(part)}
        (root / "results").mkdir(parents=True, exist_ok=True)
        if language == "python":
            if not (root / "my_bot.py").exists():
                (root / "my_bot.py").write_text(starter(), encoding="utf-8")
        elif (root / "my_bot").exists():  # Two languages' files in one folder would make no bot.
            job.notice(tr("Kept my_bot as it is. For a new starter, rename it first."))
        else:
            (root / "my_bot").mkdir()
            for file in (shipped("bots") / "_starters" / language).iterdir():
                code = _translated(file.read_text("utf-8"), is_ascii=file.suffix == ".java")
                (root / "my_bot" / file.name).write_bytes(code.encode())
        new = {target: source for target, source in sources.items() if not target.exists()}
        for target, source in new.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        if kept := len(sources) - len(new):
            job.notice(
                trn(
                    "Kept {n:,} file that the folder already had.",
                    "Kept {n:,} files that the folder already had.",
                    kept,
                )
            )
    return root


def starter(*, for_editor: bool = False) -> str:
    """The Python starter, with its comments in the reader's language. An editor's says nothing of the terminal."""
    return _translated(_for_editor(STARTER) if for_editor else STARTER)


def is_starter(code: bytes) -> bool:
    """Whether it is the Python starter but for its comments, which differ by language and by release."""
    bare = _COMMENT.sub(b"", STARTER.encode()).split()
    return len(code) <= LONGEST_STARTER and _COMMENT.sub(b"", code).split() == bare


def _for_editor(code: str) -> str:
    return code[code.index("import arena") :]


def _translated(code: str, *, is_ascii: bool = False) -> str:
    """No translation can end its comment. javac reads a file in the machine's own encoding, so Java's stay ASCII."""

    def comment(english: re.Match[str]) -> str:
        text = tr(english[0])
        if is_ascii:
            text = without_accents(text).translate(_PLAIN_SIGNS)
        text = _ENDS_A_COMMENT.sub(" ", "".join(letter if letter.isprintable() else " " for letter in text))
        return text if text.isascii() or not is_ascii else english[0]

    return re.sub("|".join(map(re.escape, _COMMENTS)), comment, code)


def _files(part: str) -> list[Path]:
    inside = (file.relative_to(shipped(part)) for file in shipped(part).rglob("*") if file.is_file())
    return [file for file in inside if _NOT_COPIED.isdisjoint(file.parts)]
