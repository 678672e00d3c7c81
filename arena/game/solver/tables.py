"""Best play as a small JSON file, in the form that bots/nash reads.

A table has a row for each thing that a seat can know beside its own hand. A row is the total to stand at,
and the exceptions: the chance of hitting with particular hands. Cards are written in sorted order as
`1` to `7`, `F` for a figure and `M` for the matta. A 7½ that is turned up has no row: the bank can only draw.

Where it pays to bet more than the least, `bet` has the chance of betting the most, by first card or for none.
If the bet follows the first card, play after the higher bet has rows of its own.
"""

import json
from functools import lru_cache

import numpy as np

from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.hands import SEVEN_AND_A_HALF
from arena.game.rules.options import DECLARED, OPTIONS, Rules, later_options
from arena.game.solver.equilibrium import Solution, solve_bank
from arena.game.solver.hands import LiveHands
from arena.game.solver.lattice import EMPTY, Kinds
from arena.game.solver.points import PointsRound

Row = tuple[float, dict[str, float]]
StrategyTable = dict[str, dict[str, Row] | dict[str, float]]
_LETTERS = "F1234567M"
_RARE = 3e-6
"""An exception is left out if no rival can bring it about more often than this."""


def table_name(rules: Rules) -> str:
    """The file in which nash looks for these rules. Rules that share a name share a table."""
    later = "".join(
        (DECLARED[name].table_suffix or f"-{name}-{{}}").format(value).lower()
        for name, value in later_options(rules).items()
        if DECLARED[name].changes_play and name in OPTIONS[rules.game]
    )
    if not rules.facts.has_bank:
        return f"points-{rules.exact_points:g}-{rules.extra_play}{later}.json"
    reale = f"{rules.reale_pays}{'w' if rules.reale_wins_ties else ''}"
    bank = "free" if rules.bank_stands_at is None else f"{rules.bank_stands_at:g}"
    bets = f"-bets-{rules.min_bet}-{min(rules.max_bet, rules.chips)}" if rules.bet_after_first_card else ""
    return f"bank-{rules.matta}-{rules.ties}-{reale}-{bank}{later}{bets}.json"


@lru_cache(maxsize=64)
def table_text(rules: Rules) -> str:
    """The table as JSON, a row to a line."""
    table = _bank_table(rules) if rules.facts.has_bank else _points_table(rules)
    parts = []
    for role, rows in table.items():
        lines = [f'"{known}":{json.dumps(row, separators=(",", ":"))}' for known, row in rows.items()]
        parts.append(f'"{role}":{{\n' + ",\n".join(lines) + "}")
    return "{" + ",\n".join(parts) + "}\n"


def _points_table(rules: Rules) -> StrategyTable:
    game = PointsRound(rules)
    best, hands = game.best(), np.arange(len(game.chances))
    plays = {"round": best.draws, "extra": best.extra_draws}
    return {
        "points": {
            name: _row(game.hands, hands, draws, game.turn.reach(draws) * game.chances) for name, draws in plays.items()
        }
    }


def _bank_table(rules: Rules) -> StrategyTable:
    solution = solve_bank(rules)
    game, table = solution.game, StrategyTable()
    firsts = np.flatnonzero(game.hands.supply).tolist()
    if len(game.bets) > 1:
        table["bet"] = {
            _LETTERS[first]: _plain(round(1 - float(solution.player.stakes[0, first]), 3)) for first in firsts
        }
    elif solution.value > 0:
        table["bet"] = {"": 1.0}
    for level, suffix in enumerate(["", "_high"][: len(game.bets)]):
        draws = solution.player.draws[:, level]
        met = game.player_turn.reach(solution.player.draws)[:, level] * game.chances[game.shown.hands]
        table[f"player{suffix}"] = {
            _LETTERS[first]: _row(game.hands, game.shown.hands[:, first], draws[:, first], met[:, first])
            for first in firsts
        }
        if rules.bank_stands_at is None:
            table[f"bank{suffix}"] = _banks_rows(solution, level)
    return table


def _banks_rows(solution: Solution, level: int) -> dict[str, Row]:
    game = solution.game
    any_player = game.player_turn.reach(game.player_standing_at(7.5).draws)
    met = (game.bank_turn.reach(solution.bank) * game.bank_chances(any_player))[:, level]
    return {
        _spell(cards): _row(game.hands, np.arange(len(met)), solution.bank[:, level, shown], met[:, shown])
        for shown, cards in enumerate(game.shown.lattice.cards)
    }


def _row(live: LiveHands, hands: Ints, draws: Floats, met: Floats) -> Row:
    """The row for `hands`, which are drawn to with chance `draws` and come about with chance `met`."""
    choices = (hands != EMPTY) & live.has_choice[hands]
    hands, draws, met = hands[choices], draws[choices].round(2), met[choices]
    matters = (met > _RARE) | (live.sizes[hands] == 1)

    def misfit(stand_at: int) -> tuple[int, float]:
        errors = np.abs(draws - (live.totals[hands] < stand_at))
        return int(np.count_nonzero(errors[matters])), float(f"{(errors * met).sum():.3g}")

    stand_at = min(range(SEVEN_AND_A_HALF, 0, -1), key=misfit)
    odd = matters & (draws != (live.totals[hands] < stand_at))
    exceptions = {
        _spell(live.lattice.cards[hand]): _plain(chance)
        for hand, chance in zip(hands[odd].tolist(), draws[odd].tolist(), strict=True)
    }
    return _plain(stand_at / 2), exceptions


def _spell(cards: Kinds) -> str:
    return "".join(sorted(_LETTERS[kind] for kind in cards))


def _plain(number: float) -> float:
    return int(number) if number.is_integer() else number
