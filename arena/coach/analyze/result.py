"""What an analysis finds, and its text for a terminal. As JSON, these fields are public."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from arena.coach.analyze.interview import fault_line
from arena.coach.analyze.mistake import Mistake as Mistake
from arena.coach.analyze.strategy import varies_in_a_game
from arena.coach.chart import Chart
from arena.coach.solve import charts_text
from arena.game.review import Unit
from arena.game.rules.facts import GAMES
from arena.game.rules.options import make_rules
from arena.game.solver.wins import can_solve
from arena.game.wording import describe_rules
from arena.league.job import Result
from arena.runner.bot import Fault
from arena.tables import TextTable, grid, paragraph, record_table
from arena.text import count

LEAST_COST = 0.005
"""In points or chips a game, or in wins in 100 games. A smaller cost would be shown as 0.00."""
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
    win_chance: float | None = None
    """Under `rank_by: wins`: its share of the games, against the rival or else against best play."""
    best_win_chance: float | None = None
    """At two seats: the best reply's share; or best play's, against a rival whose play cannot be asked for."""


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
    has_best_reply: bool = False
    """Whether `best_win_chance` is that of the best reply to it."""


class AnalysisResult(Figures, Result, kw_only=True):
    """What `analyze` found."""

    bot: str
    variant: str
    rules: dict[str, Any]
    rank_by: str
    unit: Unit
    """Of a mistake's cost. `wins` is a share of the games."""
    against: Rival | None = None
    randomises: bool | None = None
    errors: Figures | None = None
    """Half the 95% interval of each figure that is an estimate."""
    lead_deals: int | None = None
    """How many deals were played to measure the lead. None if it was computed."""
    games: int = 0
    """How many games showed the mistakes. 0 if asking did."""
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
        tables = {". ".join([self._title(), *scope(self)]): record_table([self], [*figures, "faults"])}
        if self.first_faults:
            tables["Faults"] = record_table(self.first_faults, ["kind", "message", "situation"])
        columns = ["role", "situation", "did", "better", "cost", "error"]
        return tables | {
            f"Costliest mistakes, in {self.unit} a game": record_table(worth_showing(self)[:_SHOWN], columns)
        }


def worth_showing(analysis: AnalysisResult) -> list[Mistake]:
    """Those whose mending gains enough to see, by how much."""
    least = LEAST_COST / 100 if analysis.unit == "wins" else LEAST_COST
    return sorted((each for each in analysis.mistakes if each.cost >= least), key=lambda mistake: -mistake.cost)


# The wording


def analysis_text(analysis: AnalysisResult, title: str, most_mistakes: int) -> str:
    parts = [paragraph(title), *map(paragraph, scope(analysis))]
    if analysis.value is not None:
        parts += [_figures(analysis), paragraph(" ".join(_meaning(analysis)))]
    parts += map(paragraph, [*_win_chances(analysis), *_lead(analysis)])
    parts += _faults(analysis)
    if most_mistakes:
        parts.append("\n".join(["== Costliest mistakes ==", *_mistakes(analysis, most_mistakes)]))
    if analysis.against and analysis.against.best_reply:
        heading = paragraph(f"The best reply to {analysis.against.bot}:")
        parts += [heading, charts_text(analysis.against.best_reply, analysis.rules)]
    return "\n\n".join([*parts, paragraph(" ".join([*_asked(analysis), *_played(analysis)]))])


def scope(analysis: AnalysisResult) -> Iterator[str]:
    """For a bot that does not play every round alike: the round that the figures are about."""
    if analysis.value is None:
        return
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
            f"{' '.join(sentences)} So the table is about the first round of a match ({_held_fixed(analysis)}), "
            "and a loss is for a game of such rounds."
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


def _share(analysis: AnalysisResult, name: str) -> str:
    share, error = getattr(analysis, name), getattr(analysis.errors, name, None)
    return f"{share:.2%}" if error is None else f"{share:.1%} ± {100 * error:.1f}"


def _win_chances(analysis: AnalysisResult) -> Iterator[str]:
    if analysis.win_chance is None:
        return
    rival, own = analysis.against, _share(analysis, "win_chance")
    if rival is None:
        sentences = [f"It wins {own} of its games against {_others(analysis)}."]
    else:
        sentences = [f"It wins {own} of its games against {rival.bot}."]
    if rival and analysis.best_win_chance is not None:
        best = _share(analysis, "best_win_chance")
        if rival.has_best_reply:
            sentences.append(f"The best reply would win {best}.")
        else:
            sentences.append(f"Best play wins {best} against it, and a reply to its habits might win more.")
    if computed := [name for name in ("win_chance", "best_win_chance") if rival and _is_computed(analysis, name)]:
        which = "Both are" if len(computed) > 1 else "The best reply's is"
        sentences.append(f"{which} worked out from the answers given, over every round and lead.")
    yield " ".join(sentences)


def _is_computed(analysis: AnalysisResult, name: str) -> bool:
    return getattr(analysis, name) is not None and getattr(analysis.errors, name, None) is None


def _others(analysis: AnalysisResult) -> str:
    is_solved = can_solve(make_rules(**analysis.rules)) if analysis.unit == "wins" else analysis.rules["seats"] == 2
    return "best play" if is_solved else "seats that play well for the score"


def _lead(analysis: AnalysisResult) -> Iterator[str]:
    if analysis.against is None:
        return
    if analysis.lead_in_wins is None:
        lead = f"{_figure(analysis, 'lead')} {_unit(analysis)} a game"
    else:
        error = analysis.errors and analysis.errors.lead_in_wins
        lead = f"{100 * analysis.lead_in_wins:+z.1f}{f' ± {100 * error:.1f}' if error else ''} wins in 100 games"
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
    costly = worth_showing(analysis)
    for number, mistake in enumerate(costly[:most], 1):
        yield paragraph(f"{number}. {mistake_sentence(mistake)}", "   ")
        yield f"   {cost_text(analysis, mistake)}"
    if costly[most:]:
        yield f"There are {len(costly[most:]):,} more. --mistakes N shows N."
    elif analysis.games and not costly:
        yield "No simple change gained more than chance can explain."
    elif not costly:
        yield f"None costs as much as {LEAST_COST} {_unit(analysis)} a game."


def cost_text(analysis: AnalysisResult, mistake: Mistake) -> str:
    scale = 100 if analysis.unit == "wins" else 1
    error = f" ± {scale * mistake.error:,.2f}" if scale * mistake.error >= LEAST_COST else ""
    if analysis.unit == "wins":
        return f"Costs {100 * mistake.cost:.2f}{error} wins in 100 games."
    return f"Costs {mistake.cost:,.2f}{error} {_unit(analysis)} a game."


def mistake_sentence(mistake: Mistake) -> str:
    cards = " ".join(mistake.cards)
    if mistake.rival_hidden or mistake.rival_cards:
        cards += " against " + " ".join(["?"] * mistake.rival_hidden + mistake.rival_cards)
    example = f" ({cards})" if cards else ""
    return f"{_ROLES[mistake.role]} {mistake.situation}{example}, it {mistake.did}. Better: {mistake.better}."


def _played(analysis: AnalysisResult) -> Iterator[str]:
    if not analysis.games:
        yield "A mistake's cost is what mending it alone would gain."
        return
    rival = _others(analysis) if analysis.against is None else analysis.against.bot
    yield f"Its mistakes were found in {count(analysis.games, 'game')} against {rival}."
    yield "A cost is what it gained on the same cards with just that mended, and has a 95% error."
    yield "--samples plays more games."


def _asked(analysis: AnalysisResult) -> Iterator[str]:
    if analysis.value is None:
        return
    yield f"It was asked about all {analysis.situations:,} situations of a round."
    is_first_round_only = any(scope(analysis))
    if analysis.randomises:
        yield f"Its answers vary, so the figures are estimates from {analysis.decisions:,} answers,"
        yield "with 95% errors. --samples narrows them."
    elif analysis.against and analysis.against.randomises:
        yield f"{analysis.against.bot}'s answers vary, so the figures are estimates,"
        yield "with 95% errors. --samples narrows them."
    elif not (is_first_round_only or analysis.lead_deals or analysis.games):
        yield "Its answers did not vary, so the figures are exact."
    if not is_first_round_only:
        yield f"Held fixed: {_held_fixed(analysis)}."
    if not _is_points(analysis):
        yield "A game there is one in which it is the bank half of the time, and its chips last."


def _held_fixed(analysis: AnalysisResult) -> str:
    fixed = analysis.held_fixed
    assert fixed
    table = f"{count(fixed.seats, 'seat')}, round {fixed.round}"
    if _is_points(analysis):
        return f"{table}, no points scored yet, and the bot plays first"
    return f"{table}, {fixed.score:,} chips each" + ("" if fixed.bet is None else f", a bet of {fixed.bet:,}")
