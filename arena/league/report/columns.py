"""A run's results as JSON, as rows for a CSV file, and as rounded text for people."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from typing import Any

from arena.game.rules.options import Rules
from arena.league.ranking.overall import LeagueResult
from arena.league.ranking.standings import Standing, VariantResult
from arena.league.ranking.tally import Totals
from arena.league.replay.stored import RoundLine
from arena.league.report import wording
from arena.league.report.wording import warnings_of
from arena.runner.bot import Style
from arena.tables import Rows, TextTable

_RATING = ("rating", "rating_low", "rating_high")
_Columns = dict[str, Callable[[Standing], str]]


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


def standings(result: LeagueResult) -> Rows:
    figures = ("rank", "bot", "mean", "low", "high", "raw_mean", "raw_total", "games", "wins", "faults", "luck")
    values = (
        (
            each.variant.name,
            *(getattr(standing, name) for name in figures),
            *standing.rank_range,
            each.variant.unit,
            each.plan.complete,
            each.ranking,
            standing.beats,
            standing.beaten_by,
            result.gauntlet,
            result.code_hashes[standing.bot],
            *(getattr(standing, name) for name in _RATING),
        )
        for each in result.variants
        for standing in each.standings
    )
    more = ("best_rank", "worst_rank", "unit", "complete", "ranking", "beats", "beaten_by", "gauntlet", "code_hash")
    return Rows(("variant", *figures, *more, *_RATING), values)


def crosstable(result: LeagueResult) -> Rows:
    """A row for each pair that met, in both orders, so that one table holds every variant."""
    values = (
        (
            *(each.variant.name, *pair, lead.mean, lead.is_real),
            *(each.variant.unit, each.plan.complete, lead.low, lead.high, result.gauntlet),
        )
        for each in result.variants
        for pair, lead in each.leads.items()
    )
    return Rows(("variant", "bot", "rival", "lead", "real", "unit", "complete", "low", "high", "gauntlet"), values)


def overall(result: LeagueResult) -> Rows:
    values = (
        (
            p.rank,
            p.bot,
            p.mean_rank,
            *p.rank_range,
            result.complete,
            result.gauntlet,
            p.rating,
            p.rating_low,
            p.rating_high,
        )
        for p in result.overall
    )
    return Rows(("rank", "bot", "mean_rank", "best_rank", "worst_rank", "complete", "gauntlet", *_RATING), values)


def rounds(games: Iterable[list[RoundLine]]) -> Rows:
    """A row for each seat of each round."""
    of_round, of_seat = ("variant", "game_id", "deal_id", "round", "dealer"), ("total", "bet", "gain", "score")
    return Rows((*of_round, "seat", "bot", "cards", *of_seat, "extra_plays"), _seat_rows(games))


def _seat_rows(games: Iterable[list[RoundLine]]) -> Iterator[tuple[Any, ...]]:
    for lines in games:
        for line in lines:
            of_round = line.variant, line.game_id, line.deal_id, line.round, line.dealer
            for number, seat in enumerate(line.seats):
                cards, extra_plays = " ".join(seat.cards), "|".join(map(" ".join, seat.extra_plays))
                yield *of_round, number, seat.bot, cards, seat.total, seat.bet, seat.gain, seat.score, extra_plays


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
