"""Whose code may run without the full sandbox: unchanged house bots, and those that the user has said yes to.

A yes is an empty file in the user's cache folder, so a league folder cannot bring one with it.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import structs

from arena.cache import cache_folder
from arena.errors import UsageError
from arena.language import tr, trn
from arena.league.authors import handed_in
from arena.league.schedule.matches import derive
from arena.league.workers.inline import InlineBot
from arena.runner.bot import Bot
from arena.runner.house import house_paths
from arena.runner.snapshot import code_hash, default_name, enter_bot, place_of
from arena.text import printable

TrustBots = bool | Callable[[str], bool]
"""Yes, no, or a function that is given the question and answers it."""
_MOST_NAMED = 8


def strangers(bots: Iterable[Bot], run: Path | None = None) -> list[Bot]:
    """Those that need a yes. `run` is the folder of the stored run that they come from, if they do."""
    brought = cache(handed_in)

    def is_trusted(bot: Bot) -> bool:
        if isinstance(bot, InlineBot) or bot.refusal or is_house_bot(bot):
            return True
        if run:
            return _is_marked(_of_a_run(run, bot))
        return bool(bot.place) and _is_marked(bot.place) and not _is_in(bot.place, brought)

    return [bot for bot in bots if not is_trusted(bot)]


def get_consent(bots: Sequence[Bot], lack: str, trust_bots: TrustBots) -> None:
    """Raise, unless the user lets these strangers run. `lack` is a sentence that says what the machine lacks."""
    names = list(dict.fromkeys(printable(bot.name) for bot in bots))
    danger = f"{lack}\n{_danger_text(names)}"
    if callable(trust_bots):
        question = tr("Do you trust it?") if len(names) == 1 else tr("Do you trust them all?")
        if not trust_bots(f"{danger}\n{question}"):
            raise UsageError(tr("No bot was run. Run bots that you do not trust on Linux, with the full sandbox."))
    elif trust_bots is not True:
        raise UsageError(
            tr(
                "No bot was run. {reason}\nIf you trust that code, add --trust-bots (in Python, trust_bots=True). "
                "If not, run it on Linux, with the full sandbox.",
                reason=danger,
            )
        )
    for bot in bots:
        if bot.place and not is_handed_in(bot):
            _mark(bot.place)


def check_rivals(bots: Iterable[Bot], trust_bots: bool) -> None:
    """For bots that are to run in the caller's own process. Naming one is a yes, unless `intake` brought it."""
    if trust_bots is not True and (bot := next(filter(is_handed_in, strangers(bots)), None)):
        raise UsageError(
            tr(
                "{bot} is a hand-in, and a rival runs in your own process, with no sandbox. "
                "If you trust its code, add trust_bots=True.",
                bot=printable(bot.name),
            )
        )


def remember_run(folder: Path, bots: Sequence[Bot]) -> None:
    """A run keeps no bot's place, so its resume gets the yes that each place had when it began."""
    marked = [bot for bot in bots if bot.place and _is_marked(bot.place)]
    untrusted = {bot.name for bot in strangers(marked)}
    for bot in marked:
        if bot.name not in untrusted:
            _mark(_of_a_run(folder, bot))


def pass_on(bot: Bot, copy: Path) -> None:
    """A copy has the yes of its source, and never that of the bot that it replaced."""
    place = place_of(copy)
    if bot.place and _is_marked(bot.place) and not is_handed_in(bot):
        _mark(place)
    elif _is_marked(place):
        _marker(place).unlink()


def placeless(bot: Bot) -> Bot:
    """For one that was read from a passing folder, or that is to be stored."""
    return structs.replace(bot, place="")


def is_house_bot(bot: Bot) -> bool:
    """Under any name and with any params."""
    return not (bot.command or bot.build) and code_hash(bot) in _house_code()


def is_handed_in(bot: Bot) -> bool:
    """Whether `intake` put it where it is."""
    return bool(bot.place) and _is_in(bot.place, handed_in)


def _danger_text(names: Sequence[str]) -> str:
    named = ", ".join(names[:_MOST_NAMED])
    if len(names) <= _MOST_NAMED:
        return tr("The code of {bots} could harm this machine or cheat.", bots=named)
    return trn(
        "The code of {bots} and {n:,} more could harm this machine or cheat.",
        "The code of {bots} and {n:,} more could harm this machine or cheat.",
        len(names) - _MOST_NAMED,
        bots=named,
    )


@cache
def _house_code() -> set[str]:
    return {code_hash(enter_bot(path)) for path in house_paths()}


def _is_in(place: str, brought: Callable[[Path], set[str]]) -> bool:
    """A league may also name a file inside a hand-in."""
    return any(default_name(path) in brought(path.parent) for path in (Path(place), *Path(place).parents))


def _of_a_run(folder: Path, bot: Bot) -> str:
    return derive(os.fsencode(folder.resolve()), bot.snapshot, bot.file, bot.command, bot.build)


def _marker(what: str) -> Path:
    return cache_folder() / "trusted" / derive(what)


def _is_marked(what: str) -> bool:
    try:
        return _marker(what).exists()
    except (OSError, RuntimeError):  # RuntimeError: the user has no home folder.
        return False


def _mark(what: str) -> None:
    with suppress(OSError, RuntimeError):  # The user is then asked again.
        _marker(what).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _marker(what).touch()
