"""What a command says when --variant names a variant that it does not have."""

import pytest

import arena
from arena.errors import UsageError
from tests.support import BANK, HOUSE

CALLS = {
    "duel": lambda **given: arena.duel("bold", "timid", **given),
    "check": lambda **given: arena.check("bold", **given),
    "submit": lambda **given: arena.submit(HOUSE / "bold.py", **given),
    "sweep": lambda **given: arena.sweep("threshold", "stand_at=4,5", against="bold", **given),
    "analyze": lambda **given: arena.analyze("bold", **given),
    "solve": arena.solve,
    "play": lambda **given: arena.play(ask=input, say=print, **given),
}


@pytest.fixture
def folder(club, monkeypatch):
    monkeypatch.chdir(club.folder)
    club.config([], {"mine": BANK, "shared": BANK}, file="configs/a.yaml")
    club.config([], {"shared": BANK}, file="configs/league.yaml")
    club.config([], {"loose": BANK}, file="top.yml")
    club.write("configs/broken.yaml", "variants: [")
    club.write("configs/list.yaml", "- variants")


@pytest.mark.parametrize("command", CALLS)
def test_every_command_names_the_config_that_has_the_variant(folder, command):
    with pytest.raises(UsageError, match=r"Use --config configs.a\.yaml, which has it\.$"):
        CALLS[command](variant="mine")


@pytest.mark.parametrize(
    ("variant", "config", "expected"),
    [
        ("shared", None, r"--config configs.league\.yaml, which has it\. It is also in configs.a\.yaml"),
        ("loose", None, r"--config top\.yml"),
        ("mine", "configs/league.yaml", r"--config configs.a\.yaml"),
        ("mien", None, r"Did you mean 'mine', with --config configs.a\.yaml\?"),
        ("sette-e-mezzo-wins", None, r"`arena init` writes configs/league\.yaml"),
        ("sete-e-mezzo", None, r"Did you mean 'sette-e-mezzo'\?"),
    ],
)
def test_where_it_looks(folder, variant, config, expected):
    with pytest.raises(UsageError, match=expected):
        arena.solve(variant=variant, config=config)
