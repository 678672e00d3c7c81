"""A league, resolved: every default filled in and every bot copied. The store keeps these as JSON."""

from typing import Literal

from msgspec import Struct

from arena.model.bot import Bot
from arena.model.limits import Limits, SandboxMode
from arena.rules.options import Rules

RankBy = Literal["score", "wins"]


class Variant(Struct, frozen=True):
    name: str
    rules: Rules
    deals: int = 100
    rank_by: RankBy = "score"
    max_tables: int | None = None

    @property
    def currency(self) -> str:
        return "chips" if self.rules.game == "bank" else "points"

    @property
    def unit(self) -> str:
        """What the ranking counts in a game."""
        return "wins" if self.rank_by == "wins" else self.currency


class League(Struct, frozen=True):
    name: str
    seed: str
    bots: tuple[Bot, ...]
    variants: tuple[Variant, ...]
    limits: Limits = Limits()
    sandbox: SandboxMode = "auto"
    gauntlet: str | None = None
    """The bot that sits at every table, if only its tables are played."""
