"""The commands for the contest site."""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.language import tr, tr_later
from arena.text import printable


@click.command(
    "serve",
    help=tr_later("Run a contest site for a league folder, until Ctrl-C.\n\nIt keeps all that it has in DIR/site/."),
)
@click.argument("folder", metavar="[DIR]", type=options.PATH, default=".")
@click.option(
    "--config", type=options.PATH, metavar="FILE", help=tr_later("The league file. Default: DIR/configs/league.yaml.")
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help=tr_later("The address to listen on. 0.0.0.0 lets other machines in."),
)
@click.option(
    "--port",
    type=options.Whole(0, 65535),
    default=8000,
    show_default=True,
    help=tr_later("The port to listen on. 0 takes a free one."),
)
@click.option("--url", help=tr_later("The address that people use, such as https://arena.example.org behind a proxy."))
@click.option("--trust-uploads", is_flag=True, help=tr_later("Take uploads even without the full sandbox."))
@options.trust_bots
@click.option(
    "--jobs",
    "-j",
    type=options.Whole(1, 1024),
    help=tr_later("How many processor cores play. Default: all but one, which is left for the pages."),
)
@options.cluster
def serve(folder: Path, config: Path | None, host: str, url: str | None, **given: Any) -> None:
    from arena.web.database import open_site
    from arena.web.folder import league_file

    config = league_file(folder, config)
    open_site(folder, url, host)
    from arena.web.server import serve

    serve(config, host=host, **given, say=click.echo)


@click.command(
    "backup",
    help=tr_later(
        "Back up a contest site, also while it runs.\n\n"
        "Unpacked, the zip is a league folder that `arena serve` starts as it was."
    ),
)
@click.argument("folder", metavar="[DIR]", type=options.PATH, default=".")
@click.option("--out", type=options.PATH, metavar="FILE.zip", required=True, help=tr_later("The file to write."))
def backup(folder: Path, out: Path) -> None:
    from arena.web.database import open_site
    from arena.web.folder import check_has_site

    check_has_site(folder)
    open_site(folder)
    from arena.web.contest.backup import save_backup

    save_backup(out)
    file = printable(str(out))
    click.echo(tr("The backup is {file}. It holds the seeds and everyone's code, so keep it private.", file=file))


@click.command(
    "invite",
    help=tr_later(
        "Make an account on the contest site.\n\n"
        "Its link sets a password, once. Its token is for `arena submit --server`."
    ),
)
@click.argument("name")
@click.option(
    "--dir", "folder", type=options.PATH, default=".", metavar="DIR", help=tr_later("The league folder. Default: .")
)
@click.option("--organiser", is_flag=True, help=tr_later("Make an organiser, and not an entrant."))
@click.option("--assistant", is_flag=True, help=tr_later("Make an assistant, who sees all and may grant extensions."))
@click.option("--reset", is_flag=True, help=tr_later("End an account's logins, and give it a new link and token."))
@options.output_format("table", "json")
def invite(name: str, folder: Path, organiser: bool, assistant: bool, reset: bool, output: str) -> None:
    from msgspec import structs

    from arena.web.database import open_site
    from arena.web.folder import check_is_league

    if organiser and assistant:
        raise click.UsageError(tr("Give --organiser or --assistant, but not both."))
    check_is_league(folder)
    open_site(folder)
    from arena.web.accounts.people import Role, invite

    role: Role = "organiser" if organiser else "assistant" if assistant else "entrant"
    invitation = structs.asdict(invite(name, role=role, reset=reset))
    if output == "json":
        options.echo_json(invitation)
    else:
        shown = {key: printable(value) for key, value in invitation.items()}
        click.echo(tr("name   {name}\nlink   {link}\ntoken  {token}", **shown))
