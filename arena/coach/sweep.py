"""Plays one bot with each of several values of a parameter, against one rival and on the same cards."""

import base64
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from html import escape
from itertools import combinations, islice
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct, structs

from arena.coach.duel import Disqualified, play_blocks
from arena.errors import ArenaError, UsageError
from arena.game.rules.arrays import Floats
from arena.game.wording import unit_a_game
from arena.language import retell, tr, tr_number, trc, trn
from arena.league.config.bots import AnyBot, find_any_bot
from arena.league.config.choice import RuleChanges, VariantChoice, choose_one
from arena.league.config.document import Config, Node, free_value, python_document
from arena.league.config.file import LeagueFile
from arena.league.job import Listener, Result, argument, new_job
from arena.league.model import League
from arena.league.ranking.statistics import Estimate, holm, unseen_event
from arena.league.ranking.tally import deal_scores
from arena.league.report.wording import interval_text
from arena.league.workers.executors import Workers
from arena.runner.bot import Bot
from arena.tables import Rows, TextTable, csv_bytes, grid, paragraph
from arena.text import printable, shorten
from arena.values import parse_number, read_whole

MOST_VALUES = 200
_PLOT_WIDTH = 56


class SweptValue(Struct, kw_only=True):
    """As JSON, these fields are public. Figures are for a game, and None if the bot was disqualified."""

    value: Any
    lead: float | None = None
    """Over the rival."""
    low: float | None = None
    high: float | None = None
    gap: float | None = None
    """Its lead less the best value's. The two had the same cards, so this interval is the narrower."""
    gap_low: float | None = None
    gap_high: float | None = None
    is_worse: bool = False
    """Than the best value, by more than chance, with all the comparisons allowed for."""
    faults: int = 0
    disqualified: str | None = None


class SweepResult(Struct, Result, kw_only=True):
    """What `arena.sweep` found, with a row for each value. As JSON, these fields are public."""

    bot: str
    against: str
    variant: str
    unit: str
    key: str
    deals: int
    best: Any
    rows: list[SweptValue]

    def csv(self) -> str:
        """What `arena sweep --format csv` prints."""
        rows = Rows(SweptValue.__struct_fields__, map(structs.astuple, self.rows))
        return b"".join(csv_bytes(rows)).decode()

    def __str__(self) -> str:
        return _text(self)

    def _tables(self) -> dict[str, TextTable]:
        return {_title(self): _table(self)}

    def _repr_html_(self) -> str:
        picture = base64.b64encode(_picture(self).encode()).decode()
        alt = escape(tr("The lead at each value"))
        return f'{super()._repr_html_()}<img alt="{alt}" src="data:image/svg+xml;base64,{picture}">'


def sweep(
    bot: AnyBot,
    params: str | Mapping[str, Iterable[Any] | str],
    *,
    against: AnyBot,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    rule: RuleChanges | None = None,
    deals: int = 2000,
    plot: str | os.PathLike[str] | None = None,
    seed: str | int | None = None,
    jobs: int | None = None,
    progress: Listener | None = None,
) -> SweepResult:
    """Play a bot with each of several values of one parameter, against one rival and on the same cards.

    Args:
        bot: A path, a house bot's name, an entry as in a league file, or a function or class.
        params: The key and its values: `"stand_at=4,5,6"`, `"stand_at=2.5:7:0.5"` or `{"stand_at": [4, 5, 6]}`.
        against: The rival, given as `bot` is. It fills every other seat.
        config: A league file, or its content as a dict, for the variants, the limits and the bots' names.
        variant: A variant's name, or its options as a dict.
        rule: Changes to that variant's rules.
        deals: How many deals each value plays, each in every seat.
        plot: An SVG file in which to draw each value's lead.
        seed: Decides the cards.
        jobs: How many matches are played at once. By default, one for each core.
        progress: A function that is called with each `Notice` and `Progress`.
    """
    with new_job(progress) as job:
        (key, values), deals = read_sweep(params), argument("deals", deals, read_whole, 1, 10**6)
        if plot is not None and (Path(plot).suffix.lower() != ".svg" or not Path(plot).parent.is_dir()):
            raise UsageError(
                tr("--plot takes a file that ends in .svg, in a folder that exists, and not {file}.", file=plot)
            )
        file = LeagueFile(config)
        league = choose_one(file, variant, rule, seed)
        bots = find_any_bot(bot, file), find_any_bot(against, file)

        def on_block(done: int) -> None:
            job.advance("sweep", done, len(values) * deals)

        with job.workers(league, jobs, bots=bots, are_named=True) as workers:
            result = _play(league, *bots, key, values, deals, workers, on_block)
        if plot is not None:
            Path(plot).write_text(_picture(result), "utf-8")
        return result


def read_sweep(wanted: str | Mapping[str, Iterable[Any] | str]) -> tuple[str, list[Any]]:
    """Each value is read as it would be under `params` in a league file."""
    if isinstance(wanted, Mapping) and len(wanted) == 1:
        ((key, given),) = wanted.items()
    elif isinstance(wanted, str) and "=" in wanted.strip()[1:]:
        key, _, given = (part.strip() for part in wanted.partition("="))
    else:
        raise UsageError(
            tr(
                "A sweep takes one KEY=VALUES, such as stand_at=4,5,6 or stand_at=2.5:7:0.5, and not {given!r}.",
                given=wanted,
            )
        )
    if isinstance(given, str):
        written = _range(given) if ":" in given else [part.strip() for part in given.split(",")]
        values = [free_value(Node(text, "", "", is_plain=True)) for text in written if text]
    elif isinstance(given, Iterable):
        values = [free_value(python_document(value, f"A value of {key}")) for value in islice(given, MOST_VALUES + 1)]
    else:
        values = []
    if not 1 <= len(values) <= MOST_VALUES:
        raise UsageError(
            tr("A sweep takes from 1 to {most} values, such as stand_at=4,5,6 or stand_at=2.5:7:0.5.", most=MOST_VALUES)
        )
    return str(key), values


def _range(written: str) -> list[str]:
    """First, last and step, in decimals, so that 0.1:0.3:0.1 ends at 0.3."""
    numbers = [parse_number(part) for part in written.split(":")]
    if len(numbers) > 3 or None in numbers:
        raise UsageError(
            tr("A range is FIRST:LAST:STEP in numbers, such as 2.5:7:0.5, and not {given!r}.", given=written)
        )
    first, last, step = (Decimal(str(number)) for number in (*numbers, 1)[:3])
    if not step or (last - first) * step < 0:
        raise UsageError(
            tr(
                "In {given}, steps of {step} do not lead from {first} to {last}.",
                given=written,
                step=step,
                first=first,
                last=last,
            )
        )
    return [f"{first + number * step:f}" for number in range(min(MOST_VALUES, int((last - first) / step)) + 1)]


def _play(
    league: League,
    bot: Bot,
    rival: Bot,
    key: str,
    values: Sequence[Any],
    deals: int,
    workers: Workers,
    on_block: Callable[[int], None],
) -> SweepResult:
    """On the league's first variant. The rival fills every other seat. `on_block` is told the deals so far."""
    variant = league.variants[0]
    # Cards, seats and generators follow from the fingerprints, so these leave out all that tells two values apart.
    rivals = [
        structs.replace(rival, name=f"rival {n}", fingerprint=f"rival {n}") for n in range(1, variant.rules.seats)
    ]
    rows, leads = [SweptValue(value=value) for value in values], dict[int, Floats]()
    for number, row in enumerate(rows):
        swept = structs.replace(bot, name="bot", fingerprint="bot", params=bot.params | {key: row.value})
        scores = []
        try:
            for block in play_blocks(league, variant, [swept, *rivals], deals, workers):
                scores.append(deal_scores(variant, block))
                row.faults += sum(seat.faults for match in block for seat in match.seats if seat.bot == swept.name)
                on_block(number * deals + block[0].first_deal + block[0].deals)
        except Disqualified as out:
            if out.bot != swept.name:
                raise Disqualified(rival.name, out.reason) from None
            row.disqualified = out.reason
        else:
            by_name = np.concatenate(scores)
            leads[number] = by_name[:, 0] - by_name[:, 1:].mean(axis=1)
    if not leads:
        reason = retell(rows[0].disqualified or "")
        raise ArenaError(
            tr("{bot} is disqualified with every value of {key}: {reason}", bot=bot.name, key=key, reason=reason)
        )
    best = _compare(rows, leads, unseen_event(variant))
    return SweepResult(
        bot=bot.name,
        against=rival.name,
        variant=variant.name,
        unit=variant.unit,
        key=key,
        deals=deals,
        best=rows[best].value,
        rows=rows,
    )


def _compare(rows: list[SweptValue], leads: dict[int, Floats], unseen: float) -> int:
    """Fill in the rows, and return the number of the best. Any could have been it, so all pairs count for Holm."""
    best = max(leads, key=lambda number: leads[number].mean())
    pairs = list(combinations(leads, 2))
    is_real = holm([_estimate(leads[one] - leads[other], unseen).chance_if_zero() for one, other in pairs])
    apart = {pair for pair, real in zip(pairs, is_real, strict=True) if real}
    for number, by_deal in leads.items():
        row, lead = rows[number], _estimate(by_deal, unseen)
        gap = _estimate(by_deal - leads[best], 0 if number == best else unseen)
        row.lead, (row.low, row.high) = lead.mean, lead.interval() or (None, None)
        row.gap, (row.gap_low, row.gap_high) = gap.mean, gap.interval() or (None, None)
        row.is_worse = (min(number, best), max(number, best)) in apart
    return best


def _estimate(by_deal: Floats, unseen: float) -> Estimate:
    variance = float(by_deal.var()) / max(1, len(by_deal) - 1) + (2 * unseen / len(by_deal)) ** 2
    return Estimate(float(by_deal.mean()), variance, len(by_deal) - 1)


def _title(sweep: SweepResult) -> str:
    return trn(
        "{bot} against {rival} at {variant}, on the same {n:,} deal",
        "{bot} against {rival} at {variant}, on the same {n:,} deals",
        sweep.deals,
        bot=sweep.bot,
        rival=sweep.against,
        variant=sweep.variant,
    )


def _table(sweep: SweepResult) -> TextTable:
    def figures(mean: float | None, low: float | None, high: float | None) -> list[str]:
        return ["-" if mean is None else tr_number(mean, "+z.3f"), interval_text(low, high, "+z.3f")]

    rows = [
        [_label(r), *figures(r.lead, r.low, r.high), *figures(r.gap, r.gap_low, r.gap_high), "*" if r.is_worse else ""]
        for r in sweep.rows
    ]
    interval = tr("95% interval")
    headers = [trc("column", "lead"), interval, trc("column", "to the best"), interval, ""]
    return TextTable([shorten(printable(sweep.key), 12), *headers], rows)


def _notes(sweep: SweepResult) -> Iterator[str]:
    yield tr(
        "The best is {key} = {value}. Figures are {unit}, with luck taken out. "
        "* marks a value that is really worse than the best.",
        key=sweep.key,
        value=_label(SweptValue(value=sweep.best)),
        unit=unit_a_game(sweep.unit),
    )
    for row in sweep.rows:
        if row.disqualified:
            yield tr("With {value} it is disqualified: {reason}", value=_label(row), reason=retell(row.disqualified))
        elif row.faults:
            yield trn(
                "With {value} it had {n:,} fault.", "With {value} it had {n:,} faults.", row.faults, value=_label(row)
            )
    played = _played(sweep)
    if len(played) > 1 and len({(row.lead, row.high) for row in played}) == 1:
        yield tr("Warning: every value played alike. Does the bot read view.params[{key!r}]?", key=sweep.key)


def _played(sweep: SweepResult) -> list[SweptValue]:
    return [row for row in sweep.rows if row.lead is not None]


def _text(sweep: SweepResult) -> str:
    parts = [paragraph(_title(sweep)), grid(*_table(sweep), names=0), _plot(_played(sweep))]
    return "\n\n".join([*parts, "\n".join(map(paragraph, _notes(sweep)))])


def _picture(sweep: SweepResult) -> str:
    from arena.league.report.charts import Point, interval_chart

    return interval_chart(
        [Point(shorten(printable(_label(row)), 12), None if row.lead is None else _ends(row)) for row in sweep.rows],
        _span(_played(sweep)),
        title=_title(sweep),
        x_title=sweep.key,
        y_title=tr("lead in {unit}, with its 95% interval", unit=unit_a_game(sweep.unit)),
    )


def _label(row: SweptValue) -> str:
    return row.value if isinstance(row.value, str) else json.dumps(row.value)


def _ends(row: SweptValue) -> tuple[float, float, float]:
    lead = row.lead or 0.0
    return lead if row.low is None else row.low, lead, lead if row.high is None else row.high


def _span(rows: list[SweptValue]) -> tuple[float, float]:
    least, most = min(_ends(row)[0] for row in rows), max(_ends(row)[2] for row in rows)
    return (least, most) if most > least else (least - 1, most + 1)


def _plot(rows: list[SweptValue]) -> str:
    (least, most), lines = _span(rows), []
    for row in rows:
        low, lead, high = (round((_PLOT_WIDTH - 1) * (end - least) / (most - least)) for end in _ends(row))
        bar = " " * low + "-" * (lead - low) + "o" + "-" * (high - lead)
        lines.append(f"{shorten(printable(_label(row)), 12):>12} |{bar}")
    left, right = tr_number(least, "+z.3g"), tr_number(most, "+z.3g")
    return "\n".join([*lines, f"{'':12} +{'-' * _PLOT_WIDTH}", f"{'':14}{left}{right:>{_PLOT_WIDTH - len(left)}}"])
