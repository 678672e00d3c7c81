"""A match as plain data: the spec goes to a referee, and the record comes back."""

from typing import Literal

from msgspec import Struct, field, structs

from arena.model.bot import Bot
from arena.model.league import Variant
from arena.model.limits import Limits, SandboxLevel, SandboxMode
from arena.rules.hands import SEVEN_AND_A_HALF
from arena.text import shorten

FaultKind = Literal["error", "illegal", "timeout", "crash", "protocol"]
FIRST_FAULTS = 3
"""How many of a bot's faults in a match are kept in full, besides the first of each kind."""
_LOG_BYTES = 16 * 2**10


class Conditions(Struct, frozen=True):
    """How bots are run."""

    limits: Limits = Limits()
    sandbox: SandboxMode = "auto"
    portable: bool = False
    """Spawn each bot and use loopback TCP, in place of the fork server and ipc."""
    debug: bool = False
    """No clock, and the bots share the terminal."""


class MatchSpec(Struct, frozen=True):
    """One table, one seating and one block of deals."""

    key: str
    """A hash of all that decides the match."""
    variant: Variant
    table_id: str
    first_deal: int
    deals: int
    rotation: int
    seating: tuple[Bot, ...]
    deck_key: bytes
    """Decides the shuffles. It never leaves the referee."""
    rng_keys: tuple[str, ...]
    """For each seat's own randomness. They say nothing of `deck_key`."""
    conditions: Conditions


class Fault(Struct, frozen=True):
    kind: FaultKind
    message: str
    trace: str = ""
    situation: str = ""
    game: int | None = None
    """The game's number within the match, where one decision is to blame."""
    round: int | None = None


def _by_role_and_total() -> list[list[int]]:
    return [[0] * SEVEN_AND_A_HALF, [0] * SEVEN_AND_A_HALF]


class Style(Struct):
    """Counts of how a bot played. Totals and gains are in the engine's units.

    Extra plays count as decisions and add to gains, but are not hands.
    """

    hands: int = 0
    busts: int = 0
    exact: int = 0
    """Hands of exactly 7½."""
    stood_total: int = 0
    """The sum of the totals of the hands that did not bust."""
    bets: int = 0
    bet_total: int = 0
    bank_hands: int = 0
    bank_gain: int = 0
    player_gain: int = 0
    asked: list[list[int]] = field(default_factory=_by_role_and_total)
    """Decisions as a player and as the bank, by total in half points."""
    hits: list[list[int]] = field(default_factory=_by_role_and_total)

    def add(self, other: "Style") -> None:
        for name in self.__struct_fields__:
            ours, theirs = getattr(self, name), getattr(other, name)
            if isinstance(ours, int):
                setattr(self, name, ours + theirs)
            else:
                setattr(self, name, [list(map(int.__add__, *rows)) for rows in zip(ours, theirs, strict=True)])


class SeatRecord(Struct):
    """How one bot behaved in one match."""

    bot: str
    decisions: int = 0
    """Calls of `play` and `bet`."""
    seconds: float = 0.0
    fault_counts: dict[str, int] = {}
    first_faults: list[Fault] = []
    fault_games: list[int] = []
    disqualified_for: str = field(default="", name="verdict")
    """Why the bot is disqualified, if this match alone shows it. The match then has no results."""
    by_the_clock: bool = False
    """A time limit struck, so that another run may differ."""
    style: Style = field(default_factory=Style)
    round_overs: int = 0
    """Calls of `round_over`."""
    round_over_faults: int = 0
    """Those of `faults` that came in such a call."""
    sandbox: SandboxLevel | None = None
    """As the machine that played the match found it. Some stored matches do not say."""

    @property
    def faults(self) -> int:
        return sum(self.fault_counts.values())

    def shares(self) -> dict[str, tuple[int, int]]:
        """Faults and calls, by the kind of call. Each is held to `fault_share`, so that neither dilutes the other."""
        return {
            "decisions": (self.faults - self.round_over_faults, self.decisions),
            "calls of round_over": (self.round_over_faults, self.round_overs),
        }

    def keeps(self, kind: FaultKind) -> bool:
        """Whether the next fault of this kind is kept in full."""
        return len(self.first_faults) < FIRST_FAULTS or kind not in self.fault_counts

    def note(self, fault: Fault) -> None:
        if self.keeps(fault.kind):
            message, trace = shorten(fault.message, 400), shorten(fault.trace, 4000)
            self.first_faults.append(structs.replace(fault, message=message, trace=trace))
        self.fault_counts[fault.kind] = self.fault_counts.get(fault.kind, 0) + 1
        self.by_the_clock |= fault.kind == "timeout"


class MatchRecord(Struct):
    """The byte fields are in the formats of `arena.model.packing`, and empty if the match was cut short."""

    key: str
    variant: str
    table_id: str
    first_deal: int
    deals: int
    rotation: int
    seats: list[SeatRecord]
    results: bytes = b""
    """Each game's points or net chips, by seat."""
    adjusted: bytes = b""
    """The same less luck. Also empty where luck is not adjusted."""
    transcript: bytes = b""
    logs: list[bytes] = []
    """What each bot printed. It goes to the log files, and not into the store."""

    def game_id(self, game: int) -> str:
        return f"{self.key[:12]}-{game}"

    def deal_id(self, game: int) -> str:
        return f"{self.table_id[:12]}-{self.first_deal + game}"


def extend_log(log: bytes, more: bytes) -> bytes:
    """Add to what a bot has printed in a match. A log that loses anything ends by saying so."""
    if len(log) > _LOG_BYTES:
        return log
    log += more
    return log if len(log) <= _LOG_BYTES else log[:_LOG_BYTES] + b"\n[This match's log is cut here.]\n"
