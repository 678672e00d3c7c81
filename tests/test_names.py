"""A name is one name, however its accents and spaces were typed or saved."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

import arena
from arena.classroom.downloads import open_download
from arena.classroom.roster import parse_roster
from arena.league.config.file import LeagueFile
from arena.league.job import new_job
from arena.league.match import ENGINE
from arena.league.run import play_league
from arena.league.store import Store
from arena.text import as_listed, one_spelling
from tests.support import POINTS, stands_at

NAME, APART, NO_BREAK = "Jos\u00e9 Ruiz", "Jose\u0301 Ruiz", "Jos\u00e9\u00a0Ruiz"
OTHERS = [APART, NO_BREAK, "Jose\u0301\u202fRuiz", " Jos\u00e9  Ruiz\u200b", "\ufeffJos\u00e9 Ru\u00adiz"]
SOURCE = "def play(view): return 'hit' if view.total < 4 else 'stand'"


def league(bots, variants=None, **top):
    return LeagueFile({"seed": 1, "deals": 5, "bots": bots, "variants": variants or {"v": POINTS}, **top}).league


@pytest.mark.quick
@given(st.text(st.characters() | st.sampled_from("e\u0301 \u00a0\u200b")))
def test_a_name_that_is_spelled_one_way_stays_so(name):
    assert one_spelling(one_spelling(name)) == one_spelling(name)


@pytest.mark.quick
def test_names_that_read_differently_stay_apart():
    names = [NAME, "Jose Ruiz", "jos\u00e9 ruiz", "Jos\u00e9Ruiz", "x2", "x\u00b2", "\u0645\u06cc\u200c\u0631"]
    assert [one_spelling(name) for name in names] == names


@pytest.mark.quick
def test_of_two_spellings_in_a_list_each_finds_itself():
    assert [as_listed(name, [APART, NAME]) for name in (APART, NAME, NO_BREAK, "Ana")] == [APART, NAME, NAME, "Ana"]


@pytest.mark.quick
@pytest.mark.parametrize("other", OTHERS)
def test_a_league_is_the_same_in_any_spelling_and_so_are_its_cards(other):
    def spelled(word):
        return league([stands_at(4, word), stands_at(5)], {word: POINTS}, name=word, gauntlet=word)

    assert spelled(other) == spelled(NAME)
    with pytest.raises(arena.ArenaError, match=f"two bots are named '{NAME}'"):
        league([stands_at(4, NAME), stands_at(5, other)])
    with pytest.raises(arena.ArenaError, match=f"two variants are named '{NAME}'"):
        league([stands_at(4)], {NAME: POINTS, other: POINTS})


@pytest.mark.quick
@pytest.mark.parametrize(("saved", "typed"), [(APART, NAME), (NAME, APART), (NO_BREAK, NAME)])
def test_a_file_is_found_and_named_in_any_spelling(club, saved, typed):
    club.write(f"{saved}/{saved}.py", SOURCE)
    plain = league([{"path": str(club.write("plain.py", SOURCE)), "name": NAME}]).bots[0]
    for path in (f"{typed}/{typed}.py", f"{typed[:-5]}*/*.py"):
        (bot,) = league([str(club.folder / path)]).bots
        assert (bot.name, bot.fingerprint) == (NAME, plain.fingerprint)


@pytest.mark.quick
@pytest.mark.parametrize("other", [APART, NO_BREAK])
def test_a_person_has_one_name_in_a_roster_and_a_download(club, other):
    assert parse_roster(f"name,id\n{other},7\n")[0].name == NAME
    for folder, file in enumerate([f"{other}_7_assignsubmission_file/bot.py", f"{other}.py"]):
        club.write(f"{folder}/{file}", SOURCE)
        with open_download(club.folder / str(folder)) as parcels:
            assert [parcel.person.name for parcel in parcels] == [NAME]


def stored_under(folder, *names):
    """A run as it was stored while names were taken as they came."""
    loaded = league([stands_at(3 + number) for number in range(len(names))])
    bots = sorted((structs.replace(b, name=name) for b, name in zip(loaded.bots, names, strict=True)), key=str)
    loaded = structs.replace(loaded, bots=tuple(bots), variants=(structs.replace(loaded.variants[0], name=APART),))
    folder.mkdir()
    with new_job() as job, job.workers(loaded, 1) as workers, Store.create(folder, loaded, ENGINE) as store:
        play_league(job, store, loaded, workers)
    return arena.open_run(folder)


def test_a_stored_run_keeps_its_spellings_and_answers_to_any(tmp_path):
    both, one = stored_under(tmp_path / "both", NAME, APART, "ana"), stored_under(tmp_path / "one", NO_BREAK, "ana")
    assert {row["bot"] for row in both.overall()} == {NAME, APART, "ana"}
    assert both.report().exists()
    assert {bot for game in both.games(bot=APART, rival="ana") for bot in game["results"]} == {APART, "ana"}
    assert one.games(bot=NAME, variant=NAME) == one.games() != []
    rows = {row.bot: row.points.count(None) for row in arena.season(both, one).standings}
    assert rows == {NAME: 0, "ana": 0, APART: 1}
