"""What the site tells a bot's author of the league's rules and limits, the host's libraries, and the view."""

import ast
import importlib.metadata
import inspect
import platform
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from arena.game.rules.cards import Card
from arena.game.view import Seat, View
from arena.game.wording import describe_rules, rule_sentences
from arena.language import tr
from arena.league.model import League
from arena.runner.bot import Limits
from arena.runner.launch import libraries

_FOR_BOTS = ("numpy", "scipy", "pandas", "scikit-learn", "torch", "jax", "tensorflow", "xgboost", "lightgbm", "numba")


@dataclass(frozen=True, slots=True)
class Reference:
    variants: list[tuple[str, str, list[str]]]
    """The name, summary and rules of each."""
    limits: Limits
    python: str
    libraries: list[str]
    """Those that a bot is likely to want."""
    other_libraries: list[str]
    view: dict[str, str]
    seat: dict[str, str]
    card: dict[str, str]
    """The fields of each, with what they mean."""


def reference(league: League) -> Reference:
    installed = _installed()
    return Reference(
        variants=[(each.name, describe_rules(each.rules), rule_sentences(each.rules)) for each in league.variants],
        limits=league.limits,
        python=platform.python_version(),
        libraries=[f"{name} {installed[name]}" for name in _FOR_BOTS if name in installed],
        other_libraries=[name for name in sorted(installed) if name not in _FOR_BOTS],
        view={name: text for name, text in _translated(View).items() if name != "params"},  # An upload has none.
        seat=_translated(Seat),
        card=_translated(Card),
    )


def _translated(kind: type) -> dict[str, str]:
    return {name: tr(text) for name, text in documented(kind).items()}


@cache
def documented(kind: type) -> dict[str, str]:
    """A class's public fields and properties, with their docstrings. Python keeps a field's only in the source."""
    (definition,) = ast.parse(inspect.getsource(kind)).body
    assert isinstance(definition, ast.ClassDef)
    texts = {}
    for statement, following in pairwise([*definition.body, None]):
        match statement, following:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                texts[name] = text
            case ast.FunctionDef(name=name) as function, _:
                texts[name] = ast.get_docstring(function) or ""
    return {name: " ".join(text.split()) for name, text in texts.items() if not name.startswith("_")}


@cache
def _installed() -> dict[str, str]:
    found = importlib.metadata.distributions(path=libraries())
    return {each.name.lower(): each.version for each in found if each.name}
