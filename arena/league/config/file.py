"""The league file: reads it, refuses a wrong one before any play, and writes the one that repeats a run."""

import secrets
import shutil
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, get_args

import yaml
from msgspec import structs, to_builtins

from arena.errors import UsageError, suggest
from arena.game.rules.options import OPTIONS, OptionError, Rules, check_option_name, make_rules, read_option
from arena.league.config import document as values
from arena.league.config.bots import read_bots
from arena.league.config.document import Config, Node, Source, name_of, read_source
from arena.league.folder import CONFIG_FILE, SNAPSHOTS
from arena.league.model import Final, League, RankBy, Ranking, Variant
from arena.league.schedule.matches import check_size
from arena.runner.bot import Bot, Limits, SandboxMode
from arena.runner.snapshot import default_name, unpack_snapshot
from arena.text import file_name, one_spelling
from arena.values import FALSE, TRUE, parse_number, read_choice, read_whole, read_within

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
MOST_VARIANTS = 100
_KEYS = ("name", "seed", "bots", "variants", "limits", "sandbox", "gauntlet", *SHARED_KEYS)
_HEADING = "# `arena run` on this file repeats the run. It holds the seed, so keep it from the entrants.\n"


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


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        is_word = text.isascii() and text.replace("_", "").replace("-", "").isalnum() and parse_number(text) is None
        looks_special = text.lower() in ("null", "true", "false", "yes", "no", "on", "off")
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if is_word and not looks_special else '"')


_Dumper.add_representer(str, _Dumper.represent_text)


def write_resolved(league: League, folder: Path) -> None:
    """The config is written last and whole, so where it exists the snapshots do."""
    if (folder / CONFIG_FILE).exists():
        return
    shutil.rmtree(folder / SNAPSHOTS, ignore_errors=True)
    for bot in league.bots:
        unpack_snapshot(bot.archive, folder / SNAPSHOTS / file_name(bot.name))
    document = {
        "name": league.name,
        "seed": league.seed,
        "sandbox": league.sandbox,
        "limits": structs.asdict(league.limits),
        **({} if league.gauntlet is None else {"gauntlet": league.gauntlet}),
        "bots": [_entry(bot) for bot in league.bots],
        "variants": {variant.name: _variant(variant) for variant in league.variants},
    }
    draft = folder / f"{CONFIG_FILE}.new"
    draft.write_text(_HEADING + yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True), "utf-8")
    draft.rename(folder / CONFIG_FILE)


def _variant(variant: Variant) -> dict[str, Any]:
    return variant.rules.options() | {key: to_builtins(getattr(variant, key)) for key in SHARED_KEYS}


def _entry(bot: Bot) -> dict[str, Any]:
    path = Path(SNAPSHOTS, file_name(bot.name), bot.file).as_posix()
    where: dict[str, Any] = {"path": path}
    if bot.command and not bot.has_manifest:
        where = {"command": list(bot.command), "dir": path} | (
            {"transport": "stdio"} if bot.transport == "stdio" else {}
        )
    return {"name": bot.name, **where, **({"params": bot.params} if bot.params else {})}
