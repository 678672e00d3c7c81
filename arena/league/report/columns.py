"""The columns of the results, declared once for the terminal, Markdown, CSV, JSON, the report and the site.

To add a column to the standings, add it to `STANDINGS`, and its title to `headers`. If it needs a new fact, that is a
field of `Standing`, which ranking/standings.py works out.
"""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from arena.game.wording import unit_name
from arena.language import ENGLISH, speaking, tr, tr_number, trc
from arena.league.model import Variant
from arena.league.ranking.summary import LeagueSummary, Standing, VariantSummary
from arena.league.report import wording
from arena.tables import Rows, TextTable

Table = Literal["standings", "details"]
"""People see the standings first, and the details on request."""


@dataclass(frozen=True, slots=True)
class Line:
    """What a column may read of one bot in one variant."""

    standing: Standing
    result: VariantSummary
    form: str = ""
    """For people: the format of an amount in the ranking's unit."""
    code_hash: str = ""
    """For programs."""


@dataclass(frozen=True, slots=True)
class Shown:
    """A column as people see it."""

    place: int
    """From the left."""
    header: str
    """A key of `headers`."""
    cell: Callable[[Line], str]
    tables: Callable[[VariantSummary], Container[Table]]
    """Those that have it, for a given variant."""
    sets_order: bool = False
    """A page then has it next to the name, where a phone shows it."""


@dataclass(frozen=True, slots=True)
class Column:
    key: str
    """Its public name in the files."""
    shown: Shown | None = None
    value: Callable[[Line], object] | None = None
    """By default, the field of `Standing` that has the key's name."""
    files: Container[Literal["csv", "json"]] = ("csv", "json")

    def of(self, line: Line) -> object:
        return self.value(line) if self.value else getattr(line.standing, self.key)


def _in(
    *tables: Table, when: Callable[[VariantSummary], object] = bool
) -> Callable[[VariantSummary], Container[Table]]:
    return lambda result: tables if when(result) else ()


def _is_rated(result: VariantSummary) -> bool:
    return result.is_by_rating


def _has_faults(result: VariantSummary) -> bool:
    return any(standing.faults for standing in result.standings)


def _tables_of_mean(result: VariantSummary) -> Container[Table]:
    return ("details",) if result.is_by_rating else ("standings",)


def _tables_of_record(result: VariantSummary) -> Container[Table]:
    if result.is_by_rating:
        return ("details",)
    return ("standings",) if result.ranking == "head_to_head" and result.gauntlet is None else ()


def _mean(line: Line) -> str:
    return tr_number(line.standing.mean, line.form)


def _interval(line: Line) -> str:
    return wording.interval_text(line.standing.low, line.standing.high, line.form)


def _total(line: Line) -> str:
    return tr_number(line.standing.raw_total, f".{line.result.variant.rules.facts.decimals}f")


def _luck(line: Line) -> str:
    return tr_number(line.standing.luck or 0.0, f"+{line.form}")


def _record(line: Line) -> str:
    return f"{line.standing.beats}–{line.standing.beaten_by}"


def _rating(line: Line) -> str:
    return wording.percent(line.standing.rating)


def _rating_interval(line: Line) -> str:
    return wording.rating_interval(line.standing)


def _gauntlet_lead(line: Line) -> str:
    lead = line.result.lead(line.result.gauntlet or "", line.standing.bot)
    return "-" if lead is None else wording.lead_text(lead)


STANDINGS = (
    Column("variant", value=lambda line: line.result.variant.name, files=["csv"]),
    Column("rank", Shown(0, "rank", lambda line: wording.rank_text(line.standing), _in("standings"))),
    Column("bot", Shown(1, "bot", lambda line: line.standing.bot, _in("standings", "details"))),
    Column("rank_range", files=["json"]),
    Column("mean", Shown(5, "mean", _mean, _tables_of_mean)),
    Column("low", Shown(6, "interval", _interval, _tables_of_mean)),
    Column("high"),
    Column("raw_mean"),
    Column("raw_total", Shown(10, "total", _total, _in("details"))),
    Column("games"),
    Column("wins", Shown(11, "wins", lambda line: tr_number(line.standing.wins, ".1f"), _in("details"))),
    Column("faults", Shown(12, "faults", lambda line: str(line.standing.faults), _in("standings", when=_has_faults))),
    Column("luck", Shown(9, "luck", _luck, _in("details", when=lambda result: result.is_adjusted))),
    Column("best_rank", value=lambda line: line.standing.rank_range[0], files=["csv"]),
    Column("worst_rank", value=lambda line: line.standing.rank_range[1], files=["csv"]),
    Column("unit", value=lambda line: line.result.variant.unit, files=["csv"]),
    Column("complete", value=lambda line: line.result.complete, files=["csv"]),
    Column("ranking", value=lambda line: line.result.ranking, files=["csv"]),
    Column("beats", Shown(8, "record", _record, _tables_of_record, sets_order=True)),
    Column("beaten_by"),
    Column("gauntlet", value=lambda line: line.result.gauntlet, files=["csv"]),
    Column("code_hash", value=lambda line: line.code_hash, files=["csv"]),
    Column("rating", Shown(2, "rating", _rating, _in("standings", when=_is_rated))),
    Column("rating_low", Shown(3, "interval", _rating_interval, _in("standings", when=_is_rated))),
    Column("rating_high"),
    Column("mean", Shown(4, "a game", _mean, _in("standings", when=_is_rated)), files=[]),
    Column(
        "lead",
        Shown(7, "lead", _gauntlet_lead, _in("standings", when=lambda result: result.gauntlet), sets_order=True),
        files=[],
    ),
)
"""In the order of the CSV file, which is public: a new column goes last."""


def headers(variant: Variant) -> dict[str, str]:
    """In the reader's language, by `Shown.header`."""
    return {
        "rank": trc("column", "rank"),
        "bot": trc("column", "bot"),
        "rating": trc("column", "rating"),
        "interval": tr("95% interval"),
        "a game": trc("column", "{unit} a game", unit=unit_name(variant.unit)),
        "mean": trc("column", "mean"),
        "lead": trc("column", "lead"),
        "record": trc("column", "record"),
        "luck": trc("column", "luck"),
        "total": unit_name(variant.currency),
        "wins": unit_name("wins"),
        "faults": trc("column", "faults"),
    }


def standings_table(result: VariantSummary, *, for_page: bool = False) -> TextTable:
    """The rank, the bot, the figure that leads and its interval, and then only what else sets or explains the order."""
    rank, bot, *figures = _shown_in("standings", result)
    if for_page:
        figures.sort(key=lambda shown: not shown.sets_order)
    return _text_table([rank, bot, *figures], result)


def details_table(result: VariantSummary) -> TextTable:
    """The figures that the standings leave out, and what each bot really won."""
    return _text_table(_shown_in("details", result), result)


def style_table(result: VariantSummary) -> TextTable:
    columns = {
        "bust_rate": (trc("column of a share of hands", "bust"), ".1%"),
        "exact_rate": ("7½", ".1%"),
        "mean_standing_total": (trc("column of a mean total", "stands"), ".2f"),
    }
    if result.variant.rules.facts.has_bank:
        columns["mean_bet"] = (trc("column", "bet"), ".1f")
        columns["gain_as_bank"] = (trc("column", "as bank"), "+z.2f")
    columns["gain_as_player"] = (trc("column", "as player"), "+z.2f")
    rows = []
    for bot, style in result.styles.items():
        figures = [(getattr(style, key), form) for key, (_, form) in columns.items()]
        cells = ["-" if figure is None else tr_number(figure, form) for figure, form in figures]
        seconds = result.move_seconds.get(bot)
        rows.append([bot, *cells, "-" if seconds is None else tr_number(1000 * seconds, ".3f")])
    return TextTable(
        [trc("column", "bot"), *(title for title, _ in columns.values()), trc("column", "ms a move")], rows
    )


def overall_table(league: LeagueSummary) -> TextTable:
    """A mean rank is shown as its range, since within that the games give no order."""
    first = [trc("column", "rank"), trc("column", "bot")]
    if league.is_by_rating:
        rows = [
            [wording.rank_text(place), place.bot, wording.percent(place.rating), wording.rating_interval(place)]
            for place in league.overall
        ]
        return TextTable([*first, trc("column", "rating"), tr("95% interval")], rows)
    rows = [[wording.rank_text(place), place.bot, _mean_rank(*place.mean_rank_range)] for place in league.overall]
    return TextTable([*first, trc("column", "mean rank")], rows)


def _mean_rank(best: float, worst: float) -> str:
    return tr_number(best, ".1f") if round(best, 1) == round(worst, 1) else wording.interval_text(best, worst, ".1f")


def standings_rows(league: LeagueSummary) -> Rows:
    columns = [column for column in STANDINGS if "csv" in column.files]
    lines = (line for result in league.variants for line in _lines(league, result))
    return Rows(
        tuple(column.key for column in columns), (tuple(column.of(line) for column in columns) for line in lines)
    )


def crosstable_rows(league: LeagueSummary) -> Rows:
    """A row for each pair that met, in both orders, so that one table holds every variant."""
    values = (
        (
            *(each.variant.name, bot, rival, lead.mean, lead.is_real),
            *(each.variant.unit, each.complete, lead.low, lead.high, league.gauntlet),
        )
        for each in league.variants
        for bot, leads in each.leads.items()
        for rival, lead in leads.items()
    )
    return Rows(("variant", "bot", "rival", "lead", "real", "unit", "complete", "low", "high", "gauntlet"), values)


def overall_rows(league: LeagueSummary) -> Rows:
    values = (
        (
            *(place.rank, place.bot, place.mean_rank, *place.rank_range, league.complete, league.gauntlet),
            *(place.rating, place.rating_low, place.rating_high),
        )
        for place in league.overall
    )
    keys = ("rank", "bot", "mean_rank", "best_rank", "worst_rank", "complete", "gauntlet")
    return Rows((*keys, "rating", "rating_low", "rating_high"), values)


def results_json(league: LeagueSummary, *, timing: bool = False) -> dict[str, Any]:
    """What `arena results --format json` prints, once msgspec has encoded it. Only `timing` depends on the clock."""
    return {
        "name": league.name,
        "complete": league.complete,
        "variants": {each.variant.name: _variant_json(league, each, timing=timing) for each in league.variants},
        "overall": league.overall,
        "disqualified": [{"bot": out.bot, "variant": out.variant, "reason": out.reason} for out in league.disqualified],
        "clock_faults": league.by_the_clock,
        "gauntlet": league.gauntlet,
        "sandbox": league.sandbox,
        "code_hashes": league.code_hashes,
    }


def _variant_json(league: LeagueSummary, result: VariantSummary, *, timing: bool) -> dict[str, Any]:
    variant, final = result.variant, None
    columns = sorted((column for column in STANDINGS if "json" in column.files), key=lambda column: column.key != "bot")
    if result.final:
        keys = ("places", "margin", "deals", "contenders", "ties", "undecided")
        final = {key: getattr(result.final, key) for key in keys} | {"decided": not result.final.undecided}
    with speaking(ENGLISH):
        messages = wording.warning_messages(result)
    data = {
        "standings": [{column.key: column.of(line) for column in columns} for line in _lines(league, result)],
        "rules": variant.rules.options(),
        "rank_by": variant.rank_by,
        "ranking": result.ranking,
        "warnings": [
            {"kind": warning.kind, "bots": warning.bots, "message": message}
            for warning, message in zip(result.warnings, messages, strict=True)
        ],
        "final": final,
        "pairs_by_means": result.pairs_by_means,
        "luck_adjusted": result.is_adjusted,
        "deals": variant.deals,
        "tables": result.tables,
        "possible_tables": result.possible_tables,
        "sampled": result.is_sampled,
        "crosstable": result.leads,
        "more_games": result.more_games,
        "style": result.styles,
        "fault_kinds": result.fault_kinds,
    }
    if timing:
        data["timing"] = result.move_seconds
    return data


def _lines(league: LeagueSummary, result: VariantSummary) -> Iterator[Line]:
    return (Line(standing, result, code_hash=league.code_hashes[standing.bot]) for standing in result.standings)


def _shown_in(table: Table, result: VariantSummary) -> list[Shown]:
    found = (column.shown for column in STANDINGS if column.shown and table in column.shown.tables(result))
    return sorted(found, key=lambda shown: shown.place)


def _text_table(columns: list[Shown], result: VariantSummary) -> TextTable:
    titles, form = headers(result.variant), wording.amount_format(result)
    lines = (Line(standing, result, form) for standing in result.standings)
    return TextTable(
        [titles[shown.header] for shown in columns], [[shown.cell(line) for shown in columns] for line in lines]
    )
