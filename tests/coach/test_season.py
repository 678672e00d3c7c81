import csv
import io
import json

import pytest

import arena
from arena.coach.season import Finish, season_table
from tests.support import POINTS, stands_at


def sure(*bots):
    return {bot: Finish(rank, rank, rank) for rank, bot in enumerate(bots, 1)}


@pytest.mark.quick
def test_totals_are_weighted_and_a_missed_run_is_worse_than_last():
    rows = season_table([sure("a", "b", "c", "d"), sure("c", "a")], [1, 2.5])
    assert [(row.bot, row.rank, row.total, row.points) for row in rows] == [
        ("c", 1, 50 + 250, [50, 100]),
        ("a", 2, 100 + 125, [100, 50]),
        ("b", 3, 75, [75, None]),
        ("d", 4, 25, [25, None]),
    ]


@pytest.mark.quick
def test_ranges_carry_over_and_equal_totals_share_a_rank():
    close = {"a": Finish(1, 1, 2), "b": Finish(2, 1, 2), "c": Finish(3, 3, 3), "d": Finish(4, 4, 4)}
    rows = season_table([close, close], [1, 1])
    assert [(row.low, row.high, row.rank_range) for row in rows[:3]] == [(150, 200, (1, 2))] * 2 + [(100, 100, (3, 3))]
    level = season_table([sure("a", "b", "c"), sure("a", "b", "c"), sure("b", "a", "c")], [0.1, 0.2, 0.3])
    assert [(row.rank, row.rank_range) for row in level] == [(1, (1, 2)), (1, (1, 2)), (3, (3, 3))]


def test_a_season_of_real_runs_in_every_format(club):
    good, twin, bad = stands_at(4), stands_at(4, "=twin|"), stands_at(0.5)
    first, second = (
        club.league(bots, {"v": POINTS}, deals=50, ranking="head_to_head").folder
        for bots in ([good, bad], [good, twin, bad])
    )
    data = json.loads(club.arena("season", first, second, "--weights", "2, 3", "--format", "json").stdout)
    assert {row["bot"]: row["points"][0] for row in data["standings"]} == {"at-4": 100, "=twin|": None, "at-0.5": 50}
    result = arena.season([first, second], weights=[2, 3])
    assert result.to_dict() == data
    rows = {row["bot"]: row for row in csv.DictReader(io.StringIO(result.text("csv")))}
    assert (rows["'=twin|"]["low"], rows["'=twin|"]["high"], rows["at-0.5"]["total"]) == ("200.0", "300.0", "200.0")
    assert r"=twin\|" in result.text("markdown")
    assert "A missed run earns 0" in " ".join(str(result).split())
    for weights, why in [
        ("1", "1 weight for 2 runs"),
        ("1,x", "must be a number"),
        ("1,-1", "from 0"),
        ("0,0", "above"),
    ]:
        with pytest.raises(arena.ArenaError, match=why):
            arena.season(first, second, weights=weights)
    with pytest.raises(arena.ArenaError, match="is a gauntlet"):
        arena.season(club.league([good, bad], {"v": POINTS}, gauntlet="at-4").folder)
