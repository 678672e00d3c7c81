"""The Python API, as a researcher uses it."""

import csv
import io
import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pandas as pd
import psutil
import pytest

import arena
from tests.support import BANK, HOUSE, POINTS, Club, stands_at

LEAGUE = {"seed": 1, "deals": 20, "bots": [stands_at(4), HOUSE / "bold.py"], "variants": {"v": BANK, "w": POINTS}}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("api"))
    return club, arena.run(LEAGUE, out=club.folder / "out")


@pytest.fixture
def here(club, monkeypatch):
    monkeypatch.chdir(club.folder)
    return club


def test_a_dict_plays_the_league_that_its_file_does(played):
    club, run = played
    by_command = club.run(club.config(LEAGUE["bots"], LEAGUE["variants"]))
    assert run.results() == json.loads(club.arena("results", by_command.folder, "--format", "json").stdout)
    assert f"{run}\n" == by_command.stdout
    assert (run.folder / "report.html").exists()


@pytest.mark.parametrize(
    ("method", "command"),
    [("standings", ["results"]), ("crosstable", ["results", "--crosstable"]), ("rounds", ["export"])],
)
def test_the_rows_are_those_of_the_csv(played, method, command):
    club, run = played
    text = club.arena(*command, run.folder, "--format", "csv").stdout
    frame = pd.DataFrame(getattr(arena.open_run(run.folder), method)())
    assert list(frame.columns) == next(csv.reader(io.StringIO(text)))
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(frame.to_csv(index=False))), pd.read_csv(io.StringIO(text)))


def test_a_listed_game_can_be_replayed(played):
    _, run = played
    (game,) = run.games(variant="v", bot="bold", lost=True, limit=1)
    replay = run.replay(game["game_id"], seat="bold")
    assert replay.rounds[-1].seats[replay.bots.index("bold")].score - 500 == game["results"]["bold"] < 0
    assert "As bold saw it" in str(replay)
    assert "0 answered differently" in run.replay(game["game_id"], ask=HOUSE / "bold.py").text


def test_a_dicts_paths_start_at_the_working_folder_and_its_values_stay_exact(here):
    here.write("mine.py", "def play(view):\n    print(sorted(view.params.items()))\n    return 'stand'")
    params = {"tiny": 1e-100, "big": 1e20, "text": "5", "third": 1.125, "no": False}
    league = {"bots": [{"path": Path("mine.py"), "params": params}, stands_at(5)], "variants": {"v": BANK}, "deals": 1}
    run = arena.run(league)
    assert run.folder.parent == here.folder / "results"
    assert str(sorted(params.items())) in (run.folder / "logs/mine.log").read_text()
    assert arena.run(run.folder / "config.yaml").results() == run.results()


def test_progress_counts_every_match_and_an_interrupted_run_resumes(here, played):
    events = []

    def stop_at_the_third(event):
        if isinstance(event, arena.Progress) and event.done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arena.run(LEAGUE, out="out", progress=stop_at_the_third)
    assert not arena.open_run("out").results()["complete"]
    assert arena.resume("out", progress=events.append).results() == played[1].results()
    last = [event for event in events if isinstance(event, arena.Progress)][-1]
    assert (last.done, last.share) == (last.total, 1)


def test_calls_from_threads_print_nothing_and_leave_nothing(here, capfd):
    before = psutil.Process().children(recursive=True), list(map(signal.getsignal, signal.valid_signals()))
    found = []

    def work():
        found.append((arena.run(LEAGUE).results(), arena.check("timid", variant="points").passed))

    for _ in range(3):
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
    assert found == [(found[0][0], True)] * 3
    assert (psutil.Process().children(recursive=True), list(map(signal.getsignal, signal.valid_signals()))) == before
    assert capfd.readouterr() == ("", "")


def test_a_script_needs_no_main_guard_and_import_loads_no_numpy(club):
    script = """
        import sys, arena
        print("numpy" in sys.modules)
        arena.init(".")
        run = arena.run({"bots": ["bots/bold.py", "bots/random.py"], "variants": {"v": {"game": "points"}}}, jobs=2)
        print([row["games"] for row in run.standings()])
    """
    done = subprocess.run([sys.executable, club.write("it.py", script)], cwd=club.folder, capture_output=True)
    assert (done.stdout.decode().splitlines(), done.stderr) == (["False", "[200, 200]"], b"")


def test_every_public_name_loads_and_no_submodule_hides_one():
    assert all(getattr(arena, name) is not None and name in dir(arena) for name in arena.__all__)
    assert {name for names in arena._LAZY.values() for name in names} <= set(arena.__all__)
    assert not {path.stem for path in Path(arena.__file__).parent.iterdir()} & set(arena.__all__)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: arena.run("missing.yaml"), "Cannot read missing.yaml"),
        (lambda: arena.run(7), "the path of its file, or a dict"),
        (lambda: arena.run({**LEAGUE, "variants": {"v": {**BANK, "ties": "psuh"}}}), "variants.v.ties: .*'push'"),
        (lambda: arena.run({**LEAGUE, "bots": [object(), "x.py"]}), r"bots\[0\]: .* is not a bot"),
        (
            lambda: arena.grade({**LEAGUE, "bots": [print]}, baselines="bold", out="x"),
            "Only run, duel, analyze and sweep",
        ),
        (lambda: arena.run(LEAGUE, jobs=0), "jobs must be a whole number from 1"),
        (lambda: arena.run(LEAGUE, out=Path(__file__) / "out"), "Cannot make the folder"),
        (lambda: arena.open_run("nowhere"), "not a run's folder"),
        (lambda: arena.duel("nsah", "bold"), "Did you mean 'nash'"),
        (lambda: arena.duel(5, "bold"), "5 is not a bot"),
        (lambda: arena.duel("bold", "timid", margin=float("nan")), "margin must be a number"),
        (lambda: arena.check(lambda view: "hit"), "Here a bot is a path"),
        (lambda: arena.solve(rule={"mata": "none"}), "Did you mean 'matta'"),
        (lambda: arena.solve(variant={"ties": "push"}), "needs `game: bank`"),
    ],
)
def test_a_failure_is_an_arena_error_that_names_the_cause(here, call, message):
    with pytest.raises(arena.ArenaError, match=message):
        call()


def test_a_function_from_a_cell_is_duelled_and_analyzed_in_this_process():
    calls = []

    def at_four(view):
        calls.append(view.total)
        return "hit" if view.total < 4 else "stand"

    class AtFive:
        def play(self, view):
            return "hit" if view.total < 5 else "stand"

    for rival in (AtFive, "threshold", stands_at(5)):
        result = arena.duel(at_four, rival, variant="points", seed=1)
        assert result.winner == "at_four"
        assert result.low < 12 * (5.187924 - 4.983943) < result.high
    assert calls
    assert arena.analyze(AtFive, variant="points").value == pytest.approx(4.983943, abs=5e-7)


def test_results_are_the_commands_json(club):
    def command(*args):
        return json.loads(club.arena(*args, "--format", "json").stdout)

    assert arena.duel("bold", "timid", seed=3).to_dict() == command("duel", "bold", "timid", "--seed", 3)
    assert arena.check("bold", variant="points").to_dict() == command("check", "bold", "--variant", "points")
    solved = arena.solve(variant="points", rule={"extra_play": False})
    assert solved.to_dict() == command("solve", "--variant", "points", "--rule", "extra_play=no")
    assert solved.value == pytest.approx(4.886165, abs=5e-7)


def test_a_notebook_shows_tables_in_which_names_stay_text(here):
    bot = {**stands_at(4), "name": "<b>x</b>"}
    run = arena.run({**LEAGUE, "bots": [bot, stands_at(5)]})
    results = [
        run,
        arena.duel(bot, "bold", max_deals=5),
        arena.check(bot, variant="points"),
        arena.analyze(bot, variant="points"),
        run.replay(run.games()[0]["game_id"]),
    ]
    for html in (result._repr_html_() for result in results):
        assert "<table>" in html and "&lt;b&gt;x" in html and "<b>" not in html
    assert "5.1879" in arena.solve(variant="points")._repr_html_()


def test_submit_and_play(here):
    mine = here.write("v1.2.py", "def play(view): return 'stand'")
    assert arena.submit(mine, variant="points") == Path("bots/v1.2.py")
    mine.unlink()
    said = []
    arena.play("v1.2", ask=lambda prompt: "stand", say=said.append, variant="points", seed=1)
    assert "you against v1.2" in said[0]
    assert "Game over" in said[-1]
