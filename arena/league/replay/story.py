"""A stored game told step by step, for the terminal and for the page's viewer.

A `Replay` holds facts alone. Its steps are worded when they are shown, here or by playback.js.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal

from msgspec import Struct, field

from arena.game.rules.options import Rules
from arena.game.wording import amount_text, card_name, unit_name
from arena.language import retell, tr, tr_later, tr_list, trc, trn
from arena.league.match import MatchRecord
from arena.league.replay.stored import GameEvent, RoundOfEvents, game_events
from arena.runner.bot import Fault
from arena.runner.wording import kind_name
from arena.tables import grid, paragraph, section
from arena.text import printable

_REVIEWED = ("bets", "decides", "is_dealt", "draws")
"""The events that a `Review` counts as its steps."""
_SITUATION = re.compile(
    r"(?P<ask>\w+): \w+ game, round (?P<round>\d+), seat (?P<seat>\d+) is (?P<role>[^;]+)"
    r"(; holds (?P<cards>[^(]+) \(total (?P<total>[\d.]+)\))?"
)
_SHOWS = re.compile(r"; seat (\d+) shows ([^;]+)")
_SENTENCES = {
    "is_bank": tr_later("{bot} is the bank."),
    "deals": tr_later("{bot} deals."),
    "sits_out": tr_later("{bot} sits out, short of the minimum bet."),
    "is_dealt": tr_later("{bot} is dealt {card}, face down."),
    "is_dealt_unseen": tr_later("{bot} is dealt a card, face down."),
    "draws": tr_later("{bot} draws {card}: {total}."),
    "draws_unseen": tr_later("{bot} draws {card}."),
    "turns_up": tr_later("{bot} turns up {card}: {total}."),
    "stands": tr_later("{bot} stands on {total}."),
    "stands_unseen": tr_later("{bot} stands."),
    "stands_shows": tr_later("{bot} stands on {total}, and shows {card}."),
    "bust": tr_later("{bot} is bust with {total}."),
    "bust_shows": tr_later("{bot} is bust with {total}, and shows {card}."),
    "exact": tr_later("{bot} has 7½."),
    "exact_shows": tr_later("{bot} has 7½, and shows {card}."),
    "reale": tr_later("{bot} has a reale."),
    "reale_shows": tr_later("{bot} has a reale, and shows {card}."),
    "extra": tr_later("{bot} plays an extra hand alone, from a fresh shuffle."),
    "showdown": tr_later("Showdown: every card is turned up."),
    "void": tr_later("No one can bet, so the round is void."),
    "settled": tr_later("The bets are settled."),
    "scored": tr_later("The points go on the sheet."),
    "asked_play": tr_later("{bot} is asked to hit or stand."),
    "asked_bet": tr_later("{bot} is asked to bet."),
    "asked_round_over": tr_later("{bot} is told how the round ended."),
}
"""All but that of a bet, which has a plural."""


class ReplayStep(Struct, omit_defaults=True):
    """One thing that happens at the table. A seat's first card lies face down until a step `shows` it."""

    kind: Literal["round", "bet", "card", "status", "showdown", "extra", "score", "fault"]
    says: str
    """Which sentence tells it."""
    seat: int | None = None
    public: str = ""
    """The one for the other seats, where that would give away a face-down card."""
    card: str = ""
    first_card: str = ""
    """The face-down one, if the sentence names it."""
    total: str = ""
    bet: int = 0
    status: str = ""
    public_status: str = ""
    shows: bool = False
    reviewed: int = 0
    """How many of a review's steps have happened by now."""

    def sentence(self, bot: str, rules: Rules, viewer: int | None) -> str:
        """As the seat `viewer` is told it. `bot` is the name of the step's seat."""
        if self.kind == "bet":
            return trn("{bot} bets {n:,} chip.", "{bot} bets {n:,} chips.", self.bet, bot=bot)
        says = self.public if self.public and viewer not in (None, self.seat) else self.says
        card = self.card or self.first_card
        return tr(_SENTENCES[says], bot=bot, card=card and card_name(card, rules), total=self.total)


class ReplayRound(Struct):
    number: int
    dealer: int | None
    bets: list[int]
    gains: list[float]
    scores: list[float]
    steps: list[ReplayStep]


class Replay(Struct, kw_only=True):
    game_id: str
    deal_id: str
    variant: str
    rules: Rules
    bots: list[str]
    rounds: list[ReplayRound] = field(name="scenes")
    results: list[float]
    is_cut_short: bool = False
    """There is only what one seat saw at a fault."""

    @property
    def winners(self) -> list[str]:
        return [bot for bot, result in zip(self.bots, self.results, strict=True) if result == max(self.results)]


class Situation(Struct, kw_only=True):
    """What a bot saw at a fault."""

    ask: str
    round: int
    seat: int
    is_bank: bool
    is_extra_play: bool
    cards: list[str]
    total: float
    others: dict[int, list[str | None]]
    """By seat, with None for a card that lay face down."""


def sentences() -> dict[str, str]:
    """For playback.js, which fills in their places."""
    return {says: tr(text, bot="{bot}", card="{card}", total="{total}") for says, text in _SENTENCES.items()}


def situation_at(fault: Fault) -> Situation | None:
    """Read from the line that `describe` wrote, which is all that a run keeps of a match that was cut short."""
    if not (found := _SITUATION.match(fault.situation)):
        return None
    return Situation(
        ask=found["ask"],
        round=int(found["round"]),
        seat=int(found["seat"]),
        is_bank=found["role"] == "the bank",
        is_extra_play=found["role"] == "in an extra play",
        cards=(found["cards"] or "").split(),
        total=float(found["total"] or 0),
        others={
            int(seat): [None if code == "?" else code for code in codes.split()]
            for seat, codes in _SHOWS.findall(fault.situation)
        },
    )


def stopped_replay(rules: Rules, match: MatchRecord, seen: Situation) -> Replay:
    """The table at a fault, in a match that left no transcript."""
    steps = []
    for seat, cards in seen.others.items():
        steps += [ReplayStep("card", "", seat, card=card or "", shows=None not in cards) for card in cards]
    total = amount_text(seen.total)
    steps += [ReplayStep("card", "", seen.seat, card=card, total=total, shows=seen.is_bank) for card in seen.cards]
    steps.append(ReplayStep("fault", f"asked_{seen.ask}", seen.seat))
    return Replay(
        game_id="",
        deal_id="",
        variant=match.variant,
        rules=rules,
        bots=[seat.bot for seat in match.seats],
        rounds=[ReplayRound(seen.round, seen.seat if seen.is_bank else None, [], [], [], steps)],
        results=[],
        is_cut_short=True,
    )


def replays(rules: Rules, games: Sequence[tuple[MatchRecord, int]]) -> list[Replay]:
    """Each game is put through the rules again, and checked against its stored result."""
    return [
        Replay(
            game_id=match.game_id(game),
            deal_id=match.deal_id(game),
            variant=match.variant,
            rules=rules,
            bots=[seat.bot for seat in match.seats],
            rounds=list(_told_rounds(rounds, rules)),
            results=[score - rules.starting_score for score in rounds[-1].scores],
        )
        for (match, game), rounds in zip(games, game_events(rules, games), strict=True)
    ]


def render_replay(replay: Replay, match: MatchRecord, game: int, viewer: int | None, only_round: int | None) -> str:
    """With a `viewer`, only what that seat could see at the time."""
    seats = tr("Seats: {seats}.", seats=", ".join(f"{seat} {bot}" for seat, bot in enumerate(replay.bots)))
    seen = tr("All cards are shown.") if viewer is None else tr("As {bot} saw it.", bot=replay.bots[viewer])
    heading = [
        tr("Game {game} of {variant}, deal {deal}.", game=replay.game_id, variant=replay.variant, deal=replay.deal_id),
        f"{seats} {seen}",
        *map(printable, _faults(match, game, viewer)),
    ]
    parts = ["\n".join(paragraph(line, "  ") for line in heading)]
    parts += [
        "\n".join(_round(replay, played, viewer)) for played in replay.rounds if only_round in (None, played.number)
    ]
    return "\n\n".join([*parts, _ending(replay)])


def _faults(match: MatchRecord, game: int, viewer: int | None) -> Iterator[str]:
    """A bot's message may print its cards, so the other seats get only the kind."""
    for number, seat in enumerate(match.seats):
        kept = [fault for fault in seat.first_faults if fault.game == game]
        for fault in kept:
            what = tr("Fault of {bot} in round {round}", bot=seat.bot, round=fault.round)
            ending = f": {retell(fault.message)}" if viewer in (None, number) else "."
            yield f"{what} ({kind_name(fault.kind)}){ending}"
        if game in seat.fault_games and (not kept or seat.faults > len(seat.first_faults)):
            had = (
                tr("{bot} may have had more faults in this game.", bot=seat.bot)
                if kept
                else tr("{bot} had a fault in this game.", bot=seat.bot)
            )
            yield had + " " + tr("Only a match's first faults are kept in full.")
    if any(game in seat.fault_games for seat in match.seats):
        yield tr("At a fault the referee stands, or bets the minimum, and the replay shows that as the bot's move.")


def _told_rounds(rounds: Sequence[RoundOfEvents], rules: Rules) -> Iterator[ReplayRound]:
    counts = accumulate(int(event.kind in _REVIEWED) for played in rounds for event in played.events)
    for played in rounds:
        steps = []
        for event, reviewed in zip(played.events, counts, strict=False):
            if step := step_of(event, rules, is_dealer=event.seat == played.dealer):
                step.reviewed = reviewed
                steps.append(step)
        yield ReplayRound(played.number, played.dealer, played.bets, played.gains, played.scores, steps)


def step_of(event: GameEvent, rules: Rules, *, is_dealer: bool) -> ReplayStep | None:
    """The lot is not told, and a decision shows in what follows it."""
    seat, has_bank = event.seat, rules.facts.has_bank
    match event.kind:
        case "starts_round":
            return ReplayStep("round", "is_bank" if has_bank else "deals", seat)
        case "sits_out":
            return ReplayStep("status", "sits_out", seat, status="out")
        case "bets":
            return ReplayStep("bet", "bets", seat, bet=event.bet)
        case "is_dealt" | "draws":
            return _card(event)
        case "ends_turn":
            return _end_of_turn(event, rules, is_bank=is_dealer and has_bank)
        case "turns_up":
            total = amount_text(event.hand.total / 2)
            return ReplayStep("status", "turns_up", seat, first_card=event.cards[0], total=total, shows=True)
        case "starts_extra_play":
            return ReplayStep("extra", "extra", seat)
        case "showdown":
            return ReplayStep("showdown", "showdown")
        case "void":
            return ReplayStep("score", "void")
        case "settled":
            return ReplayStep("score", "settled" if has_bank else "scored")
    return None


def _card(event: GameEvent) -> ReplayStep:
    public = "" if event.kind == "draws" and event.is_face_up else f"{event.kind}_unseen"
    total = amount_text(event.hand.total / 2)
    return ReplayStep("card", event.kind, event.seat, public=public, card=event.cards[-1], total=total)


def _end_of_turn(event: GameEvent, rules: Rules, *, is_bank: bool) -> ReplayStep:
    hand = event.hand
    if hand.is_bust:
        says, status = "bust", "bust"
    elif not hand.is_exact:
        says, status = "stands", "stood"
    else:
        says, status = ("reale", "reale") if rules.facts.has_bank and hand.is_reale else ("exact", "stood")
    step = ReplayStep("status", says, event.seat, total=amount_text(hand.total / 2), status=status)
    if event.is_face_up and not is_bank:
        step.says, step.first_card = f"{says}_shows", event.cards[0]
    if event.is_face_up and (hand.is_bust or not is_bank):
        step.shows = True
    else:
        step.public, step.public_status = "" if event.is_face_up else "stands_unseen", "stood"
    return step


def _round(replay: Replay, played: ReplayRound, viewer: int | None) -> Iterator[str]:
    rules = replay.rules
    yield section(tr("Round {round} of {rounds}", round=played.number, rounds=rules.rounds))
    face_down: dict[int, str] = {}
    totals: dict[int, str] = {}
    for step in played.steps:
        yield paragraph(step.sentence("" if step.seat is None else replay.bots[step.seat], rules, viewer), "    ")
        if step.seat is not None:
            if step.card:
                face_down.setdefault(step.seat, step.card)
                totals[step.seat] = step.total
            if step.shows:
                totals.pop(step.seat)
        elif step.kind == "showdown":
            for seat, total in totals.items():
                card = card_name(face_down[seat], rules)
                shows = tr("{bot} shows {card}: {total}.", bot=replay.bots[seat], card=card, total=total)
                yield paragraph(f"  {shows}", "    ")
    rows = [
        [bot, amount_text(gain, signed=True), amount_text(score)]
        for bot, gain, score in zip(replay.bots, played.gains, played.scores, strict=True)
    ]
    yield grid([trc("column", "bot"), trc("column", "gain"), unit_name(rules.facts.currency)], rows, names=0)


def _ending(replay: Replay) -> str:
    facts, winners = replay.rules.facts, replay.winners
    rows = [
        [bot, amount_text(result, signed=facts.has_bank)]
        for bot, result in zip(replay.bots, replay.results, strict=True)
    ]
    if len(winners) == 1:
        outcome = tr("{bot} wins.", bot=winners[0])
    else:
        outcome = tr("{bots} share the win.", bots=tr_list(winners))
    return section(
        trn("After {n:,} round", "After {n:,} rounds", replay.rules.rounds),
        grid([trc("column", "bot"), unit_name(facts.result_name)], rows, names=0),
        paragraph(outcome + " " + tr("The rules give the stored result.")),
    )
