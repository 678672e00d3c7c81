"""The doubts about a variant's standings, in words. They state facts, and accuse no one."""

from typing import NamedTuple

from arena.ranking.doubts import Doubt
from arena.ranking.league import LeagueResult
from arena.ranking.standings import VariantResult
from arena.report.wording import league_notes, names_text


class RankWarning(NamedTuple):
    """As JSON, these fields are public."""

    kind: str
    bots: list[str]
    message: str


def warnings_of(result: VariantResult) -> list[RankWarning]:
    return [
        RankWarning(doubt.kind, [*filter(None, (doubt.bot, doubt.rival)), *doubt.others], _message(doubt, result))
        for doubt in result.doubts
    ]


def row_notes(result: LeagueResult) -> list[str]:
    """What a reader must know, and the rows have no place for."""
    out = [f"{d.bot} is disqualified from {d.variant}: {d.reason}" for d in result.disqualified]
    warnings = [f"In {each.variant.name}: {w.message}" for each in result.variants for w in warnings_of(each)]
    return out + warnings + league_notes(result)


def _message(doubt: Doubt, result: VariantResult) -> str:
    others, are_many = names_text(doubt.others), len(doubt.others) > 1
    if doubt.cause in ("rating", "mean"):
        counts = "" if result.ranking == "field" else " That earns it no certain place."
        return (
            f"The {doubt.cause} of {doubt.bot} is above that of {others} only through the tables with {doubt.rival}. "
            f"Without those tables, the gap is all but gone or reversed.{counts}"
        )
    if doubt.cause == "lead":
        return (
            f"{doubt.bot} leads {others} only through the tables where {doubt.rival} also sat. "
            "At the other tables the lead is all but gone or reversed, so it does not count as real."
        )
    return f"{doubt.bot} ranks above {others}, which really {'beat' if are_many else 'beats'} it head to head."
