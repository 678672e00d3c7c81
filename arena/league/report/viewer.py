"""The replay viewer: its markup and its data, for some games."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from markupsafe import Markup

from arena.game.review import Review
from arena.game.rules.options import Rules
from arena.game.wording import describe_rules
from arena.language import retell
from arena.league.match import MatchRecord
from arena.league.replay.story import Replay, ReplayStep, replays, sentences, situation_at, stopped_replay
from arena.league.report.render import card_sprite, render
from arena.league.report.wording import page_text
from arena.runner.bot import Fault
from arena.runner.wording import kind_name
from arena.text import printable


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownGame:
    """An entry of the viewer's menu. A link with `href="#viewer"` and `data-game="N"` opens the Nth, from 0."""

    title: str
    rules: Rules
    match: MatchRecord
    """With its transcript. Of one that was cut short, the table is shown at the first fault of `fault_of`."""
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
    review: Review | None = None
    """With `seat`, the page has that seat's decisions alone."""


def viewer(games: Sequence[ShownGame], *, first: int = 0, with_sprite: bool = True) -> Markup:
    """It opens on the game `first`. A page may have one, and needs `render`'s stylesheet, script and one sprite."""
    if not games:
        return Markup()
    sprite = card_sprite(*sorted({shown.rules.deck for shown in games})) if with_sprite else ""
    data = [_for_script(shown, replay) for shown, replay in zip(games, _told(games), strict=True)]
    return Markup(render("viewer.html", games=games, data=data, first=first, sprite=sprite, story=sentences()))


def for_playback(replay: Replay) -> dict[str, Any]:
    """As playback.js reads it. It has nothing that a bot wrote, and is the same in every language."""
    told: dict[str, Any] = msgspec.to_builtins(replay)
    for played in told["scenes"]:
        played["steps"] = [{key: step[key] for key in step if key != "reviewed"} for step in played["steps"]]
    return told | {"variant": printable(replay.variant), "bots": [*map(printable, replay.bots)]}


def _told(games: Sequence[ShownGame]) -> list[Replay]:
    """Games under the same rules are replayed side by side."""
    told: dict[int, Replay] = {}
    by_rules: dict[Rules, list[int]] = defaultdict(list)
    for number, shown in enumerate(games):
        if shown.match.results:
            by_rules[shown.rules].append(number)
        else:
            seen = situation_at(next(fault for seat, fault in _kept_faults(shown) if seat == shown.fault_of))
            assert seen
            told[number] = stopped_replay(shown.rules, shown.match, seen)
    for rules, numbers in by_rules.items():
        told.update(zip(numbers, replays(rules, [(games[n].match, games[n].game) for n in numbers]), strict=True))
    return [told[number] for number in range(len(games))]


def _for_script(shown: ShownGame, replay: Replay) -> dict[str, Any]:
    told, marks = for_playback(replay), _fault_marks(shown, replay)
    start = next((mark for mark in marks if mark["seat"] == shown.fault_of), {"round": shown.round, "step": 0})
    if shown.one_round and not replay.is_cut_short:  # The round before stays for its scores.
        number, rounds = start["round"], told["scenes"]
        told["scenes"] = [*(played | {"steps": []} for played in rounds[: number - 1][-1:]), rounds[number - 1]]
        marks = [mark for mark in marks if mark["round"] == number]
    elif shown.review:
        _add_review(told, replay, shown.review, shown.seat)
    watcher = shown.fault_of if replay.is_cut_short else shown.seat
    return told | {
        "bots": [*map(page_text, replay.bots)],
        "summary": describe_rules(shown.rules),
        "faults": marks,
        "unmarked": [
            number
            for number, seat in enumerate(shown.match.seats)
            if shown.game in seat.fault_games and seat.faults > len(seat.first_faults) and not replay.is_cut_short
        ],
        "start": {"round": start["round"], "step": start["step"], "seat": watcher},
        "only_seat": shown.only_seat or replay.is_cut_short,
    }


def _add_review(told: dict[str, Any], replay: Replay, review: Review, seat: int | None) -> None:
    """A choice to hit or stand has no step of its own, so it goes with the draw or the stand that follows it."""
    steps = [step for played in replay.rounds for step in played.steps]
    for_script = [step for played in told["scenes"] for step in played["steps"]]
    counts = [step.reviewed for step in steps]
    for decision in review.decisions:
        if seat in (None, decision.seat):
            for_script[bisect_left(counts, decision.step)]["decision"] = msgspec.to_builtins(decision)
    for card in review.cards:
        for_script[bisect_left(counts, card.step)]["luck"] = {
            "luck": round(card.luck, 5),
            "error": round(card.error, 5),
        }
    for step, count in zip(for_script, counts if review.expected else (), strict=False):
        step["expected"] = [round(value, 4) for value in review.expected[count]]
    start = review.expected[0] if review.expected else None
    told["review"] = {"unit": review.unit, "seat": seat, "start": start}


def _fault_marks(shown: ShownGame, replay: Replay) -> list[dict[str, Any]]:
    marks: list[dict[str, Any]] = []
    for seat, fault in _kept_faults(shown):
        assert fault.round
        if not replay.is_cut_short:
            step = _faulty_step(replay.rounds[fault.round - 1].steps, seat, fault)
        elif seat == shown.fault_of and not marks:
            step = len(replay.rounds[0].steps) - 1
        else:
            continue
        is_told = shown.fault_texts_of is None or replay.bots[seat] in shown.fault_texts_of
        is_seen = not shown.only_seat or shown.seat in (None, seat)
        message = printable(retell(fault.message)) if is_told and is_seen else ""
        marks.append(
            {"seat": seat, "round": fault.round, "step": step, "kind": kind_name(fault.kind), "message": message}
        )
    return sorted(marks, key=lambda mark: (mark["round"], mark["step"]))


def _kept_faults(shown: ShownGame) -> Iterator[tuple[int, Fault]]:
    for number, seat in enumerate(shown.match.seats):
        yield from ((number, fault) for fault in seat.first_faults if fault.game == shown.game)


def _faulty_step(steps: list[ReplayStep], seat: int, fault: Fault) -> int:
    """The referee stands for a bot at fault, and that ends its round: so a faulty move is the seat's last stand."""
    wanted = {"bet": "bet", "play": "stood"}.get(fault.situation.split(":")[0])
    fits = [number for number, step in enumerate(steps) if step.seat == seat and wanted in (step.kind, step.status)]
    return fits[-1] if fits else len(steps) - 1
