"""What a person is told at the table: a hint, and what a finished game came down to. A first solve takes seconds."""

from dataclasses import dataclass, replace

from msgspec import structs

from arena.coach.review import review_game
from arena.coach.table.game import PERSON, view_of
from arena.game.review import Review, ReviewedDecision
from arena.game.rules.cards import parse_card
from arena.game.rules.options import Rules
from arena.game.situation import situation
from arena.game.solver.equilibrium import solve_bank
from arena.game.solver.hint import bet_hint, hint, out_of_reach
from arena.game.solver.lattice import kinds_of
from arena.game.view import PackedViews, View, total
from arena.game.wording import amount_text
from arena.league.match import MatchRecord, unpack_transcript
from arena.league.model import Variant
from arena.text import count

_COSTLIEST = 3


@dataclass(frozen=True, slots=True)
class Advice:
    text: str
    move: str | None = None


def advise(variant: Variant, asked: PackedViews) -> Advice:
    """Where the solver cannot play a variant for the win, it advises for the score."""
    if out_of_reach(variant.rules, variant.rank_by):
        variant = structs.replace(variant, rank_by="score")
    view = view_of(variant, asked)
    if asked.ask == "bet":
        return Advice(bet_hint(view) or _bet_for_chips(view))
    is_simplified = bool(out_of_reach(variant.rules, variant.rank_by))
    if (found := hint(_heads_up(view) if is_simplified else view)) is None:
        risk = f"Of the cards that you have not seen, {view.bust_chance:.0%} would bust you."
        return Advice(f"The solver has no hint here. {risk}")
    if not is_simplified:
        return Advice(found.text, found.move)
    if view.is_bank:
        return Advice(f"{found.text} That is against the largest bet alone.", found.move)
    return Advice(f"{found.text} That is as if you were alone with the bank.", found.move)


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


def _bet_for_chips(view: View) -> str:
    solution = solve_bank(_for_two(view.rules))
    if len(solution.game.bets) > 1:
        first = kinds_of(view.rules.matta)[parse_card(view.cards[0])]
        if (least := float(solution.player.stakes[0, first])) > 0.995:
            return f"With this card, bet the least: {view.min_bet}."
        if least < 0.005:
            return f"With this card, bet the most: {view.max_bet}."
        return f"With this card, bet {view.max_bet} {1 - least:.0%} of the time, and otherwise {view.min_bet}."
    if solution.value > 0:
        return f"Bet the most, {view.max_bet}: under these rules a player gains {solution.value:.0%} of it on average."
    return f"Bet the least, {view.min_bet}: against a good bank a player loses {-solution.value:.0%} of it on average."


# The end


def review_of(variant: Variant, record: MatchRecord) -> Review:
    return review_game(variant.rules, variant.rank_by, unpack_transcript(record.transcript, 1), PERSON)


def summary(review: Review, rules: Rules, result: float) -> list[str]:
    """`result` is in chips gained, or points."""
    if not rules.facts.has_bank:
        outcome = f"You scored {amount_text(result)} points."
    elif result:
        outcome = f"You {'won' if result > 0 else 'lost'} {count(abs(int(result)), 'chip')}."
    else:
        outcome = "You ended with the chips that you began with."
    luck = sum(review.expected[card.step][PERSON] - review.expected[card.step - 1][PERSON] for card in review.cards)
    if luck >= 0:
        of_luck = f"Luck was with you: the cards, yours and the others', gave you {_figure(review, luck)}."
    else:
        of_luck = f"Luck was against you: the cards, yours and the others', cost you {_figure(review, -luck)}."
    costs, made = [each.cost for each in review.decisions if each.cost], count(len(review.decisions), "decision")
    if not costs:
        return [outcome, of_luck, f"You made {made}, and no better move was found for any."]
    cost = _figure(review, sum(costs))
    return [outcome, of_luck, f"You made {made}, and {len(costs)} had a better move. On average that costs {cost}."]


def costliest(review: Review, rules: Rules) -> list[dict[str, object]]:
    mistakes = sorted((each for each in review.decisions if each.cost), key=lambda each: -each.cost)
    return [{"round": each.round, "text": _mistake(review, each, rules)} for each in mistakes[:_COSTLIEST]]


def _mistake(review: Review, decision: ReviewedDecision, rules: Rules) -> str:
    cost = _figure(review, decision.cost)
    if isinstance(decision.did, int):
        return f"You bet {decision.did}. Betting {decision.better} is better by {cost} on average."
    held = amount_text(total(decision.cards, rules))
    if decision.did == "hit":
        return f"You hit on {held}. Standing is better by {cost} on average."
    return f"You stood on {held}. Hitting is better by {cost} on average."


def _figure(review: Review, figure: float) -> str:
    if review.unit == "wins":
        return f"{100 * figure:.1f} points in 100 of the chance to win"
    return f"{figure:,.{1 if figure >= 0.1 else 2}f} {review.unit}"
