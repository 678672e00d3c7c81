"""Standings and crosstables as Markdown, with the pipe tables of GitHub and GitLab."""

import re
from collections.abc import Sequence

from tabulate import tabulate

from arena.ranking.league import LeagueResult
from arena.ranking.standings import VariantResult
from arena.report import wording
from arena.report.figures import TextTable, overall_table, standings_table
from arena.report.warnings import warnings_of
from arena.text import printable

# Markup anywhere in a line; what would make a link of a name; and a list's marker at the start.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#$@]|:(?=\S)|(?<=www)\.|^[-+]|(?<=\d)[.)](?= )")


def render(result: LeagueResult, crosstable: bool) -> str:
    parts = [f"# {escaped(result.name)}", *map(_note, wording.league_notes(result))]
    for each in result.variants:
        parts += [f"## {escaped(each.variant.name)}", wording.describe_play(each)]
        if each.standings:
            parts += _crosstable(each) if crosstable else _standings(each)
        parts += map(escaped, wording.variant_notes(each))
        parts += [_note(f"Warning: {warning.message}") for warning in warnings_of(each)]
    if result.overall and not crosstable:
        parts += ["## Overall", ranked_table(overall_table(result)), wording.how_to_read_overall(result)]
    if result.disqualified:
        lines = [f"- {escaped(f'{d.bot}, in {d.variant}: {d.reason}')}" for d in result.disqualified]
        parts += ["## Disqualified", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"


def _standings(result: VariantResult) -> list[str]:
    return [ranked_table(standings_table(result)), escaped(" ".join(wording.how_to_read(result)))]


def ranked_table(table: TextTable) -> str:
    return _table(
        table.headers,
        [[rank, escaped(bot), *(f.replace("*", r"\*") for f in figures)] for rank, bot, *figures in table.rows],
    )


def _crosstable(result: VariantResult) -> list[str]:
    names = [standing.bot for standing in result.standings]
    rivals = names if result.gauntlet is None else [result.gauntlet]

    def cell(bot: str, rival: str) -> str:
        lead = result.leads.get((bot, rival))
        return "" if lead is None else wording.lead_text(lead).replace("*", r"\*")

    rows = [[str(number), escaped(bot), *(cell(bot, rival) for rival in rivals)] for number, bot in enumerate(names, 1)]
    return [
        _table(["#", "bot", *map(escaped, rivals)], rows),
        escaped(f"The row's lead over the column, in {result.variant.unit} a game. * marks a real difference."),
    ]


def _table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    align = ["left" if column == 1 else "right" for column in range(len(headers))]
    return tabulate(rows, headers, tablefmt="pipe", colalign=align, disable_numparse=True)


def _note(sentence: str) -> str:
    return f"> {escaped(sentence.replace('`arena resume`', 'arena resume'))}"


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
