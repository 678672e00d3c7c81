"""What `--config`, `--variant` and `--rule` mean to the commands that run no whole league."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import structs

from arena.config.document import python_document
from arena.config.league import load_settings, new_seed, with_seed
from arena.config.source import Config, name_of
from arena.config.variants import read_variant
from arena.errors import UsageError, suggest
from arena.model.league import League, Variant
from arena.model.match import Conditions
from arena.rules.options import OptionError, make_rules, read_option
from arena.runner.starting import wants_portable

VariantChoice = str | Mapping[str, Any]
"""A variant's name, or a dict shaped like a variant of a league file."""
RuleChanges = Mapping[str, Any] | Sequence[str] | str
"""Options by name, or texts of the form `KEY=VALUE`."""

DEFAULT_VARIANTS = (
    Variant("sette-e-mezzo", make_rules("bank")),
    Variant("siete-y-medio", make_rules("points")),
)


def choose(config: Config | None, variant: VariantChoice | None) -> League:
    """A league with no bots. It has the given variant alone, or all of them if none is given."""
    league = League("arena", new_seed(), (), DEFAULT_VARIANTS) if config is None else load_settings(config)
    if variant is None:
        return league
    if isinstance(variant, Mapping):
        chosen = read_variant(str(variant.get("game")), python_document(variant, "The variant"), {})
        return structs.replace(league, variants=(chosen,))
    by_name = {each.name: each for each in league.variants}
    if config is None:
        by_name |= {each.rules.game: each for each in league.variants}
    if (name := str(variant)) not in by_name:
        where = "Without --config there is" if config is None else f"{name_of(config)} has"
        raise UsageError(f"{where} no variant {name!r}. {suggest(name, by_name)}")
    return structs.replace(league, variants=(by_name[name],))


def choose_one(
    config: Config | None, variant: VariantChoice | None, changes: RuleChanges | None, seed: str | int | None
) -> League:
    """The same with just one variant: the first, if none is given."""
    league = with_seed(choose(config, variant), seed)
    return structs.replace(league, variants=(with_rules(league.variants[0], changes),))


def with_rules(variant: Variant, changes: RuleChanges | None) -> Variant:
    if not changes:
        return variant
    rules, wanted = variant.rules, _by_name(changes)
    kept = rules.options()
    if rules.rounds == make_rules(rules.game, seats=rules.seats).rounds:
        del kept["rounds"]  # The default follows the number of seats.
    try:
        if read_option("", "game", wanted.pop("game", rules.game)) != rules.game:
            raise UsageError(f"--rule cannot change the game of {variant.name}. Choose another with --variant.")
        return structs.replace(variant, rules=make_rules(**kept | wanted))
    except OptionError as error:
        raise UsageError(f"--rule, in {variant.name}: {error}") from None


def conditions_of(league: League, debug: bool = False) -> Conditions:
    return Conditions(league.limits, league.sandbox, wants_portable(), debug)


def _by_name(changes: RuleChanges) -> dict[str, Any]:
    if isinstance(changes, Mapping):
        return {str(key): value for key, value in changes.items()}
    wanted = {}
    for change in [changes] if isinstance(changes, str) else changes:
        key, equals, written = str(change).partition("=")
        if not equals:
            raise UsageError(f"--rule takes KEY=VALUE, such as matta=none, and not {change!r}.")
        wanted[key.strip().lower()] = written.strip()
    return wanted
