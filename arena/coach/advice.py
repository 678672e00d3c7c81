"""What a bot's author should change, for the faults whose message does not say so itself."""

import re

from arena.api.view import View
from arena.errors import suggest
from arena.model.bot import Bot
from arena.model.match import Fault

_OWN_FILES = "To bring files of your own, put them in a folder with bot.py, and name that folder, not the file."
_NOTEBOOK = (
    "That line works only in a notebook. Delete the lines that start with % or !, "
    "and the calls of get_ipython() and display() that an export leaves."
)
_NOTEBOOK_NAME = re.compile(r"name '(get_ipython|display)' is not defined|No module named '(google\.colab|IPython)")
_MAGIC_LINE = re.compile(r"^\s*[%!].*\n.*\^.*\n\w+Error", re.MULTILINE)
_BY_SIGN = {
    "SyntaxError": "Correct that line; Python cannot read the file.",
    "IndentationError": "Correct the indentation of that line.",
    "TabError": "Indent with spaces only.",
    "defines no play": 'Define it: def play(view): return "hit" if view.total < 5 else "stand"',
    "EOFError: EOF when reading a line": "A bot has no keyboard, so remove input(). To use breakpoint(), add --debug.",
    "BdbQuit": "Remove breakpoint(), or add --debug to use it.",
    "MemoryError": "Keep less in memory.",
    "start_seconds": "Do less when the file is loaded, and look for a loop that never ends.",
}


def advice(bot: Bot, fault: Fault) -> str | None:
    """None where we know nothing that would help."""
    if fault.kind == "illegal":
        return "Give one of the allowed answers in this situation too."
    if bot.command or bot.refusal or "The sandbox " in fault.message:
        return None
    return _for_the_error(bot, fault) or (None if fault.game is None else _for_a_decision(fault))


def _for_the_error(bot: Bot, fault: Fault) -> str | None:
    message = fault.message
    if _NOTEBOOK_NAME.search(message) or ("SyntaxError" in message and _MAGIC_LINE.search(fault.trace)):
        return _NOTEBOOK
    if missing := re.search(r"'View' object has no attribute '(\w+)'", message):
        return suggest(missing[1], (name for name in dir(View) if not name.startswith("_")))
    if "ModuleNotFoundError" in message:
        return "Import only what is installed with arena" + (
            f". {_OWN_FILES}" if bot.file else ", or is in the folder."
        )
    if "FileNotFoundError" in message:
        return _OWN_FILES if bot.file else "Put the file in the bot's folder, and give its path from there."
    return next((text for sign, text in _BY_SIGN.items() if sign in message), None)


def _for_a_decision(fault: Fault) -> str | None:
    if fault.kind == "error":
        return "Make that line handle this situation."
    if fault.kind == "timeout":
        return "Look for a loop that never ends, or do less in one move."
    if fault.kind == "crash" and "exited with status" in fault.message:
        return "Return an answer; do not end the process."
    return None
