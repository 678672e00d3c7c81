"""Gives a bot another name in a stored run, and may erase its code and all that it wrote. No result changes."""

import shutil
from pathlib import Path

from msgspec import structs

from arena.language import tr_later
from arena.league.config.resolved import write_resolved
from arena.league.folder import CONFIG_FILE, LOGS
from arena.league.model import Disqualification, Plan
from arena.league.store import Store, faults_file, log_file, write_faults
from arena.runner.bot import Bot, Fault, SeatRecord
from arena.runner.manifest import refusing
from arena.runner.snapshot import MANIFEST, BotFile, sha256, zip_files

_ERASED = tr_later("its code was deleted.")


def relabel_run(folder: Path, old: str, new: str, *, erases: bool) -> None:
    """It can be cut off and done again. The run's reports are left to the caller."""

    def relabelled(seat: SeatRecord) -> SeatRecord:
        if erases:
            faults = [Fault(each.kind, "", game=each.game, round=each.round) for each in seat.first_faults]
            seat = structs.replace(seat, first_faults=faults, disqualified_for=_without_quotes(seat.disqualified_for))
        return structs.replace(seat, bot=new)

    def replanned(plan: Plan) -> Plan:
        out = tuple(relabelled_verdict(each, old, new, erases=erases) for each in plan.disqualified)
        return structs.replace(plan, bots=tuple(new if name == old else name for name in plan.bots), disqualified=out)

    with Store(folder) as store:
        league = store.league_with_files()
        bots = [relabelled_bot(bot, new, erases=erases) if bot.name == old else bot for bot in league.bots]
        league = structs.replace(league, bots=tuple(sorted(bots, key=lambda bot: bot.name)))
        store.replace(league, [replanned(plan) for each in league.variants if (plan := store.plan(each.name))])
        store.edit_seats(old, relabelled)
        (folder / faults_file(old)).unlink(missing_ok=True)
        if erases:
            (folder / log_file(old)).unlink(missing_ok=True)
        elif (folder / log_file(old)).exists():
            shutil.move(folder / log_file(old), folder / log_file(new))
        if (folder / LOGS).exists():
            write_faults(store)
        if (folder / CONFIG_FILE).exists():
            write_resolved(league, folder, again=True)


def relabelled_bot(bot: Bot, name: str, *, erases: bool) -> Bot:
    """It keeps its fingerprint, by which its tables are found."""
    if not erases:
        return structs.replace(bot, name=name)
    archive = zip_files([BotFile(MANIFEST, refusing(_ERASED).encode())])
    return Bot(name, bot.fingerprint, sha256(archive), archive=archive, refusal=_ERASED)


def relabelled_verdict(out: Disqualification, old: str, new: str, *, erases: bool) -> Disqualification:
    if out.bot != old:
        return out
    return structs.replace(out, bot=new, reason=_without_quotes(out.reason) if erases else out.reason)


def _without_quotes(reason: str) -> str:
    """Whatever a reason quotes of a bot follows a colon."""
    return reason.partition(":")[0]
