"""Which variants the solver can advise on, and what best play does in one situation."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from arena.game.moves import HIT, STAND
from arena.game.rules.arrays import Floats
from arena.game.rules.cards import Card, parse_card
from arena.game.rules.options import Rules
from arena.game.solver.equilibrium import Solution, solve_bank
from arena.game.solver.lattice import EMPTY, Prospects, kinds_of
from arena.game.solver.points import PointsRound
from arena.game.solver.wins import MOST_ROUNDS, Options, best_play
from arena.game.view import View
from arena.language import tr, tr_later

_TRACE = 1e-9
Unit = Literal["points", "bets", "wins"]
Unsolved = Literal["seats", "rounds"]
_ADVICE = {
    "points": (
        tr_later("Hit: hitting averages {hit:.2f} points, standing {stand:.2f}."),
        tr_later("Stand: hitting averages {hit:.2f} points, standing {stand:.2f}."),
        tr_later("Hit {share:.0%} of the time: hitting averages {hit:.2f} points, standing {stand:.2f}."),
    ),
    "bets": (
        tr_later("Hit: hitting averages {hit:+.0%} of the bet, standing {stand:+.0%}."),
        tr_later("Stand: hitting averages {hit:+.0%} of the bet, standing {stand:+.0%}."),
        tr_later("Hit {share:.0%} of the time: hitting averages {hit:+.0%} of the bet, standing {stand:+.0%}."),
    ),
    "wins": (
        tr_later("Hit: hitting wins {hit:.1%} of games, standing {stand:.1%}."),
        tr_later("Stand: hitting wins {hit:.1%} of games, standing {stand:.1%}."),
        tr_later("Hit {share:.0%} of the time: hitting wins {hit:.1%} of games, standing {stand:.1%}."),
    ),
}


@dataclass(frozen=True, slots=True)
class Hint:
    move: str
    """`"hit"` or `"stand"`: the likelier one, where best play mixes them."""
    hit_chance: float
    hit_value: float
    """What hitting is worth with best play to follow: points, my gain per chip bet, or my chance of winning."""
    stand_value: float
    unit: Unit

    @property
    def text(self) -> str:
        """All of that, in the reader's language."""
        to_hit, to_stand, to_mix = _ADVICE[self.unit]
        advice = to_mix if 0.005 < self.hit_chance < 0.995 else to_hit if self.move == HIT else to_stand
        return tr(advice, share=self.hit_chance, hit=self.hit_value, stand=self.stand_value)


@dataclass(frozen=True, slots=True)
class BetHint:
    chips: int
    chance: float
    """Of winning the game after that bet. The next two are after the least bet, and after the most."""
    chance_at_least: float
    chance_at_most: float

    @property
    def text(self) -> str:
        return tr(
            "Bet {chips:,}: you then win {chance:.1%} of games. "
            "Betting the least wins {least:.1%}, and betting the most {most:.1%}.",
            chips=self.chips,
            chance=self.chance,
            least=self.chance_at_least,
            most=self.chance_at_most,
        )


def out_of_reach(rules: Rules, rank_by: str) -> list[Unsolved]:
    """Why the solver has no best play for a variant."""
    reasons: list[Unsolved] = []
    if rules.seats > 2 and (rules.facts.has_bank or rank_by == "wins"):
        reasons.append("seats")
    if rules.rounds > MOST_ROUNDS and rank_by == "wins":
        reasons.append("rounds")
    return reasons


def best_bet(view: View) -> BetHint | None:
    """None unless I am to bet, in a variant that is solved for the win."""
    if view.rank_by != "wins" or out_of_reach(view.rules, view.rank_by):
        return None
    options = best_play(view.rules).options(view)
    if options is None or options.hit_chance is not None:
        return None
    chances = (float(options.values[bet]) for bet in (options.best, view.min_bet, view.max_bet))
    return BetHint(int(options.best), *chances)


def hint(view: View) -> Hint | None:
    """None unless I am to hit or stand, in a variant that is solved.

    The first hint for rules with a free bank takes some seconds, unless their solution is cached.
    """
    if view.seats[view.seat].status != "playing" or not 0 < view.total < 7.5:
        return None
    if out_of_reach(view.rules, view.rank_by):
        return None
    if view.rank_by == "wins":
        return _for_the_win(best_play(view.rules).options(view))
    if not view.rules.facts.has_bank:
        return _in_points_game(view)
    solution = solve_bank(view.rules)
    return _as_bank(view, solution) if view.is_bank else _as_player(view, solution)


def _for_the_win(options: Options | None) -> Hint | None:
    if options is None or options.hit_chance is None:
        return None
    return _hint(options.hit_chance, options.values[HIT], options.values[STAND], "wins")


def _in_points_game(view: View) -> Hint | None:
    game, extra_draws = _best_extra_play(view.rules)
    hand = game.hands.lattice.find(_kinds(view.cards, view.rules))
    shown = [card for number, seat in enumerate(view.seats) if number != view.seat for card in seat.cards]
    gone = np.bincount(np.array(_kinds(shown, view.rules), dtype=int), minlength=len(game.hands.supply))
    if hand is None:
        return None
    best = game.prospects(extra_draws, is_extra_play=view.is_extra_play, gone=gone)
    chance = game.hands.chances(gone)[hand]
    hit, stand = best.drawing[hand] / chance, best.standing[hand] / chance
    return _hint(best.draws[hand], hit, stand, "points")


def _as_player(view: View, solution: Solution) -> Hint | None:
    game = solution.game
    first, *shown = _kinds(view.cards, view.rules)
    node = game.shown.lattice.find(shown)
    if node is None or not (chance := game.chances[game.shown.hands[node, first]]):
        return None
    place = node, game.level(view.seats[view.seat].bet), first
    best = _players_prospects(solution)
    hit, stand = (values[place] / chance + game.on_own_bust for values in (best.drawing, best.standing))
    return _hint(solution.player.draws[place], hit, stand, "bets")


def _as_bank(view: View, solution: Solution) -> Hint | None:
    game, rival = solution.game, view.seats[1 - view.seat]
    hand = game.hands.lattice.find(_kinds(view.cards, view.rules))
    column = game.face_up.find(tuple(_kinds(rival.cards, view.rules)), is_whole_hand=not rival.hidden)
    if hand is None or column is None or game.rules.bank_stands_at is not None:
        return None
    level, stands = game.level(rival.bet), game.player_stands(solution.player)
    holdings = game.face_up.hands[column]
    expected = game.face_up.by_column(stands)[column, level, holdings != EMPTY].any()
    stands = stands + _TRACE * game.slips
    belief = game.face_up.by_column(stands)[column, level] * game.joint_chances[holdings, hand]
    if not belief.any():
        return None
    place = hand, level, column
    best = _banks_prospects(solution)
    on_bust = belief @ game.on_banks_bust[holdings]
    hit, stand = ((values[place] - on_bust) / belief.sum() for values in (best.drawing, best.standing))
    # Best play never shows some cards. A rival that does is not playing best, so reply to its slip.
    return _hint(solution.bank[place] if expected else best.draws[place], hit, stand, "bets")


def _hint(chance: float, hit: float, stand: float, unit: Unit) -> Hint:
    return Hint(HIT if chance >= 0.5 else STAND, float(chance), float(hit), float(stand), unit)


@lru_cache(maxsize=4)
def _players_prospects(solution: Solution) -> Prospects:
    return solution.game.player_prospects(solution.bank)


@lru_cache(maxsize=4)
def _banks_prospects(solution: Solution) -> Prospects:
    game = solution.game
    return game.bank_turn.prospects(game.bank_standing(game.player_stands(solution.player) + _TRACE * game.slips))


@lru_cache(maxsize=4)
def _best_extra_play(rules: Rules) -> tuple[PointsRound, Floats]:
    game = PointsRound(rules)
    return game, game.best().extra_draws


def _kinds(cards: Iterable[Card], rules: Rules) -> list[int]:
    kinds = kinds_of(rules.matta)
    return [int(kinds[parse_card(card)]) for card in cards]
