"""The tables of a run, for a terminal of 80 columns."""

from pathlib import Path

from wcwidth import wcswidth

from arena.layout import GAP, WIDTH, grid, paragraph
from arena.ranking.league import LeagueResult
from arena.ranking.standings import VariantResult
from arena.report import wording
from arena.report.figures import details_table, overall_table, standings_table, style_table
from arena.report.warnings import warnings_of
from arena.store.logs import faults_file
from arena.text import printable

_MOST_WARNINGS = 3


def render(result: LeagueResult, folder: Path, details: bool = False) -> str:
    """Each variant's standings, and then the overall table. How to read them is said once."""
    parts, said = [], set[str]()
    for variant in result.variants:
        parts.append(_variant(variant, said, details))
        if details and variant.standings:
            parts.append(f"{paragraph(wording.how_to_read_details(variant))}\n{grid(*details_table(variant), names=0)}")
            parts += [] if result.gauntlet else [_crosstable(variant)]
            parts.append(f"How they play, on average over their hands:\n{grid(*style_table(variant), names=0)}")
    if result.overall and len(result.variants) > 1:
        parts += [f"== Overall ==\n{grid(*overall_table(result))}", paragraph(wording.how_to_read_overall(result))]
    if details:
        rows = [[bot, code[:16]] for bot, code in result.code_hashes.items()]
        parts.append(f"== The code that played ==\n{grid(['bot', 'SHA-256, in part'], rows, names=0)}")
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
    if result.sandbox == "full":
        parts.append(wording.FULL_SANDBOX)
    return "\n\n".join([*parts, *map(paragraph, wording.league_notes(result))])


def _variant(result: VariantResult, said: set[str], details: bool) -> str:
    heading = [paragraph(f"== {result.variant.name} =="), paragraph(wording.describe_play(result))]
    if not result.standings:
        return "\n".join([*heading, *map(paragraph, wording.variant_notes(result))])
    notes = [note for note in (*wording.how_to_read(result), *wording.variant_notes(result)) if note not in said]
    said.update(wording.how_to_read(result))
    warnings = [f"Warning: {warning.message}" for warning in warnings_of(result)]
    if not details and (more := len(warnings) - _MOST_WARNINGS) > 1:
        warnings[_MOST_WARNINGS:] = [f"--details and the report have {more:,} more warnings."]
    below = [*map(paragraph, notes), *(paragraph(warning, "  ") for warning in warnings)]
    return "\n".join([*heading, "", grid(*standings_table(result)), *(["", *below] if below else [])])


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
