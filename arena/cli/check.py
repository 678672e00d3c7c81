from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.progress import Display
from arena.errors import ArenaError


@click.command("check")
@click.argument("bot")
@options.variant_choice
@options.debug
@options.output_format("table", "json")
def command(bot: str, output: str, **given: Any) -> None:
    """Try a bot in every kind of situation.

    BOT is a file, a folder with bot.py, or a bot's name. With --config, its limits and variants apply.
    """
    from arena.report.check_text import check_ending

    result = arena.check(bot, **given, progress=Display(has_bar=False) if output == "json" else show_step)
    if output == "json":
        options.echo_json(result.to_dict())
    elif result.passed:
        click.echo(check_ending(result))
    if not result.passed:
        raise ArenaError(check_ending(result))


def show_step(event: "arena.Notice | arena.Progress") -> None:
    from arena.report.check_text import check_heading, step_text

    if isinstance(event, arena.Notice):
        options.notice(event.text)
    else:
        click.echo(step_text(event.so_far) if event.so_far else check_heading(event.task))
