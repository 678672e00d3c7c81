"""Which language is spoken, how a catalogue is read, and that the shipped ones are whole."""

import os
import re
import threading

import pytest
from babel.messages import Catalog

from arena import language
from arena.catalogue import Catalogue, forms, places
from arena.language import CatalogueError, retell, speaking, tr, tr_kept, tr_list, tr_number, trn
from tests.made_up import MADE_UP, in_cyrillic, unmarked, unmarked_on
from tools import words

pytestmark = pytest.mark.quick

SHIPPED = sorted(words.FOLDER.glob("*.po"))
CODE = re.compile(r"`arena [a-z]+|(?<![\w-])--[a-z][a-z-]+")
"""Commands and flags, which are the same in every language."""
SAMPLE = r"""
msgid ""
msgstr "Plural-Forms: nplurals=2; plural=(n != 1);\n"

#: a.py
msgid "play returned {answer}. Return a move."
msgstr "play ha restituito {answer}. Restituisci una mossa."

#: a.py
msgid "Is a return missing?"
msgstr "Manca un return?"

#: a.py
msgid "cannot start: {reason}"
msgstr "non parte: {reason}"

#: a.py
msgid "{bot} has nothing to play."
msgstr "{bot} non ha niente da giocare."

#: a.py
msgid "{low} to {high}"
msgstr "da {low} a {high}"

#: a.py
msgid "{n:,} crash in {seconds:.1f} seconds of {bot!r}"
msgid_plural "{n:,} crashes in {seconds:.1f} seconds of {bot!r}"
msgstr[0] "{n:,} arresto in {seconds:.1f} secondi di {bot!r}"
msgstr[1] "{n:,} arresti in {seconds:.1f} secondi di {bot!r}"

#: a.py
#, fuzzy
msgid "Perhaps this"
msgstr "Forse"

#: a.py
msgid "Not yet"
msgstr ""
"""


@pytest.fixture
def environment(monkeypatch):
    """Sets variables as a new process would find them."""

    def forget():
        for remembered in (language._of_the_process, language.catalogue_files, language._catalogue):
            remembered.cache_clear()

    def set_to(**variables):
        for name in ("ARENA_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
            monkeypatch.delenv(name, raising=False)
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        forget()

    monkeypatch.setattr(os, "environ", dict(os.environ))
    yield set_to
    forget()


@pytest.fixture
def sample(environment, tmp_path):
    def use(text=SAMPLE, code="it", encoding="utf-8"):
        (tmp_path / f"{code}.po").write_bytes(text.encode(encoding))
        environment(ARENA_LOCALE_DIR=tmp_path, ARENA_LANG=code)

    return use


@pytest.fixture(scope="module")
def marked():
    return words.template()


def entries(catalogue):
    return {(each.context, each.id): sorted(file for file, _ in each.locations) for each in catalogue if each.id}


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.name)
def test_a_catalogue_has_just_the_texts_that_the_code_marks(file, marked):
    assert entries(words.read(file)) == entries(marked), "Run `make words`."


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.name)
def test_every_text_is_translated_with_the_same_places_and_code(file):
    assert {"es", "it"} <= {each.stem for each in SHIPPED}
    wrong = []
    for message in filter(lambda message: message.id, words.read(file)):
        english, translated = forms(message.id), forms(message.string)
        if message.fuzzy or not all(translated):
            wrong.append(f"missing or stale: {english[0]}")
        elif places(translated[-1]) != places(english[-1]) or not places(english[0]) <= places(translated[0]):
            wrong.append(f"other places: {english[0]}")
        elif set(CODE.findall(english[-1])) - set(CODE.findall(translated[-1])):
            wrong.append(f"lacks a command or a flag: {english[0]}")
    assert wrong == []
    Catalogue(file)


@pytest.mark.parametrize(
    ("variables", "spoken"),
    [
        ({"LANG": "es_ES.UTF-8"}, "es"),
        ({"LANG": "es_419"}, "es"),
        ({"LANG": "it_CH@euro"}, "it"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
        ({"LANG": "es_ES.UTF-8", "LC_MESSAGES": "it_IT"}, "it"),
        ({"LC_MESSAGES": "it_IT", "LC_ALL": "es_MX"}, "es"),
        ({"LANG": "ca_ES.UTF-8", "LANGUAGE": "ca:es:en"}, "es"),
        ({"LANG": "es_ES.UTF-8", "LANGUAGE": "en_GB:es"}, "en"),
        ({"LANG": "es_ES.UTF-8", "LANGUAGE": "es", "LC_ALL": "C"}, "en"),
        ({"LANG": "es_ES.UTF-8", "LANGUAGE": "es", "LC_ALL": "C.UTF-8"}, "en"),
        ({"LANG": "es_ES.UTF-8", "ARENA_LANG": "IT"}, "it"),
        ({"LANG": "es_ES.UTF-8", "ARENA_LANG": "en"}, "en"),
        ({"LANG": "es_ES.UTF-8", "ARENA_LANG": ""}, "es"),
    ],
)
def test_the_variable_comes_before_the_systems_locale(environment, variables, spoken):
    environment(**variables)
    assert language.current_language() == spoken


@pytest.mark.parametrize(("name", "code"), [("Spanish_Mexico.1252", "es"), ("Italian_Italy.1252", "it")])
def test_the_names_that_windows_gives_are_known(name, code):
    assert language.language_of(name) == code


def test_a_block_speaks_in_its_own_thread_alone():
    heard = []
    with speaking("es"):
        other = threading.Thread(target=lambda: heard.append(tr_list(["a", "b", "c"])))
        other.start()
        other.join()
        heard.append(tr_list(["a", "b", "c"]))
    assert [*heard, tr_list(["a", "b"])] == ["a, b and c", "a, b y c", "a and b"]


@pytest.mark.parametrize(("code", "written"), [("en", "-12,345.5"), ("es", "-12.345,5"), (MADE_UP, "-12 345,5")])
def test_numbers_have_the_languages_separators_and_texts_keep_theirs(code, written):
    with speaking(code):
        assert tr_number(-12345.5, ",.1f") == written
        assert tr("{amount:,.1f} {name}", amount=-12345.5, name="v1.5, {x}") == f"{written} v1.5, {{x}}"
        assert tr_kept("{amount:,.1f}", amount=-12345.5) == "-12,345.5"


@pytest.mark.parametrize("saved", [SAMPLE, "\ufeff" + SAMPLE.lstrip().replace("\n", "\r\n")], ids=["plain", "notepad"])
def test_ones_own_catalogue_takes_the_place_of_ours_and_english_fills_its_gaps(sample, saved):
    sample(saved)
    crashes = "{n:,} crash in {seconds:.1f} seconds of {bot!r}", "{n:,} crashes in {seconds:.1f} seconds of {bot!r}"
    assert trn(*crashes, 1, seconds=2, bot="a") == "1 arresto in 2,0 secondi di 'a'"
    assert trn(*crashes, 2000, seconds=2, bot="a") == "2.000 arresti in 2,0 secondi di 'a'"
    assert [tr("Perhaps this"), tr("Not yet"), tr("Nor this")] == ["Perhaps this", "Not yet", "Nor this"]


def test_a_fourth_language_is_one_file(sample, tmp_path, marked):
    french = words.started("fr")
    french.update(marked)
    french["Did you mean {nearest!r}?"].string = "Voulais-tu dire {nearest!r} ?"
    words.write(tmp_path / "fr.po", french)
    sample((tmp_path / "fr.po").read_text("utf-8"), "fr")
    assert tr("Did you mean {nearest!r}?", nearest="été") == "Voulais-tu dire 'été' ?"
    assert tr_list(["a", "b"]) == "a and b"


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (SAMPLE.replace("non parte: {reason}", "non parte: {motivo}"), "utf-8", "has no {motivo}"),
        (SAMPLE.replace("non parte: {reason}", "{reason.__class__}"), "utf-8", "has no {reason.__class__}"),
        (SAMPLE.replace("Manca un return?", "<b>Manca</b>"), "utf-8", "has no </b>"),
        (SAMPLE.replace("Manca un return?", "Perché?"), "cp1252", "utf-8"),
        (SAMPLE.replace('msgstr "Manca', 'msgstring "Manca'), "utf-8", "msgstring"),
    ],
    ids=["renamed", "attribute", "tag", "encoding", "keyword"],
)
def test_a_catalogue_that_cannot_be_used_is_named_with_the_cause(sample, text, encoding, cause):
    sample(text, encoding=encoding)
    with pytest.raises(CatalogueError, match=r"it\.po") as raised:
        tr("Not yet")
    assert cause in str(raised.value)


@pytest.mark.parametrize("name", ["messages", "es_ES", "ES", "es (1)", "en", "xx"])
def test_a_file_of_ones_own_that_is_no_language_is_named(sample, name):
    sample(code=name)
    with pytest.raises(CatalogueError, match="its name must be just the code") as raised:
        language.languages()
    assert f"{name}.po" in str(raised.value)


def test_a_folder_of_ones_own_must_hold_a_catalogue(environment, tmp_path):
    (tmp_path / "es.po.txt").touch()
    (tmp_path / "._es.po").touch()
    for folder, cause in ((tmp_path / "gone", "gone is no folder"), (tmp_path, "has no catalogue")):
        environment(ARENA_LOCALE_DIR=folder)
        with pytest.raises(CatalogueError, match=cause):
            language.languages()
    (tmp_path / "scn.po").touch()  # Sicilian, which only Babel knows.
    assert language.languages() == ["en", "es", "it", "scn"]


def test_make_words_counts_what_is_left_to_translate(tmp_path):
    marked, file = Catalog(), tmp_path / "fr.po"
    for text in ("Hit", "Stand", ("{n} deal", "{n} deals")):
        marked.add(text)
    assert words.update(file, words.started("fr"), marked) == 3
    begun = words.read(file)
    begun["Hit"].string, begun["{n} deal"].string = "Carte", ("{n} donne", "", "")
    assert words.update(file, begun, marked) == 2


def test_a_language_is_known_by_its_own_name():
    names = ["Espan\u0303ol", "castellano", "Spanish", "italiano", "inglés", "no"]
    assert [language.language_of(name) for name in names] == ["es", "es", "es", "it", "en", None]


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("1 crash in 1.5 seconds of 'v1.5'", "1 arresto in 1,5 secondi di 'v1.5'"),
        ("1,200 crashes in 0.5 seconds of 'a'", "1.200 arresti in 0,5 secondi di 'a'"),
        (
            "cannot start: play returned 'a. b'. Return a move. Is a return missing?",
            "non parte: play ha restituito 'a. b'. Restituisci una mossa. Manca un return?",
        ),
        ("KeyError: 'x'\nIs a return missing?", "KeyError: 'x'\nManca un return?"),
        ("Is a return missing? Ana has nothing to play.", "Manca un return? Ana non ha niente da giocare."),
        ("play returned {0.x}. Return a move.", "play ha restituito {0.x}. Restituisci una mossa."),
        ("2 crashes in 1.0 seconds of 'a': SystemExit", "2 arresti in 1,0 secondi di 'a': SystemExit"),
        ("OSError: x.py has nothing to play.", "OSError: x.py non ha niente da giocare."),
        ("TypeError: cannot add int to str", "TypeError: cannot add int to str"),
        ("", ""),
    ],
)
def test_stored_sentences_are_retold_and_a_users_own_stay(sample, stored, shown):
    sample()
    assert retell(stored) == shown
    with speaking("en"):
        assert retell(stored) == stored


def test_a_bots_text_that_nests_our_words_without_end_is_shown_whole():
    with speaking("es"):
        assert retell("a, line 1: " * 360).replace("línea", "line") == "a, line 1: " * 360


def test_the_made_up_language_finds_what_is_not_marked():
    page = f"""<p title="Tip">{in_cyrillic("Fine")} left<br> <code>code</code> <b translate="no"><i>x y</i> name</b>
    <input type="submit" value="Send"><input value="typed"> ana <script>let unseen</script></p>"""
    assert unmarked_on(page, "ana") == ["Send", "Tip", "left"]
    assert unmarked("banana and ana", "ana") == ["and", "banana"]
