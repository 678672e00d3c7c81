"""Writes the config that reproduces a run: seed included, and pointing at the run's own snapshots."""

import shutil
from pathlib import Path
from typing import Any

import yaml
from msgspec import structs, to_builtins

from arena.config.variants import SHARED_KEYS
from arena.model.bot import Bot
from arena.model.league import League, Variant
from arena.model.snapshot import unpack_snapshot
from arena.store.folder import CONFIG_FILE, SNAPSHOTS
from arena.text import file_name
from arena.values import parse_number

_HEADING = "# `arena run` on this file repeats the run. It holds the seed, so keep it from the entrants.\n"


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
