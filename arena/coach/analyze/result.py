"""What an analysis finds, and its text for a terminal. As JSON, these fields are public."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, structs

from arena.coach.analyze.interview import fault_in_place
from arena.coach.analyze.mistake import Mistake as Mistake
from arena.coach.analyze.mistake import better_text, did_text, situation_text
from arena.coach.analyze.strategy import varies_in_a_game
from arena.coach.chart import Chart, charts_text
from arena.game.review import Unit
from arena.game.rules.facts import GAMES
from arena.game.rules.options import make_rules
from arena.game.solver.wins import can_solve
from arena.game.wording import describe_rules, unit_a_game
from arena.language import tr, tr_later, tr_number, trc, trn
from arena.league.job import Result
from arena.runner.bot import Fault
from arena.runner.wording import kind_name
from arena.tables import TextTable, give_or_take, grid, paragraph, section

LEAST_COST = 0.005
"""In points or chips a game, or in wins in 100 games. A smaller cost would be shown as 0.00."""
_SHOWN = 8
_DEPENDENCE = {
    "round": tr_later("The play of {bot} can depend on the round."),
    "scores": tr_later("The play of {bot} can depend on the scores."),
    "rivals_cards": tr_later("The play of {bot} can depend on its place at the table, or on its rivals' cards."),
    "bet": tr_later("The play of {bot} can depend on the size of the bet."),
    "order": tr_later("The play of {bot} can depend on the order or the suits of the cards."),
    "memory": tr_later("The play of {bot} can depend on what it remembers of earlier rounds."),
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
        rules = describe_rules(make_rules(**self.rules))
        return tr("{bot} in {variant}: {rules}", bot=self.bot, variant=self.variant, rules=rules)

    def _tables(self) -> dict[str, TextTable]:
        summary = [[text] for text in (*scope(self), *_win_chances(self), *_lead(self))]
        tables = {self._title(): TextTable([], summary)}
        if self.value is not None:
            tables[" ".join(_meaning(self))] = _figures(self)
        if self.first_faults:
            tables[fault_summary(self)] = TextTable(
                [], [[kind_name(each.kind), fault_in_place(each)] for each in self.first_faults]
            )
        headers = [trc("column", "situation"), trc("column", "did"), trc("column", "better"), trc("column", "cost")]
        rows = [
            [situation_text(each), did_text(each), better_text(each), cost_text(self, each)]
            for each in worth_showing(self)[:_SHOWN]
        ]
        return tables | {tr("Costliest mistakes"): TextTable(headers, rows)}


def worth_showing(analysis: AnalysisResult) -> list[Mistake]:
    """Those whose mending gains enough to see, by how much."""
    least = LEAST_COST / 100 if analysis.unit == "wins" else LEAST_COST
    return sorted((each for each in analysis.mistakes if each.cost >= least), key=lambda mistake: -mistake.cost)


# The wording


def analysis_text(analysis: AnalysisResult, title: str, most_mistakes: int) -> str:
    parts = [paragraph(title), *map(paragraph, scope(analysis))]
    if analysis.value is not None:
        parts += [grid(*_figures(analysis), names=0), paragraph(" ".join(_meaning(analysis)))]
    parts += map(paragraph, [*_win_chances(analysis), *_lead(analysis)])
    parts += _faults(analysis)
    if most_mistakes:
        parts.append(section(tr("Costliest mistakes"), *_mistakes(analysis, most_mistakes)))
    if analysis.against and analysis.against.best_reply:
        heading = paragraph(tr("The best reply to {rival}:", rival=analysis.against.bot))
        parts += [heading, charts_text(analysis.against.best_reply, analysis.rules)]
    return "\n\n".join([*parts, paragraph(" ".join([*_asked(analysis), *_played(analysis)]))])


def scope(analysis: AnalysisResult) -> Iterator[str]:
    """For a bot that does not play every round alike: the round that the figures are about."""
    sentences = [
        tr(_DEPENDENCE[name], bot=each.bot)
        for each in (analysis, analysis.against)
        if each is not None and varies_in_a_game(each.depends_on)
        for name in each.depends_on
        if name in _DEPENDENCE
    ]
    if sentences and analysis.value is not None:
        about = tr("So the table is about the first round of a match, and a loss is for a game of such rounds.")
        yield " ".join([*sentences, about])


def _is_points(analysis: AnalysisResult) -> bool:
    return not GAMES[analysis.rules["game"]].has_bank


def _unit(analysis: AnalysisResult) -> str:
    return unit_a_game(GAMES[analysis.rules["game"]].currency)


def _figure(analysis: AnalysisResult, name: str) -> str:
    sign = "+" if name.endswith(("value", "lead")) else ""
    figure, error = getattr(analysis, name), getattr(analysis.errors, name, None) or 0
    if name.endswith(("per_game", "lead")):
        return give_or_take(tr_number(figure, f"{sign}z,.2f"), error, digits=2)
    if _is_points(analysis):
        return give_or_take(tr_number(figure, ".4f"), error, digits=4)
    return give_or_take(tr_number(figure, f"{sign}.2%"), 100 * error, digits=2)


def _figures(analysis: AnalysisResult) -> TextTable:
    names = {"value": trc("column", "value"), "best_value": trc("column", "best play")}
    roles = {"": trc("column", "points a round") if _is_points(analysis) else trc("column", "as player")}
    if analysis.bank_value is not None:
        names["worst_value"], roles["bank_"] = trc("column", "worst case"), trc("column", "as bank")
    names["loss_per_game"] = trc("column", "loss a game")
    rows = [[role, *(_figure(analysis, prefix + name) for name in names)] for prefix, role in roles.items()]
    return TextTable(["", *names.values()], rows)


def _meaning(analysis: AnalysisResult) -> Iterator[str]:
    if _is_points(analysis):
        yield tr("Best play is for the highest average score. The loss is how many more points a game it would make.")
        return
    if analysis.bank_value is None:
        yield tr("Values are gains per chip bet, against the fixed bank.")
    else:
        if analysis.against:
            yield tr("Values are gains per chip bet, against {rival}.", rival=analysis.against.bot)
        else:
            yield tr("Values are gains per chip bet, against perfect play.")
        yield tr("The worst case is against a rival that knows this bot's habits.")
    yield tr("The loss is how many more chips a game best play would make, with its own bets.")
    yield tr(
        "Exploitability: {share} of a bet. "
        "That is what the best rival would win from this bot in a round, if each is the bank half of the time.",
        share=_figure(analysis, "exploitability"),
    )


def _share(analysis: AnalysisResult, name: str) -> str:
    share, error = getattr(analysis, name), getattr(analysis.errors, name, None)
    return tr_number(share, ".2%") if error is None else give_or_take(tr_number(share, ".1%"), 100 * error, digits=1)


def _win_chances(analysis: AnalysisResult) -> Iterator[str]:
    if analysis.win_chance is None:
        return
    rival, own = analysis.against, _share(analysis, "win_chance")
    if rival is None:
        if _has_best_play(analysis):
            yield tr("It wins {share} of its games against best play.", share=own)
        else:
            yield tr("It wins {share} of its games against rivals that play well for the score.", share=own)
        return
    sentences = [tr("It wins {share} of its games against {rival}.", share=own, rival=rival.bot)]
    if analysis.best_win_chance is not None:
        best = _share(analysis, "best_win_chance")
        if rival.has_best_reply:
            sentences.append(tr("The best reply would win {share}.", share=best))
        else:
            sentences.append(
                tr("Best play wins {share} against that rival. A bot that knew its habits might win more.", share=best)
            )
    if _is_computed(analysis, "win_chance"):
        sentences.append(tr("Both figures are worked out from the bots' answers, for every round and lead."))
    elif _is_computed(analysis, "best_win_chance"):
        sentences.append(tr("That figure is worked out from the rival's answers, for every round and lead."))
    yield " ".join(sentences)


def _is_computed(analysis: AnalysisResult, name: str) -> bool:
    return getattr(analysis, name) is not None and getattr(analysis.errors, name, None) is None


def _has_best_play(analysis: AnalysisResult) -> bool:
    return can_solve(make_rules(**analysis.rules)) if analysis.unit == "wins" else analysis.rules["seats"] == 2


def _lead(analysis: AnalysisResult) -> Iterator[str]:
    if analysis.against is None:
        return
    rival, unit = analysis.against.bot, _unit(analysis)
    if analysis.lead_in_wins is None:
        sentences = [
            tr("Its lead over {rival} is {lead} {unit}.", rival=rival, lead=_figure(analysis, "lead"), unit=unit)
        ]
    else:
        error = getattr(analysis.errors, "lead_in_wins", None) or 0
        lead = give_or_take(tr_number(100 * analysis.lead_in_wins, "+z.1f"), 100 * error, digits=1)
        sentences = [tr("Its lead over {rival} is {lead} wins in 100 games.", rival=rival, lead=lead)]
    if analysis.lead_deals:
        sentences.append(
            trn("That was measured in {n:,} deal.", "That was measured in {n:,} deals.", analysis.lead_deals)
        )
        if analysis.rules["seats"] > 2:
            sentences.append(tr("The other seats stood at 5."))
        sentences.append(tr("The true lead is very likely (95%) within the ±."))
    if analysis.best_lead is not None:
        best = _figure(analysis, "best_lead")
        if _is_points(analysis) or (not analysis.lead_deals and analysis.best_bet == analysis.rules["min_bet"]):
            sentences.append(tr("The best reply would lead by {lead}.", lead=best))
        else:
            sentences.append(
                tr("With endless chips and the bank shared evenly, the best reply would lead by {lead}.", lead=best)
            )
    yield " ".join(sentences)


def _faults(analysis: AnalysisResult) -> Iterator[str]:
    if analysis.faults:
        lines = [
            paragraph(f"- {kind_name(fault.kind)}: {fault_in_place(fault)}", "  ") for fault in analysis.first_faults
        ]
        yield section(tr("Faults"), paragraph(fault_summary(analysis)), *lines)
    if (rival := analysis.against) and rival.faults:
        sentences = [trn("{bot} made {n:,} fault.", "{bot} made {n:,} faults.", rival.faults, bot=rival.bot)]
        sentences += [tr("The first fault: {reason}", reason=fault_in_place(fault)) for fault in rival.first_faults[:1]]
        yield paragraph(" ".join(sentences))


def fault_summary(analysis: AnalysisResult) -> str:
    sentences = [
        trn(
            "It made {n:,} fault in {decisions:,} decisions.",
            "It made {n:,} faults in {decisions:,} decisions.",
            analysis.faults,
            decisions=analysis.decisions,
        ),
        tr("At a fault the referee stands for it, or bets the minimum."),
    ]
    if (cost := analysis.fault_cost_per_game or 0) >= LEAST_COST:
        sentences.append(tr("That costs {cost:,.2f} {unit}.", cost=cost, unit=_unit(analysis)))
    return " ".join(sentences)


def _mistakes(analysis: AnalysisResult, most: int) -> Iterator[str]:
    costly = worth_showing(analysis)
    for number, mistake in enumerate(costly[:most], 1):
        yield paragraph(f"{number}. {situation_text(mistake)}", "   ")
        yield paragraph(f"   {did_text(mistake)} {better_text(mistake)}", "   ")
        yield paragraph("   " + " ".join([cost_text(analysis, mistake), *_example(mistake)]), "   ")
    if more := len(costly[most:]):
        yield trn("There is {n:,} more. --mistakes N shows N.", "There are {n:,} more. --mistakes N shows N.", more)
    elif analysis.games and not costly:
        yield paragraph(tr("No simple change gained more than chance can explain."))
    elif not costly:
        yield paragraph(tr("None costs as much as {cost:g} {unit}.", cost=LEAST_COST, unit=_unit(analysis)))


def cost_text(analysis: AnalysisResult, mistake: Mistake) -> str:
    scale = 100 if analysis.unit == "wins" else 1
    cost = give_or_take(tr_number(scale * mistake.cost, ",.2f"), scale * mistake.error, digits=2)
    if analysis.unit == "wins":
        return tr("Costs {cost} wins in 100 games.", cost=cost)
    return tr("Costs {cost} {unit}.", cost=cost, unit=_unit(analysis))


def _example(mistake: Mistake) -> Iterator[str]:
    cards, rivals = " ".join(mistake.cards), " ".join(["?"] * mistake.rival_hidden + mistake.rival_cards)
    if cards and rivals:
        yield tr("Example: {cards} against {rivals_cards}.", cards=cards, rivals_cards=rivals)
    elif cards:
        yield tr("Example: {cards}.", cards=cards)


def _played(analysis: AnalysisResult) -> Iterator[str]:
    if not (games := analysis.games):
        yield tr("A mistake's cost is what the bot would gain by fixing just that.")
        return
    if analysis.against:
        yield trn(
            "Its mistakes were found in {n:,} game against {rival}.",
            "Its mistakes were found in {n:,} games against {rival}.",
            games,
            rival=analysis.against.bot,
        )
    elif _has_best_play(analysis):
        yield trn(
            "Its mistakes were found in {n:,} game against best play.",
            "Its mistakes were found in {n:,} games against best play.",
            games,
        )
    else:
        yield trn(
            "Its mistakes were found in {n:,} game against rivals that play well for the score.",
            "Its mistakes were found in {n:,} games against rivals that play well for the score.",
            games,
        )
    yield tr(
        "A cost is what it gained on the same cards with just that fixed. "
        "The true cost is very likely (95%) within the ±. --samples plays more games."
    )


def _asked(analysis: AnalysisResult) -> Iterator[str]:
    if analysis.value is None:
        return
    yield tr("It was asked about all {situations:,} situations of a round.", situations=analysis.situations)
    if varying := [each.bot for each in (analysis, analysis.against) if each is not None and each.randomises]:
        yield tr(
            "{bot} does not always give the same answer, so the figures are estimates. "
            "Each true figure is very likely (95%) within its ±, which --samples narrows.",
            bot=varying[0],
        )
    elif not (any(scope(analysis)) or analysis.lead_deals or analysis.games):
        yield tr("Its answers did not vary, so the figures are exact.")
    yield _held_fixed(analysis)
    if not _is_points(analysis):
        yield tr("The figures for a game suppose that it is the bank half of the time, and never runs out of chips.")


def _held_fixed(analysis: AnalysisResult) -> str:
    assert analysis.held_fixed
    fixed = structs.asdict(analysis.held_fixed)
    if _is_points(analysis):
        return tr("Held fixed: {seats} seats, round {round}, no points scored yet, and the bot plays first.", **fixed)
    if fixed["bet"] is None:
        return tr("Held fixed: {seats} seats, round {round}, {score:,} chips each.", **fixed)
    return tr("Held fixed: {seats} seats, round {round}, {score:,} chips each, a bet of {bet:,}.", **fixed)
