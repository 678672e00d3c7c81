"""The tables of a run, for a terminal of 80 columns."""

from pathlib import Path

from wcwidth import wcswidth

from arena.layout import GAP, WIDTH, grid, paragraph
from arena.ranking.league import LeagueResult
from arena.ranking.standings import VariantResult
from arena.report import wording
from arena.report.summary import move_seconds, style_figures
from arena.store.logs import faults_file
from arena.text import count, printable


def render(result: LeagueResult, folder: Path) -> str:
    parts = [part for variant in result.variants for part in _variant(variant)]
    if result.overall:
        rows = [[str(place.rank), place.bot, f"{place.mean_rank:.2f}"] for place in result.overall]
        parts.append("== Overall ==\n" + grid(["rank", "bot", "mean rank"], rows))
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
    size = f"{count(len(result.plan.table_ids), 'table')} of {count(variant.deals, 'deal')}"
    heading = [paragraph(f"== {variant.name} =="), paragraph(f"{wording.describe_variant(variant)}; {size}")]
    notes = [paragraph(note) for note in wording.variant_notes(result)]
    if not result.standings:
        return ["\n".join([*heading, *notes])]
    explained = paragraph(wording.what_mean_is(variant))
    return [
        "\n".join([*heading, "", _standings(result), "", explained, *notes]),
        _crosstable(result),
        _style(result),
    ]


def _standings(result: VariantResult) -> str:
    digits, by_score = wording.decimals(result), result.variant.rank_by == "score"
    total_digits = int(result.variant.rules.game == "points")
    rows = [
        [
            *(wording.rank_text(s), s.bot, f"{s.mean:z.{digits}f}"),
            "-" if s.low is None else f"{s.low:z.{digits}f} to {s.high:z.{digits}f}",
            *([f"{s.luck:+z.{digits}f}"] if by_score else []),
            *(f"{s.raw_total:.{total_digits}f}", f"{s.wins:.1f}", str(s.faults)),
        ]
        for s in result.standings
    ]
    luck = ["luck"] if by_score else []
    return grid(["rank", "bot", "mean", "95% interval", *luck, result.variant.currency, "wins", "faults"], rows)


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


def _style(result: VariantResult) -> str:
    rules = result.variant.rules
    columns = {
        "bust_rate": ("bust", ".1%"),
        "exact_rate": ("7½", ".1%"),
        "mean_standing_total": ("stands", ".2f"),
    }
    if rules.game == "bank":
        columns |= {"mean_bet": ("bet", ".1f"), "gain_as_bank": ("as bank", "+z.2f")}
    columns["gain_as_player"] = ("as player", "+z.2f")
    rows = []
    for standing in result.standings:
        totals = result.totals[standing.bot]
        figures, seconds = style_figures(totals.style, rules), move_seconds(totals)
        cells = ["-" if figures[key] is None else format(figures[key], form) for key, (_, form) in columns.items()]
        rows.append([standing.bot, *cells, "-" if seconds is None else f"{1000 * seconds:.3f}"])
    table = grid(["bot", *(title for title, _ in columns.values()), "ms a move"], rows, names=0)
    return f"How they play, on average over their hands:\n{table}"
