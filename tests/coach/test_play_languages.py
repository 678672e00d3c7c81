"""`arena play` in Spanish and Italian: what it says, and what it understands."""

import re

import pytest

import arena
from arena.coach.play import _move
from arena.game.moves import IllegalAnswer
from arena.game.wording import card_name, rule_sentences
from arena.language import speaking
from tests.made_up import MADE_UP, in_cyrillic, unmarked
from tests.support import BANK, POINTS

SHORT = {**BANK, "rounds": 2, "bank_stands_at": 5, "max_bet": 2000, "chips": 5000}
HITS = ("sí", "si", "SÌ", "si'", "pido", "Pido carta", "¡Otra, por favor!", "más", "un'altra", "ancora", "c", "yes")
STANDS = ("plantarse", "Me  planto.", "no", "No, gracias", "no más", "basta", "sto", "basta cosi", "mi fermo", "n")


def played(language, variant, *first, hit="hit", stand="stand", bet="20"):
    """Types `first`, and then draws once to each hand. Returns all that was shown."""
    shown, typed, last = [], iter(first), [""]

    def ask(prompt):
        last[0] = next(typed, bet if "[" in prompt else stand if last[0] == hit else hit)
        shown.append(prompt + "<>")
        return last[0]

    with speaking(language):
        arena.play("timid", ask=ask, say=shown.append, variant=variant, seed=1)
    return "\n".join(shown)


def understood(typed):
    """The move, and else the reply."""
    try:
        return _move(typed, None)
    except IllegalAnswer as slip:
        return str(slip)


@pytest.mark.parametrize("language", ["en", "es", "it", MADE_UP])
def test_the_words_of_the_table_are_understood_in_every_language(language):
    with speaking(language):
        assert {understood(typed) for typed in HITS} == {"hit"}
        assert {understood(typed) for typed in STANDS} == {"stand"}
        assert understood("p") == understood("")
        assert understood("s") == ("stand" if language == "en" else understood(""))


def test_a_language_brings_its_own_words():
    with speaking(MADE_UP):
        assert [understood(in_cyrillic(word)) for word in ("Hit", "stand", "s")] == ["hit", "stand", "stand"]


def test_no_slip_leads_to_the_opposite_move():
    for words, opposite in ((HITS, "stand"), (STANDS, "hit")):
        for word in words:
            for slip in (word[:-1], word + word[-1], word[0] + word[2:], word[1::-1] + word[2:]):
                if found := re.match(r"Did you mean (.*)\?", understood(slip)):
                    assert understood(found[1]) != opposite, slip
    for typed in ("no carta", "no me planto", "non sto", "no pido", "no planto", "sí, basta", "barta", "sio"):
        assert understood(typed) == "Type hit or stand, or help."
    assert understood("plantase") == "Did you mean plantarse? Type it again to draw no more cards."


@pytest.mark.parametrize(
    ("language", "hint", "help_", "leave", "said"),
    [
        ("en", "pista", "ayuda", "salir", ("no hint here", "hitting averages", "Type hit (h", "You leave the table.")),
        ("es", "PISTA", "¿Ayuda?", "salir", ("no hay pista", "Calculando", "Escribe «carta» (c", "Dejas la mesa.")),
        ("it", "suggerimento", "aiuto", "esci", ("Qui non c'è", "Calcolo", "Scrivi «carta» (c", "Lasci il tavolo.")),
    ],
)
def test_a_hint_help_and_leaving_at_both_prompts(language, hint, help_, leave, said):
    shown = played(language, SHORT, help_, hint, "1.000", hint, help_, leave)
    assert said[0] in shown and said[1] in shown and shown.count(said[2]) == 3 and shown.endswith(said[3])
    assert played(language, SHORT, leave).endswith(said[3])


def test_a_game_is_the_same_in_every_language():
    en = played("en", SHORT, bet="1,000")
    es = played("es", SHORT, hit="pido", stand="plantarse", bet="1.000")
    it = played("it", SHORT, hit="sì", stand="no", bet="1000")
    sheets = [re.findall(r"\n(?:you|tú|tu|timid) +(\S+) +(\S+)(?=\n)", shown) for shown in (en, es, it)]
    assert sheets[0] == sheets[1] == sheets[2] and len(sheets[0]) == 4 and "1000" in str(sheets[0])
    assert "Tienes 5.010 fichas." in es and "Ronda 2 de 2" in es and "Fine della partita." in it
    assert max(map(len, f"{es}\n{it}".splitlines())) <= 80


@pytest.mark.parametrize(
    "variant",
    [
        {**BANK, "seats": 4, "rounds": 8, "show_exact": True, "exact_pays": 2, "deck": "french"},
        {**POINTS, "seats": 3, "rounds": 30},
    ],
)
def test_all_that_it_prints_is_marked(variant):
    shown = played(MADE_UP, variant, "x", "20", "crata", "ayudo", "bastaa", "pista")
    assert unmarked(shown, "timid", "counter", "threshold", "carta", "ayuda", "basta", variant["game"]) == []


@pytest.mark.parametrize(
    ("language", "names"),
    [
        ("en", ["cavallo di coppe", "caballo de copas", "queen of hearts", "re di denari (matta)"]),
        ("es", ["caballo de copas", "caballo de copas", "reina de corazones", "rey de oros (comodín)"]),
        ("it", ["cavallo di coppe", "cavallo di coppe", "donna di cuori", "re di denari (matta)"]),
    ],
)
def test_the_cards_have_the_readers_names(language, names):
    decks = [arena.make_rules(deck=deck) for deck in ("italian", "spanish", "french")]
    with speaking(language):
        assert [*(card_name("Nc", rules) for rules in decks), card_name("Kd", decks[0])] == names


def test_the_rules_follow_the_languages_numbers_and_plurals():
    with speaking("es"):
        sentences = rule_sentences(arena.make_rules(rounds=1, chips=12_000))
    assert sentences[0] == "Se juega 1 ronda en una mesa de 2 asientos, con la baraja italiana de 40 cartas."
    assert sentences[2].startswith("Cada cual empieza con 12.000 fichas.")
