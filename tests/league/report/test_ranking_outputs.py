"""The ranking, as each output shows it."""

import csv
import hashlib
import io
import json

import pytest

import arena
from tests.support import BANK, HOUSE, POINTS, Club, stands_at
from tests.typed import typed


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    bots = [*(stands_at(4, name) for name in "abc"), HOUSE / "bold.py"]
    return Club(tmp_path_factory.mktemp("copies")).league(bots, {"v": BANK, "w": POINTS}, deals=100)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("ranking", ["rating", "field", "head_to_head"])
def test_copies_get_no_order_in_any_output(copies, ranking):
    def results(*args):
        return typed("results", copies.folder, "--ranking", ranking, *args)

    data = json.loads(results("--format", "json"))
    assert {variant["ranking"] for variant in data["variants"].values()} == {ranking}
    assert [row["rank_range"] for row in data["overall"]] == [[1, 3]] * 3 + [[4, 4]]
    overall = rows(results("--format", "csv", "--overall"))
    assert [(row["best_rank"], row["worst_rank"]) for row in overall] == [("1", "3")] * 3 + [("4", "4")]
    for text in (results(), results("--format", "markdown")):
        table = text.partition("Overall")[2]
        assert (table.count("1–3"), table.count("1.0 to 3.0")) == (3, 0 if ranking == "rating" else 3)


def test_a_ranking_that_does_not_exist_is_refused(copies):
    with pytest.raises(arena.ArenaError, match="Did you mean 'head_to_head'"):
        copies.stored.results(ranking="head2head")


def test_results_name_the_code_that_played(copies):
    code = hashlib.sha256((HOUSE / "bold.py").read_bytes()).hexdigest()
    assert copies.results["code_hashes"]["bold"] == code
    assert {row["code_hash"] for row in copies.stored.standings() if row["bot"] == "bold"} == {code}
    assert code[:16] in copies.stored.text(details=True)


@pytest.fixture(scope="module")
def gauntlet(tmp_path_factory):
    bots = [stands_at(5, "mine"), *map(stands_at, (4, 4.5, 5, 7, 7.5))]
    return Club(tmp_path_factory.mktemp("gauntlet")).league(bots, {"v": POINTS}, deals=100, gauntlet="mine").stored


@pytest.mark.parametrize("ranking", ["rating", "field", "head_to_head"])
def test_a_gauntlet_claims_only_what_its_games_show(gauntlet, ranking):
    results = gauntlet.results(ranking=ranking)["variants"]["v"]
    assert {row["bot"]: row["rank_range"] for row in results["standings"]} == {
        **{"at-4": [1, 5], "at-4.5": [1, 5], "mine": [3, 4], "at-5": [1, 6], "at-7": [2, 6], "at-7.5": [2, 6]}
    }
    lead = results["crosstable"]["mine"]["at-4"]
    assert lead["low"] < 12 * (4.983943 - 5.187924) < lead["high"]
    assert f"{lead['lead']:.1f}*" in gauntlet.text(ranking=ranking)
    assert {row["gauntlet"] for row in rows(gauntlet.text("csv", ranking=ranking))} == {"mine"}
