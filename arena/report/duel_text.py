"""A duel's outcome in words."""

from arena.coach.duel import Duel
from arena.layout import paragraph


def render_duel(duel: Duel, was_interrupted: bool = False) -> str:
    why = "it was interrupted." if was_interrupted else "the budget has ended. Raise --max-deals to play on."
    verdict = {
        "a": f"{duel.a} is better than {duel.b} at {duel.variant}.",
        "b": f"{duel.b} is better than {duel.a} at {duel.variant}.",
        "close": f"{duel.a} and {duel.b} are within {duel.margin:g} {duel.unit} a game at {duel.variant}.",
        "undecided": f"Undecided at {duel.variant}: {why}",
    }[duel.verdict]
    interval = "too few deals for an interval" if duel.low is None else f"95%: {duel.low:+z.3f} to {duel.high:+z.3f}"
    sentences = [
        verdict,
        f"{duel.a} against {duel.b}: {duel.lead:+z.3f} {duel.unit} a game ({interval}), over {duel.games:,} games.",
        *(f"{bot} had {n:,} faults. `arena check` explains them." for bot, n in duel.faults.items() if n),
    ]
    return "\n".join(map(paragraph, sentences))
