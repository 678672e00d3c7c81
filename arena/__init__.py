"""A tournament harness for bots that play seven and a half.

The names in `__all__` are public and stay, and so is `arena.env`. Every other submodule is private and may change.
"""

import importlib
from typing import TYPE_CHECKING

from arena.api.batches import Views, batch
from arena.api.moves import HIT, STAND
from arena.api.simulation import simulate
from arena.api.situation import situation
from arena.api.view import Seat, View, total
from arena.errors import ArenaError
from arena.rules.cards import Card
from arena.rules.options import Rules, make_rules

_FOR_BOTS = (
    "HIT",
    "STAND",
    "Card",
    "Rules",
    "Seat",
    "View",
    "Views",
    "batch",
    "make_rules",
    "simulate",
    "situation",
    "total",
)
"""All that `from arena import *` gives inside a bot's process."""

# Every bot pays for `import arena`, so these load on first use: the names, by their module in `arena.service`.
_LAZY = {
    "analyze": ("analyze", "AnalysisResult"),
    "check": ("check", "CheckResult"),
    "duel": ("duel", "DuelResult"),
    "events": ("Notice", "Progress"),
    "grade": ("grade", "GradeResult"),
    "init": ("init",),
    "intake": ("intake", "IntakeResult"),
    "league": ("run", "resume"),
    "play": ("play",),
    "replay": ("ReplayResult",),
    "season": ("season", "SeasonResult"),
    "solve": ("solve", "SolveResult"),
    "stored": ("open_run", "Run"),
    "submit": ("submit",),
    "sweep": ("sweep", "SweepResult"),
}

if TYPE_CHECKING:
    from arena.service.analyze import AnalysisResult, analyze
    from arena.service.check import CheckResult, check
    from arena.service.duel import DuelResult, duel
    from arena.service.events import Notice, Progress
    from arena.service.grade import GradeResult, grade
    from arena.service.init import init
    from arena.service.intake import IntakeResult, intake
    from arena.service.league import resume, run
    from arena.service.play import play
    from arena.service.replay import ReplayResult
    from arena.service.season import SeasonResult, season
    from arena.service.solve import SolveResult, solve
    from arena.service.stored import Run, open_run
    from arena.service.submit import submit
    from arena.service.sweep import SweepResult, sweep
else:

    def __getattr__(name: str) -> object:
        if name == "env":
            return importlib.import_module("arena.env")
        for module, names in _LAZY.items():
            if name in names:
                return getattr(importlib.import_module(f"arena.service.{module}"), name)
        raise AttributeError(f"module 'arena' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "HIT",
    "STAND",
    "AnalysisResult",
    "ArenaError",
    "Card",
    "CheckResult",
    "DuelResult",
    "GradeResult",
    "IntakeResult",
    "Notice",
    "Progress",
    "ReplayResult",
    "Rules",
    "Run",
    "SeasonResult",
    "Seat",
    "SolveResult",
    "SweepResult",
    "View",
    "Views",
    "analyze",
    "batch",
    "check",
    "duel",
    "grade",
    "init",
    "intake",
    "make_rules",
    "open_run",
    "play",
    "resume",
    "run",
    "season",
    "simulate",
    "situation",
    "solve",
    "submit",
    "sweep",
    "total",
]
