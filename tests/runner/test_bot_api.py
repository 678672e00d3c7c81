"""What a bot's author may rely on, in real processes."""

import pytest

from arena.runner.snapshot import take_snapshot
from tests.runner.matches import STANDS, match, standing_at, start, written
from tests.support import BANK, HOUSE, POINTS, stands_at


@pytest.mark.parametrize(
    "code",
    [
        "def bet(view): return 30\nclass Bot:\n    def play(self, view): return 'stand'",
        STANDS + "class Bot:\n    def bet(self, view): return 30",
        STANDS + "def bet(view): return 20\nclass Bot:\n    def bet(self, view): return 30",
    ],
)
def test_methods_and_functions_can_be_mixed(club, code):
    seat = match(written(club, code), game="bank").seats[0]
    assert (seat.faults, seat.style.bet_total / seat.style.bets) == (0, 30)


def test_quitting_the_debugger_ends_the_command(club):
    club.write("stuck.py", "def play(view):\n    breakpoint()\n    return 'stand'")
    assert "Interrupted" in club.arena("check", "stuck.py", "--debug", input="q\n" * 1000, status=130).stderr


def test_a_class_has_one_instance_a_game_and_hears_every_round(club):
    club.write(
        "diarist.py",
        """
        import json

        class Bot:
            def __init__(self):
                self.rounds = []

            def play(self, view):
                assert view.round == len(self.rounds) + 1
                return "hit" if view.total < 6 else "stand"

            def round_over(self, view):
                assert not any(seat.hidden for seat in view.seats)
                assert all((seat.status == "bust") == (seat.total > 7.5) for seat in view.seats)
                self.rounds.append([
                    [[*map(str, s.cards)], s.total, s.gain, s.score, [[*map(str, p)] for p in s.extra_plays]]
                    for s in view.seats
                ])
                if view.round == view.rounds:
                    print(json.dumps(self.rounds))
        """,
    )
    run = club.league(["diarist.py", stands_at(6)], {"v": POINTS}, deals=6)
    games = {}
    for line in run.export():
        seats = [[s[key] for key in ("cards", "total", "gain", "score", "extra_plays")] for s in line["seats"]]
        games.setdefault(line["game_id"], []).append(seats)
    assert run.standings()["diarist"]["faults"] == 0
    assert sorted(run.printed("diarist")) == sorted(games.values())
    assert any(seat[4] for rounds in games.values() for seats in rounds for seat in seats)


def test_folders_and_odd_names_work(club):
    for name, total in (("ana", 3), ("ben", 6)):
        club.write(f"bots/{name}/utils.py", f"LIMIT = {total}")
        club.write(f"bots/{name}/data.txt", name)
        club.write(
            f"bots/{name}/bot.py",
            f"""
            from pathlib import Path
            import utils
            from . import utils as same

            assert utils.LIMIT == same.LIMIT == {total}
            assert open("data.txt").read() == Path(__file__).with_name("data.txt").read_text() == "{name}"
            {STANDS.strip()}""",
        )
    club.write("bots/random.py", "import random\ndef play(view): return random.choice(['hit', 'stand'])")
    club.write("bots/my bot (1).py", STANDS)
    club.write("bots/señora [2].py", "import dataclasses\n@dataclasses.dataclass\nclass A: x: 'int'\n" + STANDS)
    for skipped in ("_helper.py", ".hidden.py", "notes.txt", "empty/readme.md"):
        club.write(f"bots/{skipped}", "not a bot")
    run = club.league(["bots/*"], deals=2)
    assert {bot: row["faults"] for bot, row in run.standings().items()} == dict.fromkeys(
        ["ana", "ben", "random", "my bot (1)", "señora [2]"], 0
    )


def test_every_kind_of_chance_is_reproducible_and_differs_between_matches(club):
    club.write(
        "dice.py",
        """
        import json, random
        import numpy as np

        print(json.dumps([random.random(), np.random.rand()]))

        def play(view):
            order = list({"hit", "stand", "Hit", "Stand"})
            card = next(iter(set(view.unseen)))
            return order[(random.randrange(4) + np.random.randint(4) + view.rng.randrange(4) + ord(card.rank)) % 4]
        """,
    )
    config = club.config(["dice.py", stands_at(4), stands_at(5)])
    one, three = club.run(config, "--jobs", 1), club.run(config, "--jobs", 3)
    assert one.standings()["dice"]["faults"] == 0
    assert one.export() == three.export()
    assert len({number for numbers in one.printed("dice") for number in numbers}) == 8


def test_a_bot_that_changes_its_view_or_arena_changes_nothing_else(club):
    club.write(
        "vandal.py",
        """
        import arena

        def play(view):
            move = "hit" if view.total < 5 else "stand"
            view.total = 7.5
            view.seats[view.seat].score = 10**6
            object.__setattr__(view.rules, "reale_pays", 50)
            arena.HIT, arena.total = "stand", None
            return move
        """,
    )
    club.write(
        "plain.py", "import arena\ndef play(view): return arena.HIT if arena.total(view.cards) < 5 else arena.STAND"
    )
    vandal, plain = (take_snapshot(club.folder / name) for name in ("vandal.py", "plain.py"))
    spoilt, clean = (match(*bots, game="bank", deals=50) for bots in ((vandal, plain), (standing_at(5), plain)))
    assert [seat.faults for seat in spoilt.seats] == [0, 0]
    assert (spoilt.transcript, spoilt.results) == (clean.transcript, clean.results)


def test_a_bots_streams_know_what_they_are(club):
    code = "import sys\nsys.stdout.reconfigure(encoding='ascii', errors='backslashreplace')"
    code += "\nprint(sys.stdout.seekable(), repr(sys.stdin.read()), 'é')"
    assert start(written(club, code + STANDS)).log == b"False '' \\xe9\n"


def test_a_bot_can_simulate_inside_the_sandbox(club):
    club.write(
        "planner.py",
        """
        import arena

        def play(view):
            return max(["stand", "hit"], key=lambda move: sum(arena.simulate(view, move, rounds=40)))
        """,
    )
    run = club.league(["planner.py", HOUSE / "timid.py"], {"v": POINTS, "b": {**BANK, "rounds": 2}}, deals=6)
    assert run.standings("b")["planner"]["faults"] == run.standings()["planner"]["faults"] == 0
    assert run.standings()["planner"]["rank"] == 1


@pytest.mark.parametrize("command", [["run", "league.yaml"], ["check", "curious.py"]])
def test_debug_has_no_clock_and_gives_the_bot_the_terminal(club, command):
    club.write(
        "curious.py",
        """
        import time

        def play(view):
            if view.round == 1 and view.game == "points" and view.rules.extra_play == "none" and not seen:
                seen.append(view)
                print("hello from the bot")
                time.sleep(0.4)
                breakpoint()
            return "stand"

        seen = []
        """,
    )
    club.config(["curious.py", stands_at(5)], {"v": {**POINTS, "extra_play": "none"}}, limits={"move_seconds": 0.1})
    with club.start(*command, "--debug", stdin=-1, bufsize=1) as process:
        said = ""
        while character := process.stderr.read(1):
            said += character
            if said.endswith("(Pdb) "):
                process.stdin.write("continue\n" if said.endswith("42\n(Pdb) ") else "p view.round + 41\n")
        assert "timeout" not in process.stdout.read()
    assert process.returncode == 0
    assert "hello from the bot" in said
    assert "42\n" in said
