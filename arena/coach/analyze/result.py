"""What an analysis finds. As JSON, these fields are public."""

from typing import Any, Literal

from msgspec import Struct

from arena.coach.chart import Chart
from arena.model.match import Fault
from arena.solver.decisions import RoleName
from arena.solver.hint import Unsolved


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


class Analysis(Figures, kw_only=True):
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
