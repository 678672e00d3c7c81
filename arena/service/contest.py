"""The runs of a contest, whose bots come and go: a ladder that grows, practice matches, and a closing run."""

from contextlib import ExitStack
from pathlib import Path

import msgspec
from msgspec import structs

from arena.coach.duel import duel_table
from arena.config.league import load_league, load_settings, new_seed
from arena.config.source import read_source
from arena.model.bot import Bot
from arena.model.engine import ENGINE
from arena.model.league import League, Variant
from arena.model.snapshot import STORE_FILE, sha256
from arena.ranking.league import LeagueResult, rank_league
from arena.runner.machine import usable_cores
from arena.schedule.matches import check_size, count_tables
from arena.service.job import Job
from arena.service.league import check_engine, play_league
from arena.store.database import Store
from arena.store.folder import locked
from arena.workers.executors import jobs_that_fit


def contest_league(config: Path, seed: str) -> League:
    """The file's bots are the house bots, and it need have none. `seed` stands in where it gives none."""
    top = read_source(config).root.value
    given = {key for key, node in top.items() if not node.is_null} if isinstance(top, dict) else set()
    league = load_league(config) if "bots" in given else load_settings(config)
    return structs.replace(league, seed=league.seed if "seed" in given else seed, gauntlet=None)


def is_on_ladder(league: League, variant: Variant) -> bool:
    """Only a full round robin keeps its tables when a bot joins: a sample is drawn again."""
    tables, possible = count_tables(league, variant, len(league.bots))
    return 0 < tables == possible and not check_size(league, variant)


def ladder_league(league: League) -> League:
    variants = (structs.replace(variant, final=None) for variant in league.variants if is_on_ladder(league, variant))
    return structs.replace(league, variants=tuple(variants))


def practice_league(league: League, variant: str, bot: Bot, rival: Bot) -> League:
    """One table as the league would play it, on new cards. Any other seats stand at 5."""
    (chosen,) = (structs.replace(each, final=None) for each in league.variants if each.name == variant)
    table = sorted(duel_table(chosen, bot, rival), key=lambda each: each.name)
    return structs.replace(league, seed=new_seed(), bots=tuple(table), variants=(chosen,))


def league_digest(league: League) -> str:
    """Leagues with the same digest have the same results."""
    bare = structs.replace(league, bots=tuple(structs.replace(bot, archive=b"") for bot in league.bots))
    return sha256(msgspec.json.encode([ENGINE, bare]))


def jobs_beside_a_site(league: League) -> int:
    """One core is left for the pages, which take seconds if they must share it with the bots."""
    return max(1, min(usable_cores() - 1, jobs_that_fit(league))) if league.variants else 1


def holds_run(folder: Path) -> bool:
    return (folder / STORE_FILE).exists()


def stored_league(folder: Path) -> League:
    with Store(folder) as store:
        return store.league_with_files()


def play_into(
    job: Job, folder: Path, league: League, *, jobs: int | None, cluster: str | None, earlier: Path | None = None
) -> LeagueResult:
    """Matches that `earlier` has are copied. If a run was begun in `folder`, that run is finished instead."""
    folder.mkdir(exist_ok=True)
    with locked(folder), ExitStack() as stack:
        store = stack.enter_context(Store(folder) if holds_run(folder) else Store.create(folder, league, ENGINE))
        check_engine(store)
        league = store.league_with_files()
        if league.variants:
            source = stack.enter_context(Store(earlier)) if earlier and holds_run(earlier) else None
            with job.workers(league, jobs, cluster) as workers:
                play_league(job, store, league, workers, source)
        return rank_league(store)
