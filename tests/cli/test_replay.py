import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support import BANK, HOUSE, POINTS, Club, stands_at
from tests.typed import typed

GAME_ID = r"\b[0-9a-f]{12}-\d+\b"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("replay"))
    club.write("shaky.py", "def play(view): return None if (view.total, view.round) == (7, 1) else 'stand'")
    variants = {"v": {**BANK, "seats": 3, "deck": "french", "chips": 60}, "p": {**POINTS, "rounds": 4}}
    return club.league([HOUSE / "random.py", "shaky.py", stands_at(4)], variants)


@pytest.fixture(scope="module")
def games(run):
    return run.games()


def replay(run, *args, **options):
    return typed("replay", "--run", run.folder, *args, **options)


def listed(run, *args):
    return re.findall(GAME_ID, replay(run, "--list", *args))


def french(code):
    rank = {"1": "ace", "J": "jack", "N": "queen", "K": "king"}.get(code[0], code[0])
    return f"{rank} of { {'d': 'diamonds', 'c': 'hearts', 's': 'spades', 'b': 'clubs'}[code[1]] }"


def test_it_tells_every_card_and_the_result(run, games):
    game_id, lines = next(iter(games.items()))
    text = replay(run, game_id)
    for line, told in zip(lines, text.split("== Round ")[1:], strict=True):
        for seat in line["seats"]:
            cards = re.findall(rf"{seat['bot']} (?:is dealt|draws) (\w+ of \w+)", told)
            assert cards == [french(code) for code in seat["cards"]]
            assert re.search(rf"\n{seat['bot']} +\+?{seat['gain']} +{seat['score']}\n", told)
    assert "The rules give the stored result." in text


def test_a_seat_sees_no_other_first_card_as_it_is_dealt(run, games):
    text = replay(run, next(iter(games)), "--seat", "at-4")
    assert set(re.findall(r"(\S+) is dealt \w+ of", text)) == {"at-4"}
    assert "random is dealt a card, face down." in text


def test_games_are_listed_by_swing_bot_and_fault(run, games):
    ends = {
        id: {s["bot"]: s["score"] for s in lines[-1]["seats"]}
        for id, lines in games.items()
        if lines[0]["variant"] == "p"
    }
    swings = {id: max(end.values()) - min(end.values()) for id, end in ends.items()}
    everything = ("--variant", "p", "--limit", 999)
    assert [swings[id] for id in listed(run, "--variant", "p", "--limit", 7)] == sorted(swings.values())[:-8:-1]
    assert set(listed(run, *everything, "--min-swing", 9.5)) == {id for id in swings if swings[id] >= 9.5}
    lost = {id for id, end in ends.items() if end.get("at-4", 999) < max(end.values())}
    assert set(listed(run, *everything, "--bot", "at-4", "--lost")) == lost
    faults = {id for id in ends if any((s["bot"], s["total"]) == ("shaky", 7) for s in games[id][0]["seats"])}
    assert set(listed(run, *everything, "--faults")) == faults
    assert "play returned None" in replay(run, re.search(GAME_ID, run.log("shaky.faults.txt"))[0])


def test_games_are_listed_by_rival(run, games):
    tables = {id: {s["bot"] for s in lines[0]["seats"]} for id, lines in games.items() if lines[0]["variant"] == "p"}
    everything = ("--variant", "p", "--limit", 999, "--rival", "random")
    assert set(listed(run, *everything)) == {id for id in tables if "random" in tables[id]}
    between = set(listed(run, *everything, "--bot", "at-4"))
    assert between == {id for id in tables if tables[id] == {"at-4", "random"}}
    assert len(between) == 2 * 20


def test_the_same_bot_answers_as_it_did_even_by_chance(run, games):
    said = replay(run, next(iter(games)), "--ask", HOUSE / "random.py")
    assert re.search(r"[1-9]\d* decisions, 0 answered differently", said)


def test_a_new_version_is_shown_where_it_differs(run, games):
    game_id, lines = next(item for item in games.items() if item[1][0]["variant"] == "p")
    seat = next(n for n, seat in enumerate(lines[0]["seats"]) if seat["bot"] != "shaky")
    hands = [hand for line in lines for hand in (line["seats"][seat]["cards"], *line["seats"][seat]["extra_plays"])]
    run.club.write("new.py", "def play(view): return 'stand'")
    said = replay(run, game_id, "--ask", run.club.folder / "new.py", "--seat", seat)
    assert said.count("hit  stand  differs") == sum(len(hand) - 1 for hand in hands) > 0


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ((), "either a game's id or --list"),
        (("nonsense",), "has no game 'nonsense'"),
        (("--list", "--bot", "shakey"), "Did you mean 'shaky'?"),
        (("--list", "--rival", "shakey"), "Did you mean 'shaky'?"),
        (("--list", "--bot", "shaky", "--rival", "shaky"), "no bot meets itself"),
        (("ID", "--rival", "shaky"), "--rival goes with --list"),
        (("--list", "--seat", "0"), "--seat goes with a game's id"),
        (("ID", "--seat", "3"), "no seat '3'"),
        (("ID", "--round", "11"), "no round 11"),
    ],
)
def test_mistakes_are_named(run, games, args, message):
    args = [next(iter(games)) if arg == "ID" else arg for arg in args]
    assert message in replay(run, *args, status=2)


def test_a_result_that_the_decisions_do_not_give_is_refused(run, games, club):
    shutil.copy(run.folder / "run.sqlite", club.folder)
    with closing(sqlite3.connect(club.folder / "run.sqlite", isolation_level=None)) as db:
        db.execute("UPDATE matches SET results = (SELECT results FROM matches WHERE variant = 'v' AND rotation = 2)")
    said = typed("replay", next(iter(games)), "--run", club.folder, status=1)
    assert "do not give its stored results" in said


def test_an_export_names_the_one_match_that_is_damaged(run, club):
    shutil.copy(run.folder / "run.sqlite", club.folder)
    with closing(sqlite3.connect(club.folder / "run.sqlite", isolation_level=None)) as db:
        _, (key, _), (_, other) = db.execute("SELECT key, results FROM matches WHERE variant = 'v' ORDER BY rotation")
        db.execute("UPDATE matches SET results = ? WHERE key = ?", (other, key))
    assert typed("export", club.folder, status=1).startswith(f"Match {key[:12]} is damaged")
