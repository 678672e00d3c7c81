"""A league, resolved: every default filled in and every bot copied. The store keeps these as JSON."""

from typing import Any, Literal

from msgspec import Struct

from arena.rules.options import Rules

RankBy = Literal["score", "wins"]
SandboxMode = Literal["auto", "required", "off"]

STRIKES = 3
"""Crashes and timeouts in one match that disqualify a bot."""
LEAST_DECISIONS = 2000
"""Shares and averages divide by at least this, so that a short match condemns no one."""


class Limits(Struct, frozen=True):
    move_seconds: float = 1.0
    average_seconds: float = 0.02
    start_seconds: float = 10.0
    memory_mb: int = 1024
    fault_share: float = 0.05

    def slowness(self, seconds: float, decisions: int) -> str:
        """The verdict on a bot that took this long, or nothing if it is fast enough."""
        if seconds <= self.average_seconds * max(decisions, LEAST_DECISIONS):
            return ""
        return f"slower than average_seconds ({self.average_seconds:g} s a move)"

    def allows_faults(self, faults: int, decisions: float) -> bool:
        return faults <= self.fault_share * max(decisions, LEAST_DECISIONS)


class Entrant(Struct, frozen=True):
    name: str
    fingerprint: str
    """A hash of its name, files, command and params: all that decides how it plays."""
    snapshot: str
    """The hash of `archive`."""
    file: str = ""
    """The file of a one-file bot. Empty for a folder."""
    command: tuple[str, ...] = ()
    params: dict[str, Any] = {}
    archive: bytes = b""
    """Its files, zipped. The store keeps them apart and loads them on request."""

    def __repr__(self) -> str:
        return f"Entrant({self.name!r})"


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
    bots: tuple[Entrant, ...]
    variants: tuple[Variant, ...]
    limits: Limits = Limits()
    sandbox: SandboxMode = "auto"
    gauntlet: str | None = None
    """The bot that sits at every table, if only its tables are played."""
