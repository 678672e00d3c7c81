"""Writes a run's report, and the page of one game."""

from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Any

from arena.model.match import MatchRecord
from arena.model.snapshot import STORE_FILE
from arena.ranking.league import LeagueResult
from arena.report import wording
from arena.report.figures import overall_table
from arena.report.page.aliases import AliasedStore, make_aliases
from arena.report.page.faults import BotFaults
from arena.report.page.house import house_bots
from arena.report.page.notable import notable_games
from arena.report.page.profiles import Profile, add_styles, profiles
from arena.report.page.render import write_page
from arena.report.page.sections import WHAT_A_RATING_IS, rating_track, section
from arena.report.page.viewer import ShownGame, viewer
from arena.report.public import public_reason
from arena.report.rules_text import rule_sentences
from arena.store.database import Store
from arena.store.folder import REPORT_FILE

PUBLIC_FILE = "public.html"


def write_report(store: Store, result: LeagueResult, path: Path | None = None) -> Path:
    by_name = profiles(store, result, house_bots(store.league))
    add_styles(by_name, result)
    games = notable_games(store, result, [each.faults.game for each in by_name.values() if each.faults.game])
    return _write(
        path or store.folder / REPORT_FILE,
        store,
        result,
        by_name,
        public=False,
        reason=str,
        viewer=viewer(games),
        fault_games={g.match.seats[g.fault_of].bot: n for n, g in enumerate(games) if g.fault_of is not None},
    )


def write_public_report(store: Store, rank: Callable[[Store], LeagueResult], path: Path | None, aliases: bool) -> Path:
    """Results alone: nothing that a bot wrote, and nothing on how it plays."""
    path, house = path or store.folder / PUBLIC_FILE, house_bots(store.league)
    if not aliases:
        return _write_public(path, store, rank(store), house)
    alias_of = make_aliases(store.folder, (bot.name for bot in store.league.bots))
    with AliasedStore(store.folder, alias_of) as aliased:
        return _write_public(path, aliased, rank(aliased), {alias_of[name] for name in house})


def _write_public(path: Path, store: Store, result: LeagueResult, house: set[str]) -> Path:
    by_name = profiles(store, result, house)
    for profile in by_name.values():
        profile.faults = BotFaults(counts=profile.faults.counts)
    return _write(path, store, result, by_name, public=True, reason=public_reason)


def _write(path: Path, store: Store, result: LeagueResult, by_name: dict[str, Profile], **values: Any) -> Path:
    write_page(
        path,
        "report.html",
        title=result.name,
        started=store.started,
        date=_date(store),
        overall=overall_table(result),
        what_overall_is=wording.how_to_read_overall(result),
        what_a_rating_is=WHAT_A_RATING_IS,
        tracks=[rating_track(place) for place in result.overall],
        result=result,
        notes=[note.replace("`", "") for note in wording.league_notes(result)],
        sections=[section(store, variant) for variant in result.variants],
        profiles=by_name,
        **values,
    )
    return path


def _date(store: Store) -> date:
    if store.started:
        return datetime.fromisoformat(store.started).date()
    return date.fromtimestamp((store.folder / STORE_FILE).stat().st_mtime)


def write_game_page(
    store: Store, match: MatchRecord, game: int, seat: int | None, first_round: int, path: Path
) -> None:
    rules, game_id = store.variant(match.variant).rules, match.game_id(game)
    shown = ShownGame(title=f"Game {game_id}", rules=rules, match=match, game=game, seat=seat, round=first_round)
    write_page(
        path,
        "game.html",
        title=f"{store.league.name}: game {game_id}",
        variant=match.variant,
        rules=rule_sentences(rules),
        viewer=viewer([shown]),
    )
