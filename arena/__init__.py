"""A tournament harness for bots that play seven and a half.

The names in `__all__` are public and stay, and so is `arena.env`. Every other submodule is private and may change.
"""

import importlib
from typing import TYPE_CHECKING

from arena.errors import ArenaError
from arena.game.batches import Views, batch
from arena.game.moves import HIT, STAND
from arena.game.rules.cards import Card
from arena.game.rules.options import Rules, make_rules
from arena.game.simulation import simulate
from arena.game.situation import situation
from arena.game.view import Seat, View, total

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

# Every bot pays for `import arena`, so these load on first use: the names, by their module.
_LAZY = {
    "classroom.grade": ("grade", "GradeResult"),
    "classroom.intake": ("intake", "IntakeResult"),
    "classroom.season": ("season", "SeasonResult"),
    "classroom.submit": ("submit",),
    "coach.analyze.analysis": ("analyze", "AnalysisResult"),
    "coach.check": ("check", "CheckResult"),
    "coach.duel": ("duel", "DuelResult"),
    "coach.init": ("init",),
    "coach.play": ("play",),
    "coach.solve": ("solve", "SolveResult"),
    "coach.sweep": ("sweep", "SweepResult"),
    "league.job": ("Notice", "Progress"),
    "league.replay.result": ("ReplayResult",),
    "league.results": ("open_run", "Run"),
    "league.run": ("run", "resume"),
}

if TYPE_CHECKING:
    from arena.classroom.grade import GradeResult, grade
    from arena.classroom.intake import IntakeResult, intake
    from arena.classroom.season import SeasonResult, season
    from arena.classroom.submit import submit
    from arena.coach.analyze.analysis import AnalysisResult, analyze
    from arena.coach.check import CheckResult, check
    from arena.coach.duel import DuelResult, duel
    from arena.coach.init import init
    from arena.coach.play import play
    from arena.coach.solve import SolveResult, solve
    from arena.coach.sweep import SweepResult, sweep
    from arena.league.job import Notice, Progress
    from arena.league.replay.result import ReplayResult
    from arena.league.results import Run, open_run
    from arena.league.run import resume, run
else:

    def __getattr__(name: str) -> object:
        if name == "env":
            return importlib.import_module("arena.env")
        for module, names in _LAZY.items():
            if name in names:
                return getattr(importlib.import_module(f"arena.{module}"), name)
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
