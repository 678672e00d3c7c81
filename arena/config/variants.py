"""Reads a variant: its rules, and how it is scheduled and ranked."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, get_args

from arena.config import values
from arena.config.document import Node
from arena.model.league import Final, RankBy, Ranking, Variant
from arena.rules.options import OPTIONS, OptionError, Rules, check_option_name, make_rules, read_option
from arena.values import FALSE, TRUE, read_choice, read_whole, read_within

MOST_DEALS = 10**8
DEFAULT_MAX_TABLES = 500

SHARED_KEYS: dict[str, Callable[[Node], Any]] = {
    "deals": lambda node: values.read(node, "deals", read_whole, 1, MOST_DEALS),
    "rank_by": lambda node: values.read(node, "rank_by", read_choice, get_args(RankBy)),
    "max_tables": lambda node: None if node.is_null else values.read(node, "max_tables", read_whole, 1, 10**12),
    "ranking": lambda node: values.read(node, "ranking", read_choice, get_args(Ranking)),
    "final": lambda node: _final(node),
}
"""The keys that stand at the top of a league file for all its variants, or in one for itself."""
_ALL_OPTIONS = tuple(dict.fromkeys((*OPTIONS["bank"], *OPTIONS["points"])))


def read_variant(name: str, node: Node, shared: Mapping[str, Any]) -> Variant:
    given = values.mapping(node, f"the variant {name!r}", (*_ALL_OPTIONS, *SHARED_KEYS))
    settings = {**shared, **{key: read(given.pop(key)) for key, read in SHARED_KEYS.items() if key in given}}
    if "game" not in given:
        node.fail(f"the variant {name!r} needs `game: bank` or `game: points`.")
    rules = _rules(node, given)
    if settings.get("max_tables") is None and rules.seats > 2:
        settings["max_tables"] = DEFAULT_MAX_TABLES
    settings.setdefault("ranking", "rating")
    return Variant(values.check_name(node, name), rules, **settings)


def _final(node: Node) -> Final | None:
    word = str(node.value).lower()
    if node.is_null or word in ("none", *FALSE):
        return None
    given = {} if word in TRUE else values.mapping(node, "final", Final.__struct_fields__)
    settings: dict[str, Any] = {}
    for key, item in given.items():
        if key == "margin":
            settings[key] = None if item.is_null else values.read(item, key, read_within, 0, 10**18)
        else:
            settings[key] = values.read(item, key, read_whole, 1, MOST_DEALS)
    return Final(**settings)


def _rules(variant: Node, given: dict[str, Node]) -> Rules:
    game = values.read(given["game"], "game", partial(read_option, ""))
    try:
        for key in given:
            check_option_name(game, key)
        written = {key: node for key, node in given.items() if not (key == "bank_stands_at" and node.is_null)}
        return make_rules(**{key: values.read(node, key, partial(read_option, game)) for key, node in written.items()})
    except OptionError as error:
        given.get(error.option, variant).fail(str(error))
