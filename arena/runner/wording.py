"""A fault in the reader's language. What is stored, and what JSON shows, is always English."""

import re
from collections.abc import Callable

from arena.language import retell, tr, trc, trn
from arena.runner.bot import Fault
from arena.text import printable, printable_lines

_WHERE = re.compile(r"(?P<ask>\w+): (?P<game>\w+) game, round (?P<round>\d+), seat (?P<seat>\d+) is (?P<role>.+)")
_HOLDS = re.compile(r"holds (?P<cards>.+) \(total (?P<total>[\d.]+)\)")
_HAS = re.compile(r"has (?P<chips>-?\d+) chips")
_SHOWS = re.compile(r"seat (?P<seat>\d+) shows (?P<cards>.+)")


def fault_text(fault: Fault, wrap: Callable[[str], str] = str) -> str:
    """With its situation and its trace, each on lines of their own. The trace is code, and is not wrapped."""
    lines = [printable(fault_line(fault))]
    lines += [tr("situation: {situation}", situation=situation_text(fault.situation))] if fault.situation else []
    trace = [printable_lines(fault.trace.rstrip())] if fault.trace else []
    return "\n".join([*map(wrap, lines), *trace])


def fault_line(fault: Fault) -> str:
    return f"{kind_name(fault.kind)}: {retell(fault.message)}"


def kind_name(kind: str) -> str:
    return {
        "error": trc("a kind of fault", "error"),
        "illegal": trc("a kind of fault", "illegal"),
        "timeout": trc("a kind of fault", "timeout"),
        "crash": trc("a kind of fault", "crash"),
        "protocol": trc("a kind of fault", "protocol"),
    }.get(kind, kind)


def situation_text(situation: str) -> str:
    """A fault's `situation`. That of a decision is the name of the bot's function, and the line of `describe`."""
    if situation == "starting":
        return trc("when a bot failed", "starting")
    if situation == "building":
        return trc("when a bot failed", "building")
    return "; ".join(map(_part_text, situation.split("; ")))


def _part_text(part: str) -> str:
    if found := _WHERE.fullmatch(part):
        return f"{found['ask']}: {_place_text(*found.group('game', 'role', 'round', 'seat'))}"
    if found := _HOLDS.fullmatch(part):
        return tr("holds {cards} (total {total:g})", cards=found["cards"], total=float(found["total"]))
    if found := _HAS.fullmatch(part):
        return trn("has {n} chip", "has {n} chips", int(found["chips"]))
    if found := _SHOWS.fullmatch(part):
        return tr("seat {seat} shows {cards}", **found.groupdict())
    return part


def _place_text(game: str, role: str, round: str, seat: str) -> str:
    if role == "the bank":
        return tr("bank game, round {round}, seat {seat} is the bank", round=round, seat=seat)
    if game == "bank":
        return tr("bank game, round {round}, seat {seat} is a player", round=round, seat=seat)
    if role == "in an extra play":
        return tr("points game, round {round}, seat {seat} is in an extra play", round=round, seat=seat)
    return tr("points game, round {round}, seat {seat} is a player", round=round, seat=seat)
