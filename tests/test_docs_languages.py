"""The translated pages: they keep in step with the English ones, and the tutorial works in each language."""

import re
from collections import Counter

import pytest

from tests.support import ROOT
from tests.test_docs import PAGES, follow_the_tutorial, inline, tokens

TUTORIALS = {"es": "primer-bot.md", "it": "primo-bot.md"}
RULES = {"es": "reglas.md", "it": "regole.md"}
ORIGINALS = dict.fromkeys(TUTORIALS.values(), "first-bot.md") | dict.fromkeys(RULES.values(), "rules.md")


def outline(name):
    """The headings, blocks, items and rows, in their order. Code is without its comments, and output without text."""
    parts = []
    for token in tokens(PAGES[name]):
        if token.type == "fence":
            parts.append((token.info, "" if token.info == "text" else re.sub("  # .*", "", token.content)))
        elif token.type in ("heading_open", "list_item_open", "tr_open"):
            parts.append(token.tag)
    return parts


def code_in_sentences(name):
    return Counter(child.content for child in inline(PAGES[name]) if child.type == "code_inline")


def figures(name):
    """Without their separators, which differ."""
    text = re.sub(r"(?<=\d)[.,](?=\d)", "", PAGES[name].read_text(encoding="utf-8"))
    return Counter(re.findall(r"[\d½⁹]+", text))


@pytest.mark.quick
def test_every_translated_page_is_tested_and_linked_from_the_top_of_the_readme():
    pages = [page for page in PAGES.values() if page.parent in [ROOT / "docs" / code for code in TUTORIALS]]
    assert sorted(page.name for page in pages) == sorted(ORIGINALS)
    top = PAGES["README.md"].read_text(encoding="utf-8").partition("```")[0]
    assert [page for page in pages if f"(docs/{page.parent.name}/{page.name})" not in top] == []


@pytest.mark.quick
@pytest.mark.parametrize(("name", "original"), ORIGINALS.items())
def test_a_translation_keeps_in_step_with_its_original(name, original):
    """A translation may explain a little more, but it may lack nothing."""
    assert outline(name) == outline(original)
    assert code_in_sentences(original) - code_in_sentences(name) == Counter()
    assert figures(original) - figures(name) == Counter()


@pytest.mark.parametrize(("code", "name"), TUTORIALS.items())
def test_the_tutorial_works_in_a_small_league(club, monkeypatch, code, name):
    monkeypatch.setenv("ARENA_LANG", code)
    club.config(["../bots/bold.py", "../bots/careful.py"], file="club/configs/league.yaml", deals=2)
    follow_the_tutorial(club, page=name)
