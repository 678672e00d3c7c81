"""An analysis in words, for a terminal of 80 columns."""

from collections.abc import Iterator

from arena.coach.analyze.result import Analysis, Mistake, Rival
from arena.layout import grid, paragraph
from arena.report.solve_text import charts_text
from arena.text import count

_LEAST_COST = 0.005
_ROLES = {"player": "As player,", "bank": "As bank,", "round": "In a round,", "extra_play": "In an extra play,"}
_DEPENDENCE = {
    "seats": "the number of seats",
    "round": "the round",
    "scores": "the scores",
    "rivals_cards": "its place at the table, or its rivals' cards",
    "bet": "the size of the bet",
    "order": "the order or the suits of the cards",
}


def render(analysis: Analysis, title: str, most_mistakes: int) -> str:
    parts = [paragraph(title), _figures(analysis), paragraph(" ".join(_meaning(analysis)))]
    parts += map(paragraph, [*_lead(analysis), *_betting(analysis)])
    if most_mistakes:
        parts.append("\n".join(["== Costliest mistakes ==", *_mistakes(analysis, most_mistakes)]))
    if analysis.against:
        heading = paragraph(f"The best reply to {analysis.against.bot}:")
        parts += [heading, charts_text(analysis.against.best_reply, analysis.rules)]
    parts.append(paragraph(" ".join(_method(analysis))))
    return "\n\n".join([*parts, *map(paragraph, _warnings(analysis))])


def _is_points(analysis: Analysis) -> bool:
    return bool(analysis.rules["game"] == "points")


def _figure(analysis: Analysis, name: str) -> str:
    sign = "+" if name.endswith("value") else ""
    error = getattr(analysis.errors, name, 0)
    if _is_points(analysis):
        return f"{getattr(analysis, name):.4f}" + (f" ± {error:.4f}" if error >= 5e-5 else "")
    return f"{getattr(analysis, name):{sign}.2%}" + (f" ± {100 * error:.2f}" if error >= 5e-5 else "")


def _figures(analysis: Analysis) -> str:
    names = {"value": "value", "best_value": "best play", "loss": "loss"}
    roles = {"": "points a round" if _is_points(analysis) else "as player"}
    if analysis.bank_value is not None:
        names["worst_value"], roles["bank_"] = "worst case", "as bank"
    rows = [[role, *(_figure(analysis, prefix + name) for name in names)] for prefix, role in roles.items()]
    return grid(["", *names.values()], rows, names=0)


def _meaning(analysis: Analysis) -> Iterator[str]:
    if _is_points(analysis):
        yield "Best play is for the highest average score, which is not always the way to win a game."
        return
    if analysis.bank_value is None:
        yield "These are gains per chip bet, against the fixed bank."
    else:
        yield f"These are gains per chip bet, against {analysis.against.bot if analysis.against else 'perfect play'}."
        yield "The worst case is against a rival that knows this bot's habits."
    if analysis.held_fixed.bet is None:
        yield "Bets follow the first card, so losses and costs are counted in best play's average bet."
    yield f"Exploitability: {_figure(analysis, 'exploitability')} of a bet."
    yield "The best rival wins that much a round, if each is the bank half of the time."


def _lead(analysis: Analysis) -> Iterator[str]:
    if analysis.against:
        lead, best = (_chips_or_points(analysis, name) for name in ("lead", "best_lead"))
        unit = "points" if _is_points(analysis) else "chips"
        yield f"Its lead over {analysis.against.bot} is {lead} {unit} a game. The best reply would lead by {best}."


def _chips_or_points(analysis: Analysis, name: str) -> str:
    error = getattr(analysis.errors, name, 0)
    return f"{getattr(analysis, name):+,.2f}" + (f" ± {error:,.2f}" if error >= 0.005 else "")


def _betting(analysis: Analysis) -> Iterator[str]:
    mean, best = analysis.mean_bet, analysis.best_bet
    if mean and best and analysis.held_fixed.bet is not None and abs(mean - best) >= 0.5:
        chips = abs((mean - best) * analysis.best_value) * analysis.rules["rounds"] / 2
        yield (
            f"It bets {mean:,.0f} chips on average, and best play bets {best:,.0f}. "
            f"That alone costs it {chips:,.0f} chips a game. "
            f"Its loss as a player includes this, and is counted in bets of {best:,.0f}."
        )


def _mistakes(analysis: Analysis, most: int) -> Iterator[str]:
    shown = [mistake for mistake in analysis.mistakes[:most] if mistake.cost_per_100_rounds >= _LEAST_COST]
    unit = _unit(analysis)
    for number, mistake in enumerate(shown, 1):
        yield paragraph(f"{number}. {mistake_sentence(mistake)}", "   ")
        yield f"   {cost_text(analysis, mistake)}"
    rest = sum(mistake.cost_per_100_rounds for mistake in analysis.mistakes[len(shown) :])
    if not shown:
        yield f"None costs as much as {_LEAST_COST} {unit} in 100 rounds."
    elif rest >= _LEAST_COST:
        yield f"The others together cost {rest:,.2f} {unit} in 100 rounds."


def _unit(analysis: Analysis) -> str:
    return "points" if _is_points(analysis) else "bets"


def cost_text(analysis: Analysis, mistake: Mistake) -> str:
    return f"Costs {mistake.cost_per_100_rounds:,.2f} {_unit(analysis)} in 100 rounds."


def mistake_sentence(mistake: Mistake) -> str:
    cards = " ".join(mistake.cards)
    if mistake.role == "bank":
        cards += " against " + " ".join(["?"] * mistake.rival_hidden + mistake.rival_cards)
    example = f" ({cards})" if cards else ""
    return f"{_ROLES[mistake.role]} {mistake.situation}{example}, it {mistake.did}. Better: {mistake.better}."


def _method(analysis: Analysis) -> Iterator[str]:
    fixed = analysis.held_fixed
    yield f"It was asked about all {analysis.situations:,} situations of a round."
    if analysis.randomises:
        yield f"It randomises, so the figures are estimates from {analysis.decisions:,} answers,"
        yield "with 95% errors. --samples narrows them."
    elif analysis.against and analysis.against.randomises:
        yield f"{analysis.against.bot} randomises, so the figures are estimates,"
        yield "with 95% errors. --samples narrows them."
    else:
        yield "Its answers did not vary, so the figures are exact."
    yield f"Held fixed: {count(fixed.seats, 'seat')}, round {fixed.round},"
    if _is_points(analysis):
        yield "no points scored yet, and the bot plays first."
    else:
        yield f"{fixed.score:,} chips each" + ("." if fixed.bet is None else f", a bet of {fixed.bet:,}.")


def _warnings(analysis: Analysis) -> Iterator[str]:
    if analysis.rank_by == "wins":
        unit = "points" if _is_points(analysis) else "chips"
        yield (
            f"Warning: the variant is ranked by wins, and that is not judged here. These figures are for {unit}, and "
            f"a bot may give up {unit} to win more games. `arena duel` compares two bots by wins."
        )
    yield from _doubts("its", analysis)
    if analysis.against:
        yield from _doubts(f"{analysis.against.bot}'s", analysis.against)
    if analysis.rules["seats"] != analysis.held_fixed.seats:
        yield f"Warning: the variant has {analysis.rules['seats']} seats, and the solver knows only a table of 2."


def _doubts(whose: str, bot: Analysis | Rival) -> Iterator[str]:
    if bot.depends_on:
        things = ", and on ".join(_DEPENDENCE[name] for name in bot.depends_on)
        yield f"Warning: {whose} play depends on {things}. In a real game it may do better or worse than this."
    if bot.faults:
        yield (
            f"Warning: {count(bot.faults, 'fault')} in {whose} answers, each played as the referee would: "
            f"stand, or the minimum bet. The first: {bot.first_fault}"
        )
