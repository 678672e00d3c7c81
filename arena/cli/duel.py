import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli import options

if TYPE_CHECKING:
    from arena.coach.duel import Duel


@click.command("duel")
@click.argument("a")
@click.argument("b")
@options.variant_choice
@click.option("--margin", type=click.FloatRange(min=0), help="A gap in a game that is too small to matter.")
@click.option("--max-deals", type=click.IntRange(1, 10**9), default=50_000, show_default=True, help="The budget.")
@options.seed
@options.jobs
@options.output_format("table", "json")
def command(
    a: str,
    b: str,
    config: Path | None,
    variant: str | None,
    margin: float | None,
    max_deals: int,
    seed: str | None,
    jobs: int | None,
    output: str,
) -> None:
    """Find out whether bot A is better than bot B.

    Each is a path or a bot's name. Without --variant they play the first one: sette-e-mezzo by default.
    """
    from dataclasses import asdict

    from arena.cli.playing import workers_for
    from arena.coach.duel import default_margin, duel
    from arena.config.choice import choose, find_bot
    from arena.config.league import with_seed
    from arena.layout import paragraph

    if margin is not None and not math.isfinite(margin):
        raise click.BadParameter("it must be a finite number.", param_hint="--margin")
    league = with_seed(choose(config, variant), seed)
    bots = find_bot(a, config), find_bot(b, config)
    margin = default_margin(league.variants[0]) if margin is None else margin
    with workers_for(league, jobs, cluster=None) as workers:
        result = duel(league, *bots, margin, max_deals, workers.play_all)
    if output == "json":
        options.echo_json(asdict(result))
    else:
        click.echo("\n".join(map(paragraph, _sentences(result))))


def _sentences(duel: "Duel") -> list[str]:
    verdict = {
        "a": f"{duel.a} is better than {duel.b} at {duel.variant}.",
        "b": f"{duel.b} is better than {duel.a} at {duel.variant}.",
        "close": f"{duel.a} and {duel.b} are within {duel.margin:g} {duel.unit} a game at {duel.variant}.",
        "undecided": f"Undecided at {duel.variant}: the budget has ended. Raise --max-deals to play on.",
    }[duel.verdict]
    interval = "too few deals for an interval" if duel.low is None else f"95%: {duel.low:+z.3f} to {duel.high:+z.3f}"
    return [
        verdict,
        f"{duel.a} against {duel.b}: {duel.lead:+z.3f} {duel.unit} a game ({interval}), over {duel.games:,} games.",
        *(
            f"{bot} had {faults:,} faults. `arena check` explains them."
            for bot, faults in duel.faults.items()
            if faults
        ),
    ]
