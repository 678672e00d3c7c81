"""Real misbehaving bots, and what each gets: in one match where that shows it, and otherwise in a league."""

import os
import shutil
import subprocess
import sys

import psutil
import pytest

from arena.league.referee import run_matches
from arena.runner.snapshot import take_snapshot
from tests.runner.matches import STANDS, match, speaking, spec_of, standing_at, start, written
from tests.support import BANK, FIXTURES, HOUSE, POINTS, Club, speaker, stands_at

CAUSES = {
    "syntax_error": "cannot start: syntax_error.py, line 1: SyntaxError: expected ':'",
    "missing_import": "missing_import.py, line 1: ModuleNotFoundError: No module named 'a_package",
    "no_play": "defines no play(view), and no class Bot with that method. Should paly be called play?",
    "always_raises": "more than fault_share (0.05). The first was an error: always_raises.py, line 2: ZeroDivision",
    "returns_bool": 'Return "hit" or "stand"',
    "calls_exit": "3 crashes in one match: the bot exited with status 3: calls_exit.py, line 5: SystemExit: 3",
    "hard_exit": "3 crashes in one match: the bot exited with status 4",
    "segfaults": "3 crashes in one match: the bot was killed by signal 11",
    "loops": "3 timeouts in one match: no answer within move_seconds (0.2 s)",
    "sleeps": "3 timeouts in one match: no answer within move_seconds (0.2 s): sleeps.py, line 5",
    "loops_on_import": "cannot start: no answer within start_seconds (1 s)",
    "exits_on_import": "exits_on_import.py, line 1: SystemExit: no table for me",
    "reads_input": "EOFError",
    "eats_memory": "memory_mb",
    "fills_disk": "filled its scratch folder",
    "starts_children": "starts_children.py, line 5: PermissionError",
    "prints_for_ever": "3 timeouts in one match",
    "closes_everything": "3 crashes in one match",
    "never-connects": "cannot start: no answer within start_seconds",
    "endless-frames": "cannot start: sent a message of several frames",
    "newer": "cannot start: speaks protocol 2",
    "no-program": "cannot start: there is no program 'no-such-program'",
}
GREEDY = ("eats_memory", "fills_disk")
"""Where fresh memory is slow to map, these two may use up a short clock before they reach their own limit."""
HONEST = [HOUSE / "bold.py", HOUSE / "counter.py", HOUSE / "random.py", HOUSE / "timid.py"]


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    """A league with every broken bot, and the same league without them."""
    club = Club(tmp_path_factory.mktemp("zoo"))
    shutil.copy(FIXTURES / "broken/syntax_error.py.txt", club.folder / "syntax_error.py")
    broken = [FIXTURES / "broken/*.py", "syntax_error.py", *map(speaker, ("never-connects", "endless-frames", "newer"))]
    broken.append(speaker("no-program") | {"command": ["no-such-program"]})
    settings = {"deals": 30, "limits": {"move_seconds": 0.2, "start_seconds": 1, "memory_mb": 200}}
    variants = {"v": {**POINTS, "seats": 3, "rounds": 6, "max_tables": 4}}
    return club.league([*HONEST, *broken], variants, **settings), club.league(HONEST, variants, **settings)


@pytest.mark.parametrize("bot", CAUSES)
def test_each_culprit_is_named_with_its_cause(zoo, bot):
    reason = zoo[0].reasons()[bot]
    assert CAUSES[bot] in reason or (bot in GREEDY and "move_seconds" in reason)
    assert f"\n{bot}, in v:" in zoo[0].stdout
    assert f"logs/{bot}.faults.txt" in zoo[0].stdout


@pytest.mark.parametrize("bot", GREEDY)
def test_a_greedy_bot_is_stopped_at_its_own_limit(bot):
    limits = {"move_seconds": 60, "average_seconds": 60, "memory_mb": 200}
    seat = match(take_snapshot(FIXTURES / f"broken/{bot}.py"), limits=limits, deals=1).seats[0]
    assert CAUSES[bot] in seat.first_faults[0].message


def test_the_others_rank_as_if_the_culprits_had_never_entered(zoo):
    with_them, without = zoo
    assert set(with_them.reasons()) == set(CAUSES)
    assert len(without.standings()) == len(HONEST)
    assert with_them.results["variants"] == without.results["variants"]
    assert with_them.export() == without.export()


def test_the_disqualified_count_as_last_overall(zoo):
    overall = {row["bot"]: row["mean_rank"] for row in zoo[0].results["overall"]}
    assert overall["loops"] == len(CAUSES) + len(HONEST)


def test_clock_faults_are_owned_up_to(zoo):
    assert "clock faults" in zoo[0].stdout
    assert "clock faults" not in zoo[1].stdout


@pytest.mark.parametrize(("bot", "line"), [("calls_exit", 5), ("segfaults", 5), ("sleeps", 5), ("always_raises", 2)])
def test_the_fault_file_has_the_situation_and_the_authors_line(zoo, bot, line):
    text = zoo[0].log(f"{bot}.faults.txt")
    assert f'"{bot}.py", line {line}' in text
    assert "situation: play: points game, round 1" in text
    assert "arena/host" not in text


def test_a_flood_of_output_is_capped_and_stays_text(zoo):
    log = zoo[0].log("prints_for_ever.log")
    assert len(log) < 70_000
    assert "\\xff\\x1b[2J" in log


@pytest.mark.parametrize(("size", "ending"), [(16_384, []), (16_385, ["[This match's log is cut here.]"])])
def test_a_log_says_when_it_has_lost_something(club, size, ending):
    log = start(written(club, f"print('x' * {size}, end='', flush=True)" + STANDS)).log
    assert log.decode().splitlines() == ["x" * 16_384, *ending]


def test_too_few_bots_end_one_variant_and_not_the_next(club):
    club.write("half.py", 'def play(view):\n    assert view.game == "points"\n    return "stand"')
    run = club.league(["half.py", stands_at(5)], {"bank": BANK, "points": POINTS})
    assert run.standings("bank") == {}
    assert "too few bots are left" in run.stdout
    assert len(run.standings("points")) == 2
    assert run.results["complete"]


@pytest.mark.parametrize(
    ("rivals", "gauntlet", "note"), [((5,), (), "too few bots"), ((4, 5), ("--gauntlet", "no_play"), "gauntlet's bot")]
)
def test_a_bot_that_ends_the_league_by_being_out_does_not_win_it(club, rivals, gauntlet, note):
    run = club.run(club.config([FIXTURES / "broken/no_play.py", *map(stands_at, rivals)]), *gauntlet)
    assert note in run.stdout
    assert run.results["overall"] == []  # Nothing was played, so no one has a rank.


def drawn_to(rounds, bot, first_card):
    """The hands of `bot` that started with this card, by whether it drew."""
    hands = [s["cards"] for line in rounds for s in line["seats"] if s["bot"] == bot and s["cards"][0] == first_card]
    return {len(hand) > 1 for hand in hands}


def test_an_error_costs_only_its_own_decision(club):
    club.write(
        "shaky.py",
        """
        def play(view):
            assert str(view.cards[0]) != "1c"
            return "hit" if view.total < 5 else "stand"
        """,
    )
    run = club.league(["shaky.py", stands_at(5)], {"v": {**POINTS, "extra_play": "none"}})
    rounds = run.export()
    assert drawn_to(rounds, "shaky", "1c") == {False}
    assert drawn_to(rounds, "shaky", "1s") == {True}
    unlucky = sum(s["bot"] == "shaky" and s["cards"] == ["1c"] for line in rounds for s in line["seats"])
    assert run.results["variants"]["v"]["fault_kinds"]["shaky"] == {"error": unlucky}


@pytest.mark.parametrize(
    ("function", "answer", "message"),
    [
        ("play", "True", 'play returned True. Return "hit" or "stand".'),
        ("play", "None", "play returned None"),
        ("play", "'fold'", "play returned 'fold'"),
        *[
            ("bet", bet, f"bet returned {bet}. Return whole chips from 10 to 100.")
            for bet in ("0", "-5", "12.5", "101")
        ],
        ("bet", "float('nan')", "bet returned nan"),
        ("bet", "True", "bet returned True"),
        ("bet", "10**5000", "bet returned"),
    ],
)
def test_an_illegal_answer_gets_the_default(club, function, answer, message):
    wrong = match(written(club, f"{STANDS}def {function}(view): return {answer}"), game="bank")
    fault = wrong.seats[0].first_faults[0]
    assert (fault.kind, fault.message[: len(message)]) == ("illegal", message)
    assert wrong.transcript == match(written(club, f"{STANDS}def bet(view): return 10"), game="bank").transcript


def test_numpy_and_loosely_written_answers_are_accepted(club):
    code = """
        import numpy as np

        def play(view):
            return " HIT " if view.total < 3 else np.str_("hit" if view.total < 5 else "Stand")

        def bet(view):
            return [np.int64(10), 10.0, np.float32(10)][view.round % 3]
    """
    loose, plain = (match(bot, game="bank", deals=20, rounds=6) for bot in (written(club, code), standing_at(5)))
    assert (loose.seats[0].faults, loose.transcript) == (0, plain.transcript)


def test_a_crash_is_noticed_without_waiting_for_the_clock():
    seat = match(take_snapshot(FIXTURES / "broken/hard_exit.py"), limits={"move_seconds": 80_000}).seats[0]
    assert "3 crashes" in seat.disqualified_for


NO_EXTRA_PLAY = {"deals": 20, "rounds": 4, "rules": {"extra_play": "none"}}
ONE_BAD_MOVE = """
    import os, time

    def play(view):
        if view.round == 2 and view._packed.games[2 * view._row] == 7 and len(view.cards) == 1:
            {trouble}
            return "hit"
        return "hit"
"""


@pytest.mark.parametrize(("trouble", "kind"), [("os._exit(1)", "crash"), ("time.sleep(1)", "timeout")])
def test_one_bad_move_is_blamed_once_and_its_late_answer_is_never_used(club, trouble, kind):
    troubled, standing = (
        match(written(club, ONE_BAD_MOVE.format(trouble=line)), limits={"move_seconds": 0.3}, **NO_EXTRA_PLAY)
        for line in (trouble, "return 'stand'")
    )
    assert (troubled.seats[0].fault_counts, troubled.seats[0].fault_games) == ({kind: 1}, [7])
    assert troubled.transcript == standing.transcript != match(standing_at(7.5), **NO_EXTRA_PLAY).transcript


def test_a_crash_that_does_not_come_back_still_counts_and_costs_no_move(club):
    code = """
        import os

        def play(view):
            if not os.path.exists("crashed"):
                open("crashed", "w").close()
                os._exit(1)
            return "hit" if view.total < 5 else "stand"
    """
    flaky, plain = (match(bot, deals=20) for bot in (written(club, code), standing_at(5)))
    assert (flaky.seats[0].fault_counts, flaky.transcript) == ({"crash": 1}, plain.transcript)


def test_a_slow_import_is_not_move_time(club):
    sleepy = written(club, "import time\ntime.sleep(0.8)" + STANDS)
    assert match(sleepy, limits={"move_seconds": 0.2}).seats[0].faults == 0


def test_a_long_batch_of_quick_moves_is_no_timeout(club):
    steady = written(club, "import time\ndef play(view):\n    time.sleep(0.004)\n    return 'stand'")
    assert match(steady, deals=200, limits={"move_seconds": 0.2}).seats[0].faults == 0


def test_a_slow_bot_is_out_before_its_match_ends(club):
    slow = written(club, "import time\ndef play(view):\n    time.sleep(0.05)\n    return 'stand'")
    record = match(slow, deals=2000, limits={"average_seconds": 0.0002})
    assert "slower than average_seconds" in record.seats[0].disqualified_for
    assert not record.results


def test_the_fault_share_is_of_the_whole_variant(club):
    """Against one rival in five it faults at every turn, which is a small share of all its decisions."""
    club.write(
        "picky.py",
        """
        def play(view):
            assert max(seat.bet for seat in view.seats) <= 10
            return "stand"
        """,
    )
    rivals = [{"path": str(HOUSE / "bold.py"), "name": "a-bold"}, *map(stands_at, (3, 4, 5, 6))]
    run = club.league(["picky.py", *rivals], deals=150, limits={"fault_share": 0.1})
    assert run.standings()["picky"]["faults"] > 0.1 * 2000


def test_honest_bots_get_no_timeouts_on_an_overloaded_machine(club):
    club.write(
        "thinker.py",
        """
        import time

        def work(seconds):
            end = time.process_time() + seconds
            while time.process_time() < end:
                pass

        work(0.3)
        moves = 0

        def play(view):
            global moves
            moves += 1
            work(0.12 if moves < 4 else 0)
            return "stand"
        """,
    )
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    hogs = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True) for _ in range(4 * cores)
    ]
    try:
        record = match(take_snapshot(club.folder / "thinker.py"), limits={"move_seconds": 0.15, "start_seconds": 0.5})
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert [(seat.faults, seat.by_the_clock) for seat in record.seats] == [(0, False)] * 2


def test_a_bot_that_prints_a_gigabyte_plays_on(club):
    club.write(
        "loud.py",
        """
        import os
        left = 1000

        def play(view):
            global left
            for _ in range(min(left, 10)):
                os.write(2, b"\\xfe" * 2**20)
                left -= 1
            return "stand"
        """,
    )
    record = match(take_snapshot(club.folder / "loud.py"), deals=50)
    assert record.seats[0].faults == 0
    assert len(record.logs[0]) < 17_000


@pytest.mark.parametrize(
    ("mode", "message"),
    [
        ("garbage", "which is no valid reply"),
        ("nested", "which is no valid reply"),
        ("no-answers", "which is no valid reply"),
        ("huge", "sent a message of 50,000,000 bytes"),
        ("extra-frames", "several frames"),
        ("extra-replies", "sent an extra reply"),
        ("extra-answers", "more answers than it was asked for"),
    ],
)
def test_a_breach_of_the_protocol_costs_one_decision(mode, message):
    seat = match(speaking(mode, transport="zmq")).seats[0]
    assert (seat.fault_counts, seat.disqualified_for) == ({"protocol": 1}, "")
    assert message in seat.first_faults[0].message


def test_in_a_group_each_bot_has_the_faults_that_it_has_alone(club):
    """While the first bot keeps the referee waiting, the others' replies and failures come in."""
    slow = written(club, "import time\ndef play(view):\n    time.sleep(0.02)\n    return 'stand'")
    crashing = take_snapshot(FIXTURES / "broken/hard_exit.py")
    specs = [spec_of(bot, deals=8) for bot in (slow, crashing, *map(speaking, ("garbage", "one-by-one")))]
    for together, (alone,) in zip(run_matches(specs), [run_matches([spec]) for spec in specs], strict=True):
        assert together.transcript == alone.transcript
        assert together.seats[0].first_faults == alone.seats[0].first_faults


def test_endless_garbage_cannot_stall_the_league():
    seat = match(speaking("always-garbage", transport="zmq"), deals=2000, limits={"fault_share": 0.002}).seats[0]
    assert "5 protocol faults in one match" in seat.disqualified_for


def sleepers(mark):
    return [p for p in psutil.process_iter(["cmdline", "status"]) if p.info["cmdline"] == ["sleep", mark]]


@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_children_die_with_their_bot(club, sandbox):
    mark = f"600.{os.getpid()}"
    parent = written(club, f"import subprocess\nsubprocess.Popen(['sleep', '{mark}'], start_new_session=True)" + STANDS)
    python, command = match(parent, speaking("child", mark, transport="zmq"), sandbox=sandbox).seats
    assert (not python.disqualified_for) == (sandbox == "off")
    assert not command.disqualified_for
    assert sleepers(mark) == []


@pytest.mark.parametrize("transport", ["zmq", "stdio"])
def test_a_crowd_of_children_is_stopped_at_the_limit(transport):
    mark = f"601.{os.getpid()}"
    seat = match(speaking("crowd", mark, transport=transport)).seats[0]
    assert "more than 128 threads and processes" in seat.disqualified_for
    assert sleepers(mark) == []
