"""How far a final has come: which pairs still keep its places open."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from arena.model.league import Variant
from arena.ranking.evidence import Evidence
from arena.ranking.leads import Pair
from arena.ranking.order import Place
from arena.ranking.sequential import largest_gap


@dataclass(frozen=True, slots=True)
class FinalState:
    places: int
    margin: float
    deals: int
    """Those that the final has added, over all its tables."""
    contenders: list[str]
    """The bots that may hold one of the places."""
    ties: list[tuple[str, str]]
    """Contenders' pairs that are within the margin."""
    undecided: list[tuple[str, str]]
    """Contenders' pairs that are neither apart nor tied."""
    hopeless: list[tuple[str, str]]
    """Those of them that no more deals can decide."""


def margin_of(variant: Variant) -> float:
    return variant.default_margin if variant.final is None or variant.final.margin is None else variant.final.margin


def tied_pairs(variant: Variant, evidence: Evidence) -> set[Pair]:
    """In rising order. Without a final, no margin is set, and there are none."""
    return {
        pair
        for pair, gap in (evidence.gaps.items() if variant.final else ())
        if largest_gap(variant, gap) <= margin_of(variant) and not {pair, pair[::-1]} & evidence.real
    }


def final_state(
    variant: Variant,
    names: Sequence[str],
    places: Mapping[int, Place],
    evidence: Evidence,
    deals: int,
    can_decide: Callable[[int, int], bool],
) -> FinalState | None:
    if variant.final is None:
        return None
    contenders = [bot for bot, place in places.items() if place.best <= variant.final.places]
    chosen, ties = set(contenders), tied_pairs(variant, evidence)
    unsettled = [
        pair for pair in combinations(places, 2) if chosen & {*pair} and not {pair, pair[::-1]} & evidence.real
    ]
    undecided = [(one, other) for one, other in unsettled if (min(one, other), max(one, other)) not in ties]
    return FinalState(
        places=variant.final.places,
        margin=margin_of(variant),
        deals=deals,
        contenders=[names[bot] for bot in contenders],
        ties=[(names[a], names[b]) for a, b in unsettled if (min(a, b), max(a, b)) in ties],
        undecided=[(names[a], names[b]) for a, b in undecided],
        hopeless=[(names[a], names[b]) for a, b in undecided if not can_decide(a, b)],
    )
