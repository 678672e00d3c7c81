"""The tables of a run, for a terminal of 80 columns and as Markdown."""

from pathlib import Path

from wcwidth import wcswidth

from arena.game.wording import unit_name
from arena.language import retell, tr, trc, trn
from arena.league.model import Disqualification
from arena.league.ranking.summary import LeagueSummary, VariantSummary
from arena.league.report import wording
from arena.league.report.columns import details_table, overall_table, standings_table, style_table
from arena.league.store import faults_file
from arena.tables import GAP, WIDTH, escaped, grid, paragraph, pipe_table, ranked_table, section
from arena.text import printable

_MOST_WARNINGS = 3


def terminal_text(result: LeagueSummary, folder: Path, *, details: bool) -> str:
    """Each variant's standings, and then the overall table. How to read them is said once."""
    parts, said = [], set[str]()
    for variant in result.variants:
        parts.append(_variant(variant, said, details=details))
        if details and variant.standings:
            parts.append(f"{paragraph(wording.how_to_read_details(variant))}\n{grid(*details_table(variant), names=0)}")
            if not result.gauntlet:
                parts.append(_crosstable(variant))
            parts.append(
                tr("How they play, on average over their hands:") + "\n" + grid(*style_table(variant), names=0)
            )
    if result.overall and len(result.variants) > 1:
        parts += [section(tr("Overall"), grid(*overall_table(result))), paragraph(wording.how_to_read_overall(result))]
    if details:
        rows = [[bot, code[:16]] for bot, code in result.code_hashes.items()]
        headers = [trc("column", "bot"), tr("SHA-256, in part")]
        parts.append(section(tr("The code that played"), grid(headers, rows, names=0)))
    if result.disqualified:
        lines = [paragraph(_why_out(out), "  ") for out in result.disqualified]
        parts.append(section(trc("heading", "Disqualified"), *lines))
    at_fault = {s.bot for variant in result.variants for s in variant.standings if s.faults}
    files = [faults_file(bot) for bot in sorted(at_fault | {d.bot for d in result.disqualified})]
    if files := [file for file in files if (folder / file).exists()]:
        lines = [
            tr("Faults and what the bots printed are in {folder}:", folder=printable(str(folder))),
            *(f"  {f}" for f in files),
        ]
        parts.append("\n".join(lines))
    if result.sandbox == "full":
        parts.append(tr("The bots played in the full sandbox."))
    return "\n\n".join([*parts, *map(paragraph, wording.league_notes(result))])


def markdown_text(result: LeagueSummary, *, crosstable: bool) -> str:
    parts = [f"# {escaped(result.name)}", *map(_note, wording.league_notes(result))]
    for each in result.variants:
        parts += [f"## {escaped(each.variant.name)}", wording.describe_play(each)]
        if each.standings:
            parts += _markdown_crosstable(each) if crosstable else _markdown_standings(each)
        parts += map(escaped, wording.variant_notes(each))
        parts += [_note(warning) for warning in _warnings(each)]
    if result.overall and not crosstable:
        parts += ["## " + tr("Overall"), ranked_table(overall_table(result)), wording.how_to_read_overall(result)]
    if result.disqualified:
        lines = [f"- {escaped(_why_out(out))}" for out in result.disqualified]
        parts += ["## " + trc("heading", "Disqualified"), "\n".join(lines)]
    return "\n\n".join(parts) + "\n"


def _why_out(out: Disqualification) -> str:
    return tr("{bot}, in {variant}: {why}", bot=out.bot, variant=out.variant, why=retell(out.reason))


def _warnings(result: VariantSummary) -> list[str]:
    return [tr("Warning: {message}", message=message) for message in wording.warning_messages(result)]


def _variant(result: VariantSummary, said: set[str], *, details: bool) -> str:
    heading = [section(result.variant.name), paragraph(wording.describe_play(result))]
    if not result.standings:
        return "\n".join([*heading, *map(paragraph, wording.variant_notes(result))])
    notes = [note for note in (*wording.how_to_read(result), *wording.variant_notes(result)) if note not in said]
    said.update(wording.how_to_read(result))
    warnings = _warnings(result)
    if not details and (more := len(warnings) - _MOST_WARNINGS) > 1:
        warnings[_MOST_WARNINGS:] = [
            trn(
                "--details and the report have {n:,} more warning.",
                "--details and the report have {n:,} more warnings.",
                more,
            )
        ]
    below = [*map(paragraph, notes), *(paragraph(warning, "  ") for warning in warnings)]
    return "\n".join([*heading, "", grid(*standings_table(result)), *(["", *below] if below else [])])


def _crosstable(result: VariantSummary) -> str:
    """Columns go by the rows' numbers, in as many panels as it takes."""
    names = [standing.bot for standing in result.standings]

    def cell(bot: str, rival: str) -> str:
        lead = result.lead(bot, rival)
        return "." if lead is None else wording.lead_text(lead)

    cells = [[cell(bot, rival) for rival in names] for bot in names]
    widths = [GAP + max(2, *map(len, column)) for column in zip(*cells, strict=True)]
    room = WIDTH - len(str(len(names))) - GAP - min(16, max(3, *(wcswidth(printable(name)) for name in names)))
    panels, start = [], 0
    for end in range(1, len(names) + 1):
        if end == len(names) or sum(widths[start : end + 1]) > room:
            rows = [[str(number + 1), bot, *cells[number][start:end]] for number, bot in enumerate(names)]
            panels.append(grid(["#", trc("column", "bot"), *(str(number + 1) for number in range(start, end))], rows))
            start = end
    heading = paragraph(tr("Head to head: the row's lead over the column. * marks a real difference."))
    return heading + "\n" + "\n\n".join(panels)


def _markdown_standings(result: VariantSummary) -> list[str]:
    return [ranked_table(standings_table(result)), escaped(" ".join(wording.how_to_read(result)))]


def _markdown_crosstable(result: VariantSummary) -> list[str]:
    names = [standing.bot for standing in result.standings]
    unit = unit_name(result.variant.unit)
    rivals = names if result.gauntlet is None else [result.gauntlet]

    def cell(bot: str, rival: str) -> str:
        lead = result.lead(bot, rival)
        return "" if lead is None else wording.lead_text(lead).replace("*", r"\*")

    rows = [[str(number), escaped(bot), *(cell(bot, rival) for rival in rivals)] for number, bot in enumerate(names, 1)]
    return [
        pipe_table(["#", trc("column", "bot"), *map(escaped, rivals)], rows),
        escaped(tr("The row's lead over the column, in {unit} a game. * marks a real difference.", unit=unit)),
    ]


def _note(sentence: str) -> str:
    return f"> {escaped(sentence.replace('`arena resume`', 'arena resume'))}"
