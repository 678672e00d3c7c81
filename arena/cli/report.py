from pathlib import Path

import click

import arena
from arena.cli import options
from arena.text import printable


@click.command("report")
@options.run_folder
@click.option(
    "--out", type=options.PATH, metavar="FILE", help="Default: report.html or public.html in the run's folder."
)
@options.ranking
@click.option("--public", is_flag=True, help="Leave out faults' texts, replays and all that shows how a bot plays.")
@click.option("--aliases", is_flag=True, help="With --public: name no bot. The key stays in the run's folder.")
def command(folder: Path | None, out: Path | None, ranking: str | None, public: bool, aliases: bool) -> None:
    """Write a run's web page, one file that works offline.

    Without DIR, of the latest run. It prints the file's path. The full page is for the organiser, and the public one
    is safe to post.
    """
    run = arena.open_run(folder)
    click.echo(printable(str(run.report(out, ranking=ranking, public=public, aliases=aliases))))
    if aliases:
        from arena.report.page.aliases import KEY_FILE

        options.notice(f"The key to the aliases is {run.folder / KEY_FILE}. Post the page alone, not its folder.")
