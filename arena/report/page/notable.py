"""Chooses the games that the report can replay."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from arena.model.league import Variant
from arena.ranking.league import LeagueResult
from arena.replay.search import Filter, Found, find_games
from arena.report.decks import amount_text
from arena.report.page.faults import FaultyGame
from arena.report.page.viewer import ShownGame
from arena.store.database import Store

_SWINGS = 3
_MOST_HANDS = 2500
"""In all the whole games of a page, shared equally by the variants. A hand takes about 500 bytes."""


def notable_games(store: Store, result: LeagueResult, faulty: Sequence[FaultyGame]) -> list[ShownGame]:
    """The biggest swings, and every one of `faulty`: as its faulty round alone, once the page is full."""
    counted = frozenset(table for each in result.variants for table in (*each.plan.table_ids, *each.plan.final_deals))
    swings = find_games(store, Filter(_SWINGS, tables=counted))
    chosen = []
    for variant in store.league.variants:
        room = _MOST_HANDS // (len(result.variants) * variant.rules.seats * variant.rules.rounds)
        biggest = list(_swings(store, variant, swings[variant.name]))[:room]
        faults = [_fault(store, variant, game) for game in faulty if game.variant == variant.name]
        whole = room - len(biggest)
        chosen += [*biggest, *faults[:whole], *(replace(game, one_round=True) for game in faults[whole:])]
    return chosen


def _swings(store: Store, variant: Variant, swings: list[Found]) -> Iterator[ShownGame]:
    seen: set[str] = set()
    for found in swings:
        match, game = store.find_game(found.game_id)
        winner, loser = (pick(found.results, key=found.results.__getitem__) for pick in (max, min))
        gap = f"{amount_text(found.swing)} {variant.currency}"
        titled = [(f"Swing of {gap}: {winner} over {loser}" if found.swing else "A drawn game", match)]
        if not seen and (rotated := store.next_rotation(match)):
            titled.append(("The same deal, with the seats rotated", rotated))
        for title, played in titled:
            if played.game_id(game) not in seen:
                seen.add(played.game_id(game))
                yield ShownGame(title=title, rules=variant.rules, match=played, game=game)


def _fault(store: Store, variant: Variant, faulty: FaultyGame) -> ShownGame:
    match = store.match(faulty.match_key)
    title = f"Fault of {match.seats[faulty.seat].bot}"
    return ShownGame(title=title, rules=variant.rules, match=match, game=faulty.game, fault_of=faulty.seat)
