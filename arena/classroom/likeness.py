"""Tells which bots play alike, by their answers in the same games and never by their text."""

from collections import defaultdict
from collections.abc import Mapping
from types import SimpleNamespace

from msgspec import structs

from arena.classroom.assessment import common_specs
from arena.game.moves import HIT, STAND
from arena.game.view import View
from arena.league.model import League
from arena.league.workers.inline import InlineBot, play_inline
from arena.runner.bot import Bot
from arena.runner.snapshot import sha256

GAMES = 150
"""In each variant."""


def _play(view: View) -> str:
    return HIT if view.total < view.rng.uniform(2, 7.5) else STAND


def _bet(view: View) -> int:
    return view.rng.choice([view.min_bet, view.rng.randint(view.min_bet, view.max_bet), view.max_bet])


_ERRATIC = InlineBot("", fingerprint="", snapshot="", module=SimpleNamespace(play=_play, bet=_bet))
"""A rival that shows the bot many kinds of hands, bets and scores."""


def answers_hash(bot: Bot, league: League) -> str | None:
    """Equal for bots that give the same answer every time. None for one that cannot finish the games."""
    league, transcripts = structs.replace(league, seed="likeness"), []
    for variant in league.variants:
        match = play_inline(next(common_specs(league, variant, bot, _ERRATIC, range(GAMES))))
        if not match.transcript:
            return None
        transcripts.append(match.transcript)
    return sha256(b"".join(transcripts))


def groups_alike(hashes: Mapping[str, str | None]) -> dict[str, list[str]]:
    """For each name, the others that have its hash."""
    groups = defaultdict(list)
    for name, answers in hashes.items():
        groups[answers].append(name)
    return {name: [other for other in groups[answers] if answers and other != name] for name, answers in hashes.items()}
