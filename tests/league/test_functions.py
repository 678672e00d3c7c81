"""A league of the caller's own functions and classes."""

import os

import pytest

import arena
from tests.support import BANK, POINTS

LEAGUE = {"seed": 1, "deals": 200, "variants": {"v": POINTS}}


def at(total):
    return lambda view: "hit" if view.total < total else "stand"


class AtFive:
    def play(self, view):
        return "hit" if view.total < 5 else "stand"


def test_functions_classes_and_house_bots_play_and_are_stored_and_reported(tmp_path):
    """Standing at 4 makes 5.187924 points a round, and at 5 makes 4.983943."""
    processes = set()

    def at_four(view):
        processes.add(os.getpid())
        return "hit" if view.total < view.params.get("total", 4) else "stand"

    bots = [at_four, AtFive, "threshold", {"function": at_four, "name": "five", "params": {"total": 5}}]
    run = arena.run({**LEAGUE, "bots": bots, "ranking": "field"}, out=tmp_path)
    rows = {row["bot"]: row for row in arena.open_run(tmp_path).standings()}
    for bot, a_round in {"at_four": 5.187924, "AtFive": 4.983943, "threshold": 4.983943, "five": 4.983943}.items():
        assert rows[bot]["mean"] == pytest.approx(12 * a_round, abs=0.8)
    assert (rows["at_four"]["rank"], processes) == (1, {os.getpid()})
    assert "AtFive" in (tmp_path / "report.html").read_text("utf-8")
    assert "at_four" in run.replay(run.games(bot="at_four")[0]["game_id"]).bots


@pytest.mark.quick
def test_namesakes_are_numbered_and_a_seed_repeats_the_run(tmp_path):
    league = {**LEAGUE, "deals": 5, "bots": [at(1), at(4), {"function": at(5), "name": "five"}]}
    first, second = (arena.run(league, out=tmp_path / name) for name in "ab")
    hashes = first.results()["code_hashes"]
    assert list(hashes) == ["five", "lambda #1", "lambda #2"]
    assert len(set(hashes.values())) == 3
    assert first.results() == second.results()
    assert max(row["total"] for row in first.rounds() if row["bot"] == "lambda #1") < 8.5


@pytest.mark.quick
def test_such_a_run_is_not_resumed_reused_or_repeated_from_its_folder(tmp_path):
    def interrupt(event):
        notices.append(str(event))
        if isinstance(event, arena.Progress):
            raise KeyboardInterrupt

    notices, league, out = [], {**LEAGUE, "deals": 2, "bots": [at(4), AtFive]}, tmp_path / "out"
    with pytest.raises(KeyboardInterrupt):
        arena.run(league, out=out, progress=interrupt)
    assert notices[-1] == "Finished matches are kept."
    for job, message in [
        (lambda: arena.resume(out), "with functions .* neither resumed nor reused"),
        (lambda: arena.run(league, reuse=out, out=tmp_path / "new"), "with functions .* neither resumed nor reused"),
        (lambda: arena.run(out / "config.yaml", out=tmp_path / "new"), "`function` takes a function or class itself"),
        (lambda: arena.run(league, cluster="x://", out=tmp_path / "new"), "cannot go with a cluster"),
    ]:
        with pytest.raises(arena.ArenaError, match=message):
            job()
    assert not (tmp_path / "new").exists()


@pytest.mark.quick
def test_a_function_that_keeps_raising_is_disqualified(tmp_path):
    def broken(view):
        return 1 / 0

    run = arena.run({**LEAGUE, "deals": 20, "variants": {"v": BANK}, "bots": [broken, at(4), AtFive]}, out=tmp_path)
    assert [(out["bot"], "ZeroDivisionError" in out["reason"]) for out in run.results()["disqualified"]] == [
        ("broken", True)
    ]
