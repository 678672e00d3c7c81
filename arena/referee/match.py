"""From a match's spec to its record."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress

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
from arena.rules.shuffles import deck_for_match
from arena.rules.transcript import Recorder
from arena.runner.player import BotPlayer

Seating = Callable[[Bot, int, Setting, Conditions], AbstractContextManager[Player]]
"""Puts a bot into the seat of that number."""


def run_match(spec: MatchSpec, seated: Seating = BotPlayer) -> MatchRecord:
    """Play a match, by default with a fresh process for each bot. This is the work that a worker is given."""
    with ExitStack() as stack:
        players = [
            stack.enter_context(seated(bot, seat, setting_of(spec, seat), spec.conditions))
            for seat, bot in enumerate(spec.seating)
        ]
        record = play_match(spec, players)
    record.logs = [player.log for player in players]
    return record


def setting_of(spec: MatchSpec, seat: int) -> Setting:
    return Setting(spec.variant.rules, spec.variant.rank_by, spec.seating[seat].params, spec.rng_keys[seat])


def play_match(spec: MatchSpec, players: Sequence[Player]) -> MatchRecord:
    seats = [player.record for player in players]
    record = MatchRecord(spec.key, spec.variant.name, spec.table_id, spec.first_deal, spec.deals, spec.rotation, seats)
    if not any(seat.disqualified_for for seat in seats):
        with suppress(MatchCutShort):
            _play(spec, Seats(spec.variant.rules, players), record)
    return record


def _play(spec: MatchSpec, seats: Seats, record: MatchRecord) -> None:
    rules = spec.variant.rules
    state = new_games(rules, deck_for_match(spec.deck_key, spec.deals, rules))
    recorder, meter = Recorder(state), StyleMeter(state)
    state.start(state.all)
    rounds = Round.joined(list(play_in_lockstep(state, seats)))
    results = state.table.by_seat(state.table.scores) - rules.starting_score
    record.results = packing.pack_results(results)
    if spec.variant.rank_by == "score":
        record.adjusted = packing.pack_adjusted(results - luck_in_score(rounds, spec.deals))
    else:
        record.adjusted = packing.pack_adjusted(wins(results) / WIN - luck_in_wins(rounds, spec.deals))
    record.transcript = packing.pack_transcript(recorder.transcript())
    for seat, style in zip(record.seats, meter.styles(rounds), strict=True):
        seat.style = style
