"""The commands that play a league, and that read a stored run."""

import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import arena
from arena.cli import options
from arena.cli.progress import Display
from arena.errors import UsageError
from arena.language import tr, tr_later
from arena.text import printable

_FILTERS = ("variant", "bot", "rival", "lost", "faults", "min_swing", "limit")
_FOR_ONE_GAME = ("seat", "round", "html", "ask")


@click.command("run", help=tr_later("Play a league and print its ranked tables."))
@click.argument("config", type=options.PATH)
@click.option(
    "--out", type=options.PATH, metavar="DIR", help=tr_later("The run's folder. Default: a new one in results/.")
)
@options.jobs
@options.seed
@click.option(
    "--gauntlet", metavar="BOT", help=tr_later("Play only this bot's tables. A name in the league, or a path.")
)
@click.option(
    "--reuse",
    type=options.PATH,
    metavar="DIR",
    help=tr_later("Use this earlier run's seed, and the matches that it has already played."),
)
@options.cluster
@options.debug
@options.trust_bots
@options.details
def run(config: Path, details: bool, **given: Any) -> None:
    if not (given["cluster"] or given["debug"]):
        options.head_start(given["jobs"])
    with Display(has_bar=not given["debug"]) as display:
        run = arena.run(config, **given, progress=display)
    _show(run, details=details)


@click.command("results", help=tr_later("Print a run's tables again. Without DIR, the latest."))
@options.run_folder
@options.output_format("table", "json", "csv", "markdown")
@options.ranking
@options.details
@click.option(
    "--crosstable", is_flag=True, help=tr_later("In CSV or Markdown: head to head, in place of the standings.")
)
@click.option("--overall", is_flag=True, help=tr_later("In CSV: the overall table, in place of the standings."))
@click.option("--timing", is_flag=True, help=tr_later("Add each bot's seconds a move to the JSON."))
def results(folder: Path | None, output: str, ranking: str | None, timing: bool, **shown: Any) -> None:
    if shown["crosstable"] and output == "json":
        raise UsageError(tr("--crosstable goes with --format csv or markdown. The json format always has it."))
    if shown["overall"] and (output != "csv" or shown["crosstable"]):
        raise UsageError(tr("--overall goes with --format csv alone. The other formats always have the overall table."))
    run = arena.open_run(folder)
    if output == "json":
        options.echo_json(run.results(ranking=ranking, timing=timing))
    elif output == "table":
        click.echo(run.text(ranking=ranking, **shown), nl=False)
    else:
        sys.stdout.buffer.write(run.text(output, ranking=ranking, **shown).encode())
        for note in run.notes(ranking=ranking) if output == "csv" else ():
            options.notice(note)


@click.command(
    "report",
    help=tr_later(
        "Write a run's web page, one file that works offline.\n\n"
        "Without DIR, of the latest run. It prints the file's path. The full page is for the organiser, and the "
        "public one is safe to post."
    ),
)
@options.run_folder
@click.option(
    "--out",
    type=options.PATH,
    metavar="FILE",
    help=tr_later("Default: report.html or public.html in the run's folder."),
)
@options.ranking
@click.option(
    "--public",
    is_flag=True,
    help=tr_later("Leave out the faults' messages, the replays and all that shows how a bot plays."),
)
@click.option(
    "--aliases",
    is_flag=True,
    help=tr_later("With --public: hide the bots' names. Who is who stays in the run's folder."),
)
def report(folder: Path | None, out: Path | None, ranking: str | None, public: bool, aliases: bool) -> None:
    run = arena.open_run(folder)
    click.echo(printable(str(run.report(out, ranking=ranking, public=public, aliases=aliases))))
    if aliases:
        from arena.league.report.aliases import KEY_FILE

        key = run.folder / KEY_FILE
        options.notice(tr("The key to the aliases is {file}. Post the page alone, not its folder.", file=key))


@click.command(
    "export",
    help=tr_later(
        "Print every round of a run, as JSON lines or CSV.\n\n"
        "JSON has a line for each round, and CSV a row for each seat of each round."
    ),
)
@options.run_folder
@options.output_format("json", "csv")
def export(folder: Path | None, output: str) -> None:
    arena.open_run(folder).write_export(sys.stdout.buffer, output)


@click.command("resume", help=tr_later("Finish an interrupted run. Without DIR, the latest."))
@options.run_folder
@options.jobs
@options.cluster
@options.trust_bots
@options.details
def resume(folder: Path | None, details: bool, **given: Any) -> None:
    if not given["cluster"]:
        options.head_start(given["jobs"])
    with Display() as display:
        run = arena.resume(folder, **given, progress=display)
    _show(run, details=details)


@click.command(
    "replay",
    help=tr_later(
        "Show a stored game card by card, or list games.\n\n"
        "A game's swing is the gap between its best result and its worst."
    ),
)
@click.argument("game_id", required=False)
@click.option("--run", "folder", type=options.PATH, metavar="DIR", help=tr_later("Default: the latest run."))
@click.option("--seat", metavar="SEAT", help=tr_later("Show only what this seat saw. Its number, or its bot's name."))
@click.option("--round", type=options.Whole(1), help=tr_later("Show this round alone."))
@click.option("--html", type=options.PATH, metavar="FILE", help=tr_later("Write the game as a web page."))
@click.option("--ask", metavar="BOT", help=tr_later("Ask this bot what it would have done in that seat, and compare."))
@click.option("--list", "listing", is_flag=True, help=tr_later("List games, the biggest swing first."))
@click.option("--variant", metavar="NAME", help=tr_later("List only this variant's games."))
@click.option("--bot", metavar="NAME", help=tr_later("List only this bot's games."))
@click.option("--rival", metavar="BOT", help=tr_later("List only games with this bot at the table too."))
@click.option("--lost", is_flag=True, help=tr_later("List only games in which --bot came last."))
@click.option("--faults", is_flag=True, help=tr_later("List only games with a fault; with --bot, of its own."))
@click.option(
    "--min-swing", type=options.Amount(), default=0, metavar="N", help=tr_later("List only swings of N or more.")
)
@click.option("--limit", type=options.Whole(1), default=20, help=tr_later("List at most N games. Default: 20."))
def replay(game_id: str | None, folder: Path | None, listing: bool, **given: Any) -> None:
    if listing == (game_id is not None):
        raise UsageError(tr("Give either a game's id or --list, which shows some ids."))
    if listing and (flag := _first_given(_FOR_ONE_GAME)):
        raise UsageError(tr("{flag} goes with a game's id, not with --list.", flag=flag))
    if not listing and (flag := _first_given(_FILTERS)):
        raise UsageError(tr("{flag} goes with --list.", flag=flag))
    run = arena.open_run(folder)
    if game_id is None:
        from arena.league.replay.search import render_list

        click.echo(render_list(run.games(**{name: given[name] for name in _FILTERS})))
    else:
        replay = run.replay(game_id, **{name: given[name] for name in _FOR_ONE_GAME}, progress=Display())
        click.echo(printable(str(given["html"])) if given["html"] else replay)


@click.command(
    "cup",
    help=tr_later(
        "Make a knockout show of a run, for a projector.\n\n"
        "Without DIR, of the latest run. With --out it prints only the page's path, so that the results stay a "
        "surprise. A cup is decided by the cards, and changes no rank or mark."
    ),
)
@options.run_folder
@click.option(
    "--out", type=options.PATH, metavar="FILE", help=tr_later("The web page to write. Without it, print the results.")
)
@click.option("--variant", metavar="NAME", help=tr_later("A variant with two seats. Default: the first."))
@click.option("--size", type=options.Whole(2), default=8, help=tr_later("How many bots, from the top. Default: 8."))
@click.option("--games", type=options.Whole(2), default=4, help=tr_later("Games in a tie: an even number. Default: 4."))
@options.output_format("table", "json")
@options.trust_bots
def cup(folder: Path | None, output: str, **given: Any) -> None:
    result = arena.cup(folder, **given, progress=Display())
    if given["out"] and output == "table":
        click.echo(printable(str(given["out"])))
    else:
        options.echo_result(result, output)


def _show(run: "arena.Run", *, details: bool) -> None:
    from arena.league.folder import REPORT_FILE

    click.echo(run.text(details=details), nl=False)
    options.notice(tr("The report is {file}", file=run.folder / REPORT_FILE))


def _first_given(names: tuple[str, ...]) -> str | None:
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            return option.opts[0]
    return None
