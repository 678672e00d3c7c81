"""Tables as rounded text, so that the terminal, Markdown and the web page show the same figures."""

from collections.abc import Callable
from typing import NamedTuple

from arena.ranking.league import LeagueResult
from arena.ranking.standings import Standing, VariantResult
from arena.report import wording
from arena.report.summary import move_seconds, style_figures


class TextTable(NamedTuple):
    headers: list[str]
    rows: list[list[str]]
    """One for each bot, in the order of the standings. Names are as they were given."""

    def without(self, header: str) -> "TextTable":
        kept = [column for column, name in enumerate(self.headers) if name != header]
        return TextTable([self.headers[column] for column in kept], [[row[c] for c in kept] for row in self.rows])


def standings_table(result: VariantResult) -> TextTable:
    """The first three columns are the rank, the bot and its mean."""
    variant = result.variant
    form, total_digits = f"z.{wording.decimals(result)}f", int(variant.rules.game == "points")

    def lead(standing: Standing) -> str:
        found = result.leads.get((result.gauntlet or "", standing.bot))
        return "-" if found is None else wording.lead_text(found)

    columns: dict[str, Callable[[Standing], str]] = {
        "rank": wording.rank_text,
        "bot": lambda s: s.bot,
        "mean": lambda s: format(s.mean, form),
        "95% interval": lambda s: "-" if s.low is None else f"{s.low:{form}} to {s.high:{form}}",
    }
    if result.gauntlet is not None:
        columns["lead"] = lead
    elif result.ranking == "head_to_head":
        columns["record"] = lambda s: f"{s.beats}–{s.beaten_by}"
    if result.is_adjusted:
        columns["luck"] = lambda s: f"{s.luck:+{form}}"
    columns[variant.currency] = lambda s: f"{s.raw_total:.{total_digits}f}"
    columns |= {"wins": lambda s: f"{s.wins:.1f}", "faults": lambda s: str(s.faults)}
    return TextTable([*columns], [[cell(standing) for cell in columns.values()] for standing in result.standings])


def overall_table(result: LeagueResult) -> TextTable:
    """A mean rank is shown as its range, since within that the games give no order."""
    rows = [
        [wording.rank_text(place), place.bot, " to ".join(dict.fromkeys(f"{end:.1f}" for end in place.mean_rank_range))]
        for place in result.overall
    ]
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
