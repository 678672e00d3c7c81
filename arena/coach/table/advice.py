"""What a person is told at the table: a hint, and what a finished game came down to. A first solve takes seconds."""

from dataclasses import dataclass, field, replace

from msgspec import structs

from arena.coach.play import RISK
from arena.coach.review import review_game
from arena.coach.table.game import PERSON, view_of
from arena.game.review import Review, ReviewedDecision
from arena.game.rules.cards import parse_card
from arena.game.rules.options import Rules
from arena.game.situation import situation
from arena.game.solver.equilibrium import solve_bank
from arena.game.solver.hint import BetHint, Hint, best_bet, hint, out_of_reach
from arena.game.solver.lattice import kinds_of
from arena.game.view import PackedViews, View, total
from arena.game.wording import amount_in, amount_text, unit_name
from arena.language import tr, tr_later, tr_number, trn
from arena.league.match import MatchRecord, unpack_transcript
from arena.league.model import Variant

_COSTLIEST = 3


@dataclass(frozen=True, slots=True)
class Advice:
    """Facts, since it comes from another process and is kept for whoever asks next, in whatever language."""

    best: Hint | BetHint | None
    remarks: tuple[str, ...] = ()
    """They go through `tr`, with `figures` for their places."""
    figures: dict[str, float] = field(default_factory=dict)

    @property
    def move(self) -> str | None:
        return self.best.move if isinstance(self.best, Hint) else None

    @property
    def text(self) -> str:
        remarks = [tr(remark, **self.figures) for remark in self.remarks]
        return " ".join([self.best.text, *remarks] if self.best else remarks)


def advise(variant: Variant, asked: PackedViews) -> Advice:
    """Where the solver cannot play a variant for the win, it advises for the score."""
    if out_of_reach(variant.rules, variant.rank_by):
        variant = structs.replace(variant, rank_by="score")
    view = view_of(variant, asked)
    if asked.ask == "bet":
        return Advice(bet) if (bet := best_bet(view)) else _bet_for_chips(view)
    is_simplified = bool(out_of_reach(variant.rules, variant.rank_by))
    if (found := hint(_heads_up(view) if is_simplified else view)) is None:
        return Advice(None, (tr_later("There is no hint here."), RISK), {"risk": view.bust_chance})
    if not is_simplified:
        return Advice(found)
    if view.is_bank:
        return Advice(found, (tr_later("That is against the largest bet alone."),))
    return Advice(found, (tr_later("That is as if you were alone with the bank."),))


def _for_two(rules: Rules) -> Rules:
    return replace(rules, seats=2)


def _heads_up(view: View) -> View:
    """The solver knows the bank game at two seats."""
    rules = _for_two(view.rules)
    if not view.is_bank:
        return situation(view.cards, bets=[view.seats[view.seat].bet, 0], rules=rules)
    rival = max((seat for seat in view.seats if seat.status == "stood"), key=lambda seat: seat.bet)
    hand = ["?"] * rival.hidden + [*map(str, rival.cards)]
    return situation(view.cards, rivals=[hand], is_bank=True, bets=[rival.bet, 0], rules=rules)


def _bet_for_chips(view: View) -> Advice:
    solution = solve_bank(_for_two(view.rules))
    share = abs(solution.value)
    if len(solution.game.bets) > 1:
        first = kinds_of(view.rules.matta)[parse_card(view.cards[0])]
        share = 1 - float(solution.player.stakes[0, first])
        if share < 0.005:
            words = tr_later("With this card, bet the least: {low}.")
        elif share > 0.995:
            words = tr_later("With this card, bet the most: {high}.")
        else:
            words = tr_later("With this card, bet {high} {share:.0%} of the time, and otherwise {low}.")
    elif solution.value > 0:
        words = tr_later("Bet the most, {high}: under these rules a player gains {share:.0%} of it on average.")
    else:
        words = tr_later("Bet the least, {low}: against a good bank a player loses {share:.0%} of it on average.")
    return Advice(None, (words,), {"low": view.min_bet, "high": view.max_bet, "share": share})


# The end


def review_of(variant: Variant, record: MatchRecord) -> Review:
    return review_game(variant.rules, variant.rank_by, unpack_transcript(record.transcript, 1), PERSON)


def summary(review: Review, rules: Rules, result: float) -> list[str]:
    """`result` is in chips gained, or points."""
    if not rules.facts.has_bank:
        outcome = tr("You scored {points}.", points=amount_in(result, "points"))
    elif result > 0:
        outcome = trn("You won {n:,} chip.", "You won {n:,} chips.", int(result))
    elif result < 0:
        outcome = trn("You lost {n:,} chip.", "You lost {n:,} chips.", int(-result))
    else:
        outcome = tr("You ended with the chips that you began with.")
    luck = sum(review.expected[card.step][PERSON] - review.expected[card.step - 1][PERSON] for card in review.cards)
    worth = _figure(review, abs(luck))
    if luck >= 0:
        of_luck = tr("Luck was with you: the cards, yours and the others', gave you {worth}.", worth=worth)
    else:
        of_luck = tr("Luck was against you: the cards, yours and the others', cost you {worth}.", worth=worth)
    made = trn("You made {n:,} decision.", "You made {n:,} decisions.", len(review.decisions))
    if costs := [each.cost for each in review.decisions if each.cost]:
        verdict = trn(
            "In {n:,} there was a better move. On average that costs {cost}.",
            "In {n:,} there was a better move. On average those cost {cost} together.",
            len(costs),
            cost=_figure(review, sum(costs)),
        )
    else:
        verdict = tr("No better move was found.")
    return [outcome, of_luck, f"{made} {verdict}"]


def costliest(review: Review, rules: Rules) -> list[dict[str, object]]:
    mistakes = sorted((each for each in review.decisions if each.cost), key=lambda each: -each.cost)
    return [{"round": each.round, "text": _mistake(review, each, rules)} for each in mistakes[:_COSTLIEST]]


def _mistake(review: Review, decision: ReviewedDecision, rules: Rules) -> str:
    cost = _figure(review, decision.cost)
    if isinstance(decision.did, int):
        bets = {"bet": decision.did, "better": decision.better}
        return tr("You bet {bet}. Betting {better} is better by {cost} on average.", cost=cost, **bets)
    held = amount_text(total(decision.cards, rules))
    if decision.did == "hit":
        return tr("You hit on {total}. Standing is better by {cost} on average.", total=held, cost=cost)
    return tr("You stood on {total}. Hitting is better by {cost} on average.", total=held, cost=cost)


def _figure(review: Review, figure: float) -> str:
    if review.unit == "wins":
        return tr("{points:.1f} percentage points of the chance to win", points=100 * figure)
    return " ".join([tr_number(figure, ",.1f" if figure >= 0.1 else ",.2f"), unit_name(review.unit)])
