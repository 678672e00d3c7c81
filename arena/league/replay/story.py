"""A stored game told step by step, for the terminal and for the page's viewer."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct, field

from arena.game.rules.options import Rules
from arena.game.wording import amount_text, card_name
from arena.league.match import MatchRecord
from arena.league.replay.stored import GameEvent, RoundOfEvents, game_events
from arena.tables import grid, paragraph
from arena.text import count, printable


class ReplayStep(Struct, omit_defaults=True):
    """One thing that happens at the table. A seat's first card lies face down until a step `shows` it."""

    kind: Literal["round", "bet", "card", "status", "showdown", "extra", "score"]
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

    def told_to(self, viewer: int | None) -> str:
        return self.public if self.public and viewer not in (None, self.seat) else self.text


class ReplayRound(Struct):
    number: int
    dealer: int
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
    faults: list[str]

    @property
    def winners(self) -> list[str]:
        return [bot for bot, result in zip(self.bots, self.results, strict=True) if result == max(self.results)]


def replays(rules: Rules, games: Sequence[tuple[MatchRecord, int]]) -> list[Replay]:
    """Each game is put through the rules again, and checked against its stored result."""
    return [
        Replay(
            game_id=match.game_id(game),
            deal_id=match.deal_id(game),
            variant=match.variant,
            rules=rules,
            bots=[seat.bot for seat in match.seats],
            rounds=[_told_round(played, rules) for played in rounds],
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
        *replay.faults,
    ]
    parts = ["\n".join(paragraph(line, "  ") for line in heading)]
    parts += [
        "\n".join(_round(replay, played, viewer)) for played in replay.rounds if only_round in (None, played.number)
    ]
    return "\n\n".join([*parts, _ending(replay)])


def _faults(match: MatchRecord, game: int) -> Iterator[str]:
    for seat in match.seats:
        kept = [fault for fault in seat.first_faults if fault.game == game]
        for fault in kept:
            yield printable(f"Fault of {seat.bot} in round {fault.round} ({fault.kind}): {fault.message}")
        if game in seat.fault_games and (not kept or seat.faults > len(seat.first_faults)):
            had = "may have had more faults" if kept else "had a fault"
            yield printable(f"{seat.bot} {had} in this game. Only a match's first faults are kept in full.")
    if any(game in seat.fault_games for seat in match.seats):
        yield "At a fault the referee stands, or bets the minimum, and the replay shows that as the bot's move."


def _told_round(played: RoundOfEvents, rules: Rules) -> ReplayRound:
    steps = [step for event in played.events if (step := _step(event, rules, is_dealer=event.seat == played.dealer))]
    return ReplayRound(
        number=played.number,
        dealer=played.dealer,
        bets=played.bets,
        gains=played.gains,
        scores=played.scores,
        steps=steps,
    )


def _step(event: GameEvent, rules: Rules, *, is_dealer: bool) -> ReplayStep | None:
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
