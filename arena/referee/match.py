"""From a match's spec to its record."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import NamedTuple

from arena.api.view import Setting
from arena.luck import luck_in_score, luck_in_wins
from arena.model import packing
from arena.model.bot import Bot
from arena.model.match import Conditions, MatchRecord, MatchSpec
from arena.referee.lockstep import play_in_lockstep
from arena.referee.seats import MatchCutShort, Player, Seats
from arena.referee.style import StyleMeter
from arena.rules.game import WIN, new_games, wins
from arena.rules.round import Round
from arena.rules.shuffles import deck_for_matches
from arena.rules.transcript import Recorder
from arena.runner.player import BotPlayer

Seating = Callable[[Bot, int, Setting, Conditions], AbstractContextManager[Player]]
"""Puts a bot into the seat of that number."""


def run_match(spec: MatchSpec, seated: Seating = BotPlayer) -> MatchRecord:
    return run_matches([spec], seated)[0]


def run_matches(specs: Sequence[MatchSpec], seated: Seating = BotPlayer) -> list[MatchRecord]:
    """Play matches, by default with a fresh process for each bot. This is the work that a worker is given.

    They must be of one variant and equally long. They share the work of the rules, which costs a short match
    nearly as much as a long one, and each comes out as it would alone.
    """
    with ExitStack() as stack:
        tables = [
            [
                stack.enter_context(seated(bot, seat, setting_of(spec, seat), spec.conditions))
                for seat, bot in enumerate(spec.seating)
            ]
            for spec in specs
        ]
        matches = list(map(_Match.of, specs, tables))
        if started := [match for match in matches if not match.is_cut_short]:
            with suppress(MatchCutShort):
                _play(started)
    for match in matches:
        match.record.logs = [player.log for player in match.seats.players]
    return [match.record for match in matches]


def setting_of(spec: MatchSpec, seat: int) -> Setting:
    return Setting(spec.variant.rules, spec.variant.rank_by, spec.seating[seat].params, spec.rng_keys[seat])


class _Match(NamedTuple):
    spec: MatchSpec
    seats: Seats
    record: MatchRecord

    @classmethod
    def of(cls, spec: MatchSpec, players: Sequence[Player]) -> "_Match":
        record = MatchRecord(
            key=spec.key,
            variant=spec.variant.name,
            table_id=spec.table_id,
            first_deal=spec.first_deal,
            deals=spec.deals,
            rotation=spec.rotation,
            seats=[player.record for player in players],
        )
        return cls(spec, Seats(spec.variant.rules, players), record)

    @property
    def is_cut_short(self) -> bool:
        return any(seat.disqualified_for for seat in self.record.seats)


def _play(matches: Sequence[_Match]) -> None:
    variant, deals, count = matches[0].spec.variant, matches[0].spec.deals, len(matches)
    rules = variant.rules
    state = new_games(rules, deck_for_matches([match.spec.deck_key for match in matches], deals, rules))
    recorder, meter = Recorder(state), StyleMeter(state)
    state.start(state.all)
    rounds = Round.joined(list(play_in_lockstep(state, [match.seats for match in matches])))
    results = state.table.by_seat(state.table.scores) - rules.starting_score
    if variant.rank_by == "score":
        adjusted = results - luck_in_score(rounds, len(results))
    else:
        adjusted = wins(results) / WIN - luck_in_wins(rounds, len(results))
    transcripts, styles = recorder.transcript().split(count), meter.styles(rounds, count)
    for number, match in enumerate(matches):
        if not match.is_cut_short:
            record, games = match.record, slice(number * deals, (number + 1) * deals)
            record.results = packing.pack_results(results[games])
            record.adjusted = packing.pack_adjusted(adjusted[games])
            record.transcript = packing.pack_transcript(transcripts[number])
            for seat, style in zip(record.seats, styles[number], strict=True):
                seat.style = style
