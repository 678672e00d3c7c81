"""A tournament harness for bots that play seven and a half.

The names in `__all__` are public and stay, and so is `arena.env`. Every other submodule is private and may change.
"""

import importlib
from typing import TYPE_CHECKING

from arena.errors import ArenaError as ArenaError
from arena.game.batches import Views as Views
from arena.game.batches import batch as batch
from arena.game.moves import HIT as HIT
from arena.game.moves import STAND as STAND
from arena.game.rules.cards import Card as Card
from arena.game.rules.options import Rules as Rules
from arena.game.rules.options import make_rules as make_rules
from arena.game.simulation import simulate as simulate
from arena.game.situation import situation as situation
from arena.game.view import Seat as Seat
from arena.game.view import View as View
from arena.game.view import total as total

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
    "classroom.grade": ("grade",),
    "classroom.grades": ("GradeResult",),
    "classroom.intake": ("intake", "IntakeResult"),
    "classroom.season": ("season", "SeasonResult"),
    "classroom.submit": ("submit",),
    "coach.analyze.analysis": ("analyze",),
    "coach.analyze.result": ("AnalysisResult",),
    "coach.check": ("check", "CheckResult"),
    "coach.duel": ("duel", "DuelResult"),
    "coach.init": ("init",),
    "coach.play": ("play",),
    "coach.review": ("review", "ReviewResult"),
    "coach.solve": ("solve", "SolveResult"),
    "coach.sweep": ("sweep", "SweepResult"),
    "league.job": ("Notice", "Progress"),
    "league.report.cup": ("cup", "CupResult"),
    "league.report.replay": ("ReplayResult",),
    "league.results": ("open_run", "Run"),
    "league.run": ("run", "resume"),
}

if TYPE_CHECKING:  # The same names, for editors and type checkers. A test keeps the two lists alike.
    from arena.classroom.grade import grade as grade
    from arena.classroom.grades import GradeResult as GradeResult
    from arena.classroom.intake import IntakeResult as IntakeResult
    from arena.classroom.intake import intake as intake
    from arena.classroom.season import SeasonResult as SeasonResult
    from arena.classroom.season import season as season
    from arena.classroom.submit import submit as submit
    from arena.coach.analyze.analysis import analyze as analyze
    from arena.coach.analyze.result import AnalysisResult as AnalysisResult
    from arena.coach.check import CheckResult as CheckResult
    from arena.coach.check import check as check
    from arena.coach.duel import DuelResult as DuelResult
    from arena.coach.duel import duel as duel
    from arena.coach.init import init as init
    from arena.coach.play import play as play
    from arena.coach.review import ReviewResult as ReviewResult
    from arena.coach.review import review as review
    from arena.coach.solve import SolveResult as SolveResult
    from arena.coach.solve import solve as solve
    from arena.coach.sweep import SweepResult as SweepResult
    from arena.coach.sweep import sweep as sweep
    from arena.league.job import Notice as Notice
    from arena.league.job import Progress as Progress
    from arena.league.report.cup import CupResult as CupResult
    from arena.league.report.cup import cup as cup
    from arena.league.report.replay import ReplayResult as ReplayResult
    from arena.league.results import Run as Run
    from arena.league.results import open_run as open_run
    from arena.league.run import resume as resume
    from arena.league.run import run as run

    __all__: list[str]
else:
    __all__ = sorted(["ArenaError", *_FOR_BOTS, *(name for names in _LAZY.values() for name in names)])

    def __getattr__(name: str) -> object:
        if name == "env":
            return importlib.import_module("arena.env")
        for module, names in _LAZY.items():
            if name in names:
                return getattr(importlib.import_module(f"arena.{module}"), name)
        raise AttributeError(f"module 'arena' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
