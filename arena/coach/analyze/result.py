"""What an analysis finds, and its text for a terminal. As JSON, these fields are public."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from arena.coach.analyze.interview import fault_line
from arena.coach.analyze.strategy import varies_in_a_game
from arena.coach.chart import Chart
from arena.coach.solve import charts_text, how_to_solve, why_unsolved
from arena.game.rules.facts import GAMES
from arena.game.rules.options import make_rules
from arena.game.solver.decisions import RoleName
from arena.game.solver.hint import Unsolved
from arena.game.wording import describe_rules
from arena.league.job import Result
from arena.runner.bot import Fault
from arena.tables import TextTable, grid, paragraph, record_table
from arena.text import count

LEAST_COST = 0.005
"""In points or chips a game. A smaller cost would be shown as 0.00."""
_SHOWN = 8
_ROLES = {"player": "As player,", "bank": "As bank,", "round": "In a round,", "extra_play": "In an extra play,"}
_DEPENDENCE = {
    "round": "the round",
    "scores": "the scores",
    "rivals_cards": "its place at the table, or its rivals' cards",
    "bet": "the size of the bet",
    "order": "the order or the suits of the cards",
    "memory": "what it remembers of earlier rounds",
}


class Figures(Struct):
    """Points a round, or gains per chip bet, unless one says otherwise. A figure that does not apply is None."""

    value: float | None = None
    """Against the fixed bank, or else the rival's or a perfect one."""
    best_value: float | None = None
    loss: float | None = None
    """Its bets included, and counted in best play's average bet."""
    loss_per_game: float | None = None
    """The same in points or chips a game."""
    worst_value: float | None = None
    """Against the bank that replies best to this very bot."""
    bank_value: float | None = None
    bank_best_value: float | None = None
    bank_loss: float | None = None
    bank_loss_per_game: float | None = None
    bank_worst_value: float | None = None
    exploitability: float | None = None
    mean_bet: float | None = None
    """In chips."""
    best_bet: float | None = None
    lead: float | None = None
    """Its result less the rival's, in points or chips a game."""
    best_lead: float | None = None
    """The best reply's, in a game in which each is the bank half of the time and no one runs out of chips."""
    lead_in_wins: float | None = None
    """Its share of the games less the rival's. A variant that is ranked by wins has this in place of `lead`."""


class Mistake(Struct):
    role: RoleName
    situation: str
    cards: list[str]
    """The costliest hand of this kind."""
    rival_cards: list[str]
    did: str
    better: str
    cost_per_100_rounds: float
    """In the unit of `loss`."""
    cost_per_game: float
    """In points or chips."""
    rival_hidden: int = 0
    """How many of the rival's cards are face down."""


class HeldFixed(Struct):
    seats: int
    round: int
    score: int
    """Of every seat."""
    bet: int | None


class Rival(Struct, kw_only=True):
    """The bot against which another is judged."""

    bot: str
    randomises: bool | None = None
    depends_on: list[str] = []
    decisions: int = 0
    faults: int = 0
    first_fault: str | None = None
    first_faults: list[Fault] = []
    best_reply: list[Chart] = []


class AnalysisResult(Figures, Result, kw_only=True):
    """What `analyze` found."""

    bot: str
    variant: str
    rules: dict[str, Any]
    rank_by: str
    unsolved: list[Unsolved | Literal["memory"]] = []
    """If there is anything here, there are no mistakes, and no figure but the lead."""
    against: Rival | None = None
    randomises: bool | None = None
    errors: Figures | None = None
    """Half the 95% interval of each figure that is an estimate."""
    lead_deals: int | None = None
    """How many deals were played to measure the lead. None if it was computed."""
    mistakes: list[Mistake] = []
    """The bot's own choices. What the referee plays after a fault is not among them."""
    held_fixed: HeldFixed | None = None
    depends_on: list[str] = []
    situations: int = 0
    decisions: int = 0
    faults: int = 0
    first_fault: str | None = None
    first_faults: list[Fault] = []
    """The first few that differ."""
    fault_cost_per_game: float | None = None
    """The part of its losses that comes from faults, in points or chips."""

    def text(self, mistakes: int = _SHOWN) -> str:
        """What `arena analyze` prints.

        Args:
            mistakes: How many of the costliest to show.
        """
        return analysis_text(self, self._title(), mistakes)

    def __str__(self) -> str:
        return self.text()

    def _title(self) -> str:
        return f"{self.bot} in {self.variant}: {describe_rules(make_rules(**self.rules))}"

    def _tables(self) -> dict[str, TextTable]:
        figures = [name for name in Figures.__struct_fields__ if getattr(self, name) is not None]
        notes = [_no_advice(self)] if self.unsolved else scope(self)
        tables = {". ".join([self._title(), *notes]): record_table([self], [*figures, "faults"])}
        if self.first_faults:
            tables["Faults"] = record_table(self.first_faults, ["kind", "message", "situation"])
        if not self.unsolved:
            columns = ["role", "situation", "did", "better", "cost_per_game"]
            tables["Costliest mistakes"] = record_table(self.mistakes[:_SHOWN], columns)
        return tables


# The wording


def analysis_text(analysis: AnalysisResult, title: str, most_mistakes: int) -> str:
    if analysis.unsolved:
        parts = [title, _no_advice(analysis), *_lead(analysis)]
        return "\n\n".join([*map(paragraph, parts), *_faults(analysis)])
    parts = [paragraph(title), *map(paragraph, scope(analysis)), _figures(analysis)]
    parts += map(paragraph, [" ".join(_meaning(analysis)), *_lead(analysis)])
    parts += _faults(analysis)
    if most_mistakes:
        parts.append("\n".join(["== Costliest mistakes ==", *_mistakes(analysis, most_mistakes)]))
    if analysis.against:
        heading = paragraph(f"The best reply to {analysis.against.bot}:")
        parts += [heading, charts_text(analysis.against.best_reply, analysis.rules)]
    return "\n\n".join([*parts, paragraph(" ".join(_method(analysis)))])


def _no_advice(analysis: AnalysisResult) -> str:
    """Why an unsolved analysis judges no move, and how to get one that does."""
    if "memory" not in analysis.unsolved:
        reasons = analysis.unsolved
        return f"No move is judged. {why_unsolved(reasons, analysis.rules)} {how_to_solve(reasons)}"
    assert analysis.against
    learners = [each.bot for each in (analysis, analysis.against) if "memory" in each.depends_on]
    if learners:
        why = f"{' and '.join(dict.fromkeys(learners))} can learn during a match, so one round does not show the play."
    else:
        why = "In real games one of these bots plays otherwise than when it is asked about one round."
    return f"No move is judged. {why} For a bot's first round against perfect play, leave out --against."


def scope(analysis: AnalysisResult) -> Iterator[str]:
    """For a bot that does not play every round alike: the round that the figures are about."""
    bots = [("Its", analysis.depends_on)]
    if analysis.against:
        bots.append((f"{analysis.against.bot}'s", analysis.against.depends_on))
    sentences = [
        f"{whose} play can depend on {', and on '.join(_DEPENDENCE[name] for name in names if name in _DEPENDENCE)}."
        for whose, names in bots
        if varies_in_a_game(names)
    ]
    if sentences:
        yield (
            f"{' '.join(sentences)} So what is judged here is the first round of a match ({_held_fixed(analysis)}), "
            "and a loss or a cost is for a game of such rounds."
        )


def _is_points(analysis: AnalysisResult) -> bool:
    return not GAMES[analysis.rules["game"]].has_bank


def _unit(analysis: AnalysisResult) -> str:
    return GAMES[analysis.rules["game"]].currency


def _figure(analysis: AnalysisResult, name: str) -> str:
    sign = "+" if name.endswith(("value", "lead")) else ""
    figure, error = getattr(analysis, name), getattr(analysis.errors, name, None) or 0
    if name.endswith(("per_game", "lead")):
        return f"{figure:{sign}z,.2f}" + (f" ± {error:,.2f}" if error >= 0.005 else "")
    if _is_points(analysis):
        return f"{figure:.4f}" + (f" ± {error:.4f}" if error >= 5e-5 else "")
    return f"{figure:{sign}.2%}" + (f" ± {100 * error:.2f}" if error >= 5e-5 else "")


def _figures(analysis: AnalysisResult) -> str:
    names = {"value": "value", "best_value": "best play"}
    roles = {"": "points a round" if _is_points(analysis) else "as player"}
    if analysis.bank_value is not None:
        names["worst_value"], roles["bank_"] = "worst case", "as bank"
    names["loss_per_game"] = "loss a game"
    rows = [[role, *(_figure(analysis, prefix + name) for name in names)] for prefix, role in roles.items()]
    return grid(["", *names.values()], rows, names=0)


def _meaning(analysis: AnalysisResult) -> Iterator[str]:
    if _is_points(analysis):
        yield "Best play is for the highest average score. The loss is how much more it would make."
        return
    if analysis.bank_value is None:
        yield "Values are gains per chip bet, against the fixed bank."
    else:
        yield f"Values are gains per chip bet, against {analysis.against.bot if analysis.against else 'perfect play'}."
        yield "The worst case is against a rival that knows this bot's habits."
    yield "The loss is how many more chips a game best play would make, with its own bets."
    yield f"Exploitability: {_figure(analysis, 'exploitability')} of a bet."
    yield "The best rival wins that much a round, if each is the bank half of the time."


def _lead(analysis: AnalysisResult) -> Iterator[str]:
    if analysis.against is None:
        return
    if analysis.lead_in_wins is None:
        lead = f"{_figure(analysis, 'lead')} {_unit(analysis)} a game"
    else:
        error = (analysis.errors and analysis.errors.lead_in_wins) or 0
        lead = f"{100 * analysis.lead_in_wins:+z.1f} ± {100 * error:.1f} wins in 100 games"
    sentences = [f"Its lead over {analysis.against.bot} is {lead}."]
    if analysis.lead_deals:
        others = ", with the other seats standing at 5" if analysis.rules["seats"] > 2 else ""
        deals = count(analysis.lead_deals, "deal")
        sentences.append(f"That is measured in play, over {deals}{others}, and has a 95% error.")
    if analysis.best_lead is not None:
        best = f"best reply would lead by {_figure(analysis, 'best_lead')}."
        if _is_points(analysis) or (not analysis.lead_deals and analysis.best_bet == analysis.rules["min_bet"]):
            sentences.append(f"The {best}")
        else:
            sentences.append(f"With endless chips and the bank shared evenly, the {best}")
    yield " ".join(sentences)


def _faults(analysis: AnalysisResult) -> Iterator[str]:
    if analysis.faults:
        lines = ["== Faults ==", paragraph(fault_summary(analysis))]
        for fault in analysis.first_faults:
            lines.append(paragraph(f"- {fault.kind}: {fault_line(fault)}", "  "))
        yield "\n".join(lines)
    elif analysis.unsolved:
        yield f"It made no fault in {count(analysis.decisions, 'decision')}."
    if (rival := analysis.against) and rival.faults:
        yield paragraph(f"{rival.bot} made {count(rival.faults, 'fault')}. The first: {rival.first_fault}")


def fault_summary(analysis: AnalysisResult) -> str:
    summary = (
        f"It made {count(analysis.faults, 'fault')} in {count(analysis.decisions, 'decision')}. "
        "At a fault the referee stands, or bets the minimum."
    )
    cost = analysis.fault_cost_per_game or 0
    return f"{summary} That costs {cost:,.2f} {_unit(analysis)} a game." if cost >= LEAST_COST else summary


def _mistakes(analysis: AnalysisResult, most: int) -> Iterator[str]:
    shown = [mistake for mistake in analysis.mistakes[:most] if mistake.cost_per_game >= LEAST_COST]
    unit = _unit(analysis)
    for number, mistake in enumerate(shown, 1):
        yield paragraph(f"{number}. {mistake_sentence(mistake)}", "   ")
        yield f"   {cost_text(analysis, mistake)}"
    rest = sum(mistake.cost_per_game for mistake in analysis.mistakes[len(shown) :])
    if not shown:
        yield f"None costs as much as {LEAST_COST} {unit} a game."
    elif rest >= LEAST_COST:
        yield f"The others together cost {rest:,.2f} {unit} a game."


def cost_text(analysis: AnalysisResult, mistake: Mistake) -> str:
    return f"Costs {mistake.cost_per_game:,.2f} {_unit(analysis)} a game."


def mistake_sentence(mistake: Mistake) -> str:
    cards = " ".join(mistake.cards)
    if mistake.role == "bank":
        cards += " against " + " ".join(["?"] * mistake.rival_hidden + mistake.rival_cards)
    example = f" ({cards})" if cards else ""
    return f"{_ROLES[mistake.role]} {mistake.situation}{example}, it {mistake.did}. Better: {mistake.better}."


def _method(analysis: AnalysisResult) -> Iterator[str]:
    yield f"It was asked about all {analysis.situations:,} situations of a round."
    is_first_round_only = any(scope(analysis))
    if analysis.randomises:
        yield f"Its answers vary, so the figures are estimates from {analysis.decisions:,} answers,"
        yield "with 95% errors. --samples narrows them."
    elif analysis.against and analysis.against.randomises:
        yield f"{analysis.against.bot}'s answers vary, so the figures are estimates,"
        yield "with 95% errors. --samples narrows them."
    elif not is_first_round_only and not analysis.lead_deals:
        yield "Its answers did not vary, so the figures are exact."
    if not is_first_round_only:
        yield f"Held fixed: {_held_fixed(analysis)}."
    if not _is_points(analysis):
        yield "Losses and costs are for a game in which it is the bank half of the time, and its chips last."


def _held_fixed(analysis: AnalysisResult) -> str:
    fixed = analysis.held_fixed
    assert fixed
    table = f"{count(fixed.seats, 'seat')}, round {fixed.round}"
    if _is_points(analysis):
        return f"{table}, no points scored yet, and the bot plays first"
    return f"{table}, {fixed.score:,} chips each" + ("" if fixed.bet is None else f", a bet of {fixed.bet:,}")
