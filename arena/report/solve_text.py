"""Best play in words and charts, for a terminal of 80 columns."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from arena.coach.chart import Chart
from arena.coach.solve import BestPlay
from arena.layout import grid, paragraph
from arena.report.chart_text import LEGEND, chart_lines, label
from arena.rules.cards import points_text

_TITLES = {"player": "The player", "bank": "The bank", "round": "In a round", "extra_play": "In an extra play"}
_NEAREST = {"wins": ("ranked by score", "--rule rank_by=score"), "seats": ("at two seats", "--rule seats=2")}


def render(play: BestPlay, title: str) -> str:
    if play.unsolved:
        return f"{paragraph(title)}\n\n{paragraph(no_best_play(play))}"
    is_points = play.bank_edge is None
    parts = [paragraph(title), paragraph(_points_summary(play) if is_points else " ".join(_bank_summary(play)))]
    if play.high_bets:
        rows = [["most bet, times in 100", *(f"{100 * chance:.0f}" for chance in play.high_bets.values())]]
        parts.append("== The bet ==\n" + grid(["face down", *map(label, play.high_bets)], rows, names=0))
    return "\n\n".join([*parts, charts_text(play.charts, play.rules), _thresholds(play)])


def no_best_play(play: BestPlay) -> str:
    return f"There is no best play to show. {why_unsolved(play.unsolved, play.rules)} {how_to_solve(play.unsolved)}"


def why_unsolved(reasons: Collection[str], rules: Mapping[str, Any]) -> str:
    currency = "chips" if rules["game"] == "bank" else "points"
    sentences = {
        "wins": f"This variant is ranked by wins. The solver plays for {currency}, and that can lose games.",
        "seats": f"This table has {rules['seats']} seats, and the solver knows the bank game only at two.",
    }
    return " ".join(sentences[reason] for reason in reasons)


def how_to_solve(reasons: Collection[str]) -> str:
    """The options that turn the variant into the nearest one that is solved."""
    games, options = zip(*(_NEAREST[reason] for reason in reasons), strict=True)
    return f"For the same rules {' and '.join(games)}, add {' '.join(options)}."


def charts_text(charts: Sequence[Chart], rules: Mapping[str, Any]) -> str:
    matta = " M: a total of 7 with the matta." if rules.get("matta", "none") != "none" else ""
    return "\n\n".join([*(_chart(chart) for chart in charts), paragraph(LEGEND + matta)])


def _points_summary(play: BestPlay) -> str:
    return (
        f"Best play scores {play.value:.6f} points a round, extra plays included. That is for a seat "
        "that looks at its own cards alone, and plays for its average score."
    )


def _bank_summary(play: BestPlay) -> Iterator[str]:
    assert play.value is not None
    stands_at = play.rules["bank_stands_at"]
    side = "bank" if play.value <= 0 else "player"
    if stands_at is None:
        yield f"With best play on both sides, the {side}'s edge is {abs(play.value):.3%} of the chips bet."
    else:
        yield f"Against best play, with a bank that stands at {points_text(stands_at)},"
        yield f"the {side}'s edge is {abs(play.value):.3%} of the chips bet."
    if play.mean_bet is not None:
        yield f"The player bets the least or the most, {play.mean_bet:,.1f} chips on average."
    if stands_at is None:
        yield f"The best rival would win {play.exploitability:.4%} of a bet a round from this strategy."
        yield "The solver's bank ignores the order of the face-up cards: a rival that used it would win"
        yield f"{play.exploitability_with_order:.3%}."


def _chart(chart: Chart) -> str:
    bet = "" if chart.bet is None else f", at a bet of {chart.bet:,}"
    known = {"player": " and face-down card", "bank": " and the player's face-up cards"}.get(chart.role, "")
    return "\n".join([f"== {_TITLES[chart.role]}{bet}: by total{known} ==", *chart_lines(chart)])


def _thresholds(play: BestPlay) -> str:
    if play.bank_edge is None:
        headers, form = ["points a round"], ".6f"
    elif play.rules["bank_stands_at"] is None:
        headers, form = ["against the bank above", "against the best reply"], "+.3%"
    else:
        headers, form = ["gain per chip bet"], "+.3%"
    rows = [
        [points_text(row.stand_at), *(f"{x:{form}}" for x in (row.value, row.worst_value) if x is not None)]
        for row in play.thresholds
    ]
    return "== Standing at a fixed total ==\n" + grid(["stands at", *headers], rows, names=0)
