"""A final, with real bots."""

import pytest

import arena
from tests.support import BANK, POINTS, Run, stands_at

NEAR = [stands_at(5, "copy"), *map(stands_at, (4, 5, 1, 7.5))]
SHORT = {**BANK, "rounds": 2, "deals": 100, "max_bet": 10}
FINAL = {"places": 1, "max_deals": 600}


def test_it_plays_on_only_among_the_contenders_and_resumes(club):
    config = club.config(NEAR, {"v": SHORT}, ranking="head_to_head", final=FINAL)
    run = club.play(config)
    final, rows = run.results["variants"]["v"]["final"], run.standings()
    assert rows["at-7.5"]["games"] == 4 * 200
    assert sum(row["games"] for row in rows.values()) == 4 * (10 * 100 + final["deals"]) > 4000
    assert len({line["deal_id"] for line in run.export()}) == 10 * 100 + final["deals"]
    assert "The final for first place added" in run.stdout

    def stop_in_the_final(event):
        if isinstance(event, arena.Progress) and event.done == 23:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arena.run(run.folder / "config.yaml", out=club.folder / "out", jobs=1, progress=stop_in_the_final)
    assert not Run(club, club.folder / "out").results["complete"]
    assert arena.resume(club.folder / "out").results() == run.results


def test_a_mean_stays_the_mean_against_the_whole_field(club):
    bots = [stands_at(4, "a"), stands_at(4, "b"), stands_at(7.5)]
    variants = {"v": {**BANK, "rounds": 2, "deals": 200}}
    plain = club.league(bots, variants, ranking="head_to_head")
    final = club.league(bots, variants, ranking="head_to_head", final={"places": 1, "margin": 1.5})
    assert final.standings()["a"]["games"] > plain.standings()["a"]["games"]
    assert final.standings()["a"]["mean"] == pytest.approx(plain.standings()["a"]["mean"])
    assert "Tied, within 1.5 chips a game: a with b." in " ".join(final.stdout.split())


@pytest.mark.parametrize(
    ("variant", "top"),
    [
        ({"seats": 3, "rounds": 3}, {"ranking": "head_to_head"}),
        ({"seats": 3, "rounds": 3, "max_tables": 5}, {"ranking": "head_to_head"}),
        ({"rounds": 2}, {"ranking": "field"}),
        ({"rounds": 2}, {"gauntlet": "at-4"}),
    ],
)
def test_it_is_played_at_any_kind_of_table(club, variant, top):
    """Standing at 4 scores most, and a copy keeps first place open to the end."""
    variants = {"v": {**POINTS, **variant, "deals": 200, "exact_points": 7.5, "extra_play": "none"}}
    bots = [*map(stands_at, (4, 5, 1, 7.5)), stands_at(4, "copy")]
    run = club.league(bots, variants, seed=2, final={"places": 1, "margin": 0, "max_deals": 400}, **top)
    final = run.results["variants"]["v"]["final"]
    assert 0 < final["deals"] <= 10 * 200
    assert {"at-4", "copy"} <= {*final["contenders"]}
    assert not final["decided"]
    assert "Still undecided" in run.stdout
