"""The examples in the README and the docs, run as a reader would."""

import doctest
import re
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from arena.league.config.file import load_league
from tests.support import ROOT, stands_at

PAGES = {page.name: page for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))}


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(name, *languages):
    return [(t.info, t.content) for t in tokens(PAGES[name]) if t.type == "fence" and t.info in languages]


def test_the_tutorial_works_as_written(club):
    """A Python block is the file that its first line names. A text block is lines of the last output."""
    steps = blocks("first-bot.md", "python", "sh", "text")
    folder = club.folder
    for (language, content), (next_language, next_content) in zip(steps, [*steps[1:], ("", "")], strict=True):
        if language == "python":
            (folder / content.split()[1]).write_text(content, encoding="utf-8")
        elif language == "sh":
            command = ["sh", "-ec", f"exec 2>&1\n{content}pwd"]
            done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
            said, shown = done.stdout.splitlines(), next_content.splitlines() if next_language == "text" else []
            assert [line for line in shown if line not in said] == [], done.stdout
            assert done.returncode == any(line.startswith("Error:") for line in shown), done.stdout
            folder = folder if done.returncode else Path(said[-1])
    assert (folder / "bots/careful.py").read_bytes() == (folder / "my_bot.py").read_bytes()


@pytest.mark.parametrize("page", ["bots.md", "api.md"])
def test_the_python_sessions_give_what_the_page_shows(club, monkeypatch, page):
    monkeypatch.chdir(club.folder)
    outcome = doctest.testfile(str(PAGES[page]), module_relative=False, encoding="utf-8")
    assert outcome.attempted > 0
    assert outcome.failed == 0


@pytest.mark.parametrize("page", ["README.md", "bots.md"])
def test_the_example_bot_plays_without_a_fault(club, page):
    ((_, code),) = blocks(page, "python")
    row = club.league([club.write("example.py", code), stands_at(4)]).standings()["example"]
    assert (row["games"], row["faults"]) == (40, 0)


def test_the_example_league_loads(club):
    club.arena("init")
    ((_, text),) = blocks("config.md", "yaml")
    league = load_league(club.write("configs/example.yaml", text))
    assert [variant.deals for variant in league.variants] == [200, 50]


@pytest.mark.quick
@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    inline = [child for token in tokens(PAGES[name]) for child in token.children or ()]
    for link in filter(None, (child.attrs.get("href") or child.attrs.get("src") for child in inline)):
        file, _, anchor = link.partition("#")
        target = PAGES[name].parent / file if file else PAGES[name]
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], link
