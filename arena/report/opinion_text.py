"""A seat's stored decisions beside another bot's answers, for the terminal."""

from collections.abc import Sequence

from arena.api.view import View
from arena.layout import grid, paragraph
from arena.report.decks import amount_text
from arena.report.replays import Replay
from arena.text import count

Opinion = tuple[View, str, str, str]
"""The situation, the stored answer, the new one, and the message of the new bot's fault."""
_NO_MEMORY = (
    "memory of the match is missing: it was started afresh and shown only this game. A bot that learns from other "
    "games, or takes chance from anywhere but view.rng, can answer differently for that reason alone."
)


def render_opinions(replay: Replay, seat: int, bot: str, opinions: Sequence[Opinion], is_unchanged: bool) -> str:
    heading = paragraph(f"Game {replay.game_id}: the decisions of {replay.bots[seat]} in seat {seat}, put to {bot}.")
    rows = [
        [str(view.round), _situation(view), then, now, "differs" * (then != now)]
        for view, then, now, _ in opinions
        if then
    ]
    faults = dict.fromkeys(f"Fault in round {view.round}: {fault}" for view, _, _, fault in opinions if fault)
    changed = sum(bool(row[-1]) for row in rows)
    summary = f"{count(len(rows), 'decision')}, {changed:,} answered differently."
    if changed:
        summary += " Each is asked in the game as it was played, whatever the new answers before it."
        summary += f" {'This is the very bot that played, but its' if is_unchanged else 'Its'} {_NO_MEMORY}"
    table = [grid(["round", "situation", "then", "now", ""], rows)] if rows else []
    return "\n\n".join(
        [heading, *table, "\n".join([*(paragraph(fault, "  ") for fault in faults), paragraph(summary)])]
    )


def _situation(view: View) -> str:
    mine = view.seats[view.seat]
    hand = [f"{' '.join(map(str, view.cards))} = {amount_text(view.total)}"] if view.cards else []
    if mine.status != "playing":
        return ", ".join([f"bet, with {count(int(mine.score), 'chip')}", *hand])
    shown = [str(card) for number, seat in enumerate(view.seats) if number != view.seat for card in seat.cards]
    role = "bank, " if view.is_bank else "extra play, " if view.is_extra_play else ""
    return role + ", ".join([*hand, *([f"sees {' '.join(shown)}"] if shown else [])])
