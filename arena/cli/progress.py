"""The progress bar of a league, on stderr."""

import sys
from typing import Any

import click

from arena.model.league import League, Variant
from arena.model.plan import Plan
from arena.schedule.matches import count_tables, matches_per_table
from arena.text import count

# Rough costs with quick bots, on one core. They weigh the bar, and warn of a long league.
_SECONDS_A_TURN = 0.0015
_SECONDS_A_HAND = 2e-6
_SECONDS_A_START = 0.008
_BYTES_A_HAND = 8


def _cost(variant: Variant) -> float:
    """About the seconds of one match."""
    rules = variant.rules
    deals = variant.deals * rules.seats / matches_per_table(variant)
    return rules.seats * (_SECONDS_A_START + rules.rounds * (_SECONDS_A_TURN + deals * _SECONDS_A_HAND))


def league_size(league: League, jobs: int) -> str:
    matches = rounds = hands = 0
    seconds = 0.0
    for variant in league.variants:
        tables, _ = count_tables(league, variant, len(league.bots))
        played = tables * variant.deals * variant.rules.seats * variant.rules.rounds
        matches += tables * matches_per_table(variant)
        rounds += played
        hands += played * variant.rules.seats
        seconds += tables * matches_per_table(variant) * _cost(variant) / jobs
    size = f"{count(len(league.bots), 'bot')}, {count(matches, 'match', 'matches')}, {count(rounds, 'round')}"
    if seconds < 120:
        return f"{size}, on {count(jobs, 'job')}."
    time = f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"
    return f"{size}, on {count(jobs, 'job')}: roughly {time} with quick bots, and {hands * _BYTES_A_HAND >> 20:,} MB."


class ProgressBar:
    """Draws only on a terminal. Elsewhere it gives the notices alone."""

    def __init__(self, league: League, is_wanted: bool) -> None:
        self._costs = {variant.name: _cost(variant) for variant in league.variants}
        self._left = {
            variant.name: count_tables(league, variant, len(league.bots))[0] * matches_per_table(variant)
            for variant in league.variants
        }
        self._bar: Any = None
        if is_wanted and sys.stderr.isatty():
            from tqdm import tqdm

            layout = "{percentage:3.0f}% |{bar}| {elapsed} gone, {remaining} left"
            self._bar = tqdm(total=self._work_left(), bar_format=layout, leave=False, smoothing=0.02, miniters=0)

    def notice(self, text: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        click.echo(text, err=True)

    def planned(self, plan: Plan) -> None:
        self._left[plan.variant] = plan.matches

    def played(self, variant: str, is_new: bool) -> None:
        self._left[variant] -= 1
        if self._bar is not None:
            done = self._costs[variant] * is_new
            self._bar.total = self._bar.n + done + self._work_left() + 1e-9
            self._bar.update(done)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _work_left(self) -> float:
        return sum(self._costs[name] * matches for name, matches in self._left.items())
