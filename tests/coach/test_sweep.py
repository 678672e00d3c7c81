import json
from xml.etree import ElementTree

import pytest

import arena
from arena.coach.sweep import read_sweep
from tests.support import POINTS

EXACT = {3: 5.075743, 4: 5.187924, 5: 4.983943}
"""Points a round, by where a bot stands."""


def stands(view):
    return "hit" if view.total < view.params.get("stand_at", 5) else "stand"


def test_the_command_finds_the_best_value_and_draws_it(club):
    args = "sweep", "threshold", "stand_at=3:5", "--against", "threshold", "--variant", "points", "--deals", 400
    result = json.loads(club.arena(*args, "--seed", 1, "--plot", "it.svg", "--format", "json").stdout)
    assert result["best"] == 4
    for row in result["rows"]:
        assert row["low"] <= 12 * (EXACT[row["value"]] - EXACT[5]) <= row["high"]
        assert row["gap_low"] <= 12 * (EXACT[row["value"]] - EXACT[4]) <= row["gap_high"]
        assert row["is_worse"] == (row["value"] != 4)
    picture = ElementTree.parse(club.folder / "it.svg")
    assert sum(element.get("class") == "ci" for element in picture.iter()) == 3


@pytest.mark.quick
def test_values_that_play_alike_get_the_same_figures_and_pairing_narrows_the_interval():
    def wild(view):
        return view.rng.choice(["hit", "stand"])

    result = arena.sweep(stands, {"stand_at": [4.6, 5, 4.5]}, against=wild, deals=200, seed=1)
    same, five, other = result.rows
    assert (same.lead, same.high) == (five.lead, five.high) != (other.lead, other.high)
    assert max(row.gap_high - row.gap_low for row in result.rows) < five.high - five.low


@pytest.mark.quick
def test_a_value_that_breaks_the_bot_stops_no_other_and_stays_text():
    result = arena.sweep(stands, "stand_at=4,<b>", against=stands, variant={**POINTS, "seats": 3}, deals=50)
    assert (result.best, result.rows[1].lead) == (4, None)
    assert "With <b> it is disqualified" in str(result)
    assert "<b>" not in result._repr_html_()
    assert result.csv().splitlines()[2].startswith('"<b>","",')


@pytest.mark.quick
def test_a_key_that_the_bot_never_reads_brings_a_warning():
    assert "Does the bot read" in str(arena.sweep(stands, "stand=4,6", against=stands, deals=10))


@pytest.mark.quick
@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("k=4,5.5, 6½", [4, 5.5, 6.5]),
        ("k=0.1:0.3:0.1", [0.1, 0.2, 0.3]),
        ("k = 3:1:-1", [3, 2, 1]),
        ("k=2:3:0,5", [2.0, 2.5, 3.0]),
        ("k=low,true,1e-100,", ["low", True, 1e-100]),
        ({"k": range(2)}, [0, 1]),
    ],
)
def test_values_are_read_as_a_league_file_reads_params(written, values):
    assert repr(read_sweep(written)) == repr(("k", values))


@pytest.mark.quick
@pytest.mark.parametrize(
    "written", ["k", "=1", "k=", "k=1:5:0", "k=5:1", "k=a:b", "k=1:1e9", "k=1:2:3:4", {"k": 4}, {}]
)
def test_other_values_are_refused(written):
    with pytest.raises(arena.ArenaError):
        read_sweep(written)
