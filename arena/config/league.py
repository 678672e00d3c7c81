"""Reads a whole league, and refuses a wrong one before any play."""

import secrets
from typing import Any, get_args

from msgspec import structs

from arena.config import values
from arena.config.bots import read_bots
from arena.config.document import Node
from arena.config.source import Config, Source, name_of, read_source
from arena.config.variants import SHARED_KEYS, read_variant
from arena.errors import UsageError, suggest
from arena.model.league import League
from arena.model.limits import Limits, SandboxMode
from arena.model.snapshot import default_name
from arena.schedule.matches import check_size
from arena.text import one_spelling
from arena.values import parse_number, read_choice, read_whole, read_within

MOST_VARIANTS = 100
_KEYS = ("name", "seed", "bots", "variants", "limits", "sandbox", "gauntlet", *SHARED_KEYS)


def load_league(config: Config) -> League:
    source = read_source(config)
    top = values.mapping(source.root, "a league file", _KEYS)
    league = _settings(source, top)
    if "bots" not in top:
        source.root.fail("the key `bots` is missing. List the bots' files under it, such as `- ../bots/*`.")
    bots = read_bots(top["bots"], source)
    gauntlet = one_spelling(values.text(top["gauntlet"], "gauntlet")) if "gauntlet" in top else None
    if gauntlet is not None and gauntlet not in (names := [bot.name for bot in bots]):
        top["gauntlet"].fail(f"no bot is named {gauntlet!r}. {suggest(gauntlet, names)}")
    return structs.replace(league, bots=bots, gauntlet=gauntlet)


def load_settings(config: Config) -> League:
    """A league without its bots, for the commands that need only a variant and the limits."""
    source = read_source(config)
    return _settings(source, values.mapping(source.root, "a league file", _KEYS))


def check_playable(league: League, config: Config) -> None:
    for variant in league.variants:
        where = f"{name_of(config)}, variant {variant.name!r}"
        if len(league.bots) < variant.rules.seats:
            raise UsageError(
                f"{where}: it has {variant.rules.seats} seats, and `bots` gives only {len(league.bots)}. "
                "Add bots, or lower `seats`."
            )
        if problem := check_size(league, variant):
            raise UsageError(f"{where}: {problem}")


def new_seed() -> str:
    return str(secrets.randbits(128))


def with_seed(league: League, written: str | int | None) -> League:
    """The league under the seed of `--seed`, if that is given."""
    return league if written is None else structs.replace(league, seed=canonical_seed(str(written)))


def canonical_seed(written: str) -> str:
    """`7`, `"7"` and `007` are one seed."""
    number = parse_number(written)
    return str(number) if isinstance(number, int) else written.encode(errors="backslashreplace").decode()


def _settings(source: Source, top: dict[str, Node]) -> League:
    root, usual = source.root, default_name(source.file)[:100] if source.file else "league"
    name = values.text(top["name"], "name") if "name" in top else usual
    has_seed = "seed" in top and not top["seed"].is_null
    seed = canonical_seed(values.text(top["seed"], "seed")) if has_seed else new_seed()
    shared = {key: read(top[key]) for key, read in SHARED_KEYS.items() if key in top}
    listed = values.mapping(top["variants"], "variants") if "variants" in top else {}
    if not 1 <= len(listed) <= MOST_VARIANTS:
        top.get("variants", root).fail(
            f"`variants` must name from 1 to {MOST_VARIANTS} variants, such as `sette-e-mezzo: {{game: bank}}`."
        )
    named: dict[str, Node] = {}
    for written, node in listed.items():
        if (other := named.setdefault(one_spelling(written), node)) is not node:
            node.fail(f"two variants are named {one_spelling(written)!r}; the other is on {other.place}.")
    return League(
        values.check_name(top.get("name", root), name),
        seed,
        bots=(),
        variants=tuple(read_variant(name, node, shared) for name, node in named.items()),
        limits=_limits(top["limits"]) if "limits" in top else Limits(),
        sandbox=values.read(top["sandbox"], "sandbox", read_choice, get_args(SandboxMode))
        if "sandbox" in top
        else "auto",
    )


def _limits(node: Node) -> Limits:
    limits: dict[str, Any] = {}
    for key, item in values.mapping(node, "limits", Limits.__struct_fields__).items():
        if key == "memory_mb":
            limits[key] = values.read(item, key, read_whole, 64, 2**20)
        else:
            low, high = (0, 1) if key == "fault_share" else (1e-6, 86_400)
            limits[key] = values.read(item, key, read_within, low, high)
    return Limits(**limits)
