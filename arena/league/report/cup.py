"""`cup`: a knockout among a stored run's best bots, as a page that plays itself. It writes nothing into the run."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from itertools import count as count_from
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, structs

from arena.errors import ArenaError, UsageError, suggest
from arena.game.rules.game import WIN, wins
from arena.game.rules.options import Rules
from arena.game.wording import amount_text, unit_name
from arena.language import speaking, tr, tr_later, trc, trn
from arena.league.config.choice import conditions_of
from arena.league.folder import latest_run
from arena.league.job import Job, Listener, Result, argument, check_hidden, new_job
from arena.league.match import MatchRecord, unpack_results
from arena.league.model import League, Plan
from arena.league.ranking.overall import rank_league
from arena.league.ranking.standings import VariantResult
from arena.league.replay.story import replays, sentences
from arena.league.report.render import card_sprite, check_free, write_page
from arena.league.report.viewer import for_playback
from arena.league.schedule.dispatch import play_matches
from arena.league.schedule.matches import block_size, block_specs, table_id
from arena.league.store import Store
from arena.league.trust import TrustBots
from arena.league.workers.executors import Workers
from arena.tables import TextTable, grid, paragraph, section
from arena.text import as_listed, printable
from arena.values import read_whole

MOST_BOTS = 64
MOST_EXTRA_GAMES = 20
"""Of a level tie. Two bots that play alike would stay level for ever."""
MOST_ROUNDS = 10_000
"""In all the games of a cup, before any tie plays on. A round takes about 1 KB of the page."""
BY_THE_CARDS = tr_later("A cup is decided by the cards. It changes no rank and no mark.")
Game = tuple[MatchRecord, int]


class Tie(Struct, kw_only=True):
    """Two bots' games in one round of a cup. As JSON, these fields are public."""

    bots: list[str]
    """In the order of the bracket. A bye has one."""
    game_ids: list[str]
    """In the order shown: each deal twice, with the seats changed."""
    winner: str
    scores: list[float]
    """Each bot's real results added up, in the cup's `unit`."""
    decided_by: Literal["games", "bye", "seeding", "forfeit"]
    """`seeding` is for a tie that stayed level. `forfeit` means that the loser was disqualified in a new match."""
    new_games: int = 0
    """How many of the last games were played for the cup. The run does not keep them."""


class CupResult(Struct, Result, kw_only=True):
    """A cup. As JSON, these fields are public."""

    variant: str
    unit: str
    """What decides a tie: `chips`, `points` or `wins`."""
    seeds: list[str]
    """The bots, in the order of the standings."""
    rounds: list[list[Tie]]
    champion: str

    def __str__(self) -> str:
        tables = [section(title, grid(*table, names=0)) for title, table in self._tables().items()]
        ending = [tr("{bot} wins the cup.", bot=printable(self.champion)), tr(BY_THE_CARDS)]
        return "\n\n".join([*tables, paragraph(" ".join(ending))])

    def _tables(self) -> dict[str, TextTable]:
        headers = [trc("column of a cup", "tie"), trc("column", "games"), unit_name(self.unit), trc("column", "winner")]
        return {_round_name(len(ties)): TextTable(headers, list(map(_row, ties))) for ties in self.rounds}


class CupShow(Struct, kw_only=True):
    """All that a cup's page is made from. It has no language, and the site's database keeps it as JSON."""

    league: str
    cup: CupResult
    games: int
    deck: str
    replays: dict[str, dict[str, Any]]

    def page_values(self) -> dict[str, Any]:
        """For cup.html."""
        return {
            "title": tr("{league}: the cup", league=self.league),
            "cup": self.cup,
            "games": self.games,
            "by_the_cards": tr(BY_THE_CARDS),
            "round_name": _round_name,
            "sprite": card_sprite(self.deck),
            "replays": self.replays,
            "story": sentences(),
        }


def cup(
    folder: str | os.PathLike[str] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    variant: str | None = None,
    size: int = 8,
    games: int = 4,
    trust_bots: TrustBots = False,
    progress: Listener | None = None,
) -> CupResult:
    """Hold a knockout among the best bots of a stored run, on the run's own games.

    Args:
        folder: A `Run`, or its folder. By default it is the latest in `results/`.
        out: A file to which to write the show, as one web page.
        variant: A variant with two seats. By default it is the first.
        size: How many bots take part, from the top of the standings.
        games: How many games a tie has, unless it is level. It is even, since each deal is played from both seats.
        trust_bots: Where games must be played anew, whether others' bots may run without the full sandbox.
        progress: Is called with each `Notice`.
    """
    size = argument("size", size, read_whole, 2, MOST_BOTS)
    games = argument("games", games, read_whole, 2, MOST_ROUNDS)
    if games % 2:
        raise UsageError(
            tr(
                "A tie cannot have {games} games: each deal is played from both seats. Give an even number.",
                games=games,
            )
        )
    run = latest_run() if folder is None else Path(folder)
    with new_job(progress, trust_bots) as job, Store(run) as store:
        if out is not None:
            check_free(Path(out))
        ranked = _heads_up(store, variant)
        seeds = [standing.bot for standing in ranked.standings[:size]]
        knockout = Knockout(job, store, ranked.plan, seeds, games)
        result = knockout.play(lambda league: job.workers(league, 1, run=store.folder))
        if out is not None:
            with speaking(store.league.page_language):
                write_page(Path(out), "cup.html", **knockout.show(result, store.league.name).page_values())
    return result


def check_length(bots: int, games: int, rules: Rules) -> None:
    if (rounds := (bots - 1) * games * rules.rounds) > MOST_ROUNDS:
        raise UsageError(
            tr(
                "This cup would show {rounds:,} rounds, and the limit is {most:,}. Take fewer bots or games.",
                rounds=rounds,
                most=MOST_ROUNDS,
            )
        )


def bracket(bots: int) -> list[int | None]:
    """The seeds from top to bottom, counted from 0, with None for a bye. The best two can meet only in the final."""
    order = [0]
    while len(order) < bots:
        order = [each for seed in order for each in (seed, 2 * len(order) - 1 - seed)]
    return [seed if seed < bots else None for seed in order]


def _heads_up(store: Store, name: str | None) -> VariantResult:
    names = [variant.name for variant in store.league.variants]
    fitting = [variant.name for variant in store.league.variants if variant.rules.seats == 2]
    if name is not None and (name := as_listed(str(name), names)) not in names:
        raise UsageError(tr("The run has no variant {name!r}.", name=name) + " " + suggest(name, names))
    if not fitting:
        raise UsageError(tr("A cup needs a variant with two seats, and this run has none."))
    if name not in (None, *fitting):
        raise UsageError(
            tr(
                "A cup needs two seats, and {name!r} has more. These have two: {names}.",
                name=name,
                names=", ".join(fitting),
            )
        )
    for ranked in rank_league(store).variants:
        if ranked.variant.name in (fitting if name is None else [name]) and len(ranked.standings) > 1:
            return ranked
    raise UsageError(tr("A cup needs two ranked bots, and the standings have fewer."))


class _Forfeit(Exception):
    def __init__(self, bots: list[str]) -> None:
        self.bots = bots


class Knockout:
    """A tie takes its pair's deals from the first on, so no result has a say in which games are shown."""

    def __init__(self, job: Job, store: Store, plan: Plan, seeds: list[str], games: int) -> None:
        self._shown: list[Game] = []
        self._job = job
        self._store = store
        self._stack = ExitStack()
        self._variant, self._plan = store.variant(plan.variant), plan
        self._seeds = seeds
        self._games = games

    def play(self, start_workers: Callable[[League], AbstractContextManager[Workers]]) -> CupResult:
        """`start_workers` is called only if the run lacks games that a tie needs."""
        variant, self._start_workers = self._variant, start_workers
        check_length(len(self._seeds), self._games, variant.rules)
        with self._stack:
            rounds = list(self._rounds())
        champion = rounds[-1][0].winner
        return CupResult(variant=variant.name, unit=variant.unit, seeds=self._seeds, rounds=rounds, champion=champion)

    def show(self, result: CupResult, league: str) -> CupShow:
        rules = self._variant.rules
        told = {replay.game_id: for_playback(replay) for replay in (replays(rules, self._shown) if self._shown else [])}
        return CupShow(league=league, cup=_printable(result), games=self._games, deck=rules.deck, replays=told)

    def _rounds(self) -> Iterator[list[Tie]]:
        left = [None if seed is None else self._seeds[seed] for seed in bracket(len(self._seeds))]
        while len(left) > 1:
            ties = [self._tie([bot for bot in left[n : n + 2] if bot is not None]) for n in range(0, len(left), 2)]
            yield ties
            left = [tie.winner for tie in ties]

    def _tie(self, bots: list[str]) -> Tie:
        by_seed = sorted(bots, key=self._seeds.index)
        if len(bots) == 1:
            return Tie(bots=bots, game_ids=[], winner=bots[0], scores=[0], decided_by="bye")
        tie = Tie(bots=bots, game_ids=[], winner=by_seed[0], scores=[0, 0], decided_by="seeding")
        deals = ((block, deal) for block in self._blocks(bots) for deal in range(block[0].deals))
        try:
            for block, deal in islice(deals, (self._games + MOST_EXTRA_GAMES) // 2):
                for match in block:
                    self._add(tie, match, deal)
                if len(tie.game_ids) >= self._games and tie.scores[0] != tie.scores[1]:
                    return structs.replace(tie, winner=bots[tie.scores[1] > tie.scores[0]], decided_by="games")
        except _Forfeit as out:
            return structs.replace(tie, winner=min(by_seed, key=out.bots.__contains__), decided_by="forfeit")
        if len(tie.game_ids) < self._games:
            raise ArenaError(
                trn(
                    "The run has {n:,} game of {one} and {other}, and a tie needs {games}. "
                    "A run with a function among its bots can play no more.",
                    "The run has {n:,} games of {one} and {other}, and a tie needs {games}. "
                    "A run with a function among its bots can play no more.",
                    len(tie.game_ids),
                    one=bots[0],
                    other=bots[1],
                    games=self._games,
                )
            )
        return tie

    def _add(self, tie: Tie, match: MatchRecord, deal: int) -> None:
        results = unpack_results(match.results, 2)[deal : deal + 1]
        if self._variant.rank_by == "wins":
            gains = (wins(results)[0] / WIN).tolist()
        else:
            gains = list(map(self._variant.rules.amount, results[0].tolist()))
        for seat, gain in zip(match.seats, gains, strict=True):
            tie.scores[tie.bots.index(seat.bot)] += gain
        tie.game_ids.append(match.game_id(deal))
        tie.new_games += not self._store.has(match.key)
        self._shown.append((match, deal))

    def _blocks(self, bots: list[str]) -> Iterator[Sequence[MatchRecord]]:
        """The pair's stored deals, and then those that the run's seed would have given it next."""
        store, variant, plan = self._store, self._variant, self._plan
        table = table_id(store.league.seed, variant, [bot for bot in store.league.bots if bot.name in bots])
        its_plan = structs.replace(
            plan,
            table_ids=tuple({table}.intersection(plan.table_ids)),
            final_deals={each: deals for each, deals in plan.final_deals.items() if each == table},
        )
        end = 0
        for block in store.blocks(its_plan, transcripts=True):
            end = block[0].first_deal + block[0].deals
            yield block
        if store.engine.endswith("-functions"):
            return
        league, workers = self._league, self._workers
        self._job.notice(
            tr("Playing {one} against {other}, since the run has too few games of theirs.", one=bots[0], other=bots[1])
        )
        pair = [bot for bot in league.bots if bot.name in bots]
        deals = variant.deals // math.ceil(variant.deals / block_size(variant))  # As in the schedule's first block.
        for first in count_from(end, deals):
            specs = block_specs(league.seed, variant, conditions_of(league), pair, first, deals)
            block = list(play_matches(specs, workers))
            if out := [seat.bot for match in block for seat in match.seats if seat.disqualified_for]:
                raise _Forfeit(out)
            yield block

    @cached_property
    def _league(self) -> League:
        whole = self._store.league_with_files()
        bots = tuple(bot for bot in whole.bots if bot.name in self._seeds)
        return structs.replace(whole, bots=bots, variants=(self._variant,))

    @cached_property
    def _workers(self) -> Workers:
        """Started on first use, so that a cup on stored games runs no bot and asks for no trust."""
        check_hidden(self._league, None, self._store.folder)
        return self._stack.enter_context(self._start_workers(self._league))


def _printable(result: CupResult) -> CupResult:
    """With the names as the replays spell them."""
    rounds = [
        [structs.replace(tie, bots=[*map(printable, tie.bots)], winner=printable(tie.winner)) for tie in ties]
        for ties in result.rounds
    ]
    return structs.replace(result, seeds=[*map(printable, result.seeds)], rounds=rounds, champion=rounds[-1][0].winner)


# The wording


def _round_name(ties: int) -> str:
    names = {1: trc("of a cup", "Final"), 2: tr("Semi-finals"), 4: tr("Quarter-finals"), 8: tr("Round of 16")}
    return names.get(ties) or tr("Round of {bots}", bots=2 * ties)


def _row(tie: Tie) -> list[str]:
    if tie.decided_by == "bye":
        return [tr("{bot} has a bye", bot=tie.winner), "", "", tie.winner]
    winner = {
        "seeding": tr("{bot} (level: the higher seed)", bot=tie.winner),
        "forfeit": tr("{bot} (by forfeit)", bot=tie.winner),
    }.get(tie.decided_by, tie.winner)
    scores = trc("a score", "{one} to {other}", one=amount_text(tie.scores[0]), other=amount_text(tie.scores[1]))
    return [tr("{one} v {other}", one=tie.bots[0], other=tie.bots[1]), str(len(tie.game_ids)), scores, winner]
