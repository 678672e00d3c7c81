from pathlib import Path

import click

from arena.cli import options
from arena.text import printable


@click.command("invite")
@click.argument("name")
@click.option("--dir", "folder", type=options.PATH, default=".", metavar="DIR", help="The league folder. Default: .")
@click.option("--organiser", is_flag=True, help="Make an organiser, and not an entrant.")
@click.option("--reset", is_flag=True, help="End an account's logins, and give it a new link and token.")
@options.output_format("table", "json")
def command(name: str, folder: Path, organiser: bool, reset: bool, output: str) -> None:
    """Make an account on the contest site.

    Its link sets a password, once. Its token is for `arena submit --server`.
    """
    from arena.web.opening import check_is_league, open_site

    check_is_league(folder)
    open_site(folder)
    from arena.web.accounts import invite

    invitation = invite(name, is_organiser=organiser, reset=reset)
    if output == "json":
        options.echo_json(invitation._asdict())
    else:
        click.echo("\n".join(f"{key:<6} {printable(value)}" for key, value in invitation._asdict().items()))
