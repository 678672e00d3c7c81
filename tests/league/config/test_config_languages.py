"""The league file's `language`, and its refusals in the reader's language."""

import pytest

import arena
from arena.errors import ArenaError, UsageError
from arena.language import speaking
from arena.league.config.file import LeagueFile, check_playable
from arena.league.store import Store
from tests.made_up import MADE_UP, unmarked
from tests.support import BANK, FIXTURES

VARIANTS = "variants: {v: {game: bank}}\n"
BOTS = "bots: [x.py, y.py]\n"
GOOD = VARIANTS + BOTS
KEYS = "deals bots variants name seed path command dir transport limits move_seconds rank_by score wins bank points"
WRONG = [
    *("- 1", BOTS, VARIANTS, BOTS + "variants: {v: {}}", BOTS + "variants: {v: 1}", VARIANTS + "bots: [x.py]"),
    BOTS + "variants: {v: {game: bank}, 'v ': {game: bank}}",
    *(GOOD + line for line in ("deal: 1", "deals:", "deals: [1]", "deals: x", "deals: 0", "deals: 1,000")),
    *(GOOD + line for line in ("rank_by: x", "limits: {move_seconds: 0}", "gauntlet: z", "name: ''", 'name: "\\0"')),
    *(GOOD + line for line in ("\tx: 1", "```", "\xa0\xa0x", "---\nx: 1", "x: *y", "x: !y 1", "[x]: 1", "<<: 1")),
    *(GOOD + line for line in (BOTS, "x: " + "[" * 30 + "]" * 30, "#" * 2**20)),
    *(f"{VARIANTS}bots: [{entry}]" for entry in ("z.py", "z/z.py", "'z*'", "'*.zip'", "f", "x.py, x.py", "{}")),
    *(f"{VARIANTS}bots: [{{{entry}}}]" for entry in ("path: '*.py', name: z", "path: x.py, transport: z", "pat: z")),
    *(f"{VARIANTS}bots: [{{dir: f, command: {command}}}]" for command in ("'\"'", "[]")),
]


def refusal(club, text, code):
    for name in ("x.py", "y.py", "z.zip", "f/x.txt"):
        club.write(name, "")
    with speaking(code), pytest.raises(UsageError) as error:
        check_playable(LeagueFile(club.write("l.yml", text.encode())).league, "l.yml")
    return str(error.value).replace(f"{club.folder}/", "")


@pytest.mark.quick
@pytest.mark.parametrize("text", WRONG, ids=range(len(WRONG)))
def test_a_refusal_is_all_marked(club, text):
    code = [*KEYS.split(), club.folder, "yml", "py", "zip", "deal", "pat", "arena submit", "--to", "game"]
    assert unmarked(refusal(club, text, MADE_UP), *code, "sette-e-mezzo") == []


@pytest.mark.quick
@pytest.mark.parametrize(
    ("code", "line", "said"),
    [
        ("es", "deal: 1", "l.yml, línea 3: un archivo de liga no admite la clave 'deal'. ¿Querías decir 'deals'?"),
        ("it", "deals: 0", "l.yml, riga 3: deals deve essere un numero intero tra 1 e 100.000.000, non 0."),
        ("en", "language: fr", "l.yml, line 3: language cannot be 'fr'. Choose from: en, es, it, ru."),
    ],
)
def test_a_refusal_has_the_line_and_the_cause(club, code, line, said):
    assert refusal(club, GOOD + line, code) == said


@pytest.mark.quick
@pytest.mark.parametrize(("written", "code"), [("es", "es"), ("ES-mx", "es"), ("Italian", "it"), (None, None)])
def test_the_key_names_a_language_in_any_usual_way(written, code):
    league = LeagueFile({"language": written, "variants": {"v": BANK}}).settings
    assert league.language == code
    with speaking(MADE_UP):
        assert league.page_language == (code or MADE_UP)


@pytest.mark.quick
def test_an_older_run_follows_the_command():
    with Store(FIXTURES / "stored/v1") as store, speaking("it"):
        assert (store.league.language, store.league.page_language) == (None, "it")


def test_a_run_keeps_its_language_which_changes_no_match(club):
    club.write("x.py", "def play(view): return 'stand'")
    club.write("y.py", "def play(view): return 'hit'")
    club.write("z.py", "1 +")
    plain = club.league(["x.py", "y.py", "z.py"], deals=4)
    events, config = [], club.config(["x.py", "y.py", "z.py"], deals=4, language="it")
    with speaking(MADE_UP):
        run = arena.run(config, out=club.folder / "2", jobs=1, reuse=plain.folder, progress=events.append)
        with pytest.raises(ArenaError) as taken:
            arena.run(config, out=club.folder / "2", jobs=1)
    assert run.results() == plain.results
    assert list(run.export()) == plain.export()
    assert "v: реусед 2 оф 2 матцхес." in map(str, events)
    assert LeagueFile(run.folder / "config.yaml").league.language == "it"
    with Store(run.folder) as store:
        assert store.league.page_language == "it"
    notices = [event.text for event in events if isinstance(event, arena.Notice) and "z.py" not in event.text]
    assert unmarked(" ".join([*notices, str(taken.value)]), plain.folder, club.folder, "league") == []


def test_a_league_that_is_too_large_is_refused_in_the_readers_language(club):
    config = club.config([{"path": "nash", "name": name} for name in "abcdefghij"], {"v": BANK}, deals=10**8)
    with speaking("es"), pytest.raises(UsageError, match=r"encuentros, y el límite es 2\.000\.000\."):
        check_playable(LeagueFile(config).league, config)
