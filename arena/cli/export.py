import sys
from pathlib import Path

import click

from arena.cli import options


@click.command("export")
@options.run_folder
@options.output_format("json", "csv")
def command(folder: Path | None, output: str) -> None:
    """Print every round of a run, as JSON lines or CSV.

    JSON has a line for each round, and CSV a row for each seat of each round.
    """
    import msgspec

    from arena.replay.rounds import all_games

    with options.open_run(folder) as store:
        if output == "csv":
            from arena.report.csv_tables import rounds

            sys.stdout.buffer.writelines(rounds(all_games(store)))
        else:
            sys.stdout.buffer.writelines(map(msgspec.json.Encoder().encode_lines, all_games(store)))
