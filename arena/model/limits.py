"""What a bot may use, and how it is confined."""

from typing import Literal

from msgspec import Struct

SandboxMode = Literal["auto", "required", "off"]
SandboxLevel = Literal["none", "partial", "full"]
"""How much of the sandbox a bot really had."""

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
        """Why a bot that took this long is disqualified, or nothing if it is fast enough."""
        if seconds <= self.average_seconds * max(decisions, LEAST_DECISIONS):
            return ""
        return f"slower than average_seconds ({self.average_seconds:g} s a move)"

    def allows_faults(self, faults: int, calls: float) -> bool:
        """For each of `SeatRecord.shares`."""
        return faults <= self.fault_share * max(calls, LEAST_DECISIONS)
