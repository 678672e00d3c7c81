"""The examples in the README and the docs, run as a reader would; and the names and links that they show."""

import doctest
import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import arena
from arena import cli
from arena.league.config.file import LeagueFile
from arena.web.reference import documented
from tests.support import ROOT, stands_at

PAGES = {page.name: page for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))}


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(name, *languages):
    return [(t.info, t.content) for t in tokens(PAGES[name]) if t.type == "fence" and t.info in languages]


def inline(page):
    return [child for token in tokens(page) for child in token.children or ()]


def all_code():
    """Each piece of code in a sentence, and each line of a block, in the pages for users."""
    for name, page in PAGES.items():
        if name != "architecture.md":
            yield from (child.content for child in inline(page) if child.type == "code_inline")
            for _, content in blocks(name, "sh", "text", "python", "pycon", "ini"):
                yield from content.splitlines()


def found(pattern):
    matches = {match for code in all_code() for match in re.findall(pattern, code)}
    assert matches, pattern
    return sorted(matches)


def table(name, heading):
    """The rows of the table that has this first heading, each as its cells."""
    text = PAGES[name].read_text(encoding="utf-8")
    lines = text[text.index(f"\n| {heading} |") :].strip().partition("\n\n")[0].splitlines()
    return [line.strip("| ").split(" | ") for line in lines[2:]]


def keys_in(name, heading):
    return [key for row in table(name, heading) for key in re.findall(r"`(\w+)`", row[0])]


def follow_the_tutorial(club, but=(), page="first-bot.md"):
    """A Python block is the file that its first line names. A text block is lines of the last output."""
    steps = blocks(page, "python", "sh", "text")
    folder = club.folder
    for (language, content), (next_language, next_content) in zip(steps, [*steps[1:], ("", "")], strict=True):
        if language == "python":
            (folder / content.split()[1]).write_text(content, encoding="utf-8")
        elif language == "sh" and content.strip() not in but:
            command = ["sh", "-ec", f"exec 2>&1\n{content}pwd"]
            done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
            said, shown = done.stdout.splitlines(), next_content.splitlines() if next_language == "text" else []
            assert [line for line in shown if line not in said] == [], done.stdout
            assert done.returncode == any(line.startswith(("Error:", "Errore:")) for line in shown), done.stdout
            folder = folder if done.returncode else Path(said[-1])
    assert (folder / "bots/careful.py").read_bytes() == (folder / "my_bot.py").read_bytes()


def test_the_tutorial_works_in_a_small_league(club):
    """`init` keeps a config that is there."""
    club.config(["../bots/bold.py", "../bots/careful.py"], file="club/configs/league.yaml")
    follow_the_tutorial(club)


@pytest.mark.slow
def test_the_tutorial_works_as_written(club):
    follow_the_tutorial(club)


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
    league = LeagueFile(club.write("configs/example.yaml", text)).league
    assert [variant.deals for variant in league.variants] == [200, 50]


@pytest.mark.quick
@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    for link in filter(None, (child.attrs.get("href") or child.attrs.get("src") for child in inline(PAGES[name]))):
        file, _, anchor = link.partition("#")
        target = PAGES[name].parent / file if file else PAGES[name]
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], link


@pytest.mark.quick
def test_the_readme_lists_every_page():
    index = PAGES["README.md"].read_text(encoding="utf-8").partition("\n## Docs\n")[2]
    assert sorted(ROOT / link for link in re.findall(r"\((docs/.*?)\)", index)) == sorted(ROOT.glob("docs/**/*.md"))


@pytest.mark.quick
def test_every_page_that_the_code_names_exists():
    folders = ("arena", "bots", "configs", "benchmarks", "tests", ".ci")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file()]
    ours = [file for file in files if not {"__pycache__", "node_modules"} & set(file.relative_to(ROOT).parts)]
    named = {(file, path.decode()) for file in ours for path in re.findall(rb"docs/[\w/-]+\.md", file.read_bytes())}
    assert named
    assert [(file, path) for file, path in named if not (ROOT / path).is_file()] == []


@pytest.mark.quick
@pytest.mark.parametrize(("heading", "kind"), [("`view.`", arena.View), ("a `Seat`'s", arena.Seat)])
def test_the_views_tables_are_its_docstrings(heading, kind):
    rows = [[f"`{name}`", text] for name, text in documented(kind).items()]
    to_paste = "\n".join(f"| {name} | {text} |" for name, text in rows)
    assert table("bots.md", heading) == rows, to_paste


@pytest.mark.quick
def test_every_command_and_flag_exists():
    commands = {name: cli.arena.get_command(None, name) for name in cli.arena.list_commands(None)}
    flags = {name: {flag for param in command.params for flag in param.opts} for name, command in commands.items()}
    for name, rest in found(r"(?:^|bin/|Scripts\\)arena ([a-z]+)([^|#]*)"):
        assert set(re.findall(r"--[a-z-]+", rest)) <= flags[name], (name, rest)
    of_dask = {"--worker-port"}
    assert set(found(r"^--[a-z][a-z-]*")) - of_dask <= set().union(*flags.values())
    listed = [re.findall(r"`([a-z]+)\b", row[0]) for row in table("commands.md", "command")]
    assert {name for row in listed for name in row} == set(commands)


@pytest.mark.quick
def test_every_python_name_exists():
    for name in found(r"(?<![\w./])arena\.(?!example\.org|service)[\w.]*\w"):
        if name != "arena.web.settings":  # Importing it needs a site's folder.
            pkgutil.resolve_name(name)
    for prefix, kind in (("run", arena.Run), ("view", arena.View), ("views", arena.Views)):
        attributes = {*dir(kind), *re.findall(r"self\.(\w+)(?::.*)? = ", inspect.getsource(kind))}
        assert set(found(rf"\b{prefix}\.(?!sqlite)(\w+)")) <= attributes


@pytest.mark.quick
def test_every_league_key_and_rule_option_exists():
    """A league file refuses any key that it does not know."""
    page = PAGES["rules.md"].read_text(encoding="utf-8")
    variants = {}
    for game, section in zip(("points", "bank"), page.split("\n## The bank game\n"), strict=True):
        first_cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
        variants[game] = arena.make_rules(game).options()
        assert {"game", "deck", *re.findall(r"\w+", first_cells)} == set(variants[game])
    limits = {key.strip("`"): default for key, _, default in table("config.md", "under `limits`")}
    values = {
        "name": "club",
        "bots": [str(ROOT / "bots/bold.py")],
        "variants": variants,
        "deals": 1,
        "rank_by": "wins",
        "ranking": "field",
        "final": {"places": 1, "margin": 1, "max_deals": 2},
        "max_tables": 1,
        "seed": 1,
        "sandbox": "auto",
        "gauntlet": "bold",
        "language": "es",
    }
    league = LeagueFile({key: values[key] for key in keys_in("config.md", "key")} | {"limits": limits}).league
    assert league.limits == type(league.limits)()


def test_the_sites_routes_are_those_listed(tmp_path):
    """In a process of its own, since Django can be set up only once."""
    script = """
import pathlib
from arena.web.database import open_site
open_site(pathlib.Path.cwd())
from arena.web.api import api
print("GET /api" + api.docs_url, "GET /api" + api.openapi_url, sep="\\n")
for path, methods in api.get_openapi_schema()["paths"].items():
    print(*(f"{method.upper()} {path.replace('{id}', 'ID')}" for method in methods), sep="\\n")
"""
    routes = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True)
    shown = {f"{method or 'GET'} {path}" for method, path in found(r"^(?:([A-Z]+) )?(/api/\S+)")}
    assert shown == set(routes.stdout.splitlines())
