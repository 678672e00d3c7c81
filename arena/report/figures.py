"""Tables as rounded text, so that the terminal, Markdown and the web page show the same figures."""

from collections.abc import Callable
from typing import NamedTuple

from arena.ranking.league import LeagueResult
from arena.ranking.standings import Standing, VariantResult
from arena.report import wording
from arena.report.summary import move_seconds, style_figures

_Columns = dict[str, Callable[[Standing], str]]


class TextTable(NamedTuple):
    headers: list[str]
    rows: list[list[str]]
    """One for each bot, in the order of the standings. Names are as they were given."""


def standings_table(result: VariantResult) -> TextTable:
    """The rank, the bot, the figure that leads and its interval, and then only what else sets or explains the order."""
    form = f"z.{wording.decimals(result)}f"

    def lead(standing: Standing) -> str:
        found = result.leads.get((result.gauntlet or "", standing.bot))
        return "-" if found is None else wording.lead_text(found)

    columns: _Columns = {"rank": wording.rank_text, "bot": lambda s: s.bot}
    if result.is_by_rating:
        columns |= {"rating": lambda s: wording.percent(s.rating), "95% interval": wording.rating_interval}
        columns[f"{result.variant.unit} a game"] = lambda s: format(s.mean, form)
    else:
        columns |= _mean_columns(form)
    if result.gauntlet is not None:
        columns["lead"] = lead
    elif result.ranking == "head_to_head":
        columns["record"] = _record
    if any(standing.faults for standing in result.standings):
        columns["faults"] = lambda s: str(s.faults)
    return _table(columns, result)


def details_table(result: VariantResult) -> TextTable:
    """The figures that the standings leave out, and what each bot really won."""
    form, total_digits = f"z.{wording.decimals(result)}f", int(result.variant.rules.game == "points")
    columns: _Columns = {"bot": lambda s: s.bot}
    if result.is_by_rating:
        columns |= _mean_columns(form) | {"record": _record}
    if result.is_adjusted:
        columns["luck"] = lambda s: f"{s.luck:+{form}}"
    columns[result.variant.currency] = lambda s: f"{s.raw_total:.{total_digits}f}"
    columns["wins"] = lambda s: f"{s.wins:.1f}"
    return _table(columns, result)


def overall_table(result: LeagueResult) -> TextTable:
    """A mean rank is shown as its range, since within that the games give no order."""
    if result.is_by_rating:
        rows = [
            [wording.rank_text(place), place.bot, wording.percent(place.rating), wording.rating_interval(place)]
            for place in result.overall
        ]
        return TextTable(["rank", "bot", "rating", "95% interval"], rows)
    rows = [
        [wording.rank_text(place), place.bot, " to ".join(dict.fromkeys(f"{end:.1f}" for end in place.mean_rank_range))]
        for place in result.overall
    ]
    return TextTable(["rank", "bot", "mean rank"], rows)


def _mean_columns(form: str) -> _Columns:
    return {
        "mean": lambda s: format(s.mean, form),
        "95% interval": lambda s: "-" if s.low is None else f"{s.low:{form}} to {s.high:{form}}",
    }


def _record(standing: Standing) -> str:
    return f"{standing.beats}–{standing.beaten_by}"


def _table(columns: _Columns, result: VariantResult) -> TextTable:
    return TextTable([*columns], [[cell(standing) for cell in columns.values()] for standing in result.standings])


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
