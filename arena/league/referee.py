"""From a match's spec to its record.

The referee steps the games in lockstep: a whole turn at a time, for one seat at a time.

A hand that busts or reaches 7½ is not asked again, so the number of requests in a turn tells of a hidden card.
Here no other seat is asked anything until the turn has ended in all its games, and the choice of the next seat rests
only on whose turn it is in each. So a bot learns nothing from when it is asked, and the order never depends on timing.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.game.luck import luck_in_score, luck_in_wins
from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.deck import deck_for_matches
from arena.game.rules.game import WIN, new_games, wins
from arena.game.rules.hands import SEVEN_AND_A_HALF
from arena.game.rules.state import BET, NEXT_ROUND, NEXT_TURN, PLAY, START, Event, Games
from arena.game.rules.table import Round
from arena.game.rules.transcript import Recorder
from arena.game.view import Setting
from arena.league.match import MatchRecord, MatchSpec, pack_adjusted, pack_results, pack_transcript
from arena.league.model import RankBy
from arena.league.seats import MatchCutShort, Player, Requests, Seats
from arena.runner.bot import Bot, Conditions, Style
from arena.runner.player import BotPlayer

Seating = Callable[[Bot, int, Setting, Conditions], AbstractContextManager[Player]]
"""Puts a bot into the seat of that number."""


def play_in_lockstep(state: Games, matches: Sequence[Seats]) -> Iterator[Round]:
    """Play every started game to its end, and give the rounds as they are settled.

    Games need not be at the same round. Those whose first dealers differ soon fall in with each other,
    so that one request serves nearly all. The games are shared equally among the matches, and each match gets
    the very requests that it would get alone. `MatchCutShort` is raised once all are cut short.
    """
    requests, size = Requests(state, matches), state.rules.seats
    seats = [0] * len(matches)
    while (state.waits_for != START).any():
        while (games := state.waiting_for(BET)).size:
            state.bet(games, requests.bets(games))
        if (games := state.waiting_for(PLAY)).size:
            match, waiting = requests.match_of[games], state.seat[games]
            counts = np.bincount(match * size + waiting, minlength=len(matches) * size).reshape(-1, size)
            seats = list(map(_next_seat, seats, counts.tolist()))
            requests.play_turn(games[waiting == np.array(seats)[match]], seats)
        state.next_turn(state.waiting_for(NEXT_TURN))
        if (games := state.waiting_for(NEXT_ROUND)).size:
            settled = state.settled(games)
            requests.announce(settled)
            yield settled
            state.next_round(games)


def _next_seat(last: int, games_waiting: list[int]) -> int:
    """The seat for which most games wait. But many wait for the same seat when the bank has just played and is now
    first, and to serve those at once keeps all the games together: heads-up, it saves a quarter of the turns.
    """
    most = max(games_waiting)
    return last if 3 * games_waiting[last] >= most else games_waiting.index(most)


class StyleMeter:
    """Listens to the decisions of some games."""

    def __init__(self, state: Games) -> None:
        self._rules = state.rules
        self._table = state.table
        self._seen: list[tuple[Ints, Ints, Ints, Bools]] = []
        state.listeners.append(self._hear)

    def styles(self, rounds: Round, matches: int) -> list[list[Style]]:
        """By match and seat. The games are shared equally among the matches."""
        seats, table = self._rules.seats, rounds.table
        totals, bets, gains = (table.by_seat(values).T.copy() for values in (table.totals, table.bets, rounds.gains))
        is_bank = (table.dealers == np.arange(seats)[:, None]) & (totals > 0) & self._rules.facts.has_bank
        is_bust = totals > SEVEN_AND_A_HALF
        columns = {
            "hands": totals > 0,
            "busts": is_bust,
            "exact": totals == SEVEN_AND_A_HALF,
            "stood_total": totals * ~is_bust,
            "bets": bets > 0,
            "bet_total": bets,
            "bank_hands": is_bank,
            "bank_gain": gains * is_bank,
            "player_gain": gains * ~is_bank,
        }
        of_match = rounds.games // (len(self._table.rounds) // matches)
        # A step's rounds are in the order of their games, so those of a match come in a few runs.
        starts = np.flatnonzero(np.diff(of_match, prepend=-1))
        runs = (of_match[starts] == np.arange(matches)[:, None]).astype(np.int64)
        sums = {name: runs @ np.add.reduceat(each, starts, axis=1, dtype=np.int64).T for name, each in columns.items()}
        decisions = self._decisions(matches)
        sums |= {"asked": decisions.sum(axis=-1), "hits": decisions[..., 1]}
        lists = {name: values.tolist() for name, values in sums.items()}
        return [
            [Style(**{name: values[match][seat] for name, values in lists.items()}) for seat in range(seats)]
            for match in range(matches)
        ]

    def _hear(self, event: Event, hands: Ints, hits: NDArray[Any]) -> None:
        if event == "decides":
            self._seen.append((hands, self._table.dealers[hands // self._rules.seats], self._table.totals[hands], hits))

    def _decisions(self, matches: int) -> Ints:
        """Counts by match, seat, role, total and move."""
        shape = (matches, self._rules.seats, 2, SEVEN_AND_A_HALF, 2)
        if not self._seen:
            return np.zeros(shape, dtype=int)
        hands, dealers, totals, hits = map(np.concatenate, zip(*self._seen, strict=True))
        seats = hands - hands // self._rules.seats * self._rules.seats  # numpy divides much faster than it takes `%`.
        is_bank = (seats == dealers) & self._rules.facts.has_bank
        players = hands // (len(self._table.totals) // matches) * self._rules.seats + seats
        cells = ((2 * players + is_bank) * SEVEN_AND_A_HALF + totals) * 2 + hits
        return np.bincount(cells, minlength=np.prod(shape)).reshape(shape)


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


def less_luck(results: Ints, rounds: Round, rank_by: RankBy) -> Floats:
    """By game and seat: the score in the rules' units, or the share of the win, with the cards' luck taken out."""
    if rank_by == "score":
        return results - luck_in_score(rounds, len(results))
    return wins(results) / WIN - luck_in_wins(rounds, len(results))


def _play(matches: Sequence[_Match]) -> None:
    variant, deals, count = matches[0].spec.variant, matches[0].spec.deals, len(matches)
    rules = variant.rules
    state = new_games(rules, deck_for_matches([match.spec.deck_key for match in matches], deals, rules))
    recorder, meter = Recorder(state), StyleMeter(state)
    state.start(state.all)
    rounds = Round.joined(list(play_in_lockstep(state, [match.seats for match in matches])))
    results = state.table.by_seat(state.table.scores) - rules.starting_score
    adjusted = less_luck(results, rounds, variant.rank_by)
    transcripts, styles = recorder.transcript().split(count), meter.styles(rounds, count)
    for number, match in enumerate(matches):
        if not match.is_cut_short:
            record, games = match.record, slice(number * deals, (number + 1) * deals)
            record.results = pack_results(results[games])
            record.adjusted = pack_adjusted(adjusted[games])
            record.transcript = pack_transcript(transcripts[number])
            for seat, style in zip(record.seats, styles[number], strict=True):
                seat.style = style
