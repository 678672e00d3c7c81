"""`play`: one game of a person against bots, through the league's own referee."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import cycle, islice

from msgspec import structs

from arena.errors import ArenaError, UsageError
from arena.game.moves import HIT, STAND, IllegalAnswer, read_bet
from arena.game.protocol import Answer
from arena.game.rules.cards import Card
from arena.game.rules.hands import Ask, Hand
from arena.game.rules.options import OptionError, make_rules
from arena.game.view import PackedViews, Seat, Setting, View, total, views
from arena.game.wording import amount_text, card_name, rule_sentences
from arena.league.config.bots import BotChoice, find_bot
from arena.league.config.choice import VariantChoice, choose, conditions_of
from arena.league.config.document import Config
from arena.league.config.file import LeagueFile, with_seed
from arena.league.job import Listener, new_job
from arena.league.match import MatchRecord, MatchSpec, unpack_results
from arena.league.model import League, Variant
from arena.league.referee import run_match, setting_of
from arena.league.schedule.matches import block_specs
from arena.league.seats import Player
from arena.league.workers.inline import seated
from arena.runner.bot import Bot, Conditions, SeatRecord
from arena.runner.house import shipped
from arena.runner.snapshot import take_snapshot
from arena.tables import grid, paragraph
from arena.text import count

NAME = "you"
_HOUSE_BOTS = ("counter", "threshold", "bold", "timid")
_MOVES = {
    **dict.fromkeys(("hit", "h", "carta", "otra"), HIT),
    **dict.fromkeys(("stand", "s", "sto", "basta", "me planto"), STAND),
}
_QUIT = ("quit", "q", "exit")
_HELP = (
    "Type hit (h, carta, otra) for a card, and stand (s, sto, basta) to stop. "
    "hint asks the solver, help repeats this, and quit leaves the table."
)
_NO_HINT = "The solver has no hint here. It has one where you are to hit or stand."


def play(
    *bots: BotChoice,
    ask: Callable[[str], str],
    say: Callable[[str], object],
    config: Config | None = None,
    variant: VariantChoice | None = None,
    seed: str | int | None = None,
    progress: Listener | None = None,
) -> None:
    """Take a seat against these bots. In a notebook, pass `ask=input, say=print`.

    Args:
        *bots: Python files, folders or bots' names. House bots fill any other seats.
        ask: Shows a prompt and returns the line that was typed, like `input`.
        say: Shows a text, like `print`.
        config: A league file, or a dict shaped like one, for its variants and limits.
        variant: The name of a variant, or a dict shaped like one. By default, the first.
        seed: Any whole number or text. The same seed gives the same cards.
        progress: Is called with each `Notice` and `Progress`.
    """
    with new_job(progress) as job:
        league = league_to_play(bots, config, variant, seed)
        spec, seat = _set_table(league)
        job.check_sandbox(league)
        narrator = _Narrator(spec.variant, [bot.name for bot in spec.seating], seat)
        try:
            say(narrator.ending(_play_game(spec, seat, _Person(setting_of(spec, seat), narrator, ask, say))))
        except _PersonLeft:
            say("You leave the table.")


def league_to_play(
    bots: Sequence[BotChoice], config: Config | None, variant: VariantChoice | None, seed: str | int | None
) -> League:
    """It has these bots, under different names, and one variant with room for them and for a person."""
    file = LeagueFile(config)
    league = with_seed(choose(file, variant), seed)
    chosen = league.variants[0]
    rivals = _told_apart([Bot(NAME, NAME, ""), *(find_bot(bot, file) for bot in bots)])[1:]
    if len(bots) >= chosen.rules.seats:
        chosen = _with_seats(chosen, len(bots) + 1, may_grow=config is None and isinstance(variant, str | None))
    return structs.replace(league, bots=rivals, variants=(chosen,))


def usual_rivals(seats: int) -> list[str]:
    """The house bots that fill so many empty seats."""
    return list(islice(cycle(_HOUSE_BOTS), seats))


def names_apart(names: Iterable[str]) -> list[str]:
    """The same bot may sit in several seats."""
    taken: list[str] = []
    for wanted in names:
        name, number = wanted, 1
        while name in taken:
            number += 1
            name = f"{wanted} #{number}"
        taken.append(name)
    return taken


def _set_table(league: League) -> tuple[MatchSpec, int]:
    """A match of one game, and the person's seat."""
    (variant,), bots = league.variants, league.bots
    house = usual_rivals(variant.rules.seats - 1 - len(bots))
    person = Bot(NAME, NAME, "")
    table = _told_apart([person, *bots, *(take_snapshot(shipped("bots") / f"{name}.py") for name in house)])
    spec = next(block_specs(league.seed, variant, conditions_of(league), table, 0, 1))
    return spec, spec.seating.index(person)


def _with_seats(variant: Variant, seats: int, *, may_grow: bool) -> Variant:
    if not may_grow:
        room = count(variant.rules.seats - 1, "bot")
        raise UsageError(f"{variant.name} has {variant.rules.seats} seats: yours, and room for {room}.")
    try:
        return structs.replace(variant, rules=make_rules(variant.rules.game, seats=seats))
    except OptionError as error:
        raise UsageError(f"That is too many bots for one table: {error}") from error


def _told_apart(table: Sequence[Bot]) -> tuple[Bot, ...]:
    names = names_apart(bot.name for bot in table)
    return tuple(structs.replace(bot, name=name) for bot, name in zip(table, names, strict=True))


def _play_game(spec: MatchSpec, seat: int, person: Player) -> MatchRecord:
    def seat_either(bot: Bot, number: int, setting: Setting, conditions: Conditions) -> AbstractContextManager[Player]:
        return nullcontext(person) if number == seat else seated(bot, number, setting, conditions)

    record = run_match(spec, seat_either)
    for bot in record.seats:
        if bot.disqualified_for:
            raise ArenaError(f"The game is off. {bot.bot} is disqualified: {bot.disqualified_for}")
    return record


# The person in the seat


class _PersonLeft(Exception):
    """The person has quit, or their input has ended."""


class _Person:
    """Like a bot, it is given nothing but its seat's views."""

    asks: frozenset[Ask] = frozenset(["play", "bet", "round_over"])
    log = b""

    def __init__(
        self, setting: Setting, narrator: "_Narrator", ask: Callable[[str], str], say: Callable[[str], object]
    ) -> None:
        """`ask` and `say` are like `input` and `print`."""
        self.record = SeatRecord(NAME)
        self._setting = setting
        self._narrator = narrator
        self._input = ask
        self._say = say
        self._round = 0

    def answer(self, packed: PackedViews) -> list[Answer]:
        return [self._answer(packed.ask, view) for view in views(self._setting, packed)]

    def _answer(self, ask: Ask, view: View) -> Answer:
        if not self._round:
            self._say(f"{self._narrator.welcome()}\n\n{paragraph(_HELP)}")
        if view.round != self._round:
            self._round = view.round
            self._say(self._narrator.heading(view))
        if ask == "round_over":
            self._say(self._narrator.showdown(view))
            return None
        self._say(self._narrator.drawn(view) if len(view.cards) > 1 else self._narrator.table(view))
        if ask == "bet":
            return self._ask(f"Your bet, {view.min_bet} to {view.max_bet} [{view.min_bet}]: ", view, _bet)
        return self._ask("Hit, stand or hint? ", view, _move)

    def _ask(self, prompt: str, view: View, read: Callable[[str, View], Answer]) -> Answer:
        while True:
            try:
                words = " ".join(self._input(prompt).lower().split()).strip("!¡.")
            except EOFError:
                raise _PersonLeft from None
            if words in _QUIT:
                raise _PersonLeft
            try:
                if words not in ("hint", "help", "?"):
                    return read(words, view)
                reply = self._hint(view) if words == "hint" else _HELP
            except IllegalAnswer as slip:
                reply = str(slip)
            self._say(paragraph(reply))

    def _hint(self, view: View) -> str:
        from arena.coach.solve import why_unsolved
        from arena.game.solver.hint import bet_hint, hint, out_of_reach

        if reasons := out_of_reach(view.rules, view.rank_by):
            is_move = view.seats[view.seat].status == "playing"
            risk = f" Of the cards that you have not seen, {view.bust_chance:.0%} would bust you." if is_move else ""
            why = why_unsolved(reasons, view.rules.options())
            return f"There is no hint. {why} Plain `arena play`, against one bot, has hints.{risk}"
        self._say("Asking the solver...")
        advice = hint(view)
        return advice.text if advice else bet_hint(view) or _NO_HINT


def _move(words: str, view: View) -> Answer:
    if words in _MOVES:
        return _MOVES[words]
    near = difflib.get_close_matches(words[:20], [*_MOVES, "hint", "help", "quit"], n=1)
    raise IllegalAnswer(f"Did you mean {near[0]}? Type it again." if near else "Type hit or stand, or help.")


def _bet(words: str, view: View) -> Answer:
    try:
        return read_bet(int(words or view.min_bet), view.min_bet, view.max_bet)
    except ValueError:
        raise IllegalAnswer(f"Bet whole chips from {view.min_bet} to {view.max_bet}. Enter bets the least.") from None


# The wording


class _Narrator:
    """Tells the game from one seat's views."""

    def __init__(self, variant: Variant, names: Sequence[str], seat: int) -> None:
        self._variant = variant
        self._rules = variant.rules
        self._names = names
        self._seat = seat

    def welcome(self) -> str:
        rivals = ", ".join(name for seat, name in enumerate(self._names) if seat != self._seat)
        lines = [f"{self._variant.name}: you against {rivals}.", *(f"- {s}" for s in rule_sentences(self._rules))]
        return "\n".join(paragraph(line, "  ") for line in lines)

    def heading(self, view: View) -> str:
        name, is_me = self._names[view.dealer], view.dealer == view.seat
        mine, theirs = ("are the bank", "is the bank") if self._rules.facts.has_bank else ("deal", "deals")
        return "\n" + paragraph(f"== Round {view.round} of {view.rounds}: {name} {mine if is_me else theirs} ==")

    def table(self, view: View) -> str:
        """The seats that have something before them, in playing order, and then my own hand."""
        lines = [
            paragraph(f"  {self._names[number]}: {self._describe(seat)}", "      ")
            for number, seat in self._in_order(view)
            if number != view.seat and (seat.bet or seat.cards or seat.hidden)
        ]
        if view.is_extra_play:
            lines.append("7½ earns you an extra hand, from a fresh shuffle.")
        if view.cards:
            lines.append(paragraph(f"You hold {self._cards(view.cards)}: {amount_text(view.total)}.", "  "))
        if view.seats[view.seat].status != "playing":
            lines.append(f"You have {count(int(view.seats[view.seat].score), 'chip')}.")
        return "\n".join(lines)

    def drawn(self, view: View) -> str:
        return f"You draw {self._cards(view.cards[-1:])}: {amount_text(view.total)}."

    def showdown(self, view: View) -> str:
        lines = ["Showdown."]
        for number, seat in self._in_order(view):
            hand = self._hand(seat.cards) if seat.cards else "no cards"
            lines.append(f"  {self._names[number]}: {hand}{f'; bet {seat.bet}' if seat.bet else ''}")
            lines += [f"    extra play: {self._hand(cards)}" for cards in seat.extra_plays]
        rows = [
            [name, amount_text(seat.gain or 0, signed=True), amount_text(seat.score)]
            for name, seat in zip(self._names, view.seats, strict=True)
        ]
        sheet = grid(["seat", "gain", self._variant.currency], rows, names=0)
        return "\n".join([*(paragraph(line, "      ") for line in lines), sheet])

    def ending(self, record: MatchRecord) -> str:
        results = [self._rules.amount(r) for r in unpack_results(record.results, self._rules.seats)[0].tolist()]
        winners = [name for name, result in zip(self._names, results, strict=True) if result == max(results)]
        if len(winners) > 1:
            outcome = f"{' and '.join(winners)} share the win"
        else:
            outcome = "You win" if results[self._seat] == max(results) else f"{winners[0]} wins"
        mine = amount_text(results[self._seat], signed=self._rules.facts.has_bank)
        lines = [f"Game over. {outcome}. Your result: {mine} {self._variant.currency}."]
        lines += [
            f"{seat.bot} had {count(seat.faults, 'fault')}. The first: {seat.first_faults[0].message}"
            for seat in record.seats
            if seat.faults
        ]
        return "\n" + "\n".join(map(paragraph, lines))

    def _in_order(self, view: View) -> list[tuple[int, Seat]]:
        seats = list(enumerate(view.seats))
        return seats[view.dealer + 1 :] + seats[: view.dealer + 1]

    def _describe(self, seat: Seat) -> str:
        cards = ", ".join(["a card face down"] * seat.hidden + [self._cards([card]) for card in seat.cards])
        parts = [cards, seat.status if seat.status in ("stood", "bust") else "", f"bet {seat.bet}" if seat.bet else ""]
        return "; ".join(filter(None, parts))

    def _hand(self, cards: Sequence[Card]) -> str:
        points = total(cards, self._rules)
        hand = Hand(round(2 * points), len(cards))
        text = f"{self._cards(cards)}: {amount_text(points)}"
        if hand.is_bust:
            return f"{text}, bust"
        return f"{text}, reale" if hand.is_reale and self._rules.facts.has_bank else text

    def _cards(self, cards: Iterable[Card]) -> str:
        return ", ".join(card_name(str(card), self._rules) for card in cards)
