"""A person in a seat: the referee's `Player`, at the keyboard."""

import difflib
from collections.abc import Callable

from arena.api.moves import HIT, STAND, IllegalAnswer, read_bet
from arena.api.packed import PackedViews
from arena.api.view import Setting, View, views
from arena.coach.play import NAME
from arena.layout import paragraph
from arena.model.match import SeatRecord
from arena.protocol.messages import Answer
from arena.report.seat_text import SeatText
from arena.rules.status import Ask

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


class PersonLeft(Exception):
    """The person has quit, or their input has ended."""


class Person:
    """Like a bot, it is given nothing but its seat's views."""

    asks: frozenset[Ask] = frozenset(["play", "bet", "round_over"])
    log = b""

    def __init__(
        self, setting: Setting, narrator: SeatText, ask: Callable[[str], str], say: Callable[[str], object]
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
                raise PersonLeft from None
            if words in _QUIT:
                raise PersonLeft
            try:
                if words not in ("hint", "help", "?"):
                    return read(words, view)
                reply = self._hint(view) if words == "hint" else _HELP
            except IllegalAnswer as slip:
                reply = str(slip)
            self._say(paragraph(reply))

    def _hint(self, view: View) -> str:
        from arena.report.solve_text import why_unsolved
        from arena.solver.hint import hint, unsolved

        if reasons := unsolved(view.rules, view.rank_by):
            is_move = view.seats[view.seat].status == "playing"
            risk = f" Of the cards that you have not seen, {view.bust_chance:.0%} would bust you." if is_move else ""
            why = why_unsolved(reasons, view.rules.options())
            return f"There is no hint. {why} Plain `arena play`, against one bot, has hints.{risk}"
        self._say("Asking the solver...")
        advice = hint(view)
        return advice.text if advice else _NO_HINT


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
