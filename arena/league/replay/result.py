"""One stored game: told, written as a page, or put to another bot in its real sandboxed process."""

import os
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError, UsageError, suggest
from arena.game.moves import HIT, STAND
from arena.game.packer import pack_showdown, pack_views
from arena.game.rules.arrays import Bools, Ints
from arena.game.rules.hands import Ask
from arena.game.rules.options import Rules
from arena.game.rules.transcript import Playback, Transcript
from arena.game.view import GAME_HANDLE, PackedViews, Setting, View, views
from arena.game.wording import amount_text
from arena.league.config.bots import BotChoice, find_bot
from arena.league.config.choice import conditions_of
from arena.league.job import Job, Result, argument
from arena.league.match import MatchRecord, MatchSpec, unpack_transcript
from arena.league.model import League
from arena.league.referee import setting_of
from arena.league.replay.stored import RoundLine, game_lines
from arena.league.replay.story import Replay, render_replay, replays
from arena.league.report.columns import rounds
from arena.league.schedule.matches import block_specs
from arena.league.seats import meaning_of
from arena.league.store import Store
from arena.runner.bot import Bot, Fault
from arena.runner.player import BotPlayer
from arena.tables import TextTable, grid, paragraph
from arena.text import as_listed, count
from arena.values import read_whole

_NO_MEMORY = (
    "memory of the match is missing: it was started afresh and shown only this game. A bot that learns from other "
    "games, or takes chance from anywhere but view.rng, can answer differently for that reason alone."
)


class Opinion(NamedTuple):
    view: View
    then: str
    """The stored answer. Empty for the news of a round, which needs none."""
    now: str
    """The new answer, or the kind of fault."""
    fault: str


class _Witness(Playback):
    """Keeps all that one seat was shown in one game, and what it answered."""

    def __init__(self, rules: Rules, transcript: Transcript, seat: int) -> None:
        super().__init__(rules, transcript)
        self._seat = seat
        self._asked: list[tuple[PackedViews, str]] = []

    def asked(self) -> list[tuple[PackedViews, str]]:
        for settled in self.rounds():
            self._asked.append((pack_showdown(settled, self._seat), ""))
        return self._asked

    def bets(self, games: Ints) -> Ints:
        bets = super().bets(games)
        self._keep("bet", games, str(bets[0]))
        return bets

    def hits(self, games: Ints) -> Bools:
        hits = super().hits(games)
        self._keep("play", games, HIT if hits[0] else STAND)
        return hits

    def _keep(self, ask: Ask, games: Ints, answer: str) -> None:
        if self.state.seat[0] == self._seat:
            self._asked.append((pack_views(self.state.table, ask, self._seat, games), answer))


def second_opinions(league: League, match: MatchRecord, game: int, seat: int, bot: Bot) -> list[Opinion]:
    """The bot gets the whole game in order, with the seat's own `params` and `rng`, so that it remembers the same."""
    spec = _spec_of(league, match)
    setting = setting_of(spec, seat)
    transcript = unpack_transcript(match.transcript, match.deals).of_games([game])
    handle = array(GAME_HANDLE, [game]).tobytes()
    opinions = []
    with BotPlayer(bot, seat, setting, spec.conditions) as player:
        for packed, then in _Witness(setting.rules, transcript, seat).asked():
            opinions.append(_opinion(player, setting, replace(packed, games=handle), then))
    return opinions


def _spec_of(league: League, match: MatchRecord) -> MatchSpec:
    variant = next(variant for variant in league.variants if variant.name == match.variant)
    seated = {seat.bot for seat in match.seats}
    table = tuple(bot for bot in league.bots if bot.name in seated)
    specs = block_specs(league.seed, variant, conditions_of(league), table, match.first_deal, match.deals)
    return list(specs)[match.rotation]


def _opinion(player: BotPlayer, setting: Setting, packed: PackedViews, then: str) -> Opinion:
    view = next(views(setting, packed))
    default = view.min_bet if packed.ask == "bet" else None
    answers = player.answer(packed) if packed.ask in player.asks else [default]
    if player.record.disqualified_for:
        raise ArenaError(f"{player.record.bot} would be disqualified: {player.record.disqualified_for}")
    answer = meaning_of(packed.ask, answers[0], view.min_bet, view.max_bet)
    if isinstance(answer, Fault):
        return Opinion(view, then, answer.kind, answer.message)
    return Opinion(view, then, "" if answer is None else str(answer), "")


def render_opinions(replay: Replay, seat: int, bot: str, opinions: Sequence[Opinion], is_unchanged: bool) -> str:
    heading = paragraph(f"Game {replay.game_id}: the decisions of {replay.bots[seat]} in seat {seat}, put to {bot}.")
    rows = [
        [str(view.round), _situation(view), then, now, "differs" * (then != now)]
        for view, then, now, _ in opinions
        if then
    ]
    faults = dict.fromkeys(f"Fault in round {view.round}: {fault}" for view, _, _, fault in opinions if fault)
    changed = sum(bool(row[-1]) for row in rows)
    summary = f"{count(len(rows), 'decision')}, {changed:,} answered differently."
    if changed:
        summary += " Each is asked in the game as it was played, whatever the new answers before it."
        summary += f" {'This is the very bot that played, but its' if is_unchanged else 'Its'} {_NO_MEMORY}"
    table = [grid(["round", "situation", "then", "now", ""], rows)] if rows else []
    return "\n\n".join(
        [heading, *table, "\n".join([*(paragraph(fault, "  ") for fault in faults), paragraph(summary)])]
    )


def _situation(view: View) -> str:
    mine = view.seats[view.seat]
    hand = [f"{' '.join(map(str, view.cards))} = {amount_text(view.total)}"] if view.cards else []
    if mine.status != "playing":
        return ", ".join([f"bet, with {count(int(mine.score), 'chip')}", *hand])
    shown = [str(card) for number, seat in enumerate(view.seats) if number != view.seat for card in seat.cards]
    role = "bank, " if view.is_bank else "extra play, " if view.is_extra_play else ""
    return role + ", ".join([*hand, *([f"sees {' '.join(shown)}"] if shown else [])])


@dataclass(frozen=True, slots=True, repr=False)
class ReplayResult(Result):
    game_id: str
    bots: list[str]
    """By seat."""
    rounds: list[RoundLine]
    """As `arena export` has them, with every card shown."""
    text: str
    """The game card by card, as the chosen seat saw it; with `ask`, that bot's answers."""

    def __str__(self) -> str:
        return self.text

    __repr__ = __str__

    def _tables(self) -> dict[str, TextTable]:
        columns = ("round", "bot", "cards", "total", "bet", "gain", "score")
        rows = [[str(row[column]) for column in columns] for row in rounds([self.rounds]).as_dicts()]
        return {f"Game {self.game_id}": TextTable([*columns], rows)}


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
        raise UsageError("--ask answers in the terminal, so it cannot go with --html.")
    match, game = store.find_game(str(game_id))
    rules = store.variant(match.variant).rules
    (replay,) = replays(rules, [(match, game)])
    viewer = None if seat is None else _seat(replay.bots, seat)
    only = None if only_round is None else argument("round", only_round, read_whole, 1, 10**18)
    if only and only > rules.rounds:
        raise UsageError(f"There is no round {only}: the game has {rules.rounds}.")
    if html:
        from arena.league.report.page import write_game_page

        write_game_page(store, match, game, viewer, only or 1, Path(html))
    if ask is None:
        text = render_replay(replay, viewer, only)
    else:
        bot = find_bot(ask)
        name = as_listed(bot.name, replay.bots)
        if viewer is None and name not in replay.bots:
            raise UsageError(f"No bot named {bot.name!r} played this game. Say with --seat whose decisions it gets.")
        viewer = replay.bots.index(name) if viewer is None else viewer
        job.check_sandbox(store.league)
        opinions = second_opinions(store.league, match, game, viewer, bot)
        played = next(each for each in store.league.bots if each.name == replay.bots[viewer])
        shown = [opinion for opinion in opinions if only in (None, opinion.view.round)]
        text = render_opinions(replay, viewer, bot.name, shown, is_unchanged=bot.snapshot == played.snapshot)
    (lines,) = game_lines(match, rules, [game])
    return ReplayResult(replay.game_id, replay.bots, [line for line in lines if only in (None, line.round)], text)


def _seat(bots: list[str], who: int | str) -> int:
    """A bot's name comes first, since it may be made of digits."""
    seats = {str(seat): seat for seat in range(len(bots))}
    if isinstance(who, str):
        seats |= {bot: seat for seat, bot in enumerate(bots)}
    if (name := as_listed(str(who), seats)) not in seats:
        raise UsageError(f"This game has no seat {who!r}. {suggest(str(who), seats)}")
    return seats[name]
