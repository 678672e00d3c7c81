"""`review`: each decision of a game with the better move and its cost, and each card's luck."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec import structs

from arena.coach.judge.choice import judge_of
from arena.coach.judge.judge import Judge
from arena.game.moves import HIT, STAND
from arena.game.packer import pack_views
from arena.game.review import CardLuck, Move, Review, ReviewedDecision, Unit
from arena.game.rules.arrays import Ints
from arena.game.rules.cards import CODES
from arena.game.rules.game import WIN, wins
from arena.game.rules.options import Rules
from arena.game.rules.transcript import Transcript
from arena.game.steps import BETS, Steps, steps_of
from arena.game.view import Setting, describe, views
from arena.language import tr, tr_later, tr_number, trc
from arena.league.folder import with_games
from arena.league.job import Result, explained
from arena.league.match import MatchRecord
from arena.league.model import RankBy, Variant
from arena.league.replay.decisions import stored_steps
from arena.league.report.replay import seat_number
from arena.league.results import run_folder
from arena.league.store import Store
from arena.tables import TextTable, give_or_take, grid, paragraph, section
from arena.text import printable

_HANDS_FOR_COSTS, _HANDS_FOR_LUCK = 600_000, 400_000
"""How many the rollouts of a game may play. Each is about a second's work."""
_ROUNDING = 1e-9
_LUCKIEST = 5
_CARDS_IN_A_LINE = 4


class ReviewResult(Review, Result, kw_only=True):
    """A stored game, reviewed. As JSON, these fields are public."""

    game_id: str
    variant: str
    bots: list[str]
    """By seat."""
    seat: int | None
    """The one whose decisions are judged, or None for all."""
    has_unmarked_faults: bool
    """A match keeps only its first faults in full, so a stand or a least bet here may be the referee's."""

    def __str__(self) -> str:
        return review_text(self)

    def _tables(self) -> dict[str, TextTable]:
        return {_heading(self): _totals(self), tr("Decisions"): _decisions(self)}


def review(
    game_id: str,
    *,
    run: str | os.PathLike[str] | None = None,
    seat: int | str | None = None,
    html: str | os.PathLike[str] | None = None,
) -> ReviewResult:
    """Judge each decision of a stored game on what its seat could see.

    Args:
        game_id: As `Run.games` and `Run.export` give it.
        run: A `Run`, or its folder. By default it is the latest in `results/`.
        seat: A seat's number or its bot's name, to judge only that seat.
        html: A file to which to write the game and its review as a web page too.
    """
    with explained(), Store(with_games(run_folder(run))) as store:
        match, game = store.find_game(str(game_id))
        bots = [each.bot for each in match.seats]
        judged = None if seat is None else seat_number(bots, seat)
        found = review_stored(store.variant(match.variant), match, game, judged)
        if html is not None:
            from arena.league.report.page import write_game_page

            write_game_page(store, match, game, judged, 1, Path(html), found)
    return ReviewResult(
        **structs.asdict(found),
        game_id=match.game_id(game),
        variant=match.variant,
        bots=bots,
        seat=judged,
        has_unmarked_faults=any(
            game in each.fault_games and each.faults > len(each.first_faults)
            for number, each in enumerate(match.seats)
            if judged in (None, number)
        ),
    )


def review_game(
    rules: Rules, rank_by: RankBy, transcript: Transcript, seat: int | None = None, *, outlook: bool = True
) -> Review:
    """Of one whole game, as a `Recorder` writes it. Without `outlook`, `cards` and `expected` stay empty."""
    return _review(steps_of(rules, transcript), rank_by, seat, outlook=outlook)


def review_stored(
    variant: Variant, match: MatchRecord, game: int, seat: int | None = None, *, outlook: bool = True
) -> Review:
    """As `review_game`, and it marks the moves that the referee made after a fault."""
    steps = stored_steps(variant.rules, match, [game])
    found = _review(steps, variant.rank_by, seat, outlook=outlook)
    for decision in found.decisions:
        if faults := [each.situation for each in match.seats[decision.seat].first_faults if each.game == game]:
            row = steps.decided.searchsorted([decision.step - 1])
            packed = pack_views(steps.decisions.table, "play", decision.seat, row, np.array([0]))
            ask = "bet" if isinstance(decision.did, int) else "play"
            decision.is_fault = f"{ask}: {describe(next(views(Setting(variant.rules), packed)))}" in faults
    return found


def _review(steps: Steps, rank_by: RankBy, seat: int | None, *, outlook: bool) -> Review:
    rules, judge = steps.rules, judge_of(steps.rules, rank_by)
    rows = steps.decisions.rows if seat is None else np.flatnonzero(steps.decisions.seats == seat)
    is_bet = steps.kinds[steps.decided[rows]] == BETS
    share = _HANDS_FOR_COSTS / max(1, len(rows))
    decisions = [
        decision
        for its in (rows[is_bet], rows[~is_bet])
        if its.size
        for decision in _judged(judge, steps, its, round(share * len(its)))
    ]
    found = Review(
        unit=unit_of(rules, rank_by),
        is_exact=judge.is_exact,
        decisions=sorted(decisions, key=lambda decision: decision.step),
        cards=[],
        expected=[],
    )
    if outlook:
        expected, luck, errors = judge.outlook(steps, _HANDS_FOR_LUCK)
        expected[-1] = wins(steps.results)[0] / WIN if rank_by == "wins" else steps.results[0] / rules.units
        found.expected = expected.tolist()
        found.cards = [
            CardLuck(
                step=step + 1,
                round=int(steps.rounds[step]),
                seat=int(steps.seats[step]),
                card=CODES[steps.values[step]],
                luck=float(luck[step]),
                error=float(errors[step]),
            )
            for step in np.flatnonzero(steps.kinds < BETS).tolist()
        ]
    return found


def unit_of(rules: Rules, rank_by: RankBy) -> Unit:
    return "wins" if rank_by == "wins" else "chips" if rules.facts.has_bank else "points"


def _judged(judge: Judge, steps: Steps, rows: Ints, hands: int) -> Iterator[ReviewedDecision]:
    """`rows` are all bets, or all choices."""
    decisions, at = steps.decisions.take(rows), steps.decided[rows]
    table, made, are_bets = decisions.table, steps.values[at], steps.kinds[at[0]] == BETS
    moves = judge.all_bets(decisions) if are_bets else 1 - made[:, None]
    gains, errors = judge.gains(steps, rows, moves, hands)

    def named(move: int) -> Move:
        return int(move) if are_bets else HIT if move else STAND

    for row in range(len(rows)):
        is_real = gains[row] > errors[row] + _ROUNDING
        near_best = is_real & (gains[row] >= gains[row, is_real].max(initial=0) - _ROUNDING)
        best = near_best.argmax() if is_real.any() else errors[row].argmax()
        yield ReviewedDecision(
            step=int(at[row]) + 1,
            round=int(table.rounds[row]),
            seat=int(decisions.seats[row]),
            cards=[CODES[card] for card in decisions.cards(row)],
            did=named(made[row]),
            better=named(moves[row, best] if is_real[best] else made[row]),
            cost=float(gains[row, best]) if is_real[best] else 0.0,
            error=float(errors[row, best]),
        )


# The wording

_UNITS = {
    "chips": tr_later("Figures are in chips."),
    "points": tr_later("Figures are in points."),
    "wins": tr_later("Figures are in chance of winning the game."),
}


def review_text(result: ReviewResult) -> str:
    parts = [
        paragraph(_heading(result)),
        grid(*_totals(result)),
        section(tr("Decisions"), grid(*_decisions(result))),
        section(tr("The cards that mattered most"), grid(*_luckiest(result))),
        paragraph(" ".join(_method(result))),
    ]
    return "\n\n".join(parts)


def _heading(result: ReviewResult) -> str:
    game = tr("Game {game_id} of {variant}.", game_id=result.game_id, variant=result.variant)
    return " ".join([game, tr(_UNITS[result.unit])])


def _totals(result: ReviewResult) -> TextTable:
    rows = []
    for seat, bot in enumerate(result.bots):
        if result.seat in (None, seat):
            costs = [each.cost for each in result.decisions if each.seat == seat and each.cost and not each.is_fault]
            luck = sum(card.luck for card in result.cards if card.seat == seat)
            figures = _figure(result, sum(costs)), _figure(result, luck, sign="+")
            rows.append(
                [str(seat), printable(bot), str(len(costs)), *figures, _figure(result, result.expected[-1][seat])]
            )
    headers = [
        trc("column", "seat"),
        trc("column", "bot"),
        trc("column", "mistakes"),
        trc("column", "their cost"),
        trc("column", "luck of its cards"),
        trc("column", "result"),
    ]
    return TextTable(headers, rows)


def _decisions(result: ReviewResult) -> TextTable:
    """A long hand goes on in the next row, so that the table fits a terminal."""
    rows = []
    for each in result.decisions:
        held = [" ".join(each.cards[at : at + _CARDS_IN_A_LINE]) for at in range(0, len(each.cards), _CARDS_IN_A_LINE)]
        did = tr("{move} (fault)", move=_move(each.did)) if each.is_fault else _move(each.did)
        advice = [_move(each.better), _figure(result, each.cost, each.error)] if each.cost else ["", ""]
        rows.append([str(each.round), printable(result.bots[each.seat]), "".join(held[:1]), did, *advice])
        rows += [["", "", more, "", "", ""] for more in held[1:]]
    headers = [
        trc("column", "round"),
        trc("column", "bot"),
        trc("column", "holds"),
        trc("column", "did"),
        trc("column", "better"),
        trc("column", "cost"),
    ]
    return TextTable(headers, rows)


def _luckiest(result: ReviewResult) -> TextTable:
    cards = sorted(result.cards, key=lambda card: -abs(card.luck))[:_LUCKIEST]
    rows = [
        [str(card.round), printable(result.bots[card.seat]), card.card, _figure(result, card.luck, card.error, "+")]
        for card in cards
    ]
    return TextTable([trc("column", "round"), trc("column", "bot"), trc("column", "card"), trc("column", "luck")], rows)


def _move(move: Move) -> str:
    if isinstance(move, int):
        return trc("a move in a narrow column", "bet {chips:,}", chips=move)
    return trc("a move in a narrow column", "hit") if move == HIT else trc("a move in a narrow column", "stand")


def _figure(result: ReviewResult, figure: float, error: float = 0, sign: str = "") -> str:
    scale, mark = (100, "%") if result.unit == "wins" else (1, "")
    return give_or_take(tr_number(scale * figure, f"{sign}z,.2f") + mark, scale * error, digits=2)


def _method(result: ReviewResult) -> Iterator[str]:
    yield tr("Each move is judged on what its seat could see.")
    if result.is_exact:
        yield tr("The solver worked out the costs, supposing that everyone plays best from then on.")
    else:
        yield tr(
            "The solver does not cover this variant, so each move was tried many times, on the same cards. "
            "After it, all seats played well for the score. "
            "A move is called better only if it gains more than luck can explain."
        )
    yield tr("A card's luck is how much it changed the expected result of the seat that got it.")
    if result.has_unmarked_faults:
        yield tr(
            "Not all the faults of this game were kept. "
            "So the referee, and not the bot, may have chosen a stand or a smallest bet here."
        )
