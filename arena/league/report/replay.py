"""One stored game: told, written as a page, or put to another bot."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from arena.errors import UsageError, suggest
from arena.language import ENGLISH, speaking, tr, trc
from arena.league.config.bots import BotChoice, find_bot
from arena.league.job import Job, Result, argument
from arena.league.replay.opinion import render_opinions, second_opinions
from arena.league.replay.stored import RoundLine, hands_of
from arena.league.replay.story import render_replay, replays
from arena.league.store import Store
from arena.tables import TextTable
from arena.text import as_listed
from arena.values import read_whole


@dataclass(frozen=True, slots=True, repr=False)
class ReplayResult(Result):
    """One stored game, from `Run.replay`. `str` gives what `arena replay` prints."""

    game_id: str
    bots: list[str]
    """By seat."""
    rounds: list[RoundLine]
    """As `arena export` has them, with every card shown."""
    text: str
    """The game card by card, as the chosen seat saw it; with `ask`, that bot's answers. It is in English."""
    _told: str

    def to_dict(self) -> dict[str, Any]:
        """The fields, which are the same in every language."""
        return {key: value for key, value in Result.to_dict(self).items() if key != "_told"}

    def __str__(self) -> str:
        return self._told

    __repr__ = __str__

    def _tables(self) -> dict[str, TextTable]:
        rows = [
            [
                str(cell)
                for cell in (line.round, seat.bot, " ".join(seat.cards), seat.total, seat.bet, seat.gain, seat.score)
            ]
            for line in self.rounds
            for seat in line.seats
        ]
        headers = [
            *(trc("column", "round"), trc("column", "bot"), trc("column", "cards"), trc("column", "total")),
            *(trc("column", "bet"), trc("column", "gain"), trc("column", "score")),
        ]
        return {tr("Game {game}", game=self.game_id): TextTable(headers, rows)}


def replay_game(
    job: Job,
    store: Store,
    game_id: str,
    *,
    seat: int | str | None,
    only_round: int | None,
    html: str | os.PathLike[str] | None,
    ask: BotChoice | None,
) -> ReplayResult:
    if html and ask:
        raise UsageError(tr("--ask answers in the terminal, so it cannot go with --html."))
    match, game = store.find_game(str(game_id))
    rules = store.variant(match.variant).rules
    (replay,) = replays(rules, [(match, game)])
    viewer = None if seat is None else seat_number(replay.bots, seat)
    only = None if only_round is None else argument("round", only_round, read_whole, 1, 10**18)
    if only and only > rules.rounds:
        raise UsageError(tr("There is no round {round}: the game has {rounds}.", round=only, rounds=rules.rounds))
    if html:
        from arena.league.report.page import write_game_page

        write_game_page(store, match, game, viewer, only or 1, Path(html))
    if ask is None:
        tell = partial(render_replay, replay, match, game, viewer, only)
    else:
        bot = find_bot(ask)
        name = as_listed(bot.name, replay.bots)
        if viewer is None and name not in replay.bots:
            raise UsageError(
                tr("No bot named {name!r} played this game. Say with --seat whose decisions it gets.", name=bot.name)
            )
        viewer = replay.bots.index(name) if viewer is None else viewer
        job.check_sandbox(store.league)
        opinions = second_opinions(store.league, match, game, viewer, bot)
        played = next(each for each in store.league.bots if each.name == replay.bots[viewer])
        shown = [opinion for opinion in opinions if only in (None, opinion.view.round)]
        tell = partial(render_opinions, replay, viewer, bot.name, shown, is_unchanged=bot.snapshot == played.snapshot)
    lines = [line for line in hands_of(rules, [(match, [game])]).lines() if only in (None, line.round)]
    with speaking(ENGLISH):
        text = tell()
    return ReplayResult(replay.game_id, replay.bots, lines, text, tell())


def seat_number(bots: list[str], who: int | str) -> int:
    """A bot's name comes first, since it may be made of digits."""
    seats = {str(seat): seat for seat in range(len(bots))}
    if isinstance(who, str):
        seats |= {bot: seat for seat, bot in enumerate(bots)}
    if (name := as_listed(str(who), seats)) not in seats:
        raise UsageError(tr("This game has no seat {seat!r}.", seat=who) + " " + suggest(str(who), seats))
    return seats[name]
