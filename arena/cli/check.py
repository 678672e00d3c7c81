import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli import options
from arena.errors import ArenaError
from arena.text import count, printable

if TYPE_CHECKING:
    from arena.model.bot import Bot


@click.command("check")
@click.argument("bot")
@options.variant_choice
@options.debug
def command(bot: str, config: Path | None, variant: str | None, debug: bool) -> None:
    """Try a bot in every kind of situation.

    BOT is a file, a folder with bot.py, or a bot's name. With --config, its limits and variants apply.
    """
    from arena.config.choice import find_bot

    check(find_bot(bot, config), config, variant, debug)


def check(bot: "Bot", config: Path | None, variant: str | None, debug: bool = False) -> None:
    """Print each step, and raise if the bot fails one."""
    from arena.coach.check import advice, run_steps, warnings
    from arena.coach.steps import steps_for
    from arena.config.choice import choose, conditions_of
    from arena.layout import paragraph
    from arena.store.logs import fault_text

    league = choose(config, variant)
    options.check_sandbox(league.sandbox)
    steps, conditions = steps_for(league, with_its_variants=config is not None), conditions_of(league, debug)
    click.echo(f"Checking {printable(bot.name)}")
    results, shown = [], set()
    for result in run_steps(bot, steps, conditions):
        results.append(result)
        title = printable(result.title)
        if (fault := result.fault) is None:
            click.echo(f"  ok      {title} ({count(result.record.decisions, 'decision')})")
        elif fault.message in shown:
            click.echo(f"  FAILED  {title}, in the same way")
        else:
            shown.add(fault.message)
            click.echo(f"  FAILED  {'loading the bot' if fault.situation == 'starting' else title}")
            click.echo(textwrap.indent(f"{fault_text(fault)}\nWhat to change: {advice(fault)}", "    "))
    if shown:
        raise ArenaError(f"{printable(bot.name)} fails the check.")
    for warning in warnings(bot, steps[: len(results)], results, conditions):
        click.echo(paragraph(f"Warning: {warning}", "  "))
    click.echo(f"{printable(bot.name)} passes.")
