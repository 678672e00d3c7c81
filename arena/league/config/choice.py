"""What `--config`, `--variant` and `--rule` mean to the commands that run no whole league."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from msgspec import structs

from arena.errors import UsageError, suggest
from arena.game.rules.options import OptionError, make_rules, read_option
from arena.language import tr
from arena.league.config.document import python_document, read_document
from arena.league.config.file import LeagueFile, read_variant, with_seed
from arena.league.model import League, RankBy, Variant
from arena.runner.bot import Conditions
from arena.runner.house import shipped
from arena.runner.launch import wants_portable
from arena.text import one_spelling
from arena.values import read_choice

VariantChoice = str | Mapping[str, Any]
"""A variant's name, or a dict shaped like a variant of a league file."""
RuleChanges = Mapping[str, Any] | Sequence[str] | str
"""Options by name, or texts of the form `KEY=VALUE`."""


def choose(file: LeagueFile, variant: VariantChoice | None) -> League:
    """A league with no bots. It has the given variant alone, or all of them if none is given."""
    league = file.settings
    if variant is None:
        return league
    if isinstance(variant, Mapping):
        chosen = read_variant(str(variant.get("game")), python_document(variant, tr("The variant")), {})
        return structs.replace(league, variants=(chosen,))
    by_name = {each.name: each for each in league.variants}
    if not file.is_given:
        by_name |= {each.rules.game: each for each in league.variants}
    if (name := one_spelling(str(variant))) not in by_name:
        hint = _where_to_find(name, by_name, file)
        if file.is_given:
            raise UsageError(tr("{file} has no variant {name!r}. {hint}", file=file.name, name=name, hint=hint))
        raise UsageError(tr("Without --config there is no variant {name!r}. {hint}", name=name, hint=hint))
    return structs.replace(league, variants=(by_name[name],))


def choose_one(
    file: LeagueFile, variant: VariantChoice | None, changes: RuleChanges | None, seed: str | int | None
) -> League:
    """The same with just one variant: the first, if none is given."""
    league = with_seed(choose(file, variant), seed)
    return structs.replace(league, variants=(with_rules(league.variants[0], changes),))


def with_rules(variant: Variant, changes: RuleChanges | None) -> Variant:
    """The variant under the changes of `--rule`."""
    if not changes:
        return variant
    rules, wanted = variant.rules, _by_name(changes)
    if "rank_by" in wanted:
        variant = _ranked_by(variant, wanted.pop("rank_by"))
    kept = rules.options()
    if rules.rounds == make_rules(rules.game, seats=rules.seats).rounds:
        del kept["rounds"]  # The default follows the number of seats.
    try:
        if read_option("", "game", wanted.pop("game", rules.game)) != rules.game:
            raise UsageError(
                tr("--rule cannot change the game of {variant}. Choose another with --variant.", variant=variant.name)
            )
        return structs.replace(variant, rules=make_rules(**kept | wanted))
    except OptionError as error:
        raise UsageError(tr("--rule, in {variant}: {error}", variant=variant.name, error=error)) from None


def conditions_of(league: League, debug: bool = False) -> Conditions:
    """How the league's bots are run on this machine."""
    return Conditions(league.limits, league.sandbox, wants_portable(), debug)


def _ranked_by(variant: Variant, written: object) -> Variant:
    """It gets another name, so that figures by score are never shown as those of a variant played for wins."""
    try:
        rank_by = read_choice("rank_by", written, get_args(RankBy))
    except ValueError as error:
        raise UsageError(tr("--rule, in {variant}: {error}", variant=variant.name, error=error)) from None
    if rank_by == variant.rank_by:
        return variant
    return structs.replace(variant, name=f"{variant.name} (by {rank_by})", rank_by=rank_by)


def _where_to_find(name: str, known: Collection[str], file: LeagueFile) -> str:
    """Names the league files at hand that have this variant, or else the nearest spelling."""
    folders = [Path("configs"), Path()]
    if file.path_as_given:
        folders.insert(0, file.path_as_given.parent)
    at_hand = _files_by_variant(folders)
    if name in at_hand:
        first, *others = at_hand[name]
        also = " " + tr("It is also in {files}.", files=", ".join(map(str, others))) if others else ""
        return tr("Use --config {file}, which has it.", file=first) + also
    if files := _files_by_variant([shipped("configs")]).get(name):
        return tr("`arena init` writes configs/{file}, which has it. Give that file to --config.", file=files[0].name)
    for near in get_close_matches(name.lower(), [*known, *at_hand], n=1):
        if near not in known:
            return tr("Did you mean {nearest!r}, with --config {file}?", nearest=near, file=at_hand[near][0])
    return suggest(name, known)


def _files_by_variant(folders: Iterable[Path]) -> dict[str, list[Path]]:
    """A file that is no league has no variants."""
    files = {file.resolve(): file for folder in folders for file in sorted(folder.glob("*.y*ml")) if file.is_file()}
    found: dict[str, list[Path]] = {}
    for file in sorted(files.values(), key=lambda file: file.stem != "league"):
        with suppress(UsageError):
            top = read_document(file).value
            variants = top["variants"].value if isinstance(top, dict) and "variants" in top else None
            for name in variants if isinstance(variants, dict) else ():
                found.setdefault(one_spelling(name), []).append(file)
    return found


def _by_name(changes: RuleChanges) -> dict[str, Any]:
    if isinstance(changes, Mapping):
        return {str(key): value for key, value in changes.items()}
    wanted = {}
    for change in [changes] if isinstance(changes, str) else changes:
        key, equals, written = str(change).partition("=")
        if not equals:
            raise UsageError(tr("--rule takes KEY=VALUE, such as matta=none, and not {value!r}.", value=change))
        wanted[key.strip().lower()] = written.strip()
    return wanted
