"""What ranking a run finds, as plain facts. Every table, sentence and page of results is made from these.

The site's database keeps a `LeagueSummary` as JSON, so a new field needs a default, and a renamed one a migration.
"""

import math
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, field

from arena.league.model import Disqualification, Ranking, Variant
from arena.runner.bot import SandboxLevel

Gap = Literal["rating", "mean", "lead"]
_UNRATED = math.nan
"""The rating in a summary that a site stored before there were ratings. JSON has it as null."""


class Standing(Struct, frozen=True, kw_only=True):
    """In points or chips a game. Under `rank_by: wins`, the mean, its interval and luck are shares of games."""

    bot: str
    rank: int
    rank_range: tuple[int, int]
    mean: float
    low: float | None
    high: float | None
    raw_mean: float
    raw_total: int | float
    """Chips are whole."""
    games: int
    wins: float
    faults: int
    luck: float | None
    """What the cards added to an average game. None where luck is not adjusted."""
    beats: int
    """How many rivals it really beats."""
    beaten_by: int
    rating: float = _UNRATED
    """From 0 to 1, under every ranking."""
    rating_low: float | None = None
    rating_high: float | None = None


class Overall(Struct, frozen=True, kw_only=True):
    """A bot's place over all the variants. As JSON, these fields are public."""

    bot: str
    rank: int
    mean_rank: float
    rank_range: tuple[int, int]
    mean_rank_range: tuple[float, float]
    """The mean of its best ranks in the variants, and of its worst."""
    rating: float = _UNRATED
    """The mean of its ratings in the variants. A disqualification counts 0."""
    rating_low: float | None = None
    rating_high: float | None = None


class Lead(Struct, frozen=True, gc=False):
    """How far one bot was ahead of another, at the tables that they shared. As JSON, these fields are public."""

    mean: float = field(name="lead")
    is_real: bool = field(name="real")
    low: float | None
    high: float | None


class PlayingStyle(Struct, frozen=True, kw_only=True):
    """Rates and gains for a hand. A figure is None where the bot had no such hand. As JSON, these are public."""

    bust_rate: float | None
    exact_rate: float | None
    mean_standing_total: float | None
    mean_bet: float | None
    gain_as_bank: float | None
    gain_as_player: float | None


class MoreGames(Struct, frozen=True):
    """Of the neighbours that cannot be told apart, the pair that is nearest to it. As JSON, these are public."""

    ahead: str
    behind: str
    games: int
    """About how many more each needs, if their gap is what it seems."""


class FinalState(Struct, frozen=True, kw_only=True):
    places: int
    margin: float
    deals: int
    """Those that the final has added, over all its tables."""
    contenders: list[str]
    """The bots that may hold one of the places."""
    ties: list[tuple[str, str]]
    """Contenders' pairs that are within the margin."""
    undecided: list[tuple[str, str]]
    """Contenders' pairs that are neither apart nor tied."""
    hopeless: list[tuple[str, str]]
    """Those of them that no more deals can decide."""


class RankWarning(Struct, frozen=True, kw_only=True):
    """A reason to be careful with a bot's place."""

    kind: str
    """`rests_on_one_rival` or `beaten_from_below`. The first release had others too."""
    bot: str
    """Whose place it is about."""
    others: tuple[str, ...]
    """The bots that it is compared with."""
    gap: Gap | None = None
    rival: str | None = None
    """The gap that rests on one rival, and that rival."""
    message: str = ""
    """Only from the first release's site, which kept the sentence and not the facts behind it."""

    @property
    def bots(self) -> list[str]:
        return [*filter(None, (self.bot, self.rival)), *self.others]


class VariantSummary(Struct, frozen=True, kw_only=True):
    variant: Variant
    ranking: Ranking
    gauntlet: str | None
    complete: bool
    tables: int
    possible_tables: int
    bots_left: int
    """After the disqualifications."""
    disqualified: tuple[Disqualification, ...]
    standings: list[Standing]
    leads: dict[str, dict[str, Lead]]
    """By a bot of the standings and a rival that it met, both best first."""
    pairs_by_means: int
    """Head to head, how many pairs met too seldom, and were compared by their means."""
    more_games: MoreGames | None
    final: FinalState | None
    warnings: list[RankWarning]
    is_adjusted: bool
    """Whether luck is taken out of every match."""
    styles: dict[str, PlayingStyle]
    fault_kinds: dict[str, dict[str, int]]
    move_seconds: dict[str, float | None] = {}

    @property
    def is_by_rating(self) -> bool:
        return self.ranking == "rating" and self.gauntlet is None

    @property
    def is_sampled(self) -> bool:
        return self.tables < self.possible_tables

    def lead(self, bot: str, rival: str) -> Lead | None:
        return self.leads.get(bot, {}).get(rival)


class LeagueSummary(Struct, frozen=True, kw_only=True):
    name: str
    gauntlet: str | None
    variants: Sequence[VariantSummary]
    overall: list[Overall]
    code_hashes: dict[str, str]
    """By bot: the SHA-256 of the code that played."""
    by_the_clock: bool
    """A time limit struck, so the same seed may not give the same results."""
    sandbox: SandboxLevel | None = None
    """The weakest that any match had."""

    @property
    def complete(self) -> bool:
        return all(each.complete for each in self.variants)

    @property
    def is_by_rating(self) -> bool:
        return all(each.is_by_rating for each in self.variants)

    @property
    def disqualified(self) -> list[Disqualification]:
        return [verdict for each in self.variants for verdict in each.disqualified]
