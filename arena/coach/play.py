"""`play`: one game of a person against bots, through the league's own referee."""

import difflib
import re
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
from arena.game.wording import amount_in, amount_text, card_name, rule_sentences, unit_name
from arena.language import retell, tr, tr_later, tr_list, trc, trn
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
from arena.tables import grid, paragraph, section
from arena.text import without_accents
from arena.values import THOUSANDS

NAME = "you"
"""The seating is drawn from the names, so this one is the same in every language."""
_HOUSE_BOTS = ("counter", "threshold", "bold", "timid")
RISK = tr_later("Of the cards that you have not seen, {risk:.0%} would bust you.")
_HELP = tr_later(
    "Type hit (h, carta, otra) for a card, and stand (s, sto, basta) to stop. "
    "hint tells you the best move, help repeats this, and quit leaves the table."
)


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
            say(tr("You leave the table."))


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


def who_wins(names: Sequence[str], winners: Sequence[int], own_seat: int) -> str:
    if len(winners) > 1:
        return tr("{names} share the win.", names=tr_list([names[seat] for seat in winners]))
    return tr("You win.") if own_seat in winners else tr("{bot} wins.", bot=names[winners[0]])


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
        raise UsageError(
            trn(
                "{variant} has {seats} seats: yours, and room for {n:,} bot.",
                "{variant} has {seats} seats: yours, and room for {n:,} bots.",
                variant.rules.seats - 1,
                variant=variant.name,
                seats=variant.rules.seats,
            )
        )
    try:
        return structs.replace(variant, rules=make_rules(variant.rules.game, seats=seats))
    except OptionError as error:
        raise UsageError(tr("That is too many bots for one table: {error}", error=str(error))) from error


def _told_apart(table: Sequence[Bot]) -> tuple[Bot, ...]:
    names = names_apart(bot.name for bot in table)
    return tuple(structs.replace(bot, name=name) for bot, name in zip(table, names, strict=True))


def _play_game(spec: MatchSpec, seat: int, person: Player) -> MatchRecord:
    def seat_either(bot: Bot, number: int, setting: Setting, conditions: Conditions) -> AbstractContextManager[Player]:
        return nullcontext(person) if number == seat else seated(bot, number, setting, conditions)

    record = run_match(spec, seat_either)
    for bot in record.seats:
        if bot.disqualified_for:
            reason = retell(bot.disqualified_for)
            raise ArenaError(tr("The game is off. {bot} is disqualified: {reason}", bot=bot.bot, reason=reason))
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
            self._say("\n\n".join([self._narrator.welcome(), paragraph(tr(_HELP))]))
        if view.round != self._round:
            self._round = view.round
            self._say(self._narrator.heading(view))
        if ask == "round_over":
            self._say(self._narrator.showdown(view))
            return None
        self._say(self._narrator.drawn(view) if len(view.cards) > 1 else self._narrator.table(view))
        if ask == "bet":
            return self._ask(tr("Your bet, {low} to {high} [{low}]: ", low=view.min_bet, high=view.max_bet), view, _bet)
        # Translators: yes draws a card and no stands, so do not ask the opposite question.
        return self._ask(tr("Hit, stand or hint? "), view, _move)

    def _ask(self, prompt: str, view: View, read: Callable[[str, View], Answer]) -> Answer:
        while True:
            try:
                typed = self._input(prompt).strip()
            except EOFError:
                raise _PersonLeft from None
            meaning = "help" if typed == "?" else _vocabulary().get(_plain(typed))
            if meaning == "quit":
                raise _PersonLeft
            try:
                if meaning not in ("hint", "help"):
                    return read(typed, view)
                reply = self._hint(view) if meaning == "hint" else tr(_HELP)
            except IllegalAnswer as slip:
                reply = str(slip)
            self._say(paragraph(reply))

    def _hint(self, view: View) -> str:
        from arena.coach.solve import why_unsolved
        from arena.game.solver.hint import best_bet, hint, out_of_reach

        if reasons := out_of_reach(view.rules, view.rank_by):
            why = why_unsolved(reasons, view.rules.options())
            said = [tr("There is no hint. {reason} Plain `arena play`, against one bot, has hints.", reason=why)]
            if view.seats[view.seat].status == "playing":
                said.append(tr(RISK, risk=view.bust_chance))
            return " ".join(said)
        self._say(tr("Working out the best move..."))
        advice = hint(view) or best_bet(view)
        return advice.text if advice else tr("There is no hint here. Ask again when you are to hit or stand.")


# What is typed

_TABLE_TALK = {
    HIT: "hit, h, draw, card, another, more, twist, yes, y, c, "
    "carta, otra, otra carta, una carta, otra más, una más, más, sí, pido, pide, pedir, pido carta, pedir carta, "
    "dame, dame carta, dame otra, quiero, quiero carta, quiero otra, robo, robar, "
    "altra, un'altra, un'altra carta, ancora, ancora una, chiedo, chiedere, chiedo carta, chiedere carta, dammi, pesco",
    STAND: "stand, stay, stick, stop, sit, hold, pass, enough, no, n, "
    "me planto, planto, plantarse, plantarme, plantar, plantado, plantada, me quedo, paso, paro, no más, suficiente, "
    "basta, sto, stare, stai, sto bene, sto così, basta così, mi fermo, fermo, resto, passo",
    "hint": "hint, pista, consejo, sugerencia, suggerimento, suggerisci, consiglio",
    "help": "help, ayuda, aiuto",
    "quit": "quit, q, exit, salir, salgo, me voy, abandonar, adiós, esci, esco, uscire, abbandona",
}
"""Understood in every language. `s` may be sí or sto, and `p` pido or planto, so neither is here."""
_COURTESY = re.compile(r" (please|thanks|por favor|gracias|per favore|grazie)$")
_SUGGESTIONS = {
    HIT: tr_later("Did you mean {word}? Type it again to draw a card."),
    STAND: tr_later("Did you mean {word}? Type it again to draw no more cards."),
}


def _vocabulary() -> dict[str, str]:
    """What each word means. The reader's own language has the last say."""
    own = {
        # Translators: what a player may type, with commas between. Give no letter that could also mean the other move.
        HIT: trc("typed", "hit, h"),
        # Translators: what a player may type, with commas between. Give no letter that could also mean the other move.
        STAND: trc("typed", "stand, s"),
        "hint": trc("typed", "hint"),
        "help": trc("typed", "help"),
        "quit": trc("typed", "quit"),
    }
    lists = [*_TABLE_TALK.items(), *own.items()]
    return {_plain(word): meaning for meaning, words in lists for word in words.split(",")}


def _plain(typed: str) -> str:
    """Without capitals, accents, punctuation, or a last please."""
    return _COURTESY.sub("", " ".join(re.findall(r"\w+", without_accents(typed).casefold())))


def _move(typed: str, view: View) -> Answer:
    """Only a slip of the finger gets a suggestion: `no carta` is near to `una carta`, and means the opposite."""
    known, words = _vocabulary(), _plain(typed)
    if words in known:
        return known[words]
    alike = [word for word in known if abs(len(word) - len(words)) <= 1 and len(words) > 2]
    near = difflib.get_close_matches(words, alike, n=len(known), cutoff=0.65)
    if not near or near[0][0] != words[0] or {HIT, STAND} <= {known[word] for word in near}:
        raise IllegalAnswer(tr("Type hit or stand, or help."))
    suggestion = _SUGGESTIONS.get(known[near[0]], tr_later("Did you mean {word}? Type it again."))
    raise IllegalAnswer(tr(suggestion, word=near[0]))


def _bet(typed: str, view: View) -> Answer:
    low, high, digits = view.min_bet, view.max_bet, typed.rstrip("!.").lstrip("¡")
    try:
        return read_bet(int(re.sub("[.,]", "", digits) if THOUSANDS.fullmatch(digits) else digits or low), low, high)
    except ValueError:
        message = tr("Bet whole chips from {low} to {high}, or press Enter to bet {low}.", low=low, high=high)
        raise IllegalAnswer(message) from None


# The wording

_HEADINGS = {
    (True, True): tr_later("Round {round} of {rounds}: you are the bank"),
    (True, False): tr_later("Round {round} of {rounds}: {bot} is the bank"),
    (False, True): tr_later("Round {round} of {rounds}: you deal"),
    (False, False): tr_later("Round {round} of {rounds}: {bot} deals"),
}
"""By whether there is a bank, and whether the person deals."""


class _Narrator:
    """Tells the game from one seat's views."""

    def __init__(self, variant: Variant, names: Sequence[str], seat: int) -> None:
        self._variant = variant
        self._rules = variant.rules
        own, *self._names = names_apart([trc("a seat's name", "you"), *names[:seat], *names[seat + 1 :]])
        self._names.insert(seat, own)
        self._seat = seat

    def welcome(self) -> str:
        rivals = ", ".join(name for seat, name in enumerate(self._names) if seat != self._seat)
        lines = [tr("{variant}: you against {rivals}.", variant=self._variant.name, rivals=rivals)]
        lines += [f"- {sentence}" for sentence in rule_sentences(self._rules)]
        return "\n".join(paragraph(line, "  ") for line in lines)

    def heading(self, view: View) -> str:
        words = _HEADINGS[self._rules.facts.has_bank, view.dealer == view.seat]
        heading = tr(words, round=view.round, rounds=view.rounds, bot=self._names[view.dealer])
        return "\n" + section(heading)

    def table(self, view: View) -> str:
        """The seats that have something before them, in playing order, and then my own hand."""
        lines = [
            paragraph(f"  {self._names[number]}: {self._describe(seat)}", "      ")
            for number, seat in self._in_order(view)
            if number != view.seat and (seat.bet or seat.cards or seat.hidden)
        ]
        if view.is_extra_play:
            lines.append(tr("7½ earns you an extra hand, from a fresh shuffle."))
        if view.cards:
            held = tr("You hold {cards}: {total}.", cards=self._cards(view.cards), total=amount_text(view.total))
            lines.append(paragraph(held, "  "))
        if view.seats[view.seat].status != "playing":
            lines.append(trn("You have {n:,} chip.", "You have {n:,} chips.", int(view.seats[view.seat].score)))
        return "\n".join(lines)

    def drawn(self, view: View) -> str:
        return tr("You draw {card}: {total}.", card=self._cards(view.cards[-1:]), total=amount_text(view.total))

    def showdown(self, view: View) -> str:
        lines = [tr("All the cards are turned up.")]
        for number, seat in self._in_order(view):
            hand = self._hand(seat.cards) if seat.cards else trc("a seat has", "no cards")
            lines.append(f"  {self._names[number]}: {_with_bet([hand], seat)}")
            lines += ["    " + tr("extra play: {hand}", hand=self._hand(cards)) for cards in seat.extra_plays]
        rows = [
            [name, amount_text(seat.gain or 0, signed=True), amount_text(seat.score)]
            for name, seat in zip(self._names, view.seats, strict=True)
        ]
        sheet = grid([trc("column", "seat"), trc("column", "gain"), unit_name(self._variant.currency)], rows, names=0)
        return "\n".join([*(paragraph(line, "      ") for line in lines), sheet])

    def ending(self, record: MatchRecord) -> str:
        results = [self._rules.amount(r) for r in unpack_results(record.results, self._rules.seats)[0].tolist()]
        winners = [seat for seat, result in enumerate(results) if result == max(results)]
        mine = amount_in(results[self._seat], self._variant.currency, signed=self._rules.facts.has_bank)
        outcome = who_wins(self._names, winners, self._seat)
        lines = [tr("Game over. {outcome} Your result: {result}.", outcome=outcome, result=mine)]
        lines += [
            trn(
                "{bot} had {n:,} fault. The first: {message}",
                "{bot} had {n:,} faults. The first: {message}",
                seat.faults,
                bot=seat.bot,
                message=retell(seat.first_faults[0].message),
            )
            for seat in record.seats
            if seat.faults
        ]
        return "\n" + "\n".join(map(paragraph, lines))

    def _in_order(self, view: View) -> list[tuple[int, Seat]]:
        seats = list(enumerate(view.seats))
        return seats[view.dealer + 1 :] + seats[: view.dealer + 1]

    def _describe(self, seat: Seat) -> str:
        cards = ", ".join([tr("a card face down")] * seat.hidden + [self._cards([card]) for card in seat.cards])
        statuses = {"stood": trc("a seat's status", "stood"), "bust": trc("a seat's status", "bust")}
        return _with_bet([cards, statuses.get(seat.status, "")], seat)

    def _hand(self, cards: Sequence[Card]) -> str:
        points = total(cards, self._rules)
        hand = Hand(round(2 * points), len(cards))
        text = f"{self._cards(cards)}: {amount_text(points)}"
        if hand.is_bust:
            return ", ".join([text, trc("a seat's status", "bust")])
        is_reale = hand.is_reale and self._rules.facts.has_bank
        return ", ".join([text, trc("a seat's status", "reale")]) if is_reale else text

    def _cards(self, cards: Iterable[Card]) -> str:
        return ", ".join(card_name(str(card), self._rules) for card in cards)


def _with_bet(parts: list[str], seat: Seat) -> str:
    bet = trc("a seat's status", "bet {chips}", chips=seat.bet) if seat.bet else ""
    return "; ".join(filter(None, [*parts, bet]))
