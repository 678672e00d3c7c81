"""A bot's whole strategy for a round, as far as asking can tell it."""

from dataclasses import dataclass, replace

import numpy as np

from arena.coach.analyze.context import Context
from arena.coach.analyze.interview import HitCounts, Interview
from arena.rules.arrays import Bools, Floats, Ints
from arena.solver.decisions import Role

_SECOND_LOOK = 4000
"""How many of the likelier decisions of each role are asked again, to see whether the answers vary."""
_FIRST_BETS = 100
_MOST_BETS = 2000


@dataclass(frozen=True, slots=True)
class Answers:
    by_role: list[HitCounts]
    bets: Ints | None = None
    """In the bank game: a row of bets for each kind of first card, whether or not the bot sees that before it bets."""
    bet_faults: Bools | None = None
    """Which of those the referee placed, after a fault."""

    @property
    def moves_vary(self) -> bool:
        return any(counts.varies for counts in self.by_role)

    @property
    def randomises(self) -> bool:
        return self.moves_vary or (self.bets is not None and _vary(self.bets))

    def resampled(self, rng: np.random.Generator) -> "Answers":
        """What another interview might have given, if these were the bot's true chances. It is for figures only."""
        by_role = [replace(counts, hits=rng.binomial(counts.asked, counts.chances)) for counts in self.by_role]
        if self.bets is None:
            return Answers(by_role)
        picks = rng.integers(self.bets.shape[1], size=self.bets.shape)
        return Answers(by_role, np.take_along_axis(self.bets, picks, axis=1))


def learn_bets(interview: Interview, context: Context, first_cards: list[int]) -> tuple[Ints, Bools]:
    """As `Answers.bets` and `Answers.bet_faults`."""

    def ask(times: int) -> tuple[Ints, Bools]:
        bets, faults = zip(*(interview.bets([context.bet_view(first)] * times) for first in first_cards), strict=True)
        return np.array(bets), np.array(faults)

    bets, faults = ask(_FIRST_BETS)
    return ask(_MOST_BETS) if _vary(bets) else (bets, faults)


def learn_moves(interview: Interview, context: Context, role: Role, samples: int) -> HitCounts:
    """Ask about every decision. If the answers vary, ask `samples` times more, mostly about likely decisions."""
    met = role.pick(role.met)
    counts = interview.hits(context, role.name, role.decisions, 1 + _shares(met, _SECOND_LOOK))
    return (
        counts + interview.hits(context, role.name, role.decisions, _shares(met, samples)) if counts.varies else counts
    )


def at_usual_bets(context: Context, bets: Ints, levels: Ints) -> Context:
    """The context in which the player has made its own average bet of each level."""
    usual = [
        round(float(bets[levels == level].mean())) if level in levels else bet for level, bet in enumerate(context.bets)
    ]
    return replace(context, bets=tuple(usual))


def _shares(weights: Floats, total: int) -> Ints:
    shares: Ints = np.diff(np.rint(total * weights.cumsum() / weights.sum()).astype(int), prepend=0)
    return shares


def _vary(bets: Ints) -> bool:
    return bool((bets != bets[:, :1]).any())
