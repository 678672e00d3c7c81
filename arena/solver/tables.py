"""Best play at level bets as a small JSON file, in the form that bots/nash reads.

A table has a row for each thing that a seat can know beside its own hand. A row is the total to stand at,
and the exceptions: the chance of hitting with particular hands. Cards are written in sorted order as
`1` to `7`, `F` for a figure and `M` for the matta. A 7½ that is turned up has no row: the bank can only draw.
"""

import json
from dataclasses import replace

import numpy as np

from arena.rules.arrays import Floats, Ints
from arena.rules.hands import SEVEN_AND_A_HALF
from arena.rules.options import Rules
from arena.solver.graph import EMPTY
from arena.solver.live import LiveHands
from arena.solver.points import PointsRound
from arena.solver.solution import solve_bank
from arena.solver.turn import Kinds

Row = tuple[float, dict[str, float]]
StrategyTable = dict[str, dict[str, Row]]

_LETTERS = "F1234567M"
_RARE = 3e-6
"""An exception is left out if no rival can bring it about more often than this."""


def table_name(rules: Rules) -> str:
    if rules.game == "points":
        return f"points-{rules.exact_points:g}-{rules.extra_play}.json"
    reale = f"{rules.reale_pays}{'w' if rules.reale_wins_ties else ''}"
    bank = "free" if rules.bank_stands_at is None else f"{rules.bank_stands_at:g}"
    exact = f"-exact-{rules.exact_pays}" * (rules.exact_pays > 1) + "-shown" * rules.show_exact
    return f"bank-{rules.matta}-{rules.ties}-{reale}-{bank}{exact}.json"


def table_text(rules: Rules) -> str:
    """The table as JSON, a row to a line."""
    table = _points_table(rules) if rules.game == "points" else _bank_table(rules)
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
    solution = solve_bank(replace(rules, bet_after_first_card=False))
    game, draws = solution.game, solution.player.draws
    met = game.player_turn.reach(draws)[:, 0] * game.chances[game.shown.hands]
    table = {
        "player": {
            _LETTERS[first]: _row(game.hands, game.shown.hands[:, first], draws[:, 0, first], met[:, first])
            for first in np.flatnonzero(game.hands.supply).tolist()
        }
    }
    if rules.bank_stands_at is None:
        any_player = game.player_turn.reach(game.player_standing_at(7.5).draws)
        met = (game.bank_turn.reach(solution.bank) * game.bank_chances(any_player))[:, 0]
        hands = np.arange(len(met))
        table["bank"] = {
            _spell(cards): _row(game.hands, hands, solution.bank[:, 0, shown], met[:, shown])
            for shown, cards in enumerate(game.shown.lattice.cards)
        }
    return table


def _row(live: LiveHands, hands: Ints, draws: Floats, met: Floats) -> Row:
    """The row for `hands`, which are drawn to with chance `draws` and come about with chance `met`."""
    choices = (hands != EMPTY) & live.has_choice[hands]
    hands, draws, met = hands[choices], draws[choices].round(2), met[choices]
    matters = (met > _RARE) | (live.sizes[hands] == 1)

    def misfit(stand_at: int) -> tuple[int, float]:
        errors = np.abs(draws - (live.totals[hands] < stand_at))
        return int(np.count_nonzero(errors[matters])), float(f"{errors @ met:.3g}")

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
