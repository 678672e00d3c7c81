"""A list of stored games, for the terminal."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from arena.layout import grid, paragraph
from arena.report.decks import amount_text


def render_list(games: Sequence[Mapping[str, Any]]) -> str:
    """Each variant has its own table, since chips and points do not compare."""
    parts = []
    for variant, its_games in groupby(games, key=lambda game: game["variant"]):
        rows = [[game["game_id"], amount_text(game["swing"]), _results(game)] for game in its_games]
        parts.append(
            f"{paragraph(f'== {variant} ==')}\n{grid(['game', 'swing', 'results, best first'], rows, names=2)}"
        )
    return "\n\n".join(parts) or "No stored game fits."


def _results(game: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{bot} {amount_text(result, game['unit'] == 'chips')}{' (fault)' * (bot in game['at_fault'])}"
        for bot, result in sorted(game["results"].items(), key=lambda item: -item[1])
    )
