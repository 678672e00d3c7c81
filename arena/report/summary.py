"""A run's results as plain data, which is also the JSON format. Only `timing` depends on the clock."""

from dataclasses import asdict
from typing import Any

from arena.model.match import Style
from arena.ranking.league import LeagueResult
from arena.ranking.standings import VariantResult
from arena.ranking.tally import Totals
from arena.report.warnings import warnings_of
from arena.rules.options import Rules


def summary(result: LeagueResult, timing: bool = False) -> dict[str, Any]:
    return {
        "name": result.name,
        "complete": result.complete,
        "variants": {variant.variant.name: _variant(variant, timing) for variant in result.variants},
        "overall": [asdict(place) for place in result.overall],
        "disqualified": [{"bot": d.bot, "variant": d.variant, "reason": d.reason} for d in result.disqualified],
        "clock_faults": result.by_the_clock,
        "gauntlet": result.gauntlet,
        "sandbox": result.sandbox,
        "code_hashes": result.code_hashes,
    }


def style_figures(style: Style, rules: Rules) -> dict[str, float | None]:
    """Rates and gains are per hand. A figure is None where the bot had no such hand."""
    return {
        "bust_rate": _ratio(style.busts, style.hands),
        "exact_rate": _ratio(style.exact, style.hands),
        "mean_standing_total": _ratio(style.stood_total / 2, style.hands - style.busts),
        "mean_bet": _ratio(style.bet_total, style.bets),
        "gain_as_bank": _ratio(rules.amount(style.bank_gain), style.bank_hands),
        "gain_as_player": _ratio(rules.amount(style.player_gain), style.hands - style.bank_hands),
    }


def move_seconds(totals: Totals) -> float | None:
    return _ratio(totals.seconds, totals.decisions)


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _final(result: VariantResult) -> dict[str, Any] | None:
    keys = ("places", "margin", "deals", "contenders", "ties", "undecided")
    if result.final is None:
        return None
    return {key: getattr(result.final, key) for key in keys} | {"decided": not result.final.undecided}


def _variant(result: VariantResult, timing: bool) -> dict[str, Any]:
    variant, names = result.variant, [standing.bot for standing in result.standings]
    crosstable: dict[str, dict[str, Any]] = {bot: {} for bot in names}
    for (bot, rival), lead in result.leads.items():
        crosstable[bot][rival] = {"lead": lead.mean, "real": lead.is_real, "low": lead.low, "high": lead.high}
    data = {
        "standings": [asdict(standing) for standing in result.standings],
        "rules": variant.rules.options(),
        "rank_by": variant.rank_by,
        "ranking": result.ranking,
        "warnings": [warning._asdict() for warning in warnings_of(result)],
        "final": _final(result),
        "pairs_by_means": result.pairs_by_means,
        "luck_adjusted": result.is_adjusted,
        "deals": variant.deals,
        "tables": len(result.plan.table_ids),
        "possible_tables": result.plan.possible_tables,
        "sampled": result.is_sampled,
        "crosstable": crosstable,
        "more_games": result.more_games and asdict(result.more_games),
        "style": {bot: style_figures(result.totals[bot].style, variant.rules) for bot in names},
        "fault_kinds": {bot: dict(sorted(result.totals[bot].fault_counts.items())) for bot in names},
    }
    return data | ({"timing": {bot: move_seconds(result.totals[bot]) for bot in names}} if timing else {})
