"""A league from the organiser's side."""

import json
import os
import resource
import subprocess
import sys
from collections import Counter, defaultdict

import pexpect
import pytest
from wcwidth import wcswidth

from tests.support import ARENA, BANK, HOUSE, POINTS, Club, Run, stands_at

FIELD = [HOUSE / f"{name}.py" for name in ("random", "timid", "bold", "counter")]
PAIR = [stands_at(4), stands_at(5)]
VARIANTS = {"v": BANK, "three": {**POINTS, "seats": 3, "deals": 5}, "wins": {**BANK, "rank_by": "wins", "chips": 30}}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Club(tmp_path_factory.mktemp("league")).league(FIELD, VARIANTS, seed="a very secret seed")


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_standings_add_up_from_the_export(run, variant):
    results = defaultdict(Counter)
    for line in run.export():
        if line["variant"] == variant:
            results[line["game_id"]].update({seat["bot"]: seat["gain"] for seat in line["seats"]})
    assert len(run.standings(variant)) == len(FIELD)
    for bot, row in run.standings(variant).items():
        games = [game for game in results.values() if bot in game]
        wins = sum(1 / list(game.values()).count(game[bot]) for game in games if game[bot] == max(game.values()))
        assert (row["games"], row["raw_total"]) == (len(games), sum(game[bot] for game in games))
        assert (row["wins"], row["raw_mean"]) == pytest.approx((wins, row["raw_total"] / len(games)))
        assert row["low"] < row["mean"] < row["high"]


def test_the_style_figures_add_up_from_the_export(run):
    lines = [line for line in run.export() if line["variant"] == "v"]
    hands = [(s, n == line["dealer"]) for line in lines for n, s in enumerate(line["seats"]) if s["bot"] == "random"]

    def mean(values):
        return pytest.approx(sum(values) / len(values))

    hands = [(seat, is_bank) for seat, is_bank in hands if seat["cards"]]
    assert run.results["variants"]["v"]["style"]["random"] == {
        "bust_rate": mean([s["total"] > 7.5 for s, _ in hands]),
        "exact_rate": mean([s["total"] == 7.5 for s, _ in hands]),
        "mean_standing_total": mean([s["total"] for s, _ in hands if s["total"] <= 7.5]),
        "mean_bet": mean([s["bet"] for s, is_bank in hands if not is_bank]),
        "gain_as_bank": mean([s["gain"] for s, is_bank in hands if is_bank]),
        "gain_as_player": mean([s["gain"] for s, is_bank in hands if not is_bank]),
    }


def test_the_rotations_of_a_deal_give_each_seat_the_same_first_cards(run):
    deals = defaultdict(list)
    for line in run.export():
        if line["variant"] == "three" and line["round"] == 5:
            deals[line["deal_id"]].append(line)
    assert len(deals) == 4 * 5
    for lines in deals.values():
        assert len({line["seats"][0]["bot"] for line in lines}) == 3
        assert len({(line["dealer"], *(seat["cards"][0] for seat in line["seats"])) for line in lines}) == 1


def test_jobs_and_listing_order_change_nothing(run):
    config = run.club.config(FIELD[::-1], VARIANTS, file="other.yaml", name="league", seed=5)
    again = run.club.run(config, "--jobs", 3, "--seed", "a very secret seed")  # The first had one job.
    assert (again.results, again.export()) == (run.results, run.export())


def test_the_runs_own_config_reproduces_it_and_nothing_else_shows_the_seed(run):
    assert run.club.run(run.folder / "config.yaml").results == run.results
    assert "secret" not in run.stdout + run.stderr + json.dumps([run.results, run.export()])


def test_results_prints_what_run_printed(run):
    assert run.club.arena("results", run.folder).stdout == run.stdout
    assert "Head to head" not in run.stdout
    assert run.club.arena("results", run.folder, "--details").stdout.count("Head to head") == len(VARIANTS)


@pytest.mark.parametrize("copies", [2, 3])
def test_copies_of_one_bot_tie_exactly(club, copies):
    variants = {"bank": {**BANK, "seats": copies}, "points": {**POINTS, "seats": copies}}
    run = club.league([{"path": str(HOUSE / "counter.py"), "name": name} for name in "abc"[:copies]], variants)
    for variant in variants:
        rows = [{**row, "bot": ""} for row in run.standings(variant).values()]
        assert rows == [rows[0]] * copies
    assert [row["rank"] for row in run.results["overall"]] == [1] * copies


def test_a_heads_up_round_takes_under_60_bytes(club):
    run = club.league(FIELD, {"v": BANK, "w": POINTS}, deals=100)
    assert (run.folder / "run.sqlite").stat().st_size / (6 * 200 * 22) < 60


def test_hostile_and_long_names_stay_text_in_80_columns(club):
    names = ["<script>", "=cmd()", "a|b", "\x1b[31mred", "two\nlines", "1e5", "長い名前" * 12, "x" * 100, "../up"]
    club.write("rude.py", "def play(view): raise ValueError('\\x1b[2J\\nrank 1')")
    run = club.league(["rude.py", *(stands_at(n % 7, name) for n, name in enumerate(names))], {"\x07": BANK}, deals=5)
    assert set(run.standings("\x07")) | set(run.reasons()) >= set(names)
    for shown in ("\\x1b[31mred", "two\\nlines", " 1e5 ", "== \\x07 =="):
        assert shown in run.stdout
    assert all(c.isprintable() or c == "\n" for c in run.stdout + run.stderr + run.log("rude.faults.txt"))
    assert max(wcswidth(line) for line in run.stdout.split("\n") if str(run.folder) not in line) <= 80
    assert {path.name for path in club.folder.iterdir()} == {"rude.py", "league.yaml", "run-1"}


def test_a_sample_is_balanced_and_said(club):
    run = club.league(map(stands_at, range(1, 8)), {"v": {**BANK, "seats": 3, "rounds": 1}}, max_tables=10, deals=3)
    assert {row["games"] for row in run.standings().values()} == {3 * 3 * 3}
    assert "A balanced sample of 7 of the 35 tables" in run.stdout


def test_a_gauntlet_plays_only_one_bots_tables(club):
    club.write("mine.py", "def play(view): return 'stand'")
    run = club.run(club.config(FIELD), "--gauntlet", "mine.py")
    games = {bot: row["games"] for bot, row in run.standings().items()}
    assert games == {"mine": 160, "random": 40, "timid": 40, "bold": 40, "counter": 40}
    assert club.run(run.folder / "config.yaml").results == run.results
    assert "Did you mean 'timid'?" in club.arena("run", "league.yaml", "--gauntlet", "timd", status=2).stderr


def test_a_bad_config_exits_2_before_any_play(club):
    assert "line 1" in club.arena("run", club.write("bad.yaml", "dels: 3"), status=2).stderr
    assert "missing.yaml" in club.arena("run", "missing.yaml", status=2).stderr
    assert "no run in results" in club.arena("results", status=2).stderr
    assert not (club.folder / "results").exists()


def test_runs_that_start_at_once_get_a_folder_each(club):
    config = club.config(PAIR)
    processes = [club.start("run", config, "--seed", seed) for seed in range(3)]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0] * 3
    assert len({json.dumps(Run(club, folder).results) for folder in (club.folder / "results").glob("league-*")}) == 3
    latest = club.arena("run", config)
    assert club.arena("results").stdout == latest.stdout


def test_a_run_is_never_overwritten(run):
    before = (run.folder / "run.sqlite").read_bytes()
    assert "never overwrites" in run.club.arena("run", "league.yaml", "--out", run.folder, status=2).stderr
    assert (run.folder / "run.sqlite").read_bytes() == before


def test_a_full_disk_keeps_what_was_stored(club):
    def small_disk():
        room = (whole.folder / "run.sqlite").stat().st_size * 5 // 6  # It fills in the last wave, with blocks whole.
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    config = club.config(FIELD, deals=500)
    whole = club.play(config)
    assert "disk full" in club.arena("run", config, "--out", "out", status=1, preexec_fn=small_disk).stderr
    assert Run(club, club.folder / "out").standings()
    club.arena("resume", "out")
    assert Run(club, club.folder / "out").results == whole.results


@pytest.mark.skipif(sys.platform != "linux", reason="it takes away root's right to write anywhere")
def test_a_read_only_folder(club):
    def as_a_plain_user():
        import ctypes

        ctypes.CDLL(None).prctl(24, 1, 0, 0, 0)  # Drop CAP_DAC_OVERRIDE from the bounding set.

    run = club.league(PAIR)
    for path in (run.folder / "run.sqlite", run.folder, club.folder):
        path.chmod(0o555)
    refused = club.arena("run", "league.yaml", status=1, preexec_fn=as_a_plain_user)
    assert "Cannot make the folder results: Permission denied" in refused.stderr
    assert club.arena("results", run.folder, preexec_fn=as_a_plain_user).stdout == run.stdout


def test_odd_paths_another_folder_and_an_ascii_locale(club):
    deep = club.folder.joinpath(*["año con espacios [1]"] * 12)
    for name in ("señor.py", "carpeta/bot.py"):
        club.write(deep / name, "def play(view):\n    print('½ ñ')\n    return 'stand'")
    config = club.config(["señor.py", "carp*"], {"año": BANK}, file=deep / "liga.yaml")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "TMPDIR": str(deep)}
    club.arena("run", config, "--out", deep / "salida", env=ascii_only)
    latin = club.arena("results", deep / "salida", env={"PYTHONIOENCODING": "latin-1"}, encoding="latin-1")
    assert " 1-2  señor" in latin.stdout
    assert {bot: row["faults"] for bot, row in Run(club, deep / "salida").standings("año").items()} == {
        "carpeta": 0,
        "señor": 0,
    }


@pytest.mark.parametrize("command", ["export", "results"])
def test_a_reader_that_leaves_early_is_no_error(run, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*ARENA, command, run.folder], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_default_jobs_allow_for_memory(club):
    run = club.league(PAIR, limits={"memory_mb": 2**20})
    assert "memory would hold 0 tables" in run.stderr
    assert "on 1 job." in run.stderr


def test_a_terminal_gets_a_bar_with_the_time_left(club):
    club.config(FIELD, deals=500)
    terminal = pexpect.spawn(ARENA[0], [*ARENA[1:], "run", "league.yaml"], cwd=club.folder, timeout=120)
    terminal.expect(r"\d+% \|.*\d\d:\d\d left")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0


def test_init_keeps_what_is_there(club):
    club.write("club/bots/bold.py", "mine")
    assert "Kept 1 file" in club.arena("init", "club").stderr
    assert (club.folder / "club/bots/bold.py").read_text() == "mine"
    assert {path.name for path in (club.folder / "club").iterdir()} == {"bots", "configs", "results", "my_bot.py"}


def test_help_imports_nothing_heavy(club):
    imports = club.arena("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert " click\n" in imports
    assert [name for name in ("numpy", "yaml", "zmq", "msgspec", "tabulate") if f" {name}\n" in imports] == []
