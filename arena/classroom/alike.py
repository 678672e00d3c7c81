"""Which bots play alike: by their answers in the same games, or because their files are the same."""

import tempfile
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from types import SimpleNamespace

from msgspec import structs

from arena.coach.init import STARTER
from arena.game.moves import HIT, STAND
from arena.game.view import View
from arena.league.common_cards import common_specs
from arena.league.model import League
from arena.league.workers.inline import InlineBot, play_inline
from arena.runner.bot import Bot
from arena.runner.house import house_paths
from arena.runner.snapshot import sha256, take_snapshot

GAMES = 150
"""In each variant."""


def alike(
    hashes: Mapping[str, str | None], groups: Mapping[str, str] | None = None, starters: Collection[str] = ()
) -> dict[str, list[str]]:
    """For each entrant, the others with the same hash, but for the members of their group.

    A hash may be of code or of answers. One among `starters` was given to everyone, and says nothing.
    """
    groups, sharing = groups or {}, defaultdict(list)
    for name, digest in sorted(hashes.items()):
        if digest and digest not in starters:
            sharing[digest].append(name)
    return {
        name: [
            other
            for other in sharing.get(digest or "", ())
            if other != name and not (groups.get(name) and groups.get(name) == groups.get(other))
        ]
        for name, digest in hashes.items()
    }


def known_bots() -> list[Bot]:
    """The house bots, and the starter."""
    with tempfile.TemporaryDirectory() as scratch:
        (starter := Path(scratch, "starter.py")).write_text(STARTER, encoding="utf-8")
        return [take_snapshot(path) for path in (*house_paths(), starter)]


def answers_hash(bot: Bot, league: League) -> str | None:
    """Equal for bots that give the same answer every time. None for one that cannot finish the games."""
    # An erratic rival shows the bot many kinds of hands, bets and scores.
    rival = InlineBot("", fingerprint="", snapshot="", module=SimpleNamespace(play=_erratic_move, bet=_erratic_bet))
    league, transcripts = structs.replace(league, seed="likeness"), []
    for variant in league.variants:
        match = play_inline(next(common_specs(league, variant, bot, rival, range(GAMES))))
        if not match.transcript:
            return None
        transcripts.append(match.transcript)
    return sha256(b"".join(transcripts))


def _erratic_move(view: View) -> str:
    return HIT if view.total < view.rng.uniform(2, 7.5) else STAND


def _erratic_bet(view: View) -> int:
    return view.rng.choice([view.min_bet, view.rng.randint(view.min_bet, view.max_bet), view.max_bet])
