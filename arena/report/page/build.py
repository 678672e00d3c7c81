"""Fills the templates, and writes the file."""

import base64
import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from arena.errors import ArenaError, UsageError
from arena.ranking.league import LeagueResult
from arena.report import wording
from arena.report.page.notable import Notable, notable_games
from arena.report.page.profiles import profiles
from arena.report.page.sections import section
from arena.report.replays import Replay
from arena.report.rules_text import rule_sentences
from arena.store.database import Store
from arena.store.folder import REPORT_FILE
from arena.text import count, printable

_TEMPLATES = Path(__file__).with_name("templates")
_MARK = b'<meta name="generator" content="sette-arena">'


def write_report(store: Store, result: LeagueResult, path: Path | None = None) -> Path:
    path = path or store.folder / REPORT_FILE
    games = notable_games(store, result)
    _write(
        *(path, "report.html", games),
        title=result.name,
        result=result,
        notes=[note.replace("`", "") for note in wording.league_notes(result)],
        sections=[section(store, variant) for variant in result.variants],
        profiles=profiles(store, result),
    )
    return path


def write_game(league: str, replay: Replay, seat: int | None, first_round: int, path: Path) -> None:
    _write(
        *(path, "game.html", [Notable(f"Game {replay.game_id}", replay)]),
        title=f"{league}: game {replay.game_id}",
        rules=rule_sentences(replay.rules),
        seat=seat,
        first_round=first_round,
    )


def compile_templates() -> None:
    for name in _environment().list_templates(["html"]):
        _environment().get_template(name)


def _write(path: Path, template: str, games: list[Notable], **values: Any) -> None:
    _check_free(path)
    script = (_TEMPLATES / "viewer.js").read_text("utf-8")
    page = _environment().get_template(template)
    html = page.render(
        **values,
        games=games,
        games_data=msgspec.to_builtins([_legible(game.replay) for game in games]),
        stylesheet="".join((_TEMPLATES / name).read_text("utf-8") for name in ("page.css", "viewer.css")),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    draft = path.with_name(f".arena-{os.getpid()}.new")
    try:
        draft.write_text(html, "utf-8")
        draft.replace(path)
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def _legible(replay: Replay) -> Replay:
    return msgspec.structs.replace(replay, bots=[printable(bot) for bot in replay.bots])


def _check_free(path: Path) -> None:
    """A page can be made again. Any other file may be someone's work."""
    if path.is_file():
        with path.open("rb") as file:
            if _MARK in file.read(300):
                return
    if path.exists():
        raise UsageError(f"{path} exists and is not a page that arena wrote. Name another file.")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )
    environment.filters.update(text=printable, counted=count)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
