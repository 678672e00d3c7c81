"""Writes a run's own league file, with every default filled in, and the snapshots that it names."""

import shutil
from pathlib import Path
from typing import Any

import yaml
from msgspec import structs, to_builtins

from arena.league.config.file import SHARED_KEYS
from arena.league.folder import CONFIG_FILE, SNAPSHOTS
from arena.league.model import League, Variant
from arena.league.workers.inline import InlineBot, has_functions
from arena.runner.bot import Bot
from arena.runner.snapshot import unpack_snapshot
from arena.text import file_name
from arena.values import parse_number

_HEADING = "# `arena run` on this file repeats the run. It holds the seed, so keep it from the entrants.\n"
_WITH_FUNCTIONS = "# To repeat the run, give this to `arena.run` as a dict, with each `function` put back.\n"


def write_resolved(
    league: League, folder: Path, *, again: bool = False, file: str = CONFIG_FILE, snapshots: str = SNAPSHOTS
) -> None:
    """The config is written last and whole, so where it exists the snapshots do."""
    if (folder / file).exists() and not again:
        return
    shutil.rmtree(folder / snapshots, ignore_errors=True)
    for bot in league.bots:
        unpack_snapshot(bot.archive, folder / snapshots / file_name(bot.name))
    document = {
        "name": league.name,
        "seed": league.seed,
        "sandbox": league.sandbox,
        "limits": structs.asdict(league.limits),
        **({} if league.gauntlet is None else {"gauntlet": league.gauntlet}),
        **({} if league.language is None else {"language": league.language}),
        "bots": [_entry(bot, snapshots) for bot in league.bots],
        "variants": {variant.name: _variant(variant) for variant in league.variants},
    }
    heading = _WITH_FUNCTIONS if has_functions(league.bots) else _HEADING
    draft = folder / f"{file}.new"
    draft.write_text(heading + yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True), "utf-8")
    draft.replace(folder / file)


def _variant(variant: Variant) -> dict[str, Any]:
    return variant.rules.options() | {key: to_builtins(getattr(variant, key)) for key in SHARED_KEYS}


def _entry(bot: Bot, snapshots: str) -> dict[str, Any]:
    path = Path(snapshots, file_name(bot.name), bot.file).as_posix()
    where: dict[str, Any] = {"path": path}
    if isinstance(bot, InlineBot):
        where = {"function": path}
    elif bot.command and not bot.has_manifest:
        where = {"command": list(bot.command), "dir": path}
        if bot.transport == "stdio":
            where["transport"] = "stdio"
    return {"name": bot.name, **where, **({"params": bot.params} if bot.params else {})}


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        is_word = text.isascii() and text.replace("_", "").replace("-", "").isalnum() and parse_number(text) is None
        looks_special = text.lower() in ("null", "true", "false", "yes", "no", "on", "off")
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if is_word and not looks_special else '"')


_Dumper.add_representer(str, _Dumper.represent_text)
