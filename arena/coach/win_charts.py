"""Best play for the win, as a player would want it on a card: a row for the lead, a column for the rounds left."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

import numpy as np
from msgspec import Struct

from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.cards import points_text
from arena.game.rules.hands import SEVEN_AND_A_HALF
from arena.game.rules.options import Rules
from arena.game.solver.lattice import KIND_HALVES, Kinds
from arena.game.solver.wins import Chances, best_play, best_reply_wins
from arena.game.wording import amount_text
from arena.language import tr, tr_later, trc, trn
from arena.tables import WIDTH, TextTable, section

_LEADS_IN_LIMITS = (0.2, 0.5, 1, 1.5, 2, 3, 4)
_LEADS_IN_PRIZES = (0.1, 0.2, 0.4, 0.6, 1, 1.5, 2)
_ROUNDS_LEFT = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20)
_AS_GOOD = 0.002
"""The chart gives the least bet that comes this close to the best, so that near ties do not hide the pattern."""
_DECIDED = 0.001
_SHADES = " ░▒▓█"


class WinChart(Struct):
    shows: Literal["chance", "bet", "stands_at"]
    role: Literal["player", "bank", "first", "dealer"]
    rows: dict[str, list[float | None]]
    """By lead, a figure for each of `rounds_left`. None where there is no bet, or the round changes nothing."""
    face_down: float | None = None
    """The card that it is for, where bets follow the first card."""


class WholeGame(Struct):
    """Chances are shares of games, and a shared win counts a half."""

    method: Literal["exact", "equilibria", "unread_bets", "totals"]
    is_coarse: bool
    """Whether some leads or bets were left out, and interpolated."""
    first_wins: float
    """The chance of the seat that plays first in the first round."""
    best_reply_wins: float | None
    """What a rival that knew this strategy would win. 0.5 is perfect."""
    rounds_left: list[int]
    charts: list[WinChart]


def whole_game(rules: Rules) -> WholeGame:
    best, has_bank = best_play(rules), rules.facts.has_bank
    left = [n for n in (*_ROUNDS_LEFT, rules.rounds) if n <= rules.rounds]
    rounds_left = sorted(set(range(1, rules.rounds + 1) if rules.rounds <= len(_ROUNDS_LEFT) + 1 else left))[::-1]
    if has_bank:
        ahead = {2 * round(share * min(rules.max_bet, rules.chips) / 2) for share in _LEADS_IN_LIMITS}
    else:
        ahead = {round(share * rules.exact_points) for share in _LEADS_IN_PRIZES}
    leads = sorted({0, *ahead, *(-lead for lead in ahead)}, reverse=True)

    def rows(cell: Callable[[int, float], float | None]) -> dict[str, list[float | None]]:
        return {str(lead): [cell(rules.rounds + 1 - n, lead) for n in rounds_left] for lead in leads}

    first: Literal["player", "first"] = "player" if has_bank else "first"
    charts = [WinChart("chance", first, rows(lambda round, lead: best.at(round, lead, is_dealer=False)))]
    if has_bank and rules.max_bet > rules.min_bet:
        for card in (3, 7) if rules.bet_after_first_card else (None,):
            kinds = () if card is None else (KIND_HALVES.index(2 * card),)
            charts.append(WinChart("bet", first, rows(partial(_bet, best, kinds)), card))
    charts.append(WinChart("stands_at", first, rows(partial(_stands_at, best, False))))
    if rules.bank_stands_at is None:
        charts.append(WinChart("stands_at", "bank" if has_bank else "dealer", rows(partial(_stands_at, best, True))))
    is_rough = rules.bet_after_first_card and rules.max_bet > rules.min_bet
    return WholeGame(
        method="exact" if not best.error else "totals" if not has_bank else "unread_bets" if is_rough else "equilibria",
        is_coarse=not best.has_every_lead,
        first_wins=best.at(1, 0, is_dealer=False),
        best_reply_wins=best_reply_wins(rules) if has_bank and best.error and not is_rough else None,
        rounds_left=rounds_left,
        charts=charts,
    )


def _bet(best: Chances, kinds: Kinds, round: int, lead: float) -> float | None:
    options = best.bet_options(round, lead, kinds)
    if options is None or not _DECIDED < options.values[options.best] < 1 - _DECIDED:
        return None
    slack = min(_AS_GOOD, (max(options.values.values()) - min(options.values.values())) / 10)
    return min(int(bet) for bet in options.values if options.cost(bet) <= slack)


def _stands_at(best: Chances, is_dealer: bool, round: int, lead: float) -> float | None:
    """The total that comes nearest to best play. The dealer's is against a rival that took no card."""
    game, plan, bet = best.game, best.rival, 0
    if best.rules.facts.has_bank:
        if (options := best.bet_options(round, -lead if is_dealer else lead, ())) is None:
            return None
        bet = int(options.best)
    if np.ptp(best.worth(round, is_dealer, lead, bet)) < _DECIDED:
        return None
    hands: Ints
    if is_dealer:
        draws = game.as_second(plan.second[plan.way("second", round, lead, bet)])[:, :1]
        hands, reach = np.arange(len(draws))[:, None], game.second_turn.reach(draws)
    else:
        draws = game.as_first(plan.first[plan.way("first", round, lead, bet)])
        hands, reach = game.shown.hands, game.first_turn.reach(draws)
    met: Floats = reach * (game.chances * game.hands.has_choice)[hands]
    misfits = [(met * np.abs(draws - (game.hands.totals[hands] < t))).sum() for t in range(1, SEVEN_AND_A_HALF + 1)]
    return (int(np.argmin(misfits)) + 1) / 2


# The wording

_TITLES = {
    ("chance", "player"): tr_later("Your chance of winning, in 100, when you are about to bet"),
    ("chance", "first"): tr_later("Your chance of winning, in 100, when you play first"),
    ("bet", "player"): tr_later("What to bet"),
    ("stands_at", "player"): tr_later("Where the player stands, after the best bet"),
    ("stands_at", "bank"): tr_later("Where the bank stands, against a player who took no card"),
    ("stands_at", "first"): tr_later("Where to stand when you play first"),
    ("stands_at", "dealer"): tr_later("Where to stand as dealer, against a rival that took no card"),
}
_METHODS = {
    "exact": tr_later("The chances and the bets are exact, to the digits shown."),
    "equilibria": tr_later(
        "The chances are close, not exact: in each round, the solver picks one of a few strategies."
    ),
    "unread_bets": tr_later(
        "The chances are rough, not exact: the solver's bank does not guess the player's card from the bet."
    ),
    "totals": tr_later(
        "The chances are close, not exact: the solver tells hands apart by their totals, and counts no cards."
    ),
}


def summary(whole: WholeGame, has_bank: bool) -> Iterator[str]:
    share = 1 - whole.first_wins
    if has_bank:
        yield tr(
            "With best play on both sides, the seat that is the bank first wins {share:.1%} of games.", share=share
        )
    else:
        yield tr("With best play on both sides, the seat that deals first wins {share:.1%} of games.", share=share)
    if whole.method != "exact" or not whole.is_coarse:
        yield tr(_METHODS[whole.method])
    if whole.is_coarse:
        yield tr(
            "These rules have too many leads or bets to try them all, so some figures are interpolated, not exact."
        )
    if whole.best_reply_wins is not None:
        yield tr(
            "A rival that knew this strategy would win {share:.2%} of games. Against a perfect one, it would win half.",
            share=whole.best_reply_wins,
        )


def legend(has_bank: bool) -> str:
    common = tr(
        "Your lead is your score minus your rival's, and the rounds left include this one. Darker is higher. "
        "A dot means that the choice hardly matters, or that the player cannot bet. "
        "Where a chart gives a total, hit below it: no other total comes nearer to best play."
    )
    if not has_bank:
        return common
    bets = tr("Each bet is the smallest whose chance of winning is within {gap:.1%} of the best.", gap=_AS_GOOD)
    return f"{common} {bets}"


def title(chart: WinChart) -> str:
    if chart.face_down is not None:
        return tr("What to bet with a {card} face down", card=points_text(chart.face_down))
    return tr(_TITLES[chart.shows, chart.role])


def text_table(whole: WholeGame, chart: WinChart) -> TextTable:
    rows = [[_lead(lead), *(_figure(chart, cell) for cell in row)] for lead, row in chart.rows.items()]
    left = [trn("{n:,} round left", "{n:,} rounds left", n) for n in whole.rounds_left]
    return TextTable([trc("column", "your lead"), *left], rows)


def picture(whole: WholeGame, chart: WinChart) -> str:
    """Each figure has a shade beside it, so that the pattern shows at a glance."""
    figures = [cell for row in chart.rows.values() for cell in row if cell is not None] or [0]
    low, high = {"chance": (0, 1), "stands_at": (2, 7.5)}.get(chart.shows, (min(figures), max(figures)))
    digits = max(3, *(len(_figure(chart, cell)) for cell in figures))
    corner = trc("column", "your lead")
    first = max(map(len, [corner, *map(_lead, chart.rows)]))
    shown = slice(-((WIDTH - first) // (digits + 3)), None)  # Huge bets leave room for only the last rounds.

    def shaded(cell: float | None) -> str:
        share = 0 if cell is None or high == low else max(0, cell - low) / (high - low)
        return f" {_figure(chart, cell):>{digits}}" + 2 * _SHADES[round(share * (len(_SHADES) - 1))]

    lines = [
        " " * (first + 1) + trc("column", "rounds left"),
        f"{corner:>{first}}" + "".join(f" {n:>{digits}}  " for n in whole.rounds_left[shown]),
        *(f"{_lead(lead):>{first}}" + "".join(map(shaded, row[shown])) for lead, row in chart.rows.items()),
    ]
    return section(title(chart), *(line.rstrip() for line in lines))


def _lead(lead: str) -> str:
    return amount_text(int(lead), signed=lead != "0")


def _figure(chart: WinChart, cell: float | None) -> str:
    if cell is None:
        return "·"
    return {"chance": f"{100 * cell:.0f}", "bet": f"{cell:.0f}", "stands_at": points_text(cell)}[chart.shows]
