"""The replay viewer: its markup and its data, for some games."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from markupsafe import Markup

from arena.game.rules.options import Rules
from arena.game.wording import describe_rules
from arena.league.match import MatchRecord
from arena.league.replay.story import replays
from arena.league.report.render import render
from arena.runner.bot import Fault
from arena.text import printable


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownGame:
    """An entry of the viewer's menu. A link with `href="#viewer"` and `data-game="N"` opens the Nth, from 0."""

    title: str
    rules: Rules
    match: MatchRecord
    """With its transcript."""
    game: int
    """Its number in the match."""
    seat: int | None = None
    """Whose view it opens with. None shows all the cards."""
    only_seat: bool = False
    """Offer no other view."""
    fault_texts_of: Container[str] | None = None
    """The bots whose faults are given with their messages. The others' have the kind alone. None means all."""
    round: int = 1
    """Where it opens."""
    fault_of: int | None = None
    """Open it at this seat's first fault instead, if the match kept one of this game in full."""
    one_round: bool = False
    """Leave out all but the round in which it opens, to keep the page small."""


def viewer(games: Sequence[ShownGame]) -> Markup:
    """A page may have one viewer. It needs the stylesheet and the script of `render`."""
    by_rules: dict[Rules, list[int]] = defaultdict(list)
    for number, shown in enumerate(games):
        by_rules[shown.rules].append(number)
    data: dict[int, dict[str, Any]] = {}
    for rules, numbers in by_rules.items():
        told = msgspec.to_builtins(replays(rules, [(games[n].match, games[n].game) for n in numbers]))
        data |= {number: _for_script(games[number], replay) for number, replay in zip(numbers, told, strict=True)}
    return Markup(render("viewer.html", games=games, data=[data[n] for n in range(len(games))]) if games else "")


def _for_script(shown: ShownGame, replay: dict[str, Any]) -> dict[str, Any]:
    rounds = replay["scenes"]
    marks: list[dict[str, Any]] = []
    for seat, fault in _kept_faults(shown):
        assert fault.round
        step = _faulty_step(rounds[fault.round - 1]["steps"], seat, fault)
        is_told = shown.fault_texts_of is None or replay["bots"][seat] in shown.fault_texts_of
        message = printable(fault.message) if is_told else ""
        marks.append({"seat": seat, "round": fault.round, "step": step, "kind": fault.kind, "message": message})
    marks.sort(key=lambda mark: (mark["round"], mark["step"]))
    start = next((mark for mark in marks if mark["seat"] == shown.fault_of), {"round": shown.round, "step": 0})
    if shown.one_round:  # The round before stays for its scores.
        number = start["round"]
        rounds = [*(played | {"steps": []} for played in rounds[: number - 1][-1:]), rounds[number - 1]]
        marks = [mark for mark in marks if mark["round"] == number]
    return replay | {
        "variant": printable(replay["variant"]),
        "summary": describe_rules(shown.rules),
        "bots": [*map(printable, replay["bots"])],
        "scenes": rounds,
        "faults": marks,
        "unmarked": [
            number
            for number, seat in enumerate(shown.match.seats)
            if shown.game in seat.fault_games and seat.faults > len(seat.first_faults)
        ],
        "start": {"round": start["round"], "step": start["step"], "seat": shown.seat},
        "only_seat": shown.only_seat,
    }


def _kept_faults(shown: ShownGame) -> Iterator[tuple[int, Fault]]:
    for number, seat in enumerate(shown.match.seats):
        yield from ((number, fault) for fault in seat.first_faults if fault.game == shown.game)


def _faulty_step(steps: list[dict[str, Any]], seat: int, fault: Fault) -> int:
    """The referee stands for a bot at fault, and that ends its round: so a faulty move is the seat's last stand."""
    key, value = {"bet": ("kind", "bet"), "play": ("status", "stood")}.get(fault.situation.split(":")[0], ("", ""))
    fits = [number for number, step in enumerate(steps) if step.get("seat") == seat and step.get(key) == value]
    return fits[-1] if fits else len(steps) - 1
