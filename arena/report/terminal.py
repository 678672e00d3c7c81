"""The tables of a run, for a terminal of 80 columns."""

from pathlib import Path

from wcwidth import wcswidth

from arena.layout import GAP, WIDTH, grid, paragraph
from arena.ranking.league import LeagueResult
from arena.ranking.standings import VariantResult
from arena.report import wording
from arena.report.figures import overall_table, standings_table, style_table
from arena.store.logs import faults_file
from arena.text import printable


def render(result: LeagueResult, folder: Path) -> str:
    parts = [part for variant in result.variants for part in _variant(variant)]
    if result.overall:
        parts.append("== Overall ==\n" + grid(*overall_table(result)))
    if result.disqualified:
        lines = [paragraph(f"{d.bot}, in {d.variant}: {d.reason}", "  ") for d in result.disqualified]
        parts.append("\n".join(["== Disqualified ==", *lines]))
    at_fault = {s.bot for variant in result.variants for s in variant.standings if s.faults}
    files = [faults_file(bot) for bot in sorted(at_fault | {d.bot for d in result.disqualified})]
    if files := [file for file in files if (folder / file).exists()]:
        lines = [
            f"Faults and what the bots printed are in {printable(str(folder))}:",
            *(f"  {f}" for f in files),
        ]
        parts.append("\n".join(lines))
    return "\n\n".join([*parts, *map(paragraph, wording.league_notes(result))])


def _variant(result: VariantResult) -> list[str]:
    variant = result.variant
    heading = [paragraph(f"== {variant.name} =="), paragraph(wording.describe_play(result))]
    notes = [paragraph(note) for note in wording.variant_notes(result)]
    if not result.standings:
        return ["\n".join([*heading, *notes])]
    explained = paragraph(wording.what_mean_is(variant))
    return [
        "\n".join([*heading, "", grid(*standings_table(result)), "", explained, *notes]),
        _crosstable(result),
        f"How they play, on average over their hands:\n{grid(*style_table(result), names=0)}",
    ]


def _crosstable(result: VariantResult) -> str:
    """Columns go by the rows' numbers, in as many panels as it takes."""
    names = [standing.bot for standing in result.standings]

    def cell(bot: str, rival: str) -> str:
        lead = result.leads.get((bot, rival))
        return "." if lead is None else wording.lead_text(lead)

    cells = [[cell(bot, rival) for rival in names] for bot in names]
    widths = [GAP + max(2, *map(len, column)) for column in zip(*cells, strict=True)]
    room = WIDTH - len(str(len(names))) - GAP - min(16, max(3, *(wcswidth(printable(name)) for name in names)))
    panels, start = [], 0
    for end in range(1, len(names) + 1):
        if end == len(names) or sum(widths[start : end + 1]) > room:
            rows = [[str(number + 1), bot, *cells[number][start:end]] for number, bot in enumerate(names)]
            panels.append(grid(["#", "bot", *(str(number + 1) for number in range(start, end))], rows))
            start = end
    return "Head to head: the row's lead over the column. * marks a real difference.\n" + "\n\n".join(panels)
