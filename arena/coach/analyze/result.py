"""What an analysis finds. As JSON, these fields are public."""

from typing import Any

from msgspec import Struct

from arena.coach.chart import Chart
from arena.solver.decisions import RoleName


class Figures(Struct):
    """Points a round, or bets a round. A figure that the variant does not have is None."""

    value: float
    """Against the fixed bank, or else the rival's or a perfect one."""
    best_value: float
    loss: float
    """Its bets included."""
    worst_value: float | None = None
    """Against the bank that replies best to this very bot."""
    bank_value: float | None = None
    bank_best_value: float | None = None
    bank_loss: float | None = None
    bank_worst_value: float | None = None
    exploitability: float | None = None
    mean_bet: float | None = None
    """In chips."""
    best_bet: float | None = None
    lead: float | None = None
    """Its result less the rival's, in points or chips a game."""
    best_lead: float | None = None


class Mistake(Struct):
    role: RoleName
    situation: str
    cards: list[str]
    """The costliest hand of this kind."""
    rival_cards: list[str]
    did: str
    better: str
    cost_per_100_rounds: float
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
    randomises: bool
    depends_on: list[str]
    faults: int
    first_fault: str | None
    best_reply: list[Chart]


class Analysis(Figures, kw_only=True):
    bot: str
    variant: str
    rules: dict[str, Any]
    rank_by: str = "score"
    """The figures are for the score, whatever this is."""
    against: Rival | None = None
    randomises: bool
    errors: Figures | None
    """Half the 95% interval of each figure, if a bot randomises."""
    mistakes: list[Mistake]
    held_fixed: HeldFixed
    depends_on: list[str]
    situations: int
    decisions: int
    faults: int
    first_fault: str | None
