"""Tables as rounded text, so that the terminal, Markdown and the web page show the same figures."""

from typing import NamedTuple

from arena.ranking.league import LeagueResult
from arena.ranking.standings import VariantResult
from arena.report import wording
from arena.report.summary import move_seconds, style_figures


class TextTable(NamedTuple):
    headers: list[str]
    rows: list[list[str]]
    """One for each bot, in the order of the standings. Names are as they were given."""


def standings_table(result: VariantResult) -> TextTable:
    variant = result.variant
    form, total_digits = f"z.{wording.decimals(result)}f", int(variant.rules.game == "points")
    rows = [
        [
            *(wording.rank_text(s), s.bot, format(s.mean, form)),
            "-" if s.low is None else f"{s.low:{form}} to {s.high:{form}}",
            *([] if s.luck is None else [f"{s.luck:+{form}}"]),
            *(f"{s.raw_total:.{total_digits}f}", f"{s.wins:.1f}", str(s.faults)),
        ]
        for s in result.standings
    ]
    luck = ["luck"] if variant.rank_by == "score" else []
    return TextTable(["rank", "bot", "mean", "95% interval", *luck, variant.currency, "wins", "faults"], rows)


def overall_table(result: LeagueResult) -> TextTable:
    rows = [[str(place.rank), place.bot, f"{place.mean_rank:.2f}"] for place in result.overall]
    return TextTable(["rank", "bot", "mean rank"], rows)


def style_table(result: VariantResult) -> TextTable:
    rules = result.variant.rules
    columns = {"bust_rate": ("bust", ".1%"), "exact_rate": ("7½", ".1%"), "mean_standing_total": ("stands", ".2f")}
    if rules.game == "bank":
        columns |= {"mean_bet": ("bet", ".1f"), "gain_as_bank": ("as bank", "+z.2f")}
    columns["gain_as_player"] = ("as player", "+z.2f")
    rows = []
    for standing in result.standings:
        totals = result.totals[standing.bot]
        figures, seconds = style_figures(totals.style, rules), move_seconds(totals)
        cells = ["-" if figures[key] is None else format(figures[key], form) for key, (_, form) in columns.items()]
        rows.append([standing.bot, *cells, "-" if seconds is None else f"{1000 * seconds:.3f}"])
    return TextTable(["bot", *(title for title, _ in columns.values()), "ms a move"], rows)
