"""Starts one bot, or plays one match, from this process: much quicker than a league."""

import json

from arena.game.rules.options import make_rules
from arena.game.view import Setting
from arena.league.match import MatchSpec
from arena.league.model import Variant
from arena.league.referee import run_match
from arena.runner.bot import Conditions, Limits
from arena.runner.player import BotPlayer
from arena.runner.snapshot import take_snapshot
from tests.support import FIXTURES, HOUSE, PYTHON

STANDS = "\ndef play(view): return 'stand'\n"


def written(club, code, name="bot.py"):
    """A one-file bot with this code."""
    return take_snapshot(club.write(name, code))


def speaking(*args, transport="stdio", **options):
    """The command bot that speaks the protocol by hand."""
    return take_snapshot(FIXTURES / "raw", command=[PYTHON, "speaker.py", *args], transport=transport, **options)


def standing_at(total):
    return take_snapshot(HOUSE / "threshold.py", params={"stand_at": total})


def start(bot, limits=None, **conditions):
    """The player, after the bot has started and been stopped."""
    setting = Setting(make_rules("points"), "score", bot.params, "key")
    with BotPlayer(bot, 0, setting, Conditions(Limits(**limits or {}), **conditions)) as player:
        return player


def printed(player):
    """The lines of JSON that a bot printed, which has started without a fault."""
    assert not player.record.faults, (player.record.first_faults, player.log)
    return [json.loads(line) for line in player.log.splitlines()]


def match(*bots, **options):
    """The record of a match. It takes what `spec_of` does."""
    return run_match(spec_of(*bots, **options))


def spec_of(bot, rival=None, limits=None, deals=4, rounds=2, game="points", rules=None, **conditions):
    """A match with `bot` in seat 0."""
    return MatchSpec(
        key="0" * 64,
        variant=Variant(name="v", rules=make_rules(game, rounds=rounds, **rules or {})),
        table_id="table",
        first_deal=0,
        deals=deals,
        rotation=0,
        seating=(bot, rival or take_snapshot(HOUSE / "threshold.py")),
        deck_key=bytes(32),
        rng_keys=("a", "b"),
        conditions=Conditions(Limits(**limits or {}), **conditions),
    )
