import csv
import io
import json

import pytest

import arena
from arena.classroom.careers import Entry, follow
from arena.classroom.people import Person
from arena.classroom.season import Finish, season_table, with_copies_level
from tests.support import POINTS, stands_at


def placed(best, worst):
    return Finish(best, worst, 0.5, None, None)


def rated(best, worst, rating, margin=0.05):
    return Finish(best, worst, rating, rating - margin, rating + margin)


def ranges(*runs):
    return {row.bot: row.rank_range for row in season_table(runs, [1] * len(runs), by_rating=True)}


def sure(*bots):
    return {bot: placed(rank, rank) for rank, bot in enumerate(bots, 1)}


@pytest.mark.quick
def test_totals_are_weighted_and_a_missed_run_is_worse_than_last():
    rows = season_table([sure("a", "b", "c", "d"), sure("c", "a")], [1, 2.5], by_rating=False)
    assert [(row.bot, row.rank, row.total, row.points) for row in rows] == [
        ("c", 1, 50 + 250, [50, 100]),
        ("a", 2, 100 + 125, [100, 50]),
        ("b", 3, 75, [75, None]),
        ("d", 4, 25, [25, None]),
    ]


@pytest.mark.quick
def test_ranges_carry_over_and_equal_totals_share_a_rank():
    close = {"a": placed(1, 2), "b": placed(1, 2), "c": placed(3, 3), "d": placed(4, 4)}
    rows = season_table([close, close], [1, 1], by_rating=False)
    assert [(row.rank, row.points) for row in rows[:3]] == [(1, [87.5, 87.5])] * 2 + [(3, [50, 50])]
    assert [(row.low, row.high, row.rank_range) for row in rows[:3]] == [(150, 200, (1, 2))] * 2 + [(100, 100, (3, 3))]
    level = season_table(
        [sure("a", "b", "c"), sure("a", "b", "c"), sure("b", "a", "c")], [0.1, 0.2, 0.3], by_rating=False
    )
    assert [(row.rank, row.rank_range) for row in level] == [(1, (1, 2)), (1, (1, 2)), (3, (3, 3))]


@pytest.mark.quick
def test_the_rating_is_a_weighted_mean_and_sets_the_order():
    first, second = {"a": rated(1, 1, 0.9), "b": rated(2, 2, 0.1)}, {"b": rated(1, 1, 0.6), "a": rated(2, 2, 0.4)}
    excused = {"c": placed(1, 1)}
    a, b, c = season_table([first, second, excused], [1, 3, 0], by_rating=True)
    assert (a.bot, a.rating, a.rating_low, a.rating_high) == ("a", *map(pytest.approx, (0.525, 0.475, 0.575)))
    assert (b.rating, b.ratings, b.total > a.total) == (pytest.approx(0.475), [0.1, 0.6, None], True)
    assert (c.rating, c.rank_range) == (0, (3, 3))
    assert season_table([first, excused], [1, 1], by_rating=True)[1].rating_low is None


@pytest.mark.quick
def test_a_season_claims_no_gap_that_its_runs_lack():
    apart, helped = {"a": rated(1, 1, 0.7), "b": rated(2, 2, 0.3)}, {"a": rated(1, 2, 0.7), "b": rated(1, 2, 0.3)}
    close, reversed_ = {"a": rated(1, 2, 0.5), "b": rated(1, 2, 0.5)}, {"a": rated(2, 2, 0.35), "b": rated(1, 1, 0.65)}
    assert ranges(apart) == ranges(apart, close) == {"a": (1, 1), "b": (2, 2)}
    assert ranges(helped, helped) == ranges(apart, reversed_) == {"a": (1, 2), "b": (1, 2)}


@pytest.mark.quick
def test_copies_share_a_finish_unless_the_run_has_them_apart():
    run = {"a": rated(1, 2, 0.75, 0.125), "b": rated(2, 3, 0.5, 0.25), "c": rated(4, 4, 0.25)}
    shared = Finish(1, 3, 0.625, 0.25, 0.875)
    assert with_copies_level(run, {"a": 1, "b": 1, "c": 2}) == {"a": shared, "b": shared, "c": run["c"]}
    assert with_copies_level(run, {"a": 1, "b": 2, "c": 1}) == run


@pytest.mark.parametrize("ranking", ["rating", "head_to_head", "field"])
def test_two_bots_with_the_same_bytes_get_the_same(club, ranking):
    run = club.league([stands_at(4, "a"), stands_at(4, "b"), stands_at(0.5)], {"v": POINTS}, deals=100, ranking=ranking)
    result = arena.season(run.folder)
    a, b, bad = result.rows()
    assert (a | {"bot": "b"}, a["rank"], a["total"], bad["rank"]) == (b, 1, pytest.approx(250 / 3), 3)
    assert str(result).split()[2] == result.ranked_by == ("rating" if ranking == "rating" else "total")


def test_a_run_in_which_nothing_was_played_earns_nothing(club):
    run = club.league([stands_at(4), club.write("broken.py", "1 / 0")], {"v": POINTS})
    said = club.arena("season", run.folder)
    assert ("at-4" in said.stdout, "no game counts" in said.stderr) == (False, True)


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
        ("1", "1 weight, and the season needs 2"),
        ("1,x", "must be a number"),
        ("1,-1", "from 0"),
        ("0,0", "above"),
    ]:
        with pytest.raises(arena.ArenaError, match=why):
            arena.season(first, second, weights=weights)
    with pytest.raises(arena.ArenaError, match="is a gauntlet"):
        arena.season(club.league([good, bad], {"v": POINTS}, gauntlet="at-4").folder)


def careers(*weeks):
    """Each row's bots, and what was said of the doubts."""
    weeks, said = [[each if isinstance(each, Entry) else Entry(each) for each in week] for week in weeks], []
    found = follow(weeks, lambda week, doubt: said.append(doubt))
    return {each.label: [weeks[week][place].bot for week, place in each.entries.items()] for each in found}, said


@pytest.mark.quick
def test_one_person_has_one_row_across_intake_and_the_site():
    ana = Entry("Ruiz-Ana", Person("Ruiz, Ana", "7"))
    assert careers(["Ana-Ruiz"], ["Ana Ruiz"], [ana]) == ({"Ana-Ruiz": ["Ana-Ruiz", "Ana Ruiz", "Ruiz-Ana"]}, [])
    assert len(careers(["at-0.5", "fast-slow"], ["at-05", "slow-fast"])[0]) == 4


@pytest.mark.quick
def test_namesakes_are_followed_by_their_keys_or_not_at_all():
    site = ["Li Wei", "Li Wei (2002)"]
    rows, said = careers(["Li-Wei", "Li-Wei-2"], site)
    assert (len(rows), "nothing says which: Li-Wei, Li-Wei-2" in said[0]) == (4, True)
    recorded = [Entry("Li-Wei", Person("Li Wei", "2002")), Entry("Li-Wei-2", Person("Li Wei", "1001"))]
    assert careers(recorded, site)[0] == {"Li-Wei": ["Li-Wei", "Li Wei (2002)"], "Li-Wei-2": ["Li-Wei-2", "Li Wei"]}


@pytest.mark.quick
def test_a_season_of_grades_is_the_weighted_mean_of_the_marks(club):
    def week(folder, *rows, **top):
        grades = [dict(zip(("name", "email", "bot", "mark"), row, strict=True)) for row in rows]
        return club.write(f"{folder}/grades.json", json.dumps({"marks": {"nash": 10}, "grades": grades} | top)).parent

    first = week("1", ("Li Wei", "a@x.org", "Li-Wei", 8), ("Li Wei", "b@x.org", "Li-Wei-2", None), ("Bo", "", "Bo", 2))
    second = week("2", ("Li Wei", "b@x.org", "Red", 6), ("Bo", "", "Red", 6), ("Li Wei", "a@x.org", "Li Wei", 0))
    result = arena.season(first, second, weights="1,3")
    assert [(row["rank"], row["bot"], row["mark"], row["mark_1"], row["missed"]) for row in result.rows()] == [
        (1, "Bo", 5, 2, 0),
        (2, "Li-Wei-2", 4.5, None, 1),
        (3, "Li-Wei", 2, 8, 0),
    ]
    assert "2 Li-Wei-2 4.50 - 6.00" in " ".join(str(result).split())
    assert ",5.33," in arena.season(first, second, weights="1,5").text("csv")
    for other, why in [(week("3", marks={}), "has no marks"), (week("4", only="Bo"), "only the grade of Bo")]:
        with pytest.raises(arena.ArenaError, match=why):
            arena.season(first, other)


@pytest.mark.quick
def test_an_excused_or_void_week_is_left_out_of_the_mean(club):
    def week(folder, **rows):
        grades = [{"name": name, "bot": name} | row for name, row in rows.items()]
        return club.write(f"{folder}/grades.json", json.dumps({"marks": {"nash": 10}, "grades": grades})).parent

    eight, void, missing = {"mark": 8}, {"status": "graded"}, {"status": "missing"}
    first = week("1", Ana=eight, Bo=eight, Cy=eight, Di=eight, Ed=void)
    second = week("2", Ana=void, Bo=missing | {"excused": True}, Cy=missing, Di={"mark": 2, "excused": True}, Ed=void)
    result = arena.season(first, second, weights="1,3")
    assert [(row["rank"], row["bot"], row["mark"], row["missed"]) for row in result.rows()] == [
        (1, "Ana", 8, 0),
        (1, "Bo", 8, 0),
        (1, "Di", 8, 0),
        (4, "Cy", 2, 1),
        (5, "Ed", None, 0),
    ]
    assert "1 Di 8.00 8.00 * 4 Cy 2.00 8.00 - 5 Ed - * *" in " ".join(str(result).split())
