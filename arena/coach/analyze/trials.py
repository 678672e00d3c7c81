"""Finds a bot's mistakes in games that it plays, and measures each by playing the same games with it mended.

The judge only names the suspects. What is claimed is what the bot itself then gains, with its own later play and
its own memory, so it holds also where the judge's idea of the rivals is wrong.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from arena.coach.analyze.interview import Advance, Overheard, refuse
from arena.coach.analyze.mistake import Mistake
from arena.coach.analyze.suspects import Suspect, find_suspects
from arena.coach.judge.judge import Judge
from arena.coach.judge.play import Play
from arena.errors import ArenaError
from arena.game.packer import pack_showdown, pack_views
from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.deck import deck_for_matches
from arena.game.rules.game import new_games, play_rounds
from arena.game.rules.hands import LONGEST_HAND, Ask
from arena.game.rules.table import Round
from arena.game.rules.transcript import Recorder, Transcript
from arena.game.steps import Decisions, steps_of
from arena.game.view import Setting
from arena.language import tr
from arena.league.model import Variant
from arena.league.ranking.statistics import ALPHA, critical
from arena.league.referee import less_luck
from arena.league.schedule import disqualification
from arena.league.schedule.matches import block_size, derive, match_deals
from arena.league.seats import MatchCutShort, Seats
from arena.league.workers.inline import seated
from arena.runner.bot import Bot, Conditions, SeatRecord

_MATCHES_AT_ONCE = 4
_LEAST_GAMES, _LEAST_CHANGED = 100, 10
_SAMPLES_A_ROUND = 4
_HANDS_A_SAMPLE, _HANDS_A_TURN = 4, 10
"""For the judge's rollouts: how many it may play, and about how many it needs for each seat of each round."""
_TOSSES = 4093


@dataclass(frozen=True, slots=True)
class Outcome:
    results: Floats
    """The bot's, less luck and in the variant's unit: by match and game."""
    records: tuple[list[SeatRecord], list[SeatRecord]]
    """The bot's in each match, and the rival's."""
    transcript: Transcript
    """Of the first few matches."""
    are_faults: Bools
    """For each of the bot's decisions in those, game by game."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Sparring:
    """Matches that can be played again on the same cards. `play` takes every seat that has no bot."""

    variant: Variant
    conditions: Conditions
    play: Play
    bot: Bot | None
    rival: Bot | None
    seed: str
    matches: int = 2
    deals: int = 1

    def sized(self, samples: int, *, has_learner: bool) -> "Sparring":
        """A learner's matches are as long as the league's, so that it learns as much. Longer ones cost less."""
        rules, longest = self.variant.rules, block_size(self.variant)
        games = max(min(_LEAST_GAMES, longest), samples // (_SAMPLES_A_ROUND * rules.rounds))
        deals = match_deals(self.variant) if has_learner else min(longest, -(-games // 2))
        return replace(self, matches=max(2, round(games / deals)), deals=deals)

    def hears_results(self) -> bool:
        """Whether one of the bots has `round_over`."""
        for bot in filter(None, (self.bot, self.rival)):
            setting = Setting(self.variant.rules, self.variant.rank_by, bot.params, self.seed)
            with seated(bot, 0, setting, self.conditions) as player:
                if "round_over" in player.asks:
                    return True
        return False

    def played(self, mend: Suspect | None = None) -> Outcome:
        """It refuses a bot that a league would."""
        parts = []
        judges = [disqualification.Judge(self.variant.name, self.conditions) for _ in range(2)]
        for first in range(0, self.matches, _MATCHES_AT_ONCE):
            with ExitStack() as stack:
                group = _Group(self, range(first, min(self.matches, first + _MATCHES_AT_ONCE)), mend, stack)
                parts.append(group.played())
            for judge, records in zip(judges, parts[-1].records, strict=True):
                for out in judge.add(records):
                    refuse(out.bot, out.reason)
        own, rivals = ([record for part in parts for record in part.records[side]] for side in range(2))
        return replace(parts[0], results=np.concatenate([part.results for part in parts]), records=(own, rivals))


class _Group:
    """Some matches side by side. The bot's seat is its match's number, and its rival sits next.

    The referee would ask each match's `play` on its own, which would be most of the work.
    """

    def __init__(self, sparring: Sparring, matches: range, mend: Suspect | None, stack: ExitStack) -> None:
        self._sparring, self._mend, variant = sparring, mend, sparring.variant
        self._rules = rules = variant.rules
        keys = [derive(sparring.seed, variant.name, match) for match in matches]
        self._state = new_games(rules, deck_for_matches(list(map(bytes.fromhex, keys)), sparring.deals, rules))
        self._matches, self._numbers = np.divmod(self._state.all, sparring.deals)
        self._seats = np.array(matches)[self._matches] % rules.seats
        rng = np.random.default_rng(int(keys[0], 16))
        self._tosses, self._first_tosses = rng.random(_TOSSES), rng.integers(_TOSSES, size=len(self._seats))
        self._faults: list[tuple[Ints, Bools]] = [(self._seats[:0], np.zeros(0, dtype=bool))]
        self._players: dict[tuple[int, int], tuple[int, Overheard, Seats]] = {}
        """By match and side: the seat, its player, and the referee's checks."""
        for place, match in enumerate(matches):
            for side, bot in enumerate((sparring.bot, sparring.rival)):
                if bot is not None:
                    seat = (match + side) % rules.seats
                    setting = Setting(rules, variant.rank_by, bot.params, derive(keys[place], "rng", side))
                    player = Overheard(stack.enter_context(seated(bot, seat, setting, sparring.conditions)))
                    self._players[place, side] = seat, player, Seats(rules, [player] * rules.seats)

    def played(self) -> Outcome:
        state, rules, recorder, settled = self._state, self._rules, Recorder(self._state), []
        try:
            if self._is_out():
                raise MatchCutShort
            for each in play_rounds(state, lambda games: self._answers("bet", games), self._hits):
                self._announce(each)
                settled.append(each)
        except MatchCutShort:
            refuse(*self._is_out()[0])
        rounds, results = Round.joined(settled), state.table.by_seat(state.table.scores) - rules.starting_score
        rank_by = self._sparring.variant.rank_by
        adjusted = less_luck(results, rounds, rank_by) / (rules.units if rank_by == "score" else 1)
        games, are_faults = map(np.concatenate, zip(*self._faults, strict=True))
        own, rivals = ([p.record for (_, its), (_, p, _) in self._players.items() if its == side] for side in range(2))
        return Outcome(
            results=adjusted[state.all, self._seats].reshape(-1, self._sparring.deals),
            records=(own, rivals),
            transcript=recorder.transcript(),
            are_faults=are_faults[games.argsort(kind="stable")],
        )

    def _is_out(self) -> list[tuple[str, str]]:
        records = [player.record for _, player, _ in self._players.values()]
        return [(record.bot, record.disqualified_for) for record in records if record.disqualified_for]

    def _hits(self, games: Ints) -> Bools:
        return self._answers("play", games).astype(bool)

    def _answers(self, ask: Ask, games: Ints) -> Ints:
        table, seats, hands = self._state.table, self._state.seat[games], self._state.hand[games]
        answers = np.full(len(games), self._rules.min_bet)
        is_free, is_fault = np.ones(len(games), dtype=bool), np.zeros(len(games), dtype=bool)
        for (match, _), (seat, player, checks) in self._players.items():
            its = np.flatnonzero((self._matches[games] == match) & (seats == seat))
            is_free[its] = False
            if its.size and ask in player.asks:
                packed = pack_views(table, ask, seat, games[its], self._numbers[games[its]])
                limits, faults = table.most_bet(hands[its]).tolist(), player.record.faults
                answers[its] = checks.bets(packed, limits) if ask == "bet" else [*checks.moves(packed)]
                if player.record.faults > faults:
                    is_fault[its] = [fault is not None for fault in player.faults(ask, self._rules.min_bet, limits)]
        if is_free.any():
            answers[is_free] = self._free_answers(ask, games[is_free], hands[is_free])
        is_own = seats == self._seats[games]
        self._faults.append((games[is_own], is_fault[is_own]))
        if self._mend and (its := np.flatnonzero(is_own & ~is_fault)).size:
            decisions = Decisions(table.copy(games[its]), seats[its])
            answers[its] = self._mend.mended(decisions, answers[its], are_bets=ask == "bet")
        return answers

    def _free_answers(self, ask: Ask, games: Ints, hands: Ints) -> Ints:
        """Each place in a game has its own toss, so that a mend changes no choice at random but its own."""
        table, play = self._state.table, self._sparring.play
        places = (table.rounds[games] * self._rules.seats + self._state.seat[games]) * LONGEST_HAND
        tosses = self._tosses[(self._first_tosses[games] + places + table.sizes[hands] * (ask == "play")) % _TOSSES]
        return play.bets(table, hands, tosses) if ask == "bet" else 1 * (tosses < play.hit_chances(table, hands))

    def _announce(self, settled: Round) -> None:
        deals = self._sparring.deals
        for (match, _), (seat, player, checks) in self._players.items():
            if "round_over" in player.asks:
                news = pack_showdown(replace(settled, games=self._numbers), seat)
                checks.tell(news.part(match * deals, (match + 1) * deals))


def mean_and_error(results: Floats, alpha: float = ALPHA) -> tuple[float, float]:
    """Of a figure by match and game. What a bot has learned is shared by all the games of a match."""
    samples = [results.ravel(), results.mean(axis=1)][: 1 + (len(results) >= 2 * _MATCHES_AT_ONCE)]
    errors = [critical(len(each) - 1, alpha) * each.std(ddof=1) / np.sqrt(len(each)) for each in samples]
    return float(results.mean()), float(max(errors))


def tried_mistakes(
    sparring: Sparring,
    judge: Judge,
    outcome: Outcome,
    *,
    tries: int,
    samples: int,
    progress: Advance | None = None,
) -> Iterator[Mistake]:
    """Those whose mending gains more than chance can explain, however many are tried."""
    for number, suspect in enumerate(_suspects(sparring, judge, outcome, tries, samples), 1):
        try:
            gains = sparring.played(suspect).results - outcome.results
        except ArenaError:  # The mend has led it to a situation in which it breaks, so that is no advice.
            continue
        cost, least = mean_and_error(gains, ALPHA / tries)
        if cost > least and np.count_nonzero(np.abs(gains) > 1e-9) >= _LEAST_CHANGED:
            yield suspect.mistake(*mean_and_error(gains))
        if progress:
            progress(tr("Trying fixes"), number, tries)


def _suspects(sparring: Sparring, judge: Judge, outcome: Outcome, tries: int, samples: int) -> Sequence[Suspect]:
    rules, hands = sparring.variant.rules, _HANDS_A_SAMPLE * samples
    affordable = max(_LEAST_GAMES, hands // (_HANDS_A_TURN * rules.rounds * rules.seats))
    count = len(outcome.transcript.draws.lengths)
    games = np.arange(count)[:: -(-count // affordable)]
    steps = steps_of(rules, outcome.transcript)
    of_game = steps.games[steps.decided]
    rows = np.flatnonzero(steps.decisions.seats == of_game // sparring.deals % rules.seats)[~outcome.are_faults]
    rows = rows[np.isin(of_game[rows], games)]
    return list(islice(find_suspects(judge, steps, rows, hands), tries))
