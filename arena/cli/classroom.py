"""The commands for handing in bots, and for teaching a class."""

import sys
from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options
from arena.cli.coach import show_step
from arena.cli.progress import Display
from arena.text import printable

roster = click.option("--roster", type=options.PATH, metavar="CSV", help="The class list, with names, ids or both.")
_DEALS = click.IntRange(1, 10**9)


@click.command("submit")
@click.argument("bot", type=options.PATH)
@click.option("--name", help="The bot's name in the league. Default: its file's or folder's.")
@click.option("--to", type=options.PATH, metavar="DIR", help="[default: bots]")
@click.option("--replace", is_flag=True, help="Replace a bot of the same name. The old one is kept.")
@options.variant_choice
@options.trust_bots
@click.option("--server", metavar="URL", help="Upload to this contest site, with your token in ARENA_TOKEN.")
@click.option("--assignment", metavar="NAME", help="With --server. Default: the earliest that is still open to you.")
def submit(bot: Path, **given: Any) -> None:
    """Check a bot, then copy it to bots/.

    BOT is a Python file, a notebook, a folder, a .zip or a .tar.gz.
    """
    entered = arena.submit(bot, **given, progress=show_step)
    click.echo(f"Submitted as version {entered}." if given["server"] else f"Submitted as {printable(str(entered))}")


@click.command("intake")
@click.argument("download", type=options.PATH)
@click.option("--to", type=options.PATH, default="bots", metavar="DIR", show_default=True)
@roster
@click.option("--assignment", metavar="NAME", help="A new name starts an assignment, and a known one adds to it.")
@click.option("--carry-over", is_flag=True, help="Whoever is missing or refused keeps their last bot.")
@options.config
@options.jobs
@options.trust_bots
@options.output_format("table", "json")
def intake(download: Path, output: str, **given: Any) -> None:
    """Check a whole class's hand-ins, and copy them to bots/.

    DOWNLOAD is Moodle's or Canvas's, or has one file, folder or archive for each entrant. It may be zipped.
    """
    options.head_start(given["jobs"])
    with Display() as display:
        result = arena.intake(download, **given, progress=display)
    options.echo_result(result, output)


@click.command("grade")
@click.argument("config", type=options.PATH)
@click.option("--marks", metavar="A=2,B=5,C=10", help="The baselines, each with the mark that playing as well earns.")
@click.option("--baselines", metavar="A,B,C", help="In place of --marks, for verdicts alone: the bots to beat.")
@click.option("--out", type=options.PATH, metavar="DIR", required=True, help="For grades.csv and feedback/.")
@roster
@click.option("--sheet", type=options.PATH, metavar="CSV", help="Moodle's worksheet or Canvas's gradebook, to fill in.")
@click.option("--column", metavar="TITLE", help="The sheet's column for the marks, if it has several.")
@click.option("--assignment", metavar="NAME", help="As intake named it. Default: the latest.")
@click.option("--only", metavar="NAME", help="One person, group or bot. It may go into the class's own --out.")
@options.seed
@click.option("--max-deals", type=_DEALS, help="For each variant and baseline. Default: 2,400, or 50,000 for marks.")
@click.option("--match-deals", type=_DEALS, help="The length of a match. Default: as in the league.")
@options.jobs
@options.trust_bots
@options.output_format("table", "json")
def grade(config: Path, output: str, **given: Any) -> None:
    """Grade every bot against the same baselines, on the same cards.

    It writes a gradebook, and a private page for each entrant. Without --seed the cards are new.
    """
    options.head_start(given["jobs"])
    with Display() as display:
        result = arena.grade(config, **given, progress=display)
    options.echo_result(result, output)


@click.command("season")
@click.argument("runs", metavar="DIR...", type=options.PATH, nargs=-1, required=True)
@click.option("--weights", metavar="1,1,2", help="One for each folder. Default: all 1.")
@options.output_format("table", "json", "csv", "markdown")
def season(runs: tuple[Path, ...], weights: str | None, output: str) -> None:
    """Add up several runs, or several folders of grades, in one table.

    Each entrant gets the weighted mean of their ratings, or of their marks. A missed week earns 0.
    """
    result = arena.season(runs, weights=weights, progress=Display(has_bar=False))
    if output in ("json", "table"):
        options.echo_result(result, output)
    else:
        sys.stdout.buffer.write(result.text(output).encode())
