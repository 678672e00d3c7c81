from pathlib import Path

import click

from arena.cli import options
from arena.cli.solve import first_variant, rule_changes


@click.command("analyze")
@click.argument("bot")
@options.variant_choice
@rule_changes
@options.output_format("table", "json")
@click.option(
    "--mistakes",
    type=click.IntRange(0),
    default=8,
    show_default=True,
    metavar="N",
    help="How many to print. JSON has them all.",
)
@click.option(
    "--samples",
    type=click.IntRange(0, 10**7),
    default=200_000,
    show_default=True,
    metavar="N",
    help="More answers to take, in each role, from a bot that randomises.",
)
def command(
    bot: str,
    config: Path | None,
    variant: str | None,
    changes: tuple[str, ...],
    output: str,
    mistakes: int,
    samples: int,
) -> None:
    """Show a bot's exact value and its costliest mistakes."""
    from msgspec import to_builtins

    from arena.coach.analyze.analysis import analyze
    from arena.config.choice import choose, conditions_of, find_bot
    from arena.report.analysis_text import render
    from arena.report.wording import describe_variant

    league = choose(config, variant)
    found, chosen = find_bot(bot, config), first_variant(league, changes)
    options.check_sandbox(league.sandbox)
    analysis = analyze(found, chosen, conditions_of(league), samples)
    if output == "json":
        options.echo_json(to_builtins(analysis))
    else:
        click.echo(render(analysis, f"{found.name} in {chosen.name}: {describe_variant(chosen)}", mistakes))
