"""The commands for the contest site."""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.text import printable


@click.command("serve")
@click.argument("folder", metavar="[DIR]", type=options.PATH, default=".")
@click.option("--config", type=options.PATH, metavar="FILE", help="The league file. Default: DIR/configs/league.yaml.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--url", help="The address that people use, such as https://arena.example.org behind a proxy.")
@click.option("--trust-uploads", is_flag=True, help="Take uploads even without the full sandbox.")
@options.trust_bots
@options.jobs
@options.cluster
def serve(folder: Path, config: Path | None, host: str, url: str | None, **given: Any) -> None:
    """Run a contest site for a league folder, until Ctrl-C.

    It keeps all that it has in DIR/site/.
    """
    from arena.web.database import open_site
    from arena.web.folder import league_file

    config = league_file(folder, config)
    open_site(folder, url, host)
    from arena.web.server import serve

    serve(config, host=host, **given, say=click.echo)


@click.command("backup")
@click.argument("folder", metavar="[DIR]", type=options.PATH, default=".")
@click.option("--out", type=options.PATH, metavar="FILE.zip", required=True, help="The file to write.")
def backup(folder: Path, out: Path) -> None:
    """Back up a contest site, also while it runs.

    Unpacked, the zip is a league folder that `arena serve` starts as it was.
    """
    from arena.web.database import open_site
    from arena.web.folder import check_has_site

    check_has_site(folder)
    open_site(folder)
    from arena.web.contest.backup import save_backup

    save_backup(out)
    click.echo(f"The backup is {printable(str(out))}. It holds the seeds and everyone's code, so keep it private.")


@click.command("invite")
@click.argument("name")
@click.option("--dir", "folder", type=options.PATH, default=".", metavar="DIR", help="The league folder. Default: .")
@click.option("--organiser", is_flag=True, help="Make an organiser, and not an entrant.")
@click.option("--assistant", is_flag=True, help="Make an assistant, who sees all and may grant extensions.")
@click.option("--reset", is_flag=True, help="End an account's logins, and give it a new link and token.")
@options.output_format("table", "json")
def invite(name: str, folder: Path, organiser: bool, assistant: bool, reset: bool, output: str) -> None:
    """Make an account on the contest site.

    Its link sets a password, once. Its token is for `arena submit --server`.
    """
    from msgspec import structs

    from arena.web.database import open_site
    from arena.web.folder import check_is_league

    if organiser and assistant:
        raise click.UsageError("An account is an organiser's or an assistant's. Give one of the two.")
    check_is_league(folder)
    open_site(folder)
    from arena.web.accounts.people import Role, invite

    role: Role = "organiser" if organiser else "assistant" if assistant else "entrant"
    invitation = structs.asdict(invite(name, role=role, reset=reset))
    if output == "json":
        options.echo_json(invitation)
    else:
        click.echo("\n".join(f"{key:<6} {printable(value)}" for key, value in invitation.items()))
