"""Puts a solver's decisions to a bot's real process, as views, and counts its answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NoReturn

import numpy as np
from msgspec import structs

from arena.errors import ArenaError
from arena.game.moves import HIT, STAND
from arena.game.protocol import Answer
from arena.game.rules.arrays import Bools, Floats, Ints
from arena.game.rules.cards import CODES, DECK, FACE_DOWN, INDEX
from arena.game.rules.hands import Ask
from arena.game.rules.options import Rules
from arena.game.situation import pack_situations, situation, with_cards
from arena.game.solver.decisions import Decision, RoleName
from arena.game.solver.lattice import KIND_HALVES, KING, Kinds, kinds_of
from arena.game.view import PackedViews, Setting, View, describe
from arena.language import retell, tr, tr_later, trn
from arena.league.model import RankBy
from arena.league.seats import MatchCutShort, Player, Seats, meaning_of
from arena.league.workers.inline import seated
from arena.runner.bot import Bot, Conditions, Fault, SeatRecord
from arena.runner.player import MOST_PACKED
from arena.runner.wording import situation_text
from arena.text import printable, shorten

Advance = Callable[[str, int, int], None]
"""Takes what is being asked, how many of those questions are answered, and how many there are."""
_MOST_FAULTS = 5
_ASKING = {
    "player": tr_later("Asking {bot} as player"),
    "bank": tr_later("Asking {bot} as bank"),
    "round": tr_later("Asking {bot} about a round"),
    "extra_play": tr_later("Asking {bot} about an extra play"),
}


@dataclass(frozen=True, slots=True)
class Context:
    """All that a view holds beside the decision. The defaults are what an analysis holds fixed."""

    rules: Rules
    bets: tuple[int, ...] = ()
    """The player's bet at each level."""
    round: int = 1
    scores: tuple[float, float] | None = None
    """Mine and each rival's. Without them, those at the start of a game."""
    rivals_show: Kinds | None = None
    """In the points game: I play last, and the first rival shows these cards if the deck still has them."""
    rearranged: bool = False
    """The same values in other suits, and drawn in the opposite order."""

    def views(self, role: RoleName, decisions: Iterable[Decision]) -> list[View]:
        """They are kept for the next bot, since to build them is most of what an analysis costs."""
        built = _built(self, role)
        return [built.get(each) or built.setdefault(each, self.view(role, each)) for each in decisions]

    def view(self, role: RoleName, decision: Decision) -> View:
        mine, shown = self.codes(role, decision)
        if role != "bank":
            return self._situation(role, decision.level, mine, shown)
        # The bank has some 50,000 decisions, which differ only in their cards.
        theirs = [INDEX[code] for code in shown]
        hands = {
            0: bytes(theirs if decision.shows_all else [FACE_DOWN, *theirs]),
            self.rules.seats - 1: bytes([INDEX[code] for code in mine]),
        }
        return with_cards(_as_bank(self, decision.level), hands)

    def _situation(self, role: RoleName, level: int, mine: list[str], shown: list[str]) -> View:
        rules, others = self.rules, self.rules.seats - 2
        rivals: list[list[str]] = []
        bets = None
        if role == "bank":
            rivals = [["?", *shown]] + [[]] * others
            bets = [self.bets[level]] + [0] * (others + 1)
        elif role == "player":
            bets = [self.bets[level]] + [rules.min_bet] * others + [0]
        elif role == "round" and self.rivals_show is not None:
            rivals = [["?", *shown]] + [["?"]] * others
        return situation(
            mine,
            rivals=rivals,
            is_bank=role == "bank",
            is_extra_play=role == "extra_play",
            round=self.round,
            scores=self._scores(seat=len(rivals)),
            bets=bets,
            rules=rules,
        )

    def bet_view(self, first_card: int) -> View:
        """The player's view as it bets, in a round where it gets this kind of card."""
        cards = _by_kind(self.rules.matta)[first_card][:1] if self.rules.bet_after_first_card else ()
        return situation(cards, ask="bet", round=self.round, scores=self._scores(seat=0), rules=self.rules)

    def codes(self, role: RoleName, decision: Decision) -> tuple[list[str], list[str]]:
        """Real cards for the seat's own hand, and for its rival's face-up cards."""
        mine, shown = decision.cards, self.rivals_show or decision.shown
        if self.rearranged:
            face_down = int(role == "player")
            mine, shown = _reversed(mine, keep=face_down), _reversed(shown, keep=0)
        stock = [iter(codes[::-1] if self.rearranged else codes) for codes in _by_kind(self.rules.matta)]
        hand = [next(stock[kind]) for kind in mine]
        return hand, [code for kind in shown if (code := next(stock[kind], ""))]

    def _scores(self, seat: int) -> list[float] | None:
        if self.scores is None:
            return None
        return [self.scores[number != seat] for number in range(self.rules.seats)]


@lru_cache(maxsize=64)
def _built(context: Context, role: RoleName) -> dict[Decision, View]:
    return {}


@lru_cache(maxsize=64)
def _as_bank(context: Context, level: int) -> View:
    return context._situation("bank", level, [CODES[0]], [])


@cache
def _by_kind(matta: str) -> list[tuple[str, ...]]:
    kinds = kinds_of(matta)
    return [tuple(CODES[card] for card in DECK if kinds[card] == kind) for kind in range(len(KIND_HALVES))]


def _reversed(cards: Kinds, keep: int) -> Kinds:
    """With the matta, another order might have ended the turn at 7½."""
    return cards if KING in cards else cards[:keep] + cards[keep:][::-1]


@dataclass(frozen=True, slots=True)
class HitCounts:
    """For each decision: how often the bot was asked, how often it hit, and how often its answer was a fault."""

    asked: Ints
    hits: Ints
    faults: Ints

    def __add__(self, other: "HitCounts") -> "HitCounts":
        return HitCounts(self.asked + other.asked, self.hits + other.hits, self.faults + other.faults)

    @property
    def chances(self) -> Floats:
        chances: Floats = self.hits / self.asked
        return chances

    @property
    def varies(self) -> bool:
        return bool(((self.hits > 0) & (self.hits < self.asked)).any())


def is_worth_keeping(fault: Fault, kept: Sequence[Fault]) -> bool:
    """The first few that differ are, and so is the first of each kind."""
    if any(other.message == fault.message for other in kept):
        return False
    return len(kept) < _MOST_FAULTS or all(other.kind != fault.kind for other in kept)


def fault_in_place(fault: Fault) -> str:
    return f"{retell(fault.message)} ({situation_text(fault.situation)})"


def refuse(bot: str, reason: str) -> NoReturn:
    raise ArenaError(printable(tr("{bot} cannot be analyzed: {reason}", bot=bot, reason=retell(reason))))


class Overheard:
    """A player whose last answers are kept as it gave them, before the referee puts its default in place of a fault."""

    log = b""

    def __init__(self, player: Player) -> None:
        self._player = player
        self.record = player.record
        self.asks = player.asks
        self.answers: Sequence[Answer | Fault] = ()

    def answer(self, packed: PackedViews) -> Sequence[Answer | Fault]:
        self.answers = self._player.answer(packed)
        return self.answers

    def faults(self, ask: Ask, least: int, limits: Sequence[int]) -> list[Fault | None]:
        """For each of the last answers."""
        meanings = (
            None if ask == "play" and answer in (HIT, STAND) else meaning_of(ask, answer, least, most)
            for answer, most in zip(self.answers, limits, strict=False)
        )
        return [meaning if isinstance(meaning, Fault) else None for meaning in meanings]


class Interview(ExitStack):
    """A bot that is being asked. It has a process for each seat that it is put in, until it is closed."""

    def __init__(self, bot: Bot, rank_by: RankBy, conditions: Conditions, seed: str, progress: Advance | None) -> None:
        super().__init__()
        self.record = SeatRecord(bot.name)
        """Its decisions and faults, over all its processes."""
        self.first_faults: list[Fault] = []
        self._bot = bot
        self._rank_by = rank_by
        self._conditions = conditions
        self._seed = seed
        self._progress = progress
        self._players: dict[tuple[Rules, int], Overheard] = {}

    def afresh(self) -> "Interview":
        """Another with the same bot, in processes that have been asked nothing."""
        return Interview(self._bot, self._rank_by, self._conditions, self._seed, self._progress)

    @property
    def hears_results(self) -> bool:
        """Whether the bot has `round_over`, by which it can learn what no question here tells it."""
        return any("round_over" in player.asks for player in self._players.values())

    def hits(self, context: Context, role: RoleName, decisions: Sequence[Decision], times: Ints) -> HitCounts:
        """Ask about each decision so many times. A fault counts as standing."""
        asked = np.flatnonzero(times).tolist()
        views = dict(zip(asked, context.views(role, [decisions[index] for index in asked]), strict=True))
        first_cards = {decisions[index].cards[0] for index in views} if role == "player" else set()
        betting = {first: context.bet_view(first) for first in first_cards}
        hits, faults = np.zeros((2, len(decisions)), dtype=int)
        for batch in self._batches(np.repeat(np.arange(len(decisions)), times), tr(_ASKING[role], bot=self._bot.name)):
            if betting:  # As in a game, so that `play` finds whatever `bet` has remembered.
                self.bets([betting[decisions[index].cards[0]] for index in batch])
            questions = [views[index] for index in batch]
            with self._seated(questions[0]) as (seats, player):
                np.add.at(hits, batch, [*seats.moves(pack_situations(questions))])
                np.add.at(faults, batch, self._find_faults("play", questions, player))
        return HitCounts(times, hits, faults)

    def bets(self, views: Sequence[View]) -> tuple[list[int], Bools]:
        """The bets as the referee places them, and which of them are for a fault."""
        with self._seated(views[0]) as (seats, player):
            if "bet" not in player.asks:
                return [views[0].min_bet] * len(views), np.zeros(len(views), dtype=bool)
            bets = seats.bets(pack_situations(views), [view.max_bet for view in views])
            return bets, self._find_faults("bet", views, player)

    def _find_faults(self, ask: Ask, views: Sequence[View], player: Overheard) -> Bools:
        is_fault = np.zeros(len(views), dtype=bool)
        limits = [view.max_bet for view in views] if ask == "bet" else [0] * len(views)
        for row, fault in enumerate(player.faults(ask, views[0].min_bet, limits)):
            if fault is not None:
                is_fault[row] = True
                fault = Fault(fault.kind, shorten(fault.message, 400), shorten(fault.trace, 4000))
                if is_worth_keeping(fault, self.first_faults):
                    self.first_faults.append(structs.replace(fault, situation=f"{ask}: {describe(views[row])}"))
        return is_fault

    @contextmanager
    def _seated(self, view: View) -> Iterator[tuple[Seats, Overheard]]:
        """The process for this view's seat, behind a referee's checks. It refuses a bot that a league would."""
        record, place = self.record, (view.rules, view.seat)
        if place not in self._players:
            setting = Setting(view.rules, self._rank_by, self._bot.params, f"{self._seed}/{len(self._players)}")
            player = self.enter_context(seated(self._bot, view.seat, setting, self._conditions))
            record.disqualified_for = record.disqualified_for or player.record.disqualified_for
            player.record = record
            self._players[place] = Overheard(player)
        try:
            if record.disqualified_for:
                raise MatchCutShort
            yield Seats(view.rules, [self._players[place]] * view.rules.seats), self._players[place]
        except MatchCutShort:
            refuse(self._bot.name, record.disqualified_for)
        if not self._conditions.limits.allows_faults(record.faults, record.decisions):
            how_many = trn(
                "{n:,} of its {answers:,} answers was a fault.",
                "{n:,} of its {answers:,} answers were faults.",
                record.faults,
                answers=record.decisions,
            )
            first = tr("The first fault: {reason}", reason=fault_in_place(record.first_faults[0]))
            refuse(self._bot.name, f"{how_many} {first}")

    def _batches(self, questions: Ints, title: str) -> Iterator[list[int]]:
        for start in range(0, len(questions), MOST_PACKED):
            batch = questions[start : start + MOST_PACKED].tolist()
            yield batch
            if self._progress:
                self._progress(title, start + len(batch), len(questions))
