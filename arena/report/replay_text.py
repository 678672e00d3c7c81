"""A game card by card, for a terminal of 80 columns."""

from collections.abc import Iterator

from arena.layout import grid, paragraph
from arena.report.decks import amount_text
from arena.report.replays import Replay, ReplayRound
from arena.text import count


def render_replay(replay: Replay, viewer: int | None, only_round: int | None) -> str:
    """With a `viewer`, only what that seat could see at the time."""
    seen = "All cards are shown." if viewer is None else f"As {replay.bots[viewer]} saw it."
    heading = [
        f"Game {replay.game_id} of {replay.variant}, deal {replay.deal_id}.",
        f"Seats: {', '.join(f'{seat} {bot}' for seat, bot in enumerate(replay.bots))}. {seen}",
        *replay.faults,
    ]
    parts = ["\n".join(paragraph(line, "  ") for line in heading)]
    parts += [
        "\n".join(_round(replay, played, viewer)) for played in replay.rounds if only_round in (None, played.number)
    ]
    return "\n\n".join([*parts, _ending(replay)])


def _round(replay: Replay, played: ReplayRound, viewer: int | None) -> Iterator[str]:
    yield f"== Round {played.number} of {replay.rules.rounds} =="
    face_down: dict[int, str] = {}
    totals: dict[int, str] = {}
    for step in played.steps:
        if step.seat is not None:
            yield paragraph(f"{replay.bots[step.seat]} {step.told_to(viewer)}.", "    ")
            if step.card:
                face_down.setdefault(step.seat, step.card_name)
                totals[step.seat] = step.total
            if step.shows:
                totals.pop(step.seat)
            continue
        yield f"{step.text}."
        if step.kind == "showdown":
            for seat, total in totals.items():
                yield paragraph(f"  {replay.bots[seat]} shows {face_down[seat]}: {total}.", "    ")
    unit = "chips" if replay.rules.game == "bank" else "points"
    rows = [
        [bot, amount_text(gain, signed=True), amount_text(score)]
        for bot, gain, score in zip(replay.bots, played.gains, played.scores, strict=True)
    ]
    yield grid(["bot", "gain", unit], rows, names=0)


def _ending(replay: Replay) -> str:
    is_bank_game = replay.rules.game == "bank"
    rows = [[bot, amount_text(result, is_bank_game)] for bot, result in zip(replay.bots, replay.results, strict=True)]
    outcome = f"{' and '.join(replay.winners)} {'wins' if len(replay.winners) == 1 else 'share the win'}."
    return "\n".join(
        [
            f"== After {count(replay.rules.rounds, 'round')} ==",
            grid(["bot", "net chips" if is_bank_game else "points"], rows, names=0),
            paragraph(f"{outcome} The rules give the stored result."),
        ]
    )
