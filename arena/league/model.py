"""A league, resolved, and the plan of what counts in each variant. The store keeps these as JSON."""

from typing import Literal

from msgspec import Struct, field

from arena.game.rules.options import Rules
from arena.language import current_language, language_of
from arena.runner.bot import Bot, Limits, SandboxMode

RankBy = Literal["score", "wins"]
Ranking = Literal["rating", "head_to_head", "field"]


class Final(Struct, frozen=True):
    """More play after the round robin, among the bots that may still hold the top places."""

    places: int = 3
    max_deals: int = 20_000
    """For one table, the round robin's deals included."""
    margin: float | None = None
    """A gap in a game that is too small to matter. None means `Variant.default_margin`."""


class Variant(Struct, frozen=True):
    name: str
    rules: Rules
    deals: int = 100
    rank_by: RankBy = "score"
    max_tables: int | None = None
    ranking: Ranking = "field"
    """A run of store version 1 does not say, and was ranked by the field. A league file's default is the rating."""
    final: Final | None = None

    @property
    def currency(self) -> str:
        return self.rules.facts.currency

    @property
    def unit(self) -> str:
        """What the ranking counts in a game."""
        return "wins" if self.rank_by == "wins" else self.currency

    @property
    def default_margin(self) -> float:
        """A gap in a game that hardly matters, in `unit`."""
        return 0.01 if self.rank_by == "wins" else self.rules.facts.default_margin

    @property
    def largest_stake(self) -> float:
        """The most that usually rides on one hand, in `unit`."""
        return 1 if self.rank_by == "wins" else self.rules.facts.largest_stake

    @property
    def largest_swing(self) -> float:
        """The most that one bot can gain on one rival in a game, in `unit`."""
        return 1.0 if self.rank_by == "wins" else self.rules.facts.largest_swing


class League(Struct, frozen=True):
    name: str
    seed: str
    bots: tuple[Bot, ...]
    variants: tuple[Variant, ...]
    limits: Limits = Limits()
    sandbox: SandboxMode = "auto"
    gauntlet: str | None = None
    """The bot that sits at every table, if only its tables are played."""
    language: str | None = None
    """Of the report and the feedback pages. None means the command's. It changes no result."""

    @property
    def page_language(self) -> str:
        """For `speaking`. A stored run may name a language whose catalogue this machine lacks."""
        return language_of(self.language or "") or current_language()


class Disqualification(Struct, frozen=True):
    bot: str
    variant: str
    reason: str
    by_the_clock: bool = False


class Plan(Struct, frozen=True):
    """Which tables count towards a variant's standings. A disqualification replaces it."""

    variant: str
    bots: tuple[str, ...] = field(name="entrants")
    table_ids: tuple[str, ...]
    possible_tables: int
    """How many a full round robin has. More than are listed means that a sample is played."""
    matches: int
    disqualified: tuple[Disqualification, ...] = ()
    complete: bool = False
    final_deals: dict[str, int] = {}
    """By table id: how many deals a final adds. In a sample, it may bring tables of its own."""
