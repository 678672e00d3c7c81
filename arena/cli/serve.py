from pathlib import Path
from typing import Any

import click

from arena.cli import options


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
def command(folder: Path, config: Path | None, host: str, url: str | None, **given: Any) -> None:
    """Run a contest site for a league folder, until Ctrl-C.

    It keeps all that it has in DIR/site/.
    """
    from arena.web.opening import league_file, open_site

    config = league_file(folder, config)
    open_site(folder, url, host)
    from arena.web.server import serve

    serve(config, host=host, **given, say=click.echo)
