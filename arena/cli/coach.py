"""The commands for a bot's author."""

import io
import shlex
import sys
from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.progress import Display
from arena.errors import ArenaError
from arena.language import tr, tr_later
from arena.text import printable, shorten


@click.command(
    "init",
    help=tr_later(
        "Make a league folder, with bots and league files.\n\n"
        "It gets the house bots, a starter bot, league files and a results folder. Files that exist are left as "
        "they are."
    ),
)
@click.argument("folder", metavar="[DIR]", type=options.PATH, default=".")
@click.option(
    "--language",
    type=click.Choice(["python", "c", "java", "javascript"], case_sensitive=False),
    default="python",
    show_default=True,
    help=tr_later("The starter bot's programming language."),
)
def init(folder: Path, language: str) -> None:
    arena.init(folder, language=language, progress=Display())
    change = "" if folder == Path() else f"  cd {printable(shlex.quote(str(folder)))}\n"
    starter = "my_bot.py" if language == "python" else "my_bot"
    click.echo(tr("The league folder is ready. Next:"))
    click.echo(f"{change}  arena run configs/league.yaml\n  arena check {starter}")


@click.command(
    "check",
    help=tr_later(
        "Try a bot in every kind of situation.\n\n"
        "BOT is a file, a folder with bot.py, or a bot's name. With --config, its limits and variants apply."
    ),
)
@click.argument("bot")
@options.variant_choice
@options.debug
@options.output_format("table", "json")
def check(bot: str, output: str, **given: Any) -> None:
    from arena.coach.check import check_ending

    result = arena.check(bot, **given, progress=Display(has_bar=False) if output == "json" else show_step)
    if output == "json":
        options.echo_json(result.to_dict())
    elif result.passed:
        click.echo(check_ending(result))
    if not result.passed:
        raise ArenaError(check_ending(result))


def show_step(event: "arena.Notice | arena.Progress") -> None:
    from arena.coach.check import check_heading, step_text

    if isinstance(event, arena.Notice):
        options.notice(event.text)
    else:
        click.echo(step_text(event.so_far) if event.so_far else check_heading(event.task))


@click.command(
    "duel",
    help=tr_later(
        "Find out whether bot A is better than bot B.\n\n"
        "Each is a path or a bot's name. Without --variant they play the first one: sette-e-mezzo by default."
    ),
)
@click.argument("a")
@click.argument("b")
@options.variant_choice
@options.rule
@click.option(
    "--margin",
    type=options.Amount(),
    help=tr_later("A lead that is too small to matter, in chips, points or wins a game."),
)
@click.option(
    "--max-deals",
    type=options.Whole(1, 10**9),
    help=tr_later("Stop after this many deals, even without a verdict. Default: 50000."),
)
@click.option(
    "--deals", type=options.Whole(1, 10**9), help=tr_later("Play exactly this many deals, even after a verdict.")
)
@options.seed
@options.jobs
@options.output_format("table", "json")
def duel(a: str, b: str, output: str, **given: Any) -> None:
    options.head_start(given["jobs"])
    from arena.coach.duel import render_duel

    def show(result: arena.DuelResult, *, was_interrupted: bool = False) -> None:
        if output == "json":
            options.echo_json(result.to_dict())
        else:
            click.echo(render_duel(result, was_interrupted=was_interrupted))

    display = Display(delay=2)
    try:
        with display:
            result = arena.duel(a, b, **given, progress=display)
    except KeyboardInterrupt:
        if display.so_far:
            show(display.so_far, was_interrupted=True)
        raise
    show(result)


@click.command(
    "sweep",
    help=tr_later(
        "Try several values of one of a bot's params.\n\n"
        "VALUES is a list, such as 4,5,6, or a range, such as 2.5:7:0.5. All play the same cards."
    ),
)
@click.argument("bot")
@click.argument("params", metavar="KEY=VALUES")
@click.option("--against", metavar="BOT", required=True, help=tr_later("The rival, in every other seat."))
@options.variant_choice
@options.rule
@click.option(
    "--deals",
    type=options.Whole(1, 10**6),
    default=2000,
    show_default=True,
    help=tr_later("How many deals to play for each value."),
)
@click.option("--plot", type=options.PATH, metavar="FILE", help=tr_later("Also draw the plot in this SVG file."))
@options.seed
@options.jobs
@options.output_format("table", "json", "csv")
def sweep(bot: str, params: str, output: str, **given: Any) -> None:
    options.head_start(given["jobs"])
    with Display(delay=2) as display:
        result = arena.sweep(bot, params, **given, progress=display)
    if output == "csv":
        sys.stdout.buffer.write(result.csv().encode())
    else:
        options.echo_result(result, output)


@click.command("analyze", help=tr_later("Show a bot's value and its costliest mistakes."))
@click.argument("bot")
@click.option("--against", metavar="BOT", help=tr_later("Judge it against this rival, and show the best reply."))
@options.variant_choice
@options.rule
@options.output_format("table", "json")
@click.option(
    "--mistakes",
    type=options.Whole(0),
    default=8,
    show_default=True,
    help=tr_later("How many mistakes to print. JSON has them all."),
)
@click.option(
    "--samples",
    type=options.Whole(0, 10**7),
    default=200_000,
    show_default=True,
    help=tr_later(
        "How many more answers to take from a bot that plays at random. More gives finer figures, and takes longer."
    ),
)
@options.seed
def analyze(bot: str, output: str, mistakes: int, **given: Any) -> None:
    with Display(delay=2) as display:
        result = arena.analyze(bot, **given, progress=display)
    if output == "json":
        options.echo_json(result.to_dict())
    else:
        click.echo(result.text(mistakes))


@click.command(
    "review",
    help=tr_later(
        "Judge every decision of a stored game.\n\n"
        "It shows the better move and what it would have gained, and the luck of the cards. `replay --list` has "
        "some ids."
    ),
)
@click.argument("game_id")
@click.option("--run", "run", type=options.PATH, metavar="DIR", help=tr_later("Default: the latest run."))
@click.option("--seat", metavar="SEAT", help=tr_later("Judge only this seat. Its number, or its bot's name."))
@click.option(
    "--html", type=options.PATH, metavar="FILE", help=tr_later("Write the game and its review as a web page.")
)
@options.output_format("table", "json")
def review(game_id: str, output: str, **given: Any) -> None:
    result = arena.review(game_id, **given)
    if given["html"] and output != "json":
        click.echo(printable(str(given["html"])))
    else:
        options.echo_result(result, output)


@click.command("solve", help=tr_later("Show best play for a variant, and the bank's edge."))
@options.variant_choice
@options.rule
@options.output_format("table", "json")
@click.option(
    "--tables", type=options.PATH, metavar="DIR", help=tr_later("Only write the nash bot's tables, in this folder.")
)
def solve(output: str, tables: Path | None, **given: Any) -> None:
    from arena.coach.solve import write_tables
    from arena.league.config.choice import choose
    from arena.league.config.file import LeagueFile

    if tables is not None:
        league = choose(LeagueFile(given["config"]), given["variant"])
        click.echo("\n".join(printable(str(path)) for path in write_tables(tables, league, given["rule"])))
    else:
        options.echo_result(arena.solve(**given, progress=Display()), output)


@click.command(
    "play",
    help=tr_later(
        "Take a seat, and play a game against bots.\n\n"
        "Each BOT is a file, a folder with bot.py, or a bot's name. Without any, you play against counter."
    ),
)
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@options.variant_choice
@options.seed
@click.option("--browser", is_flag=True, help=tr_later("Play on a page: it prints an address on this machine."))
@click.option(
    "--port", type=options.Whole(0, 65535), help=tr_later("For --browser. Default: 8075, or else a free one.")
)
def play(bots: tuple[str, ...], browser: bool, port: int | None, **given: Any) -> None:
    if browser:
        from arena.web.table.local import play_in_browser

        play_in_browser(bots, **given, port=port, say=click.echo, progress=Display())
    if port is not None:
        raise click.UsageError(tr("--port goes with --browser."))
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    arena.play(*bots, ask=_ask, say=click.echo, **given, progress=Display())


def _ask(prompt: str) -> str:
    click.echo(prompt, nl=False)
    try:
        if not (line := sys.stdin.readline() if sys.stdin else ""):
            raise EOFError
    except (KeyboardInterrupt, EOFError):
        click.echo()
        raise
    if not (sys.stdin.isatty() and sys.stdout.isatty()):  # No terminal has echoed it here.
        click.echo(shorten(printable(line.strip()), 40))
    return line
