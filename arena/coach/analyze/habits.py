"""A bot's whole strategy for a round, as far as asking can tell it."""

from dataclasses import dataclass, replace

import numpy as np

from arena.coach.analyze.interview import Subject, Tally
from arena.coach.analyze.scene import Scene
from arena.rules.arrays import Floats, Ints
from arena.solver.spots import Role

_SECOND_LOOK = 4000
"""How many of the likelier spots of each role are asked again, to see whether the answers vary."""
_FIRST_BETS = 100
_MOST_BETS = 2000


@dataclass(frozen=True, slots=True)
class Habits:
    tallies: list[Tally]
    """By role."""
    bets: Ints | None = None
    """A row of bets for each kind of first card, if the bot sees that before it bets."""

    @property
    def randomises(self) -> bool:
        return any(tally.varies for tally in self.tallies) or (self.bets is not None and _vary(self.bets))

    def resampled(self, rng: np.random.Generator) -> "Habits":
        """What another interview might have given, if these were the bot's true habits."""
        tallies = [Tally(tally.asked, rng.binomial(tally.asked, tally.chances)) for tally in self.tallies]
        if self.bets is None:
            return Habits(tallies)
        picks = rng.integers(self.bets.shape[1], size=self.bets.shape)
        return Habits(tallies, np.take_along_axis(self.bets, picks, axis=1))


def learn_bets(subject: Subject, scene: Scene, first_cards: list[int]) -> Ints:
    def ask(times: int) -> Ints:
        return np.array([subject.bets([scene.bet_view(first)] * times) for first in first_cards])

    bets = ask(_FIRST_BETS)
    return ask(_MOST_BETS) if _vary(bets) else bets


def learn_moves(subject: Subject, scene: Scene, role: Role, samples: int) -> Tally:
    """Ask about every spot. If the answers vary, ask `samples` times more, mostly about likely spots."""
    met = role.pick(role.met)
    tally = subject.hits(scene, role.name, role.spots, 1 + _shares(met, _SECOND_LOOK))
    return tally + subject.hits(scene, role.name, role.spots, _shares(met, samples)) if tally.varies else tally


def at_usual_bets(scene: Scene, bets: Ints, levels: Ints) -> Scene:
    """The scene in which the player has made its own average bet of each level."""
    usual = [
        round(float(bets[levels == level].mean())) if level in levels else bet for level, bet in enumerate(scene.bets)
    ]
    return replace(scene, bets=tuple(usual))


def _shares(weights: Floats, total: int) -> Ints:
    shares: Ints = np.diff(np.rint(total * weights.cumsum() / weights.sum()).astype(int), prepend=0)
    return shares


def _vary(bets: Ints) -> bool:
    return bool((bets != bets[:, :1]).any())
