"""A game card by card, for a terminal of 80 columns."""

from collections.abc import Iterator

from arena.layout import grid, paragraph
from arena.report.decks import amount_text
from arena.report.film import Film, Scene
from arena.text import count


def render_film(film: Film, viewer: int | None, only_round: int | None) -> str:
    """With a `viewer`, only what that seat could see at the time."""
    seen = "All cards are shown." if viewer is None else f"As {film.bots[viewer]} saw it."
    heading = [
        f"Game {film.game_id} of {film.variant}, deal {film.deal_id}.",
        f"Seats: {', '.join(f'{seat} {bot}' for seat, bot in enumerate(film.bots))}. {seen}",
        *film.faults,
    ]
    parts = ["\n".join(paragraph(line, "  ") for line in heading)]
    parts += ["\n".join(_scene(film, scene, viewer)) for scene in film.scenes if only_round in (None, scene.number)]
    return "\n\n".join([*parts, _ending(film)])


def _scene(film: Film, scene: Scene, viewer: int | None) -> Iterator[str]:
    yield f"== Round {scene.number} of {film.rules.rounds} =="
    face_down: dict[int, str] = {}
    totals: dict[int, str] = {}
    for step in scene.steps:
        if step.seat is not None:
            yield paragraph(f"{film.bots[step.seat]} {step.told_to(viewer)}.", "    ")
            if step.card:
                face_down.setdefault(step.seat, step.card_name)
                totals[step.seat] = step.total
            if step.shows:
                totals.pop(step.seat)
            continue
        yield f"{step.text}."
        if step.kind == "showdown":
            for seat, total in totals.items():
                yield paragraph(f"  {film.bots[seat]} shows {face_down[seat]}: {total}.", "    ")
    unit = "chips" if film.rules.game == "bank" else "points"
    rows = [
        [bot, amount_text(gain, signed=True), amount_text(score)]
        for bot, gain, score in zip(film.bots, scene.gains, scene.scores, strict=True)
    ]
    yield grid(["bot", "gain", unit], rows, names=0)


def _ending(film: Film) -> str:
    is_bank_game = film.rules.game == "bank"
    rows = [[bot, amount_text(result, is_bank_game)] for bot, result in zip(film.bots, film.results, strict=True)]
    outcome = f"{' and '.join(film.winners)} {'wins' if len(film.winners) == 1 else 'share the win'}."
    return "\n".join(
        [
            f"== After {count(film.rules.rounds, 'round')} ==",
            grid(["bot", "net chips" if is_bank_game else "points"], rows, names=0),
            paragraph(f"{outcome} The rules give the stored result."),
        ]
    )
