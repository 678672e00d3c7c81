"""What a job tells the `progress` function of its caller."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that a person should read, in one line."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Progress:
    """`done` of the `total` steps of a task are over. The total changes when a plan does."""

    task: str
    done: int
    total: int
    share: float
    """From 0 to 1: about how much of the task's time has passed."""
    so_far: Any = None
    """Where a job has one, what it has found by now: a duel's result, or the latest step of a check."""


Listener = Callable[[Notice | Progress], object]
