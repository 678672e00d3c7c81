import sys
from pathlib import Path

import click

from arena.cli import options


@click.command("export")
@options.run_folder
def command(folder: Path | None) -> None:
    """Print every round of a run, one JSON line each."""
    import msgspec

    from arena.report.export import all_games

    encoder = msgspec.json.Encoder()
    with options.open_run(folder) as store:
        for rounds in all_games(store):
            sys.stdout.buffer.write(encoder.encode_lines(rounds))
