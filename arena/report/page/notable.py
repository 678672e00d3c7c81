"""Chooses the games that the page can replay."""

from collections.abc import Iterator

from msgspec import Struct

from arena.model.league import Variant
from arena.ranking.league import LeagueResult
from arena.replay.search import Filter, Found, find_games
from arena.report.decks import amount_text
from arena.report.replays import Replay, replays
from arena.store.database import Store
from arena.text import printable

_SWINGS, _FAULTS = 3, 3
_MOST_HANDS = 2500
"""In all the games of a page, shared equally by the variants. A hand takes about 500 bytes."""


class Notable(Struct):
    title: str
    replay: Replay


def notable_games(store: Store, result: LeagueResult) -> list[Notable]:
    """Swings come from the tables that count. Faults come from any, to show what disqualified a bot."""
    counted = frozenset(table for each in result.variants for table in each.plan.table_ids)
    swings = find_games(store, Filter(_SWINGS, tables=counted))
    faults = find_games(store, Filter(_FAULTS, faults=True))
    chosen = []
    for variant in store.league.variants:
        room = _MOST_HANDS // (len(result.variants) * variant.rules.seats * variant.rules.rounds)
        titles: dict[str, str] = {}
        for game_id, title in _candidates(store, variant, swings[variant.name], faults[variant.name]):
            titles.setdefault(game_id, title)
        if games := [store.find_game(game_id) for game_id in list(titles)[:room]]:
            chosen += [Notable(titles[replay.game_id], replay) for replay in replays(variant.rules, games)]
    return chosen


def _candidates(store: Store, variant: Variant, swings: list[Found], faults: list[Found]) -> Iterator[tuple[str, str]]:
    """Ids and titles, those that matter most first."""

    def swing(game: Found) -> tuple[str, str]:
        winner, loser = (pick(game.results, key=game.results.__getitem__) for pick in (max, min))
        gap = f"{amount_text(game.swing)} {variant.currency}"
        return game.game_id, printable(f"Swing of {gap}: {winner} over {loser}" if game.swing else "A drawn game")

    for game in swings[:1]:
        yield swing(game)
        match, number = store.find_game(game.game_id)
        if other := store.next_rotation(match):
            yield other.game_id(number), "The same deal, with the seats rotated"
    for game in faults:
        yield game.game_id, printable(f"Fault of {', '.join(game.at_fault)}")
    yield from map(swing, swings[1:])
