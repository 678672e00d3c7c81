"""The commands for handing in bots, and for teaching a class."""

import sys
from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.coach import show_step
from arena.cli.progress import Display
from arena.language import tr, tr_later
from arena.text import printable

roster = click.option(
    "--roster", type=options.PATH, metavar="CSV", help=tr_later("The class list, with names, ids or both.")
)
_DEALS = options.Whole(1, 10**9)


@click.command(
    "submit",
    help=tr_later(
        "Check a bot, then copy it to bots/.\n\nBOT is a Python file, a notebook, a folder, a .zip or a .tar.gz."
    ),
)
@click.argument("bot", type=options.PATH)
@click.option("--name", help=tr_later("The bot's name in the league. Default: its file's or folder's."))
@click.option("--to", type=options.PATH, metavar="DIR", help=tr_later("The folder to copy it to. Default: bots."))
@click.option("--replace", is_flag=True, help=tr_later("Replace a bot of the same name. The old one is kept."))
@options.variant_choice
@options.trust_bots
@click.option("--server", metavar="URL", help=tr_later("Upload to this contest site, with your token in ARENA_TOKEN."))
@click.option(
    "--assignment",
    metavar="NAME",
    help=tr_later("With --server: the assignment. Default: the earliest that is still open to you."),
)
def submit(bot: Path, **given: Any) -> None:
    entered = arena.submit(bot, **given, progress=show_step)
    if given["server"]:
        click.echo(tr("Submitted as version {version}.", version=entered))
    else:
        click.echo(tr("Submitted as {path}", path=printable(str(entered))))


@click.command(
    "intake",
    help=tr_later(
        "Check a whole class's hand-ins, and copy them to bots/.\n\n"
        "DOWNLOAD is Moodle's or Canvas's, or has one file, folder or archive for each entrant. It may be zipped."
    ),
)
@click.argument("download", type=options.PATH)
@click.option(
    "--to",
    type=options.PATH,
    default="bots",
    metavar="DIR",
    show_default=True,
    help=tr_later("The folder to copy them to."),
)
@roster
@click.option(
    "--assignment", metavar="NAME", help=tr_later("A new name starts an assignment, and a known one adds to it.")
)
@click.option("--carry-over", is_flag=True, help=tr_later("Whoever is missing or refused keeps their last bot."))
@options.config
@options.jobs
@options.trust_bots
@options.output_format("table", "json")
def intake(download: Path, output: str, **given: Any) -> None:
    options.head_start(given["jobs"])
    with Display() as display:
        result = arena.intake(download, **given, progress=display)
    options.echo_result(result, output)


@click.command(
    "grade",
    help=tr_later(
        "Grade every bot against the same baselines, on the same cards.\n\n"
        "It writes a gradebook, and a private page for each entrant. Without --seed the cards are new."
    ),
)
@click.argument("config", type=options.PATH)
@click.option(
    "--marks", metavar="A=2,B=5,C=10", help=tr_later("The baselines, each with the mark that playing as well earns.")
)
@click.option(
    "--baselines", metavar="A,B,C", help=tr_later("In place of --marks, for verdicts alone: the bots to beat.")
)
@click.option(
    "--out", type=options.PATH, metavar="DIR", required=True, help=tr_later("The folder for grades.csv and feedback/.")
)
@roster
@click.option(
    "--sheet", type=options.PATH, metavar="CSV", help=tr_later("Moodle's worksheet or Canvas's gradebook, to fill in.")
)
@click.option("--column", metavar="TITLE", help=tr_later("The sheet's column for the marks, if it has several."))
@click.option("--assignment", metavar="NAME", help=tr_later("The assignment, as intake named it. Default: the latest."))
@click.option(
    "--only",
    metavar="NAME",
    help=tr_later("Grade only this person, group or bot. --out may be the folder with the class's grades."),
)
@options.seed
@click.option(
    "--max-deals",
    type=_DEALS,
    help=tr_later("The most deals for each variant and baseline. Default: 2400, or 50000 with --marks."),
)
@click.option("--match-deals", type=_DEALS, help=tr_later("How many deals a match has. Default: as in the league."))
@options.jobs
@options.trust_bots
@options.output_format("table", "json")
def grade(config: Path, output: str, **given: Any) -> None:
    options.head_start(given["jobs"])
    with Display() as display:
        result = arena.grade(config, **given, progress=display)
    options.echo_result(result, output)


@click.command(
    "season",
    help=tr_later(
        "Add up several runs, or several folders of grades, in one table.\n\n"
        "Each entrant gets the weighted mean of their ratings, or of their marks. A missed week earns 0."
    ),
)
@click.argument("runs", metavar="DIR...", type=options.PATH, nargs=-1, required=True)
@click.option("--weights", metavar="1,1,2", help=tr_later("A weight for each folder. Default: all 1."))
@options.output_format("table", "json", "csv", "markdown")
def season(runs: tuple[Path, ...], weights: str | None, output: str) -> None:
    result = arena.season(runs, weights=weights, progress=Display(has_bar=False))
    if output in ("json", "table"):
        options.echo_result(result, output)
    else:
        sys.stdout.buffer.write(result.text(output).encode())
