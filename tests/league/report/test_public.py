"""The form of the report that is safe to post."""

import csv
import re
import shutil

import pytest

import arena
from arena.league.report.aliases import make_aliases
from arena.league.report.wording import public_reason
from tests.support import BANK, HOUSE, POINTS, Club, stands_at
from tests.typed import typed

BOTS = {
    "Zoë Quirk": "def play(view):\n    assert view.total != 7 or view.round > 1, 'my-password'\n    return 'stand'",
    "wexford": "raise RuntimeError('my-diary')",
    "yolanda": "def play(view): raise ValueError('my-grudge against wexford')",
    "xavier": "import os\ndef play(view): os._exit(77)",
}
NAMES = [*BOTS, "ulysses", "vivienne", "timid"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("public"))
    bots = [club.write(f"{name}.py", source) for name, source in BOTS.items()]
    bots += [stands_at(5, "ulysses"), stands_at(5.5, "vivienne"), HOUSE / "timid.py"]
    variants = {"v": BANK | {"ranking": "head_to_head"}, "for Viv": {**POINTS, "rounds": 2}}
    return club.league(bots, variants, name="Quirk, Zoe: resit", deals=30)


def key_of(folder):
    with (folder / "aliases.csv").open(encoding="utf-8", newline="") as file:
        return {row["bot"]: row["alias"] for row in csv.DictReader(file)}


def standings(page):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.eval_on_selector_all(".standings tbody tr, #overall tbody tr", cells)


def test_it_has_the_results_and_nothing_of_how_a_bot_plays_or_what_it_wrote(visit, run):
    full = (run.folder / "report.html").read_text(encoding="utf-8")
    assert typed("report", run.folder, "--public") == f"{run.folder / 'public.html'}\n"
    assert (run.folder / "report.html").read_text(encoding="utf-8") == full
    page, html = visit(run.folder / "public.html"), (run.folder / "public.html").read_text(encoding="utf-8")
    assert standings(page) == standings(visit(run.folder / "report.html"))
    secrets = ["my-password", "my-diary", "my-grudge", "status 77", "wexford.py", "(total 7)", "How often it hits"]
    for secret in [*secrets, '"scenes"', "<th>bust", "<th>bet", "<th>stands", "ms a move"]:
        assert (secret in full, secret in html) == (True, False), secret
    out = {re.sub(", in .*:", ":", line) for line in page.locator("#disqualified li").all_text_contents()}
    assert out == {"wexford: cannot start", "yolanda: too many faults", "xavier: crashes"}
    assert "error" in page.text_content("article:has(h3:text-is('Zoë Quirk'))")


def test_with_aliases_no_name_is_in_the_file_and_the_key_gives_them_back(visit, run):
    said = run.club.arena("report", run.folder, "--public", "--aliases", "--out", "post.html")
    assert str(run.folder / "aliases.csv") in said.stderr
    html, key = (run.club.folder / "post.html").read_text(encoding="utf-8").lower(), key_of(run.folder)
    assert [name for name in [*NAMES, "quirk", "resit", "for viv"] if name.lower() in html] == []
    assert (sorted(key), len(set(key.values()))) == (sorted(NAMES), len(NAMES))
    assert (run.folder / "aliases.secret").read_text() not in html
    assert [code for code in run.results["code_hashes"].values() if code[:8] in html] == []
    page = visit(run.club.folder / "post.html")
    assert (page.title(), page.locator("nav a").all_text_contents()[1:3]) == ("League", ["Variant 1", "Variant 2"])
    named = [[rank, key[bot], *rest] for rank, bot, *rest in standings(visit(run.folder / "report.html"))]
    assert sorted(standings(page)) == sorted(named)
    out = page.locator("#disqualified a").all_text_contents()
    assert out == sorted(key[bot] for bot in ("wexford", "xavier", "yolanda")) * 2


def test_a_gauntlets_bot_has_its_alias_too(run):
    gauntlet = run.club.play(run.club.config([stands_at(4, "ulysses"), stands_at(5), stands_at(6)]), gauntlet="ulysses")
    html = gauntlet.stored.report(public=True, aliases=True).read_text(encoding="utf-8")
    assert "ulysses" not in html
    assert re.search(rf"gauntlet[^<]*{key_of(gauntlet.folder)['ulysses']}", html)


def test_the_aliases_stay_and_cannot_be_worked_out_from_the_run(run, tmp_path):
    first = run.stored.report(tmp_path / "first.html", public=True, aliases=True).read_bytes()
    assert run.stored.report(tmp_path / "again.html", public=True, aliases=True).read_bytes() == first
    shutil.copy(run.folder / "run.sqlite", tmp_path)
    arena.open_run(tmp_path).report(public=True, aliases=True)
    assert len(key_of(tmp_path).items() & key_of(run.folder).items()) < 2
    assert [(tmp_path / name).stat().st_mode & 0o077 for name in ("aliases.csv", "aliases.secret")] == [0, 0]


def test_aliases_need_the_public_form(run):
    assert "--aliases goes with --public" in typed("report", run.folder, "--aliases", status=2)


@pytest.mark.quick
def test_an_alias_is_no_ones_name_and_follows_the_secret_to_another_run(tmp_path):
    (tmp_path / "aliases.secret").write_text("a secret from the first week\n")
    first = make_aliases(tmp_path, ["ada", "bo"])
    assert make_aliases(tmp_path, ["abe", "bo"])["bo"] == first["bo"]
    names = [first["ada"].upper(), "ada", *map(str, range(998))]
    aliases = set(make_aliases(tmp_path, names).values())
    assert (len(aliases), first["ada"] in aliases) == (1000, False)
    (tmp_path / "aliases.secret").write_text("")
    with pytest.raises(arena.ArenaError, match="too short"):
        make_aliases(tmp_path, names)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("reason", "kind"),
    [
        ("slower than average_seconds (0.02 s a move)", "too slow"),
        ("3 timeouts in one match: no answer", "timeouts"),
        ("1 crash and 2 timeouts in one match: no answer", "crashes and timeouts"),
        ("101 protocol faults in one match: sent 'x'", "protocol faults"),
        ("1,200 faults in 2,000 decisions. The first was error: cannot start", "too many faults"),
    ],
)
def test_the_kind_of_a_disqualification(reason, kind):
    assert public_reason(reason) == kind
