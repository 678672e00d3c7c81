"""Puts one seat's stored decisions to another bot, in its real sandboxed process."""

from array import array
from dataclasses import replace
from typing import NamedTuple

from arena.api.moves import HIT, STAND
from arena.api.view import Setting, View, views
from arena.errors import ArenaError
from arena.league.choice import conditions_of
from arena.league.schedule import block_specs
from arena.model import packing
from arena.model.config import Entrant, League
from arena.model.match import Fault, MatchRecord, MatchSpec
from arena.referee.match import setting_of
from arena.referee.seats import meaning_of
from arena.rules.deck import Bools, Ints
from arena.rules.options import Rules
from arena.rules.sight import GAME_HANDLE, Ask, Sight
from arena.rules.table import Table
from arena.rules.transcript import Playback, Transcript
from arena.runner.player import BotPlayer


class Opinion(NamedTuple):
    view: View
    then: str
    """The stored answer. Empty for the news of a round, which needs none."""
    now: str
    """The new answer, or the kind of fault."""
    fault: str


class _Witness(Playback):
    """Keeps all that one seat was shown in one game, and what it answered."""

    def __init__(self, transcript: Transcript, seat: int) -> None:
        super().__init__(transcript)
        self._seat = seat
        self._asked: list[tuple[Sight, str]] = []

    def asked(self, rules: Rules) -> list[tuple[Sight, str]]:
        for settled in self.rounds(rules):
            self._asked.append((settled.sight(self._seat), ""))
        return self._asked

    def bet(self, table: Table, hands: Ints) -> Ints:
        bets = super().bet(table, hands)
        self._keep("bet", table, hands, str(bets[0]))
        return bets

    def hit(self, table: Table, hands: Ints) -> Bools:
        hits = super().hit(table, hands)
        self._keep("play", table, hands, HIT if hits[0] else STAND)
        return hits

    def _keep(self, ask: Ask, table: Table, hands: Ints, answer: str) -> None:
        if hands[0] == self._seat:
            self._asked.append((table.sight(ask, self._seat, table.rows), answer))


def second_opinions(league: League, match: MatchRecord, game: int, seat: int, bot: Entrant) -> list[Opinion]:
    """The bot gets the whole game in order, with the seat's own `params` and `rng`, so that it remembers the same."""
    spec = _spec_of(league, match)
    setting = setting_of(spec, seat)
    transcript = packing.unpack_transcript(match.transcript, match.deals).of_games([game])
    handle = array(GAME_HANDLE, [game]).tobytes()
    opinions = []
    with BotPlayer(bot, seat, setting, spec.conditions) as player:
        for sight, then in _Witness(transcript, seat).asked(setting.rules):
            opinions.append(_opinion(player, setting, replace(sight, games=handle), then))
    return opinions


def _spec_of(league: League, match: MatchRecord) -> MatchSpec:
    variant = next(variant for variant in league.variants if variant.name == match.variant)
    seated = {seat.bot for seat in match.seats}
    table = tuple(bot for bot in league.bots if bot.name in seated)
    specs = block_specs(league.seed, variant, conditions_of(league), table, match.first_deal, match.deals)
    return list(specs)[match.rotation]


def _opinion(player: BotPlayer, setting: Setting, sight: Sight, then: str) -> Opinion:
    view = next(views(setting, sight))
    default = view.min_bet if sight.ask == "bet" else None
    answers = player.answer(sight) if sight.ask in player.asks else [default]
    if player.record.verdict:
        raise ArenaError(f"{player.record.bot} would be disqualified: {player.record.verdict}")
    answer = meaning_of(sight.ask, answers[0], view.min_bet, view.max_bet)
    if isinstance(answer, Fault):
        return Opinion(view, then, answer.kind, answer.message)
    return Opinion(view, then, "" if answer is None else str(answer), "")
