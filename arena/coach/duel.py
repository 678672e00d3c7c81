"""Plays two bots until it can say which is better, that they are close, or that the budget has ended."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import islice

import numpy as np
from msgspec import Struct, structs

from arena.errors import ArenaError, UsageError
from arena.game.wording import unit_a_game
from arena.language import retell, tr, trn
from arena.league.config.bots import AnyBot, find_any_bot
from arena.league.config.choice import RuleChanges, VariantChoice, choose_one, conditions_of
from arena.league.config.document import Config
from arena.league.config.file import LeagueFile
from arena.league.job import Listener, Result, argument, new_job
from arena.league.match import MatchRecord
from arena.league.model import League, Variant
from arena.league.ranking.statistics import Comparison, Verdict
from arena.league.ranking.tally import deal_scores
from arena.league.schedule.dispatch import play_matches
from arena.league.schedule.disqualification import Judge
from arena.league.schedule.matches import specs_of_deals
from arena.league.workers.executors import Workers
from arena.runner.bot import Bot
from arena.runner.house import shipped
from arena.runner.snapshot import take_snapshot
from arena.tables import TextTable, paragraph
from arena.values import read_whole, read_within

_BUDGET = 50_000


class DuelResult(Struct, Result, kw_only=True):
    """As JSON, these fields are public. `lead` is how far A is ahead of B in a game."""

    a: str
    b: str
    variant: str
    unit: str
    verdict: Verdict
    winner: str | None
    lead: float
    low: float | None
    high: float | None
    margin: float
    deals: int
    games: int
    faults: dict[str, int]

    def __str__(self) -> str:
        return render_duel(self)

    def _tables(self) -> dict[str, TextTable]:
        return {_verdict(self): TextTable([], [[sentence] for sentence in _evidence(self)])}


class Disqualified(ArenaError):
    def __init__(self, bot: str, reason: str) -> None:
        super().__init__(bot, reason)
        self.bot = bot
        self.reason = reason

    def __str__(self) -> str:
        why = tr("{bot} is disqualified: {reason}", bot=self.bot, reason=retell(self.reason))
        return "\n".join([why, tr("`arena check` says more about it.")])


def duel(
    a: AnyBot,
    b: AnyBot,
    *,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    rule: RuleChanges | None = None,
    margin: float | None = None,
    max_deals: int | None = None,
    deals: int | None = None,
    seed: str | int | None = None,
    jobs: int | None = None,
    progress: Listener | None = None,
) -> DuelResult:
    """Play until A is found better, or B, or they are within `margin` a game, or `max_deals` are played.

    Args:
        a: A bot's path or name, a dict like a league's entry, or your own `play` function or class.
        b: Its rival, in any of the same forms. If either is a function or class, the duel runs in this process.
        config: A league file, or a dict of the same shape, for its variants, limits and bots' names.
        variant: A variant's name, or a dict like one in a league file. By default the first.
        rule: Changes to its options: a dict, or texts such as `"matta=none"`.
        margin: A gap in a game that is too small to matter. By default it follows from the variant.
        max_deals: The budget. By default it is 50,000.
        deals: Play just so many deals, in place of a budget, even if there is a verdict before.
        seed: Takes the place of the config's own. The same seed gives the same cards.
        jobs: How many cores play matches. By default all, if memory allows.
        progress: Is called with each `Notice`, and after each block with a `Progress` that has the result so far.
    """
    with new_job(progress) as job:
        file = LeagueFile(config)
        league = choose_one(file, variant, rule, seed)
        usual = league.variants[0].default_margin
        margin = usual if margin is None else argument("margin", margin, read_within, 0, 10**18)
        if deals is not None and max_deals is not None:
            raise UsageError(tr("--deals plays exactly that many deals, so it cannot go with --max-deals."))
        most = argument("max_deals", _BUDGET if max_deals is None else max_deals, read_whole, 1, 10**9)
        most = most if deals is None else argument("deals", deals, read_whole, 1, 10**9)
        bots = find_any_bot(a, file), find_any_bot(b, file)
        with job.workers(league, jobs, bots=bots, are_named=True) as workers:
            for result in play_duel(league, *bots, margin, most, workers, may_stop_early=deals is None):
                job.advance("duel", result.deals, most, result)
        return result


def play_duel(
    league: League, a: Bot, b: Bot, margin: float, most_deals: int, workers: Workers, *, may_stop_early: bool = True
) -> Iterator[DuelResult]:
    """The outcome after each block of deals, on the league's first variant. Any other seats stand at 5."""
    variant = league.variants[0]
    table = duel_table(variant, a, b)
    a, b = table[:2]
    sides = np.array([(name == a.name) - (name == b.name) for name in sorted(bot.name for bot in table)])
    comparison, faults = Comparison(variant, margin), Counter({a.name: 0, b.name: 0})
    with closing(play_blocks(league, variant, table, most_deals, workers, may_stop_early=may_stop_early)) as blocks:
        for block in blocks:
            for seat in (seat for match in block for seat in match.seats if seat.bot in faults):
                faults[seat.bot] += seat.faults
            comparison.add(deal_scores(variant, block) @ sides)
            yield DuelResult(
                a=a.name,
                b=b.name,
                variant=variant.name,
                unit=variant.unit,
                verdict=comparison.verdict,
                winner={"a": a.name, "b": b.name}.get(comparison.verdict),
                lead=comparison.lead,
                low=comparison.low,
                high=comparison.high,
                margin=margin,
                deals=comparison.deals,
                games=comparison.deals * len(table),
                faults=dict(faults),
            )
            if may_stop_early and comparison.verdict != "undecided":
                return


def play_blocks(
    league: League,
    variant: Variant,
    table: Sequence[Bot],
    deals: int,
    workers: Workers,
    *,
    may_stop_early: bool = False,
) -> Generator[list[MatchRecord], None, None]:
    """Each block in all its rotations, with matches as long as the league's. A disqualification is an error."""
    conditions = conditions_of(league)
    specs = specs_of_deals(league.seed, variant, conditions, table, range(deals))
    judge = Judge(variant.name, conditions)
    with closing(play_matches(specs, workers, may_stop_early=may_stop_early)) as matches:
        while block := list(islice(matches, len(table))):
            for out in (out for match in block for out in judge.add(match.seats)):
                raise Disqualified(out.bot, out.reason)
            yield block


def duel_table(variant: Variant, a: Bot, b: Bot) -> tuple[Bot, ...]:
    """A, B, and bots that stand at 5 in any other seats. Two versions of one bot often share a name."""
    if a.name == b.name:
        a, b = (structs.replace(bot, name=f"{bot.name} ({side})") for bot, side in ((a, "A"), (b, "B")))
    names = [name for number in range(1, 20) if (name := f"stand-at-5 #{number}") not in (a.name, b.name)]
    others = [take_snapshot(shipped("bots") / "threshold.py", name) for name in names[: variant.rules.seats - 2]]
    return a, b, *others


def render_duel(duel: DuelResult, was_interrupted: bool = False) -> str:
    return "\n".join(map(paragraph, [_verdict(duel, was_interrupted), *_evidence(duel)]))


def _verdict(duel: DuelResult, was_interrupted: bool = False) -> str:
    if duel.verdict in ("a", "b"):
        winner, loser = (duel.a, duel.b) if duel.verdict == "a" else (duel.b, duel.a)
        return tr("{winner} is better than {loser} at {variant}.", winner=winner, loser=loser, variant=duel.variant)
    if duel.verdict == "close":
        return tr(
            "{a} and {b} are within {margin:g} {unit} at {variant}.",
            a=duel.a,
            b=duel.b,
            margin=duel.margin,
            unit=unit_a_game(duel.unit),
            variant=duel.variant,
        )
    if was_interrupted:
        return tr("Undecided at {variant}: it was interrupted.", variant=duel.variant)
    return tr(
        "Undecided at {variant}: the deals ran out. Raise --max-deals, or --deals, to play on.", variant=duel.variant
    )


def _evidence(duel: DuelResult) -> Iterator[str]:
    facts = structs.asdict(duel) | {"unit": unit_a_game(duel.unit)}
    if duel.low is None:
        yield tr("{a} against {b}: {lead:+z.3f} {unit} (too few deals for an interval), over {games:,} games.", **facts)
    else:
        yield tr(
            "{a} against {b}: {lead:+z.3f} {unit} (95%: {low:+z.3f} to {high:+z.3f}), over {games:,} games.", **facts
        )
    for bot, faults in duel.faults.items():
        if faults:
            yield trn(
                "{bot} had {n:,} fault. `arena check` explains it.",
                "{bot} had {n:,} faults. `arena check` explains them.",
                faults,
                bot=bot,
            )
