"""A stored game told step by step, for the terminal and for the page's viewer."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal

from msgspec import Struct, field

from arena.game.rules.options import Rules
from arena.game.wording import amount_text, card_name
from arena.league.match import MatchRecord
from arena.league.replay.stored import GameEvent, RoundOfEvents, game_events
from arena.runner.bot import Fault
from arena.tables import grid, paragraph
from arena.text import count, printable

_REVIEWED = ("bets", "decides", "is_dealt", "draws")
"""The events that a `Review` counts as its steps."""
_SITUATION = re.compile(
    r"(?P<ask>\w+): \w+ game, round (?P<round>\d+), seat (?P<seat>\d+) is (?P<role>[^;]+)"
    r"(; holds (?P<cards>[^(]+) \(total (?P<total>[\d.]+)\))?"
)
_SHOWS = re.compile(r"; seat (\d+) shows ([^;]+)")
_STOPPED = {"play": "is asked to hit or stand", "bet": "is asked to bet", "round_over": "is told how the round ended"}


class ReplayStep(Struct, omit_defaults=True):
    """One thing that happens at the table. A seat's first card lies face down until a step `shows` it."""

    kind: Literal["round", "bet", "card", "status", "showdown", "extra", "score", "fault"]
    text: str
    """It follows the name of the seat's bot, where there is a seat."""
    seat: int | None = None
    public: str = ""
    """What the other seats are told, where `text` would give away a face-down card."""
    card: str = ""
    card_name: str = ""
    total: str = ""
    status: str = ""
    public_status: str = ""
    shows: bool = False
    reviewed: int = 0
    """How many of a review's steps have happened by now."""

    def told_to(self, viewer: int | None) -> str:
        return self.public if self.public and viewer not in (None, self.seat) else self.text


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
    faults: list[ReplayStep]
    """Whole sentences."""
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
    steps.append(ReplayStep("fault", _STOPPED[seen.ask], seen.seat))
    return Replay(
        game_id="",
        deal_id="",
        variant=match.variant,
        rules=rules,
        bots=[seat.bot for seat in match.seats],
        rounds=[ReplayRound(seen.round, seen.seat if seen.is_bank else None, [], [], [], steps)],
        results=[],
        faults=[],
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
            faults=list(_faults(match, game)),
        )
        for (match, game), rounds in zip(games, game_events(rules, games), strict=True)
    ]


def render_replay(replay: Replay, viewer: int | None, only_round: int | None) -> str:
    """With a `viewer`, only what that seat could see at the time."""
    seen = "All cards are shown." if viewer is None else f"As {replay.bots[viewer]} saw it."
    heading = [
        f"Game {replay.game_id} of {replay.variant}, deal {replay.deal_id}.",
        f"Seats: {', '.join(f'{seat} {bot}' for seat, bot in enumerate(replay.bots))}. {seen}",
        *(fault.told_to(viewer) for fault in replay.faults),
    ]
    parts = ["\n".join(paragraph(line, "  ") for line in heading)]
    parts += [
        "\n".join(_round(replay, played, viewer)) for played in replay.rounds if only_round in (None, played.number)
    ]
    return "\n\n".join([*parts, _ending(replay)])


def _faults(match: MatchRecord, game: int) -> Iterator[ReplayStep]:
    """A bot's message may print its cards, so the other seats get only the kind."""
    for number, seat in enumerate(match.seats):
        kept = [fault for fault in seat.first_faults if fault.game == game]
        for fault in kept:
            what = f"Fault of {seat.bot} in round {fault.round} ({fault.kind})"
            yield ReplayStep("fault", printable(f"{what}: {fault.message}"), number, public=printable(f"{what}."))
        if game in seat.fault_games and (not kept or seat.faults > len(seat.first_faults)):
            had = "may have had more faults" if kept else "had a fault"
            text = f"{seat.bot} {had} in this game. Only a match's first faults are kept in full."
            yield ReplayStep("fault", printable(text))
    if any(game in seat.fault_games for seat in match.seats):
        text = "At a fault the referee stands, or bets the minimum, and the replay shows that as the bot's move."
        yield ReplayStep("fault", text)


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
            return ReplayStep("round", "is the bank" if has_bank else "deals", seat)
        case "sits_out":
            return ReplayStep("status", "sits out, short of the minimum bet", seat, status="out")
        case "bets":
            return ReplayStep("bet", f"bets {count(event.bet, 'chip')}", seat)
        case "is_dealt" | "draws":
            return _card(event, rules)
        case "ends_turn":
            return _end_of_turn(event, rules, is_bank=is_dealer and has_bank)
        case "turns_up":
            text = f"turns up {card_name(event.cards[0], rules)}: {amount_text(event.hand.total / 2)}"
            return ReplayStep("status", text, seat, shows=True)
        case "starts_extra_play":
            return ReplayStep("extra", "plays an extra hand alone, from a fresh shuffle", seat)
        case "showdown":
            return ReplayStep("showdown", "Showdown: every card is turned up")
        case "void":
            return ReplayStep("score", "No one can bet, so the round is void")
        case "settled":
            return ReplayStep("score", "The bets are settled" if has_bank else "The points go on the sheet")
    return None


def _card(event: GameEvent, rules: Rules) -> ReplayStep:
    card, total = event.cards[-1], amount_text(event.hand.total / 2)
    name = card_name(card, rules)
    if event.kind == "is_dealt":
        text, public = f"is dealt {name}, face down", "is dealt a card, face down"
    else:
        text, public = f"draws {name}: {total}", "" if event.is_face_up else f"draws {name}"
    return ReplayStep("card", text, event.seat, public=public, card=card, card_name=name, total=total)


def _end_of_turn(event: GameEvent, rules: Rules, *, is_bank: bool) -> ReplayStep:
    hand, total = event.hand, amount_text(event.hand.total / 2)
    if hand.is_bust:
        text, status = f"is bust with {total}", "bust"
    elif not hand.is_exact:
        text, status = f"stands on {total}", "stood"
    else:
        text, status = ("has a reale", "reale") if rules.facts.has_bank and hand.is_reale else ("has 7½", "stood")
    if event.is_face_up and not is_bank:
        text += f", and shows {card_name(event.cards[0], rules)}"
    if event.is_face_up and (hand.is_bust or not is_bank):
        return ReplayStep("status", text, event.seat, status=status, shows=True)
    public = "" if event.is_face_up else "stands"
    return ReplayStep("status", text, event.seat, public=public, status=status, public_status="stood")


def _round(replay: Replay, played: ReplayRound, viewer: int | None) -> Iterator[str]:
    yield f"== Round {played.number} of {replay.rules.rounds} =="
    face_down: dict[int, str] = {}
    totals: dict[int, str] = {}
    for step in played.steps:
        if step.seat is not None:
            yield paragraph(f"{replay.bots[step.seat]} {step.told_to(viewer)}.", "    ")
            if step.card:
                face_down.setdefault(step.seat, step.card_name)
                totals[step.seat] = step.total
            if step.shows:
                totals.pop(step.seat)
            continue
        yield f"{step.text}."
        if step.kind == "showdown":
            for seat, total in totals.items():
                yield paragraph(f"  {replay.bots[seat]} shows {face_down[seat]}: {total}.", "    ")
    rows = [
        [bot, amount_text(gain, signed=True), amount_text(score)]
        for bot, gain, score in zip(replay.bots, played.gains, played.scores, strict=True)
    ]
    yield grid(["bot", "gain", replay.rules.facts.currency], rows, names=0)


def _ending(replay: Replay) -> str:
    facts = replay.rules.facts
    rows = [
        [bot, amount_text(result, signed=facts.has_bank)]
        for bot, result in zip(replay.bots, replay.results, strict=True)
    ]
    outcome = f"{' and '.join(replay.winners)} {'wins' if len(replay.winners) == 1 else 'share the win'}."
    return "\n".join(
        [
            f"== After {count(replay.rules.rounds, 'round')} ==",
            grid(["bot", facts.result_name], rows, names=0),
            paragraph(f"{outcome} The rules give the stored result."),
        ]
    )
