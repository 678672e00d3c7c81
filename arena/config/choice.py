"""What `--config`, `--variant` and a bot's name mean to the commands that run no whole league."""

from pathlib import Path

from msgspec import structs

from arena.config.league import load_league, load_settings, new_seed
from arena.errors import UsageError, suggest
from arena.model.bot import Bot
from arena.model.league import League, Variant
from arena.model.match import Conditions
from arena.model.snapshot import default_name, is_bot, take_snapshot
from arena.rules.options import make_rules
from arena.runner.starting import wants_portable

DEFAULT_VARIANTS = (
    Variant("sette-e-mezzo", make_rules("bank")),
    Variant("siete-y-medio", make_rules("points")),
)


def choose(config: Path | None, variant: str | None) -> League:
    """A league with no bots. It has the named variant alone, or all of them if none is named."""
    league = load_settings(config) if config else League("arena", new_seed(), (), DEFAULT_VARIANTS)
    if variant is None:
        return league
    by_name = {each.name: each for each in league.variants}
    if not config:
        by_name |= {each.rules.game: each for each in league.variants}
    if variant not in by_name:
        where = f"{config} has" if config else "Without --config there is"
        raise UsageError(f"{where} no variant {variant!r}. {suggest(variant, by_name)}")
    return structs.replace(league, variants=(by_name[variant],))


def conditions_of(league: League, debug: bool = False) -> Conditions:
    return Conditions(league.limits, league.sandbox, wants_portable(), debug)


def shipped(name: str) -> Path:
    """The `bots` or `configs` that come with arena: inside a wheel's package, or beside a checkout's."""
    package = Path(__file__).parents[1]
    return (package / "_shipped" if (package / "_shipped").is_dir() else package.parent) / name


def find_bot(wanted: str, config: Path | None = None) -> Bot:
    """A bot by its path, or by its name in the config, in `bots/`, or among the house bots."""
    path = Path(wanted)
    if path.exists() and (is_bot(path) or path.suffix):
        return take_snapshot(path, leave_out=config and config.resolve())
    listed = {bot.name: bot for bot in load_league(config).bots} if config and not path.suffix else {}
    if wanted in listed:
        return listed[wanted]
    folders = [folder for folder in (shipped("bots"), Path("bots")) if folder.is_dir()]
    files = {default_name(file): file for folder in folders for file in sorted(folder.iterdir()) if is_bot(file)}
    if wanted in files or path.exists():
        return take_snapshot(files.get(wanted, path))
    raise UsageError(f"There is no bot at {wanted}, and none of that name. {suggest(path.stem, [*listed, *files])}")
