import codecs
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from arena.errors import UsageError
from arena.league.config.file import LeagueFile, check_playable
from arena.league.config.resolved import write_resolved
from arena.league.trust import placeless
from arena.runner.bot import Limits
from tests.support import ROOT, Club

pytestmark = pytest.mark.quick

BOT = "# señal\ndef play(view):\n    return 'stand'\n"
CLEAN = """\
seed: 7
deals: 1000
sandbox: "off"
bots:
  - bots/*
variants:
  "2024": {game: bank, matta: none, bank_stands_at: 5.5, rounds: 10, reale_wins_ties: true}
"""


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("config"))
    for name in "ab":
        club.write(f"bots/{name}.py", BOT)
    return club


def load(club, text):
    path = club.write("league.yaml", text if isinstance(text, bytes) else text.encode())
    league = LeagueFile(path).league
    check_playable(league, path)
    return league


def test_defaults(club):
    text = "bots: [bots/*]\nvariants: {a: {game: bank}, b: {game: points, seats: 7}}"
    league = LeagueFile(club.write("my league.yaml", text)).league
    assert (league.name, league.sandbox, league.limits) == ("my league", "auto", Limits(1, 0.02, 10, 1024, 0.05))
    assert [(v.deals, v.rank_by, v.max_tables, v.rules.rounds) for v in league.variants] == [
        (100, "score", None, 10),
        (100, "score", 500, 14),
    ]
    assert league.seed != LeagueFile(club.folder / "my league.yaml").league.seed
    assert int(league.seed) > 2**90


@pytest.mark.parametrize(
    ("clean", "other"),
    [
        ("game: bank", "game: Bank"),
        ("matta: none", "matta: no"),
        ("5.5", "5½"),
        ("5.5", '"5,5"'),
        ("1000", "1e3"),
        ("1000", "1_000"),
        ("rounds: 10", "rounds: 010"),
        ("rounds: 10", "rounds: 10.0"),
        ("bots/*", "bots\\*"),
        ("bots/*", "bots/b.py\n  - {path: ./bots/a.py}"),
        ('"2024"', "2024"),
        ('"off"', "off"),
        ("true", "Yes"),
        ("seed: 7", 'seed: "7"'),
        ("{game: bank,", "{<<: {game: bank, rounds: 3},"),
        ("seed: 7", "---\nseed: 7"),
    ],
)
def test_other_ways_to_write_the_same_file(club, clean, other):
    assert clean in CLEAN
    assert load(club, CLEAN.replace(clean, other)) == load(club, CLEAN)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.encode("cp1252"),
    ],
)
def test_an_editors_encoding_changes_neither_config_nor_bot(club, save):
    clean = load(club, CLEAN)
    club.write("bots/a.py", save(BOT))
    assert load(club, save(CLEAN.replace("5.5", "5½"))) == clean


@pytest.mark.parametrize(
    ("clean", "other", "message"),
    [
        ("deals", "dealz", "line 2: 'dealz' is not a key of a league file. Did you mean 'deals'?"),
        ("matta:", "mata:", "line 7: 'mata' is not a key of the variant '2024'. Did you mean 'matta'?"),
        ("5.5", "5,5", "line 7: inside braces a comma ends the value, so 5,5 is cut in two."),
        ("bots/*", "{path: bots/a.py, params: {most: 1,000}}", "so 1,000 is cut in two."),
        ("matta: none", "matta: hole", "Did you mean 'whole'?"),
        ("matta: none", "extra_play: none", "extra_play is an option of the points game"),
        ("seed: 7", "seed: 7\ndeals: 3", "line 3: 'deals' is repeated. It is also on line 2."),
        ("  - bots", "\t- bots", "line 5: this line has a tab"),
        ("seed: 7", "seed:\xa07", "line 1: this line has a no-break space"),
        ("deals: ", "deals:\xa0", "line 2: this line has a no-break space"),
        ("seed: 7", "```yaml\nseed: 7", "line 1: this line has a Markdown fence"),
        ("rounds: 10", "seats: 13", "line 7: seats must be a whole number from 2 to 12, not 13."),
        ("rounds: 10", "seats: 3", "it has 3 seats, and `bots` gives only 2"),
        ("rounds: 10", "min_bet: 200", "max_bet (100) is below min_bet (200)"),
        ("5.5", "5.25", "a multiple of 0.5"),
        ("5.5", ".nan", "must be a number"),
        ("1000", "1:30", "must be a number"),
        ("1000", "1.000", "could be thousands or a fraction"),
        ("1000", "true", "must be a number"),
        ("1000", "0", "deals must be a whole number from 1"),
        ("1000", "1e12", "from 1 to 100,000,000"),
        ("1000", "", "deals has no value"),
        ("game: bank, ", "", "needs `game: bank` or `game: points`"),
        ("bots/*", "bot/*", "line 5: bot/* matches no bot"),
        ("bots/*", "bots", "write bots/*"),
        ("bots/*", "bots/aa.py", "Did you mean 'a.py'?"),
        ("bots/*", "bots/*\n  - bots/a.py", "line 6: two bots are named 'a'; the other is on line 5"),
        ("bots/*", "{command: [node, bot.js]}", "`command` and `dir`"),
        ("seed: 7", "limits: {move_second: 1}", "Did you mean 'move_seconds'?"),
        ("seed: 7", "ranking: elo", "Choose from: rating, head_to_head, field"),
        ("seed: 7", "final: {place: 3}", "Did you mean 'places'?"),
        ("seed: 7", "final: {margin: -1}", "margin must be from 0"),
        ("seed: 7", "limits: {fault_share: 2}", "fault_share must be from 0 to 1"),
        ("seed: 7", "seed: !!python/object/apply:os.getcwd []", "tags such as"),
        ("seed: 7", "seed: " + "[" * 100_000, "the limit is 20 levels"),
        ("seed: 7", "#" * 2**20, "the limit for a config is 1 MB"),
        ("seed: 7", "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)), "50,000"),
        ("seed: 7", "seed: &loop [*loop]", "no anchor 'loop'"),
        (CLEAN, "", "`variants` must name"),
        (CLEAN, "- a list", "must be written as `key: value` pairs"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_file_is_refused_with_its_place_and_cause(club, clean, other, message):
    with pytest.raises(UsageError, match=r"league\.yaml") as refusal:
        load(club, CLEAN.replace(clean, other))
    assert message in str(refusal.value)


def test_rounds_must_let_everyone_deal_equally(club):
    with pytest.raises(UsageError, match="multiple of seats"):
        load(club, "bots: [bots/*]\nvariants: {v: {game: points, rounds: 7}}")


def test_a_schedule_past_the_limit_is_refused(club):
    bots = "".join(f"  - {{path: bots/a.py, name: n{number}}}\n" for number in range(60))
    with pytest.raises(UsageError, match="the limit is 100,000"):
        load(club, f"bots:\n{bots}variants: {{v: {{game: bank, seats: 12, max_tables: 1e9}}}}")


def test_a_link_out_of_a_bots_folder_is_refused(tmp_path):
    club = Club(tmp_path)
    club.write("thief/bot.py", BOT)
    (tmp_path / "thief/loot").symlink_to(club.write("secret", "x"))
    (bot,) = LeagueFile(club.write("league.yaml", "bots: [thief]\nvariants: {v: {game: bank}}")).league.bots
    assert "out of the bot's folder" in bot.refusal


def test_the_resolved_config_means_the_same(club, tmp_path):
    params = '{n: 5½, big: 1e3, x: 1.0, tiny: 1e-7, text: "1e3", flag: no, word: "no", none: ~, list: [1, {a: b}]}'
    entry = f'  - {{path: bots/a.py, name: "<b>\\n=1 ñ/..", params: {params}}}\n  - {{command: ./x 1, dir: bots}}\n'
    league = load(
        club, CLEAN.replace("variants:", f"{entry}variants:").replace("seed: 7", "seed: no\nfinal: {margin: 0.1}")
    )
    assert league.bots[0].params == {
        **{"n": 5.5, "big": 1000, "x": 1.0, "tiny": 1e-7, "text": "1e3", "flag": False, "word": "no", "none": None},
        "list": [1, {"a": "b"}],
    }
    write_resolved(league, tmp_path)
    again = LeagueFile(tmp_path / "config.yaml").league
    assert structs.replace(again, bots=()) == structs.replace(league, bots=())
    assert [*map(placeless, again.bots)] == [*map(placeless, league.bots)]


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.stem)
def test_the_shipped_configs_load_and_set_no_seed(path):
    league = LeagueFile(path).league
    check_playable(league, path)
    assert league.seed != LeagueFile(path).league.seed
    assert {variant.ranking for variant in league.variants} == {"rating"}


PIECES = st.sampled_from([*"[]{}:,-&*!|>?#'\"\\\n\t \0½", "<<", "&a", "*a", "1e99", "null", "params", "---", "\ud7ff"])


@settings(max_examples=600)
@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 8), PIECES | st.text(max_size=4)), max_size=4))
def test_any_damage_gives_a_league_or_a_clear_error(club, edits):
    text = CLEAN
    for at, length, piece in edits:
        text = text[:at] + piece + text[at + length :]
    # A damaged path must not send the loader through folders that the test did not make.
    if "  - bots/*\n" in text and text.count("/") == 1 and "~" not in text:
        with suppress(UsageError):
            assert load(club, text).variants


@settings(max_examples=200)
@given(st.binary(max_size=200))
def test_any_bytes_give_a_clear_error(club, data):
    with pytest.raises(UsageError):
        load(club, data)
