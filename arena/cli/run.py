from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli import options
from arena.errors import UsageError

if TYPE_CHECKING:
    from arena.model.league import League


@click.command("run")
@click.argument("config", type=options.PATH)
@click.option("--out", type=options.PATH, metavar="DIR", help="Default: results/<name>-<timestamp>.")
@options.jobs
@options.seed
@click.option("--gauntlet", metavar="BOT", help="Play only this bot's tables. A name in the league, or a path.")
@click.option("--reuse", type=options.PATH, metavar="DIR", help="Take over this run's seed and matches.")
@options.cluster
@options.debug
def command(
    config: Path,
    out: Path | None,
    jobs: int | None,
    seed: str | None,
    gauntlet: str | None,
    reuse: Path | None,
    cluster: str | None,
    debug: bool,
) -> None:
    """Play a league and print its ranked tables."""
    from arena.runner.starting import spare_servers

    if not (cluster or debug):
        click.get_current_context().with_resource(spare_servers(jobs))
    from msgspec import structs

    from arena.cli import playing
    from arena.config.league import check_playable, load_league, with_seed
    from arena.model.engine import ENGINE
    from arena.store.database import Store
    from arena.store.folder import new_run

    if debug and cluster:
        raise UsageError("--debug needs this terminal, so it cannot go with --cluster.")
    league = with_seed(load_league(config), seed)
    if gauntlet is not None:
        league = _with_gauntlet(league, gauntlet, config)
    check_playable(league, config)
    with ExitStack() as stack:
        earlier = stack.enter_context(Store(reuse)) if reuse else None
        if earlier:
            playing.check_engine(earlier)
            if seed is not None and league.seed != earlier.league.seed:
                raise UsageError("--reuse takes over the earlier run's seed, and --seed gives another. Drop one.")
            league = structs.replace(league, seed=earlier.league.seed)
            options.notice(f"The seed is that of {reuse}, in place of any in the config.")
        with playing.workers_for(league, jobs, cluster, debug) as workers:
            folder = stack.enter_context(new_run(league.name, out))
            store = stack.enter_context(Store.create(folder, league, f"{ENGINE}-debug" if debug else ENGINE))
            playing.play(store, league, workers, earlier, debug)
        playing.show(store)


def _with_gauntlet(league: "League", wanted: str, config: Path) -> "League":
    """A bot from outside joins the league, in the place of any that has its name."""
    from msgspec import structs

    from arena.config.choice import find_bot

    bots = {bot.name: bot for bot in league.bots}
    runner = bots.get(wanted) or find_bot(wanted, config)
    bots[runner.name] = runner
    return structs.replace(league, bots=tuple(bots[name] for name in sorted(bots)), gauntlet=runner.name)
