"""A list of stored games, for the terminal."""

from arena.layout import grid, paragraph
from arena.replay.search import Filter, Found, find_games
from arena.report.decks import amount_text
from arena.store.database import Store


def render_list(store: Store, wanted: Filter) -> str:
    """Each variant has its own table, since chips and points do not compare. They share the limit."""
    found = find_games(store, wanted)
    in_turn = sorted((place, number) for number, games in enumerate(found.values()) for place in range(len(games)))
    listed = [number for _, number in in_turn[: wanted.limit]]
    parts = []
    for number, (variant, games) in enumerate(found.items()):
        signed = store.variant(variant).rules.game == "bank"
        if rows := [[g.game_id, amount_text(g.swing), _results(g, signed)] for g in games[: listed.count(number)]]:
            table = grid(["game", "swing", "results, best first"], rows, names=2)
            parts.append(f"{paragraph(f'== {variant} ==')}\n{table}")
    return "\n\n".join(parts) or "No stored game fits."


def _results(game: Found, signed: bool) -> str:
    return ", ".join(
        f"{bot} {amount_text(result, signed)}{' (fault)' * (bot in game.at_fault)}"
        for bot, result in sorted(game.results.items(), key=lambda item: -item[1])
    )
