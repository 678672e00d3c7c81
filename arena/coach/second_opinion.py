"""Puts one seat's stored decisions to another bot, in its real sandboxed process."""

from array import array
from dataclasses import replace
from typing import NamedTuple

from arena.api.moves import HIT, STAND
from arena.api.packed import GAME_HANDLE, PackedViews
from arena.api.packer import pack_showdown, pack_views
from arena.api.view import Setting, View, views
from arena.config.choice import conditions_of
from arena.errors import ArenaError
from arena.model import packing
from arena.model.bot import Bot
from arena.model.league import League
from arena.model.match import Fault, MatchRecord, MatchSpec
from arena.referee.match import setting_of
from arena.referee.seats import meaning_of
from arena.rules.arrays import Bools, Ints
from arena.rules.options import Rules
from arena.rules.status import Ask
from arena.rules.transcript import Playback, Transcript
from arena.runner.player import BotPlayer
from arena.schedule.matches import block_specs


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
    transcript = packing.unpack_transcript(match.transcript, match.deals).of_games([game])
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
