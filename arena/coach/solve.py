"""Best play for a variant: its value, its charts, and how the simple strategies compare."""

from typing import Any

from msgspec import Struct

from arena.coach.chart import Chart, make_chart
from arena.model.league import Variant
from arena.rules.arrays import Floats
from arena.rules.options import Rules
from arena.solver.bank import BankRound, PlayerStrategy
from arena.solver.decisions import bank_roles, points_roles
from arena.solver.hint import Unsolved, unsolved
from arena.solver.points import PointsRound, PointsStrategy
from arena.solver.solution import Solution, solve_bank

_THRESHOLDS = [halves / 2 for halves in range(6, 15)]


class Threshold(Struct):
    stand_at: float
    value: float
    worst_value: float | None = None
    """Against the free bank that replies best to it."""


class BestPlay(Struct, kw_only=True):
    """As JSON, these fields are public. A figure that the variant does not have is None."""

    variant: str
    rules: dict[str, Any]
    rank_by: str = "score"
    unsolved: list[Unsolved] = []
    """If there is anything here, there are no figures and no charts."""
    value: float | None = None
    """Points a round, or the player's gain per chip bet."""
    bank_edge: float | None = None
    exploitability: float | None = None
    exploitability_with_order: float | None = None
    mean_bet: float | None = None
    high_bets: dict[str, float] | None = None
    """By first card: the chance of betting the most, and not the least."""
    thresholds: list[Threshold] = []
    charts: list[Chart] = []


def best_play(variant: Variant) -> BestPlay:
    rules = variant.rules
    if reasons := unsolved(rules, variant.rank_by):
        return BestPlay(variant=variant.name, rules=rules.options(), rank_by=variant.rank_by, unsolved=reasons)
    return _points(variant.name, rules) if rules.game == "points" else _bank(variant.name, rules)


def _points(name: str, rules: Rules) -> BestPlay:
    game = PointsRound(rules)
    best = game.best()
    return BestPlay(
        variant=name,
        rules=rules.options(),
        value=game.value(best),
        thresholds=[Threshold(total, game.value(game.standing_at(total))) for total in _THRESHOLDS],
        charts=points_charts(game, best),
    )


def points_charts(game: PointsRound, strategy: PointsStrategy) -> list[Chart]:
    return [
        make_chart(role, draws, game.turn.reach(draws) * game.chances)
        for role, draws in zip(points_roles(game), (strategy.draws, strategy.extra_draws), strict=False)
    ]


def _bank(name: str, rules: Rules) -> BestPlay:
    solution = solve_bank(rules)
    game, player = solution.game, solution.player
    play = BestPlay(
        variant=name,
        rules=rules.options(),
        value=solution.value,
        bank_edge=-solution.value,
        exploitability=solution.exploitability,
        exploitability_with_order=solution.exploitability_with_order,
        thresholds=[_threshold(solution, total) for total in _THRESHOLDS],
        charts=bank_charts(game, player, solution.bank, player),
    )
    if len(game.bets) > 1:
        play.mean_bet = game.mean_stake(player) * rules.min_bet
        raises = (1 - player.stakes[0])[game.hands.supply > 0].round(3).tolist()
        play.high_bets = dict(zip(play.charts[0].rows, raises, strict=True))
    return play


def _threshold(solution: Solution, total: float) -> Threshold:
    game = solution.game
    player = game.player_standing_at(total)
    worst = game.value(player, game.best_bank(player)) if game.rules.bank_stands_at is None else None
    return Threshold(total, game.value(player, solution.bank), worst)


def bank_charts(game: BankRound, player: PlayerStrategy, bank: Floats, banks_rival: PlayerStrategy) -> list[Chart]:
    player_met = game.player_turn.reach(player.draws, player.stakes) * game.chances[game.shown.hands][:, None]
    bank_met = game.bank_turn.reach(bank) * game.bank_chances(game.player_stands(banks_rival))
    return [
        make_chart(role, draws, met, level, bet if len(game.bets) > 1 else None)
        for role, draws, met in zip(bank_roles(game), (player.draws, bank), (player_met, bank_met), strict=False)
        for level, bet in enumerate(game.bets.tolist())
    ]
