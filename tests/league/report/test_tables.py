"""CSV and Markdown, read back by the libraries that users would use."""

import io
from xml.etree import ElementTree

import pandas
import pytest
from markdown_it import MarkdownIt

from tests.support import BANK, POINTS, Club, stands_at
from tests.typed import typed

NAMES = ["=cmd()", "+1", "@x", 'a,"b"', "a|b\\|", "<script>", "[x](y) *z* `w`", "two\nlines", "ñ &amp;"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    bots = [stands_at(3 + number / 2, name) for number, name in enumerate(NAMES)]
    variants = {"v": {**BANK, "rounds": 2}, "-p": {**POINTS, "rounds": 2}}
    return Club(tmp_path_factory.mktemp("tables")).league(bots, variants, deals=5, max_tables=9)


def shown(name):
    return name.replace("\n", "\\n")


def in_a_cell(name):
    return "'" * (name[0] in "=+-@") + shown(name)


def frame(run, command, *args):
    return pandas.read_csv(io.StringIO(typed(command, run.folder, "--format", "csv", *args)))


def test_standings_as_csv(run):
    keys = ["rank", "mean", "raw_mean", "raw_total", "games", "wins", "faults"]
    wanted = [(name, row) for name in ("v", "-p") for row in run.standings(name).values()]
    table = frame(run, "results")
    assert table[["variant", "bot"]].values.tolist() == [[in_a_cell(v), in_a_cell(row["bot"])] for v, row in wanted]
    assert table[keys].values.tolist() == [pytest.approx([row[key] for key in keys]) for _, row in wanted]


def test_the_crosstable_as_csv(run):
    table = frame(run, "results", "--crosstable").query("variant == 'v'")
    assert {(row.bot, row.rival): row.lead for row in table.itertuples()} == {
        (in_a_cell(bot), in_a_cell(rival)): pytest.approx(lead["lead"])
        for bot, leads in run.results["variants"]["v"]["crosstable"].items()
        for rival, lead in leads.items()
    }


def test_rounds_as_csv(run):
    table = frame(run, "export").fillna("")
    assert table[["game_id", "round", "bot", "cards", "gain", "extra_plays"]].values.tolist() == [
        [
            *(line["game_id"], line["round"], in_a_cell(seat["bot"]), " ".join(seat["cards"]), seat["gain"]),
            "|".join(map(" ".join, seat["extra_plays"])),
        ]
        for line in run.export()
        for seat in line["seats"]
    ]


def test_rounds_are_the_rows_of_that_file(run):
    table = pandas.DataFrame(run.stored.rounds())
    table[["variant", "bot"]] = table[["variant", "bot"]].map(in_a_cell)
    pandas.testing.assert_frame_equal(table, frame(run, "export").fillna(""))


@pytest.mark.parametrize("args", [(), ("--crosstable",)])
def test_markdown_keeps_names_as_text(run, args):
    text = typed("results", run.folder, "--format", "markdown", *args)
    page = ElementTree.fromstring(f"<div>{MarkdownIt().enable('table').render(text)}</div>")
    assert [row[1].text for row in page.find("table/tbody")] == [shown(name) for name in run.standings()]
    assert {e.tag for e in page.iter()} == {"div", "h1", "h2", "p", "table", "thead", "tbody", "tr", "th", "td"}
