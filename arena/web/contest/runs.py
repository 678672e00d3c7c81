"""The runs of a contest, whose bots come and go: practice matches, a closing run, grades, and their games."""

from collections.abc import Container
from pathlib import Path

import msgspec
from msgspec import structs

from arena.coach.duel import duel_table
from arena.game.wording import amount_in
from arena.language import tr, trc
from arena.league.config.choice import conditions_of
from arena.league.config.file import LeagueFile, new_seed
from arena.league.folder import locked
from arena.league.job import Job
from arena.league.match import ENGINE, MatchRecord, unpack_results
from arena.league.model import League, Variant
from arena.league.ranking.overall import LeagueResult, rank_league
from arena.league.report.viewer import ShownGame
from arena.league.results import Run
from arena.league.run import check_engine, play_league
from arena.league.schedule.matches import block_specs
from arena.league.store import Store
from arena.league.workers.executors import Workers, jobs_that_fit
from arena.runner.bot import Bot
from arena.runner.machine import usable_cores
from arena.runner.snapshot import STORE_FILE, sha256

GRADES = "grades"
"""The folder of the grades, within a closing run's."""
_OF_EACH = 3
_MOST_HANDS = 1000


def contest_league(config: Path, seed: str) -> League:
    """The file's bots are the house bots, and it need have none. `seed` stands in where it gives none."""
    file = LeagueFile(config)
    league = file.league if file.has("bots") else file.settings
    return structs.replace(league, seed=league.seed if file.has("seed") else seed, gauntlet=None)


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


def play_into(job: Job, folder: Path, league: League, workers: Workers) -> LeagueResult:
    """If a run was begun in `folder`, that run is finished instead."""
    folder.mkdir(exist_ok=True)
    with locked(folder), Store(folder) if holds_run(folder) else Store.create(folder, league, ENGINE) as store:
        check_engine(store)
        play_league(job, store, store.league_with_files(), workers)
        return rank_league(store)


def write_reports(folder: Path) -> None:
    stored = Run(folder)
    stored.report()
    stored.report(public=True)


def games_between(
    folder: Path, variant: str, bot: str, rival: str, fault_texts_of: Container[str] | None
) -> list[ShownGame]:
    """`bot`'s first faults, and the games in which it came out furthest behind and ahead of `rival`."""
    with Store(folder) as store:
        chosen = store.variant(variant)
        block, rules = _first_block(store, chosen, {bot, rival}), chosen.rules
        leads, faults = [], []
        for match in block:
            names = [seat.bot for seat in match.seats]
            ours, results = names.index(bot), unpack_results(match.results, rules.seats)
            gaps = (results[:, ours] - results[:, names.index(rival)]).tolist()
            leads += [(rules.amount(gap), match.key, game) for game, gap in enumerate(gaps)]
            faults += [(match.key, f.game, ours) for f in match.seats[ours].first_faults if f.game is not None]
        leads.sort()
        titles = {(key, game): (tr("A fault"), seat) for key, game, seat in faults[:_OF_EACH]}
        extremes = [game for pair in zip(leads[:_OF_EACH], reversed(leads), strict=False) for game in pair]
        for gap, key, game in extremes:
            titles.setdefault((key, game), (_lead_title(gap, chosen.currency), -1))
        room = max(1, _MOST_HANDS // (rules.seats * rules.rounds))
        return [
            ShownGame(
                title=title,
                rules=rules,
                match=store.match(key),
                game=game,
                fault_texts_of=fault_texts_of,
                fault_of=None if seat < 0 else seat,
            )
            for (key, game), (title, seat) in list(titles.items())[:room]
        ]


def _lead_title(lead: float, currency: str) -> str:
    if not lead:
        return trc("neither ahead nor behind", "Level")
    amount = amount_in(abs(lead), currency)
    return tr("{amount} ahead", amount=amount) if lead > 0 else tr("{amount} behind", amount=amount)


def _first_block(store: Store, variant: Variant, pair: set[str]) -> list[MatchRecord]:
    league, plan = store.league, store.plan(variant.name)
    table = [bot for bot in league.bots if bot.name in pair]
    if plan is None or len(table) < 2:
        return []
    if variant.rules.seats == 2:
        table_id = next(block_specs(league.seed, variant, conditions_of(league), table, 0, 1)).table_id
        plan = structs.replace(plan, table_ids=(table_id,) if table_id in plan.table_ids else ())
    return next((block for block in store.blocks(plan) if pair <= {seat.bot for seat in block[0].seats}), [])
