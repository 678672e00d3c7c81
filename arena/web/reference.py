"""What an author needs beside the editor: the league's rules and limits, and the libraries that this host has."""

import importlib.metadata
import platform
from functools import cache
from typing import NamedTuple

from arena.model.limits import Limits
from arena.report.rules_text import rule_sentences
from arena.report.wording import describe_rules
from arena.runner.sandbox import places
from arena.web.league import house_league

_FOR_BOTS = ("numpy", "scipy", "pandas", "scikit-learn", "torch", "jax", "tensorflow", "xgboost", "lightgbm", "numba")


class Reference(NamedTuple):
    variants: list[tuple[str, str, list[str]]]
    """The name, summary and rules of each."""
    limits: Limits
    python: str
    libraries: list[str]
    """Those that a bot is likely to want."""
    other_libraries: list[str]


def reference() -> Reference:
    league, installed = house_league(), _installed()
    return Reference(
        variants=[(each.name, describe_rules(each.rules), rule_sentences(each.rules)) for each in league.variants],
        limits=league.limits,
        python=platform.python_version(),
        libraries=[f"{name} {installed[name]}" for name in _FOR_BOTS if name in installed],
        other_libraries=[name for name in sorted(installed) if name not in _FOR_BOTS],
    )


@cache
def _installed() -> dict[str, str]:
    found = importlib.metadata.distributions(path=places.libraries())
    return {each.name.lower(): each.version for each in found if each.name}
