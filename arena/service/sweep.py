"""Tries one of a bot's parameters at several values."""

import base64
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec import structs

from arena.coach.sweep import Sweep, play_sweep
from arena.config.choice import RuleChanges, VariantChoice, choose_one
from arena.config.lookup import AnyBot, find_any_bot
from arena.config.source import Config
from arena.config.sweep_values import read_sweep
from arena.errors import UsageError
from arena.report.csv_tables import csv_bytes
from arena.report.figures import TextTable
from arena.report.sweep_text import render_sweep, sweep_rows, sweep_svg, sweep_table, sweep_title
from arena.service.events import Listener
from arena.service.job import argument, new_job
from arena.service.result import Result
from arena.values import read_whole


class SweepResult(Sweep, Result):
    def __str__(self) -> str:
        return render_sweep(self)

    def csv(self) -> str:
        return b"".join(csv_bytes(sweep_rows(self))).decode()

    def _tables(self) -> dict[str, TextTable]:
        return {sweep_title(self): sweep_table(self)}

    def _repr_html_(self) -> str:
        picture = base64.b64encode(sweep_svg(self).encode()).decode()
        return f'{super()._repr_html_()}<img alt="The lead at each value" src="data:image/svg+xml;base64,{picture}">'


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
    """`params` is `"stand_at=4,5,6"`, `"stand_at=2.5:7:0.5"` or `{"stand_at": [4, 5, 6]}`. `plot` is an SVG file."""
    with new_job(progress) as job:
        (key, values), deals = read_sweep(params), argument("deals", deals, read_whole, 1, 10**6)
        if plot is not None and (Path(plot).suffix.lower() != ".svg" or not Path(plot).parent.is_dir()):
            raise UsageError(f"--plot takes a file that ends in .svg, in a folder that exists, and not {plot}.")
        league = choose_one(config, variant, rule, seed)
        bots = find_any_bot(bot, config), find_any_bot(against, config)

        def on_block(done: int) -> None:
            job.advance("sweep", done, len(values) * deals)

        with job.workers(league, jobs, bots=bots, are_named=True) as workers:
            result = SweepResult(**structs.asdict(play_sweep(league, *bots, key, values, deals, workers, on_block)))
        if plot is not None:
            Path(plot).write_text(sweep_svg(result), "utf-8")
        return result
