"""Reads a league file, and refuses a wrong one before any play."""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

from msgspec import structs

from arena.config import values
from arena.config.bots import read_bots
from arena.config.document import Node, read_document
from arena.errors import UsageError, suggest
from arena.model.league import League, RankBy, Variant
from arena.model.limits import Limits, SandboxMode
from arena.model.snapshot import default_name
from arena.rules.options import CHOICES, FLAGS, OPTIONS, OptionError, Rules, check_option_name, make_rules
from arena.schedule.matches import check_size

MOST_DEALS = 10**8
MOST_VARIANTS = 100
DEFAULT_MAX_TABLES = 500

_SCHEDULING: dict[str, Callable[[Node], Any]] = {
    "deals": lambda node: values.whole_within(node, "deals", 1, MOST_DEALS),
    "rank_by": lambda node: values.choice(node, "rank_by", get_args(RankBy)),
    "max_tables": lambda node: None if node.is_null else values.whole_within(node, "max_tables", 1, 10**12),
}
_KEYS = ("name", "seed", "bots", "variants", "limits", "sandbox", "gauntlet", *_SCHEDULING)
_ALL_OPTIONS = tuple(dict.fromkeys((*OPTIONS["bank"], *OPTIONS["points"])))


def load_league(path: Path) -> League:
    root = read_document(path)
    top = values.mapping(root, "a league file", _KEYS)
    league = _settings(root, top, path)
    if "bots" not in top:
        root.fail("the key `bots` is missing. List the bots' files under it, such as `- ../bots/*`.")
    bots = read_bots(top["bots"], path)
    gauntlet = values.text(top["gauntlet"], "gauntlet") if "gauntlet" in top else None
    if gauntlet is not None and gauntlet not in (names := [bot.name for bot in bots]):
        top["gauntlet"].fail(f"no bot is named {gauntlet!r}. {suggest(gauntlet, names)}")
    return League(league.name, league.seed, bots, league.variants, league.limits, league.sandbox, gauntlet)


def load_settings(path: Path) -> League:
    """A league file without its bots, for the commands that need only a variant and the limits."""
    root = read_document(path)
    return _settings(root, values.mapping(root, "a league file", _KEYS), path)


def check_playable(league: League, path: Path) -> None:
    for variant in league.variants:
        where = f"{path}, variant {variant.name!r}"
        if len(league.bots) < variant.rules.seats:
            raise UsageError(
                f"{where}: it has {variant.rules.seats} seats, and `bots` gives only {len(league.bots)}. "
                "Add bots, or lower `seats`."
            )
        if problem := check_size(league, variant):
            raise UsageError(f"{where}: {problem}")


def new_seed() -> str:
    return str(secrets.randbits(128))


def with_seed(league: League, written: str | None) -> League:
    """The league under the seed of `--seed`, if that is given."""
    return league if written is None else structs.replace(league, seed=canonical_seed(written))


def canonical_seed(written: str) -> str:
    """`7`, `"7"` and `007` are one seed."""
    number = values.parse_number(written)
    return str(number) if isinstance(number, int) else written.encode(errors="backslashreplace").decode()


def _settings(root: Node, top: dict[str, Node], path: Path) -> League:
    name = values.text(top["name"], "name") if "name" in top else default_name(path)[:100]
    has_seed = "seed" in top and not top["seed"].is_null
    seed = canonical_seed(values.text(top["seed"], "seed")) if has_seed else new_seed()
    shared = {key: read(top[key]) for key, read in _SCHEDULING.items() if key in top}
    listed = values.mapping(top["variants"], "variants") if "variants" in top else {}
    if not 1 <= len(listed) <= MOST_VARIANTS:
        top.get("variants", root).fail(
            f"`variants` must name from 1 to {MOST_VARIANTS} variants, such as `sette-e-mezzo: {{game: bank}}`."
        )
    return League(
        values.check_name(top.get("name", root), name),
        seed,
        bots=(),
        variants=tuple(_variant(name, node, shared) for name, node in listed.items()),
        limits=_limits(top["limits"]) if "limits" in top else Limits(),
        sandbox=values.choice(top["sandbox"], "sandbox", get_args(SandboxMode)) if "sandbox" in top else "auto",
    )


def _variant(name: str, node: Node, shared: dict[str, Any]) -> Variant:
    given = values.mapping(node, f"the variant {name!r}", (*_ALL_OPTIONS, *_SCHEDULING))
    scheduling = shared | {key: read(given.pop(key)) for key, read in _SCHEDULING.items() if key in given}
    if "game" not in given:
        node.fail(f"the variant {name!r} needs `game: bank` or `game: points`.")
    rules = _rules(node, given)
    if scheduling.get("max_tables") is None and rules.seats > 2:
        scheduling["max_tables"] = DEFAULT_MAX_TABLES
    return Variant(values.check_name(node, name), rules, **scheduling)


def _rules(variant: Node, given: dict[str, Node]) -> Rules:
    game = _option(given["game"], "game")
    try:
        for key in given:
            check_option_name(game, key)
        return make_rules(**{key: _option(node, key) for key, node in given.items()})
    except OptionError as error:
        given.get(error.option, variant).fail(str(error))


def _option(node: Node, key: str) -> Any:
    if key in CHOICES:
        return values.choice(node, key, CHOICES[key])
    if key in FLAGS:
        return values.flag(node, key)
    if key == "bank_stands_at" and (node.is_null or str(node.value).lower() == "none"):
        return None
    number = values.number(node, key)
    return float(number) if key in ("bank_stands_at", "exact_points") else number


def _limits(node: Node) -> Limits:
    limits: dict[str, Any] = {}
    for key, item in values.mapping(node, "limits", Limits.__struct_fields__).items():
        if key == "memory_mb":
            limits[key] = values.whole_within(item, key, 64, 2**20)
        else:
            limits[key] = values.number_within(item, key, *((0, 1) if key == "fault_share" else (1e-6, 86_400)))
    return Limits(**limits)
