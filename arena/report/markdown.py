"""Standings and crosstables as Markdown, with the pipe tables of GitHub and GitLab."""

import re
from collections.abc import Sequence

from tabulate import tabulate

from arena.ranking.league import LeagueResult
from arena.ranking.standings import VariantResult
from arena.report import wording
from arena.report.figures import TextTable, overall_table, standings_table
from arena.text import printable

# Markup anywhere in a line; what would make a link of a name; and a list's marker at the start.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#$@]|:(?=\S)|(?<=www)\.|^[-+]|(?<=\d)[.)](?= )")


def render(result: LeagueResult, crosstable: bool) -> str:
    parts = [f"# {_text(result.name)}", *map(_note, wording.league_notes(result))]
    for each in result.variants:
        parts += [f"## {_text(each.variant.name)}", wording.describe_play(each)]
        if each.standings:
            parts += _crosstable(each) if crosstable else _standings(each)
        parts += map(_text, wording.variant_notes(each))
    if result.overall and not crosstable:
        parts += ["## Overall", _ranked(overall_table(result))]
    if result.disqualified:
        lines = [f"- {_text(f'{d.bot}, in {d.variant}: {d.reason}')}" for d in result.disqualified]
        parts += ["## Disqualified", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"


def _standings(result: VariantResult) -> list[str]:
    return [_ranked(standings_table(result)), wording.what_mean_is(result.variant)]


def _ranked(table: TextTable) -> str:
    return _table(table.headers, [[rank, _text(bot), *figures] for rank, bot, *figures in table.rows])


def _crosstable(result: VariantResult) -> list[str]:
    names = [standing.bot for standing in result.standings]

    def cell(bot: str, rival: str) -> str:
        lead = result.leads.get((bot, rival))
        return "" if lead is None else wording.lead_text(lead).replace("*", r"\*")

    rows = [[str(number), _text(bot), *(cell(bot, rival) for rival in names)] for number, bot in enumerate(names, 1)]
    return [
        _table(["#", "bot", *map(_text, names)], rows),
        _text(f"The row's lead over the column, in {result.variant.unit} a game. * marks a real difference."),
    ]


def _table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    align = ["left" if column == 1 else "right" for column in range(len(headers))]
    return tabulate(rows, headers, tablefmt="pipe", colalign=align, disable_numparse=True)


def _note(sentence: str) -> str:
    return f"> {_text(sentence.replace('`arena resume`', 'arena resume'))}"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
