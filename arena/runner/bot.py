"""A bot as the runner knows it: its name and files, what it may use, and how it behaved in a match."""

from typing import Any, Literal

from msgspec import Struct, field, structs

from arena.game.rules.hands import SEVEN_AND_A_HALF
from arena.language import tr_kept
from arena.text import shorten

TransportName = Literal["zmq", "stdio"]
SandboxMode = Literal["auto", "required", "off"]
SandboxLevel = Literal["none", "partial", "full"]
"""How much of the sandbox a bot really had."""
STRIKES = 3
"""Crashes and timeouts in one match that disqualify a bot."""
LEAST_DECISIONS = 2000
"""Shares and averages divide by at least this, so that a short match condemns no one."""
FaultKind = Literal["error", "illegal", "timeout", "crash", "protocol"]
FIRST_FAULTS = 3
"""How many of a bot's faults in a match are kept in full, besides the first of each kind."""
_LOG_BYTES = 16 * 2**10


class Bot(Struct, frozen=True):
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
    transport: TransportName = "zmq"
    build: tuple[str, ...] = ()
    has_manifest: bool = False
    """Its command and build come from its own bot.yaml, and not from the league file."""
    refusal: str = ""
    """Why its files could not be taken. Such a bot is disqualified at its first match."""
    place: str = ""
    """The real path that it was read from, to which the user's trust is tied. It is never stored."""

    def __repr__(self) -> str:
        return f"Bot({self.name!r})"


class Limits(Struct, frozen=True):
    move_seconds: float = 1.0
    average_seconds: float = 0.02
    start_seconds: float = 10.0
    memory_mb: int = 1024
    fault_share: float = 0.05

    def slowness(self, seconds: float, decisions: int) -> str:
        """Why a bot that took this long is disqualified, or nothing if it is fast enough."""
        if seconds <= self.average_seconds * max(decisions, LEAST_DECISIONS):
            return ""
        return tr_kept("slower than average_seconds ({seconds:g} s a move)", seconds=self.average_seconds)

    def allows_faults(self, faults: int, calls: float) -> bool:
        """For each of `SeatRecord.shares`."""
        return faults <= self.fault_share * max(calls, LEAST_DECISIONS)


class Conditions(Struct, frozen=True):
    """How bots are run."""

    limits: Limits = Limits()
    sandbox: SandboxMode = "auto"
    portable: bool = False
    """Spawn each bot and use loopback TCP, in place of the fork server and ipc."""
    debug: bool = False
    """No clock, and the bots share the terminal."""


class Fault(Struct, frozen=True):
    kind: FaultKind
    message: str
    trace: str = ""
    situation: str = ""
    game: int | None = None
    """The game's number within the match, where one decision is to blame."""
    round: int | None = None


class ProcessFailure(Exception):
    """A bot's process, or its build's, cannot be started or is of no more use."""

    def __init__(self, kind: FaultKind, message: str, trace: str = "") -> None:
        super().__init__(message)
        self.kind: FaultKind = kind
        self.message = message
        self.trace = trace

    def fault(self, situation: str = "") -> Fault:
        return Fault(kind=self.kind, message=self.message, trace=self.trace, situation=situation)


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


def extend_log(log: bytes, more: bytes) -> bytes:
    """Add to what a bot has printed in a match. A log that loses anything ends by saying so."""
    if len(log) > _LOG_BYTES:
        return log
    log += more
    return log if len(log) <= _LOG_BYTES else log[:_LOG_BYTES] + b"\n[This match's log is cut here.]\n"
