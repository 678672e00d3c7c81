from pathlib import Path

import click

from arena.cli import options


@click.command("resume")
@options.run_folder
@options.jobs
@options.cluster
def command(folder: Path | None, jobs: int | None, cluster: str | None) -> None:
    """Finish an interrupted run. Without DIR, the latest."""
    from arena.cli import playing
    from arena.ranking.league import rank_league
    from arena.store.folder import locked

    with options.open_run(folder) as store, locked(store.folder):
        playing.check_engine(store)
        rank_league(store)  # A damaged run is refused before anything is written.
        league = store.league_with_files()
        with playing.workers_for(league, jobs, cluster) as workers:
            playing.play(store, league, workers)
        playing.show(store)
