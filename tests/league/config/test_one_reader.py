"""A value means the same in a league file, in a dict, after `--rule` and as a keyword."""

import pytest

import arena
from arena.league.config.bots import find_bot
from arena.league.config.choice import choose, with_rules
from arena.league.config.file import LeagueFile
from tests.support import HOUSE, stands_at

pytestmark = pytest.mark.quick


def ways(club, game, key, written):
    file = club.write("league.yaml", f"variants:\n  v:\n    game: {game}\n    {key}: {written}")
    return [
        lambda: choose(LeagueFile(file), None).variants[0].rules,
        lambda: choose(LeagueFile({"variants": {"v": {"game": game, key: written}}}), None).variants[0].rules,
        lambda: with_rules(choose(LeagueFile(None), game).variants[0], [f"{key}={written}"]).rules,
        lambda: arena.make_rules(game, **{key: written}),
        lambda: arena.Rules(game=game, **{key: written}),
    ]


@pytest.mark.parametrize(
    ("game", "key", "written", "value"),
    [
        ("points", "extra_play", "no", "none"),
        ("points", "exact_points", "7½", 7.5),
        ("points", "seats", "5", 5),
        ("bank", "matta", "Yes", "any"),
        ("bank", "bank_passes", "on-reale", "on_reale"),
        ("bank", "bank_stands_at", "5,5", 5.5),
        ("bank", "bank_stands_at", "null", None),
        ("bank", "reale_wins_ties", "on", True),
        ("bank", "chips", "1e3", 1000),
    ],
)
def test_every_way_reads_the_same_rules(club, game, key, written, value):
    first, *others = (read() for read in ways(club, game, key, written))
    assert getattr(first, key) == value
    assert others == [first] * 4


@pytest.mark.parametrize(("key", "written", "message"), [("chips", "1.000", "thousands"), ("ties", "psh", "'push'")])
def test_every_way_refuses_the_same_values(club, key, written, message):
    for read in ways(club, "bank", key, written):
        with pytest.raises((arena.ArenaError, ValueError), match=message):
            read()


def test_the_rules_of_the_points_game_have_its_own_defaults():
    rules = arena.Rules(game="points")
    assert (rules.matta, rules.rounds, rules.deck) == ("none", 12, "spanish")
    assert arena.total("Kd 3s", rules) == 3.5


def test_params_may_be_very_small_or_large(club):
    entry = f"{{path: {HOUSE / 'bold.py'}, params: {{a: 1e-100, b: 2E200, c: 1e999}}}}"
    (bot,) = LeagueFile(club.write("league.yaml", f"bots: [{entry}]\nvariants: {{v: {{game: bank}}}}")).league.bots
    assert bot.params == {"a": 1e-100, "b": 2e200, "c": "1e999"}


def test_a_bots_name_may_have_a_dot(club):
    assert find_bot("v1.2", LeagueFile(club.config([stands_at(4, "v1.2")]))).params == {"stand_at": 4}
