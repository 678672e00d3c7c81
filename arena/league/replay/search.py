"""Finds stored games by bot, rival, fault and swing, or at a table that two bots shared, and lists them."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from arena.errors import UsageError, suggest
from arena.game.rules.options import Rules
from arena.game.wording import amount_text
from arena.language import tr, tr_later, trc
from arena.league.match import MatchRecord, unpack_results
from arena.league.store import Store
from arena.tables import grid, section
from arena.text import as_listed


@dataclass(frozen=True, slots=True)
class Filter:
    limit: int
    variant: str | None = None
    bot: str | None = None
    lost: bool = False
    faults: bool = False
    min_swing: float = 0
    tables: frozenset[str] | None = None
    rival: str | None = None
    """A bot that sat at the same table."""


@dataclass(frozen=True, slots=True)
class Found:
    swing: float
    """The gap between the game's best result and its worst."""
    game_id: str
    results: dict[str, float]
    at_fault: list[str]


def find_games(store: Store, wanted: Filter) -> dict[str, list[Found]]:
    """Up to `limit` games of each variant, the biggest swing first."""
    wanted = _checked(store, wanted)
    found: dict[str, list[Found]] = {variant.name: [] for variant in store.league.variants}
    for match in store.all_seats():
        if _may_have(match, wanted):
            rules, best = store.variant(match.variant).rules, found[match.variant]
            least = best[-1].swing if len(best) == wanted.limit else wanted.min_swing
            games = [*best, *_games(store.match(match.key, transcript=False), rules, wanted, least)]
            found[match.variant] = heapq.nsmallest(wanted.limit, games, key=lambda game: (-game.swing, game.game_id))
    return found


def render_list(games: Sequence[Mapping[str, Any]]) -> str:
    """Each variant has its own table, since chips and points do not compare."""
    parts, headers = [], [trc("column", "game"), trc("column", "swing"), trc("column", "results, best first")]
    for variant, its_games in groupby(games, key=lambda game: game["variant"]):
        rows = [[game["game_id"], amount_text(game["swing"]), _results(game)] for game in its_games]
        parts.append(section(variant, grid(headers, rows, names=2)))
    return "\n\n".join(parts) or tr("No stored game fits.")


def _checked(store: Store, wanted: Filter) -> Filter:
    """With its names as the run spells them."""

    def known(refusal: str, name: str | None, valid: list[str]) -> str | None:
        if name is not None and (name := as_listed(str(name), valid)) not in valid:
            raise UsageError(tr(refusal, name=name) + " " + suggest(name, valid))
        return name

    no_variant, no_bot = tr_later("The run has no variant {name!r}."), tr_later("The run has no bot {name!r}.")
    bots = [bot.name for bot in store.league.bots]
    wanted = replace(
        wanted,
        variant=known(no_variant, wanted.variant, [variant.name for variant in store.league.variants]),
        bot=known(no_bot, wanted.bot, bots),
        rival=known(no_bot, wanted.rival, bots),
    )
    if wanted.lost and wanted.bot is None:
        raise UsageError(tr("--lost needs --bot, to say who lost."))
    if wanted.rival is not None and wanted.rival == wanted.bot:
        raise UsageError(tr("--rival must be another bot than --bot: no bot meets itself."))
    return wanted


def _may_have(match: MatchRecord, wanted: Filter) -> bool:
    seats = [seat for seat in match.seats if wanted.bot in (None, seat.bot)]
    return (
        wanted.variant in (None, match.variant)
        and (wanted.tables is None or match.table_id in wanted.tables)
        and (wanted.rival is None or any(seat.bot == wanted.rival for seat in match.seats))
        and any(seat.fault_games or not wanted.faults for seat in seats)
    )


def _games(match: MatchRecord, rules: Rules, wanted: Filter, least_swing: float) -> Iterator[Found]:
    if not match.results:
        return
    bots = [seat.bot for seat in match.seats]
    results = unpack_results(match.results, rules.seats)
    swings = np.ptp(results, axis=1)
    fits = swings >= least_swing * rules.units
    if wanted.lost and wanted.bot is not None:
        fits &= (results[:, bots.index(wanted.bot)] == results.min(axis=1)) & (swings > 0)
    if wanted.faults:
        at_fault = [game for seat in match.seats if wanted.bot in (None, seat.bot) for game in seat.fault_games]
        fits &= np.isin(np.arange(match.deals), at_fault)
    games = np.flatnonzero(fits)
    for game in games[np.argsort(-swings[games], kind="stable")[: wanted.limit]].tolist():
        yield Found(
            swing=rules.amount(int(swings[game])),
            game_id=match.game_id(game),
            results=dict(zip(bots, map(rules.amount, results[game].tolist()), strict=True)),
            at_fault=[seat.bot for seat in match.seats if game in seat.fault_games],
        )


def _results(game: Mapping[str, Any]) -> str:
    parts = []
    for bot, result in sorted(game["results"].items(), key=lambda item: -item[1]):
        part = f"{bot} {amount_text(result, signed=game['unit'] == 'chips')}"
        parts.append(tr("{result} (fault)", result=part) if bot in game["at_fault"] else part)
    return ", ".join(parts)
