"""A first bot from a chart: on which totals it hits in each role, and what it bets. Its Python is made only here."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import urlencode

from django.http import QueryDict

from arena.game.rules.cards import HALVES
from arena.game.rules.hands import SEVEN_AND_A_HALF
from arena.game.rules.options import MAX_CHIPS, Rules
from arena.language import tr, tr_later
from arena.web.denial import Denial

TOTALS = tuple(halves / 2 for halves in range(1, SEVEN_AND_A_HALF))
"""Those at which a bot is asked."""
_FIRST_HITS = frozenset(total for total in TOTALS if total < 5)
"""The starter's."""
_ROLES = {
    "points": ('view.game == "points"', tr_later("The points game.")),
    "bank": ("view.is_bank", tr_later("You are the bank.")),
    "player": ("", tr_later("You play against the bank.")),
}
"""How the Python knows each, and its comment. They are tested in this order, and the last one needs no test."""
_BET_STEPS = (1, 2, 5, 10)
_LINE_WIDTH = 38


@dataclass(frozen=True, slots=True)
class Chart:
    hits: dict[str, frozenset[float]]
    """By role."""
    bet: int | None
    """None where no game has bets."""

    @property
    def query(self) -> str:
        """As its form sends it."""
        hits = {role: [f"{total:g}" for total in sorted(totals)] for role, totals in self.hits.items()}
        return urlencode({"filled": 1, **hits, **({"bet": self.bet} if self.bet else {})}, doseq=True)


def read_chart(games: Sequence[Rules], sent: QueryDict) -> Chart:
    """With the roles that these games have. If no form was `filled`, it plays as the starter does."""
    roles, bets = _roles_of(games), usual_bets(games)
    if "filled" not in sent:
        return Chart(dict.fromkeys(roles, _FIRST_HITS), min(bets, default=None))
    try:
        hits = {role: frozenset(map(float, sent.getlist(role))) for role in roles}
        bet = int(sent.get("bet", bets[0])) if bets else None
        if all(totals <= set(TOTALS) for totals in hits.values()) and (bet is None or 1 <= bet <= MAX_CHIPS):
            return Chart(hits, bet)
    except ValueError:
        pass
    raise Denial(
        tr("That address has no chart in it. A total goes from 0.5 to 7, and a bet is a whole number of chips.")
    )


def usual_bets(games: Sequence[Rules]) -> list[int]:
    """A few, from the least that a game allows to the most."""
    if not (banks := [rules for rules in games if rules.facts.has_bank]):
        return []
    least, most = min(rules.min_bet for rules in banks), max(rules.max_bet for rules in banks)
    return sorted({min(step * least, most) for step in _BET_STEPS} | {most})


def bust_chance(total: float) -> float:
    """With the next card of a whole deck."""
    return sum(2 * total + halves > SEVEN_AND_A_HALF for halves in HALVES) / len(HALVES)


def example_hand(total: float) -> list[str]:
    whole = int(total)
    number = [f"{whole}{'dcsb'[whole % 4]}"] if whole else []
    return number if total == whole else [*number, f"{'JNK'[whole % 3]}{'csb'[whole % 3]}"]


def _roles_of(games: Sequence[Rules]) -> list[str]:
    """A bank that the rules tell when to stand is never asked."""
    banks = [rules for rules in games if rules.facts.has_bank]
    has_role = {
        "player": bool(banks),
        "bank": any(rules.bank_stands_at is None for rules in banks),
        "points": len(banks) < len(games),
    }
    return [role for role, is_there in has_role.items() if is_there]


# The Python. Its lines are short, for a phone.


def python_of(chart: Chart) -> str:
    lines = [*_comment(tr("view is what your bot can see."), ""), "def play(view):"]
    *tested, last = (role for role in _ROLES if role in chart.hits)
    for role in tested:
        test, comment = _ROLES[role]
        lines += [*_comment(tr(comment)), f"    if {test}:", *_choice(chart.hits[role], " " * 8), ""]
    lines += [*_comment(tr(_ROLES[last][1])), *_choice(chart.hits[last], " " * 4)]
    if chart.bet:
        lines += ["", "", "def bet(view):", *_comment(tr("Keep to the table's limits."))]
        lines += [f"    chips = max({chart.bet}, view.min_bet)", "    return min(chips, view.max_bet)"]
    return "\n".join([*lines, ""])


def is_python_of(chart: Chart, source: str) -> bool:
    """But for its comments, which may be in any language."""
    return _code(source) == _code(python_of(chart))


def _code(source: str) -> list[str]:
    return [line for line in source.splitlines() if not line.lstrip().startswith("#")]


def _comment(text: str, indent: str = " " * 4) -> list[str]:
    """However a translation is laid out, it stays a comment."""
    return textwrap.wrap(text, _LINE_WIDTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def _choice(hits: frozenset[float], indent: str) -> list[str]:
    """It hits below the first total at which it stands, and then on any others."""
    low = len(list(takewhile(hits.__contains__, TOTALS)))
    if low == len(TOTALS):
        return [f'{indent}return "hit"']
    tests = [f"view.total < {TOTALS[low]:g}"] if low else []
    if others := [f"{total:g}" for total in TOTALS[low:] if total in hits]:
        tests.append(f"view.total in ({', '.join(others)})" if others[1:] else f"view.total == {others[0]}")
    lines = [line for test in tests for line in (f"if {test}:", '    return "hit"')]
    return [indent + line for line in (*lines, 'return "stand"')]
