"""Writes a run's report, with the games that it can replay, and the page of one game."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

from arena.game.review import Review
from arena.game.wording import amount_in, rule_sentences
from arena.language import catalogue, current_language, speaking, tr
from arena.league.folder import REPORT_FILE
from arena.league.match import MatchRecord
from arena.league.model import League, Ranking, Variant
from arena.league.ranking.overall import LeagueResult, rank_league
from arena.league.replay.search import Filter, Found, find_games
from arena.league.report import wording
from arena.league.report.aliases import AliasedStore, make_aliases
from arena.league.report.charts import history
from arena.league.report.columns import overall_table
from arena.league.report.profiles import BotFaults, FaultyGame, Profile, add_styles, profiles
from arena.league.report.render import render, write_page
from arena.league.report.sections import Section, rating_track
from arena.league.report.viewer import ShownGame, viewer
from arena.league.store import Store
from arena.runner.house import house_paths
from arena.runner.snapshot import STORE_FILE, default_name, take_snapshot
from arena.runner.wording import kind_name

PUBLIC_FILE = "public.html"
_SWINGS = 3
_MOST_HANDS = 2500
"""In all the whole games of a page, shared equally by the variants. A hand takes about 500 bytes."""
_MOST_DRAWN = 60
"""The heat map and the charts have this many bots, from the top."""
_KEPT_PAGES = 4
_drawing = threading.Lock()
_redrawn: dict[tuple[Path, int, str], bytes] = {}


def write_report(store: Store, result: LeagueResult, path: Path | None = None) -> Path:
    path = path or store.folder / REPORT_FILE
    with speaking(store.league.page_language):
        by_name = profiles(store, result, house_bots(store.league))
        add_styles(by_name, result)
        games = _notable_games(store, result, [each.faults.game for each in by_name.values() if each.faults.game])
        write_page(
            path,
            "report.html",
            **_values(store, result, by_name),
            public=False,
            reason=wording.reason_text,
            viewer=viewer(games),
            fault_games={g.match.seats[g.fault_of].bot: n for n, g in enumerate(games) if g.fault_of is not None},
        )
    return path


def write_public_report(store: Store, ranking: Ranking | None, path: Path | None, *, aliases: bool) -> Path:
    """Results alone: nothing that a bot wrote, and nothing on how it plays."""
    path, house = path or store.folder / PUBLIC_FILE, house_bots(store.league)
    if not aliases:
        return _write_public(path, store, rank_league(store, ranking), house)
    alias_of = make_aliases(store.folder, (bot.name for bot in store.league.bots))
    with AliasedStore(store.folder, alias_of) as aliased:
        return _write_public(path, aliased, rank_league(aliased, ranking), {alias_of[name] for name in house})


def public_report(folder: Path) -> bytes | None:
    """The public report that was written in `folder`, in the reader's language.

    A large run takes seconds to rank for that. Whoever else needs a new page meanwhile gets None, and does not wait: a
    class that asked all at once would take up every thread of a server.
    """
    path = folder / PUBLIC_FILE
    key, page = (folder, path.stat().st_mtime_ns, current_language()), path.read_bytes()
    if f'<html lang="{current_language()}">'.encode() in page[:100]:
        return page
    if key not in _redrawn and _drawing.acquire(blocking=False):
        try:
            with Store(folder) as store:
                values = _public_values(store, rank_league(store), house_bots(store.league))
                _redrawn[key] = render("report.html", **values).encode()
            for old in list(_redrawn)[:-_KEPT_PAGES]:
                del _redrawn[old]
        finally:
            _drawing.release()
    return _redrawn.get(key)


def write_game_page(
    store: Store,
    match: MatchRecord,
    game: int,
    seat: int | None,
    first_round: int,
    path: Path,
    review: Review | None = None,
) -> None:
    rules, game_id = store.variant(match.variant).rules, match.game_id(game)
    with speaking(store.league.page_language):
        title = tr("Game {game}", game=game_id)
        shown = ShownGame(title=title, rules=rules, match=match, game=game, seat=seat, round=first_round, review=review)
        write_page(
            path,
            "game.html",
            title=tr("{league}: game {game}", league=store.league.name, game=game_id),
            variant=match.variant,
            rules=rule_sentences(rules),
            viewer=viewer([shown]),
        )


def house_bots(league: League) -> set[str]:
    """A house bot has the code of one, under its name or in its file. An entrant's renamed copy is the entrant's."""
    paths = {name: path for path in house_paths() for name in (path.name, default_name(path))}
    return {
        bot.name
        for bot in league.bots
        if (path := paths.get(bot.file) or paths.get(bot.name))
        and take_snapshot(path, bot.name, bot.params).fingerprint == bot.fingerprint
    }


def _write_public(path: Path, store: Store, result: LeagueResult, house: set[str]) -> Path:
    with speaking(store.league.page_language):
        write_page(path, "report.html", **_public_values(store, result, house))
    return path


def _public_values(store: Store, result: LeagueResult, house: set[str]) -> dict[str, Any]:
    by_name = profiles(store, result, house)
    for profile in by_name.values():
        profile.faults = BotFaults(counts=profile.faults.counts)
    return _values(store, result, by_name) | {"public": True, "reason": lambda why: tr(wording.public_reason(why))}


def _values(store: Store, result: LeagueResult, by_name: dict[str, Profile]) -> dict[str, Any]:
    day, ranked = _date(store), [each for each in result.variants if each.standings]
    return {
        "title": result.name,
        "started": store.started,
        "date": day,
        "date_text": _date_text(day),
        "overall": overall_table(result),
        "what_overall_is": wording.how_to_read_overall(result),
        "what_a_rating_is": tr(wording.WHAT_A_RATING_IS),
        "tracks": [rating_track(place) for place in result.overall],
        "result": result,
        "notes": [note.replace("`", "") for note in wording.league_notes(result)],
        "sections": [Section(each) for each in result.variants],
        "histories": {each.variant.name: history(store, each, _MOST_DRAWN) for each in ranked},
        "most_drawn": _MOST_DRAWN,
        "profiles": by_name,
        "kind_name": kind_name,
    }


def _date_text(day: date) -> str:
    if (words := catalogue()) is None:
        return f"{day.day} {day:%B %Y}"
    from babel.dates import format_date

    return format_date(day, "long", words.locale)


def _date(store: Store) -> date:
    if store.started:
        return datetime.fromisoformat(store.started).date()
    return date.fromtimestamp((store.folder / STORE_FILE).stat().st_mtime)


def _notable_games(store: Store, result: LeagueResult, faulty: Sequence[FaultyGame]) -> list[ShownGame]:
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
        gap = amount_in(found.swing, variant.currency)
        swing = tr("Swing of {gap}: {winner} over {loser}", gap=gap, winner=winner, loser=loser)
        titled = [(swing if found.swing else tr("A drawn game"), match)]
        if not seen and (rotated := store.next_rotation(match)):
            titled.append((tr("The same deal, with the seats rotated"), rotated))
        for title, played in titled:
            if played.game_id(game) not in seen:
                seen.add(played.game_id(game))
                yield ShownGame(title=title, rules=variant.rules, match=played, game=game)


def _fault(store: Store, variant: Variant, faulty: FaultyGame) -> ShownGame:
    match = store.match(faulty.match_key)
    title = tr("Fault of {bot}", bot=match.seats[faulty.seat].bot)
    return ShownGame(title=title, rules=variant.rules, match=match, game=faulty.game, fault_of=faulty.seat)
