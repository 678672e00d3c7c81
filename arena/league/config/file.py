"""The league file: reads it once for a job, and refuses a wrong one before any play."""

import os
import secrets
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any, get_args

from msgspec import structs

from arena.errors import UsageError, suggest
from arena.game.rules.options import OPTIONS, OptionError, Rules, check_option_name, make_rules, read_option
from arena.language import catalogue, language_of, languages, speaking, tr, trn
from arena.league.config.document import (
    Config,
    Node,
    check_name,
    mapping,
    python_document,
    read,
    read_document,
    sequence,
    text,
)
from arena.league.config.entries import Entries
from arena.league.model import Final, League, RankBy, Ranking, Variant
from arena.league.schedule.matches import check_size
from arena.runner.bot import Limits, SandboxMode
from arena.runner.snapshot import default_name
from arena.text import one_spelling
from arena.values import FALSE, TRUE, parse_number, read_choice, read_whole, read_within

MOST_DEALS = 10**8
DEFAULT_MAX_TABLES = 500
DEFAULT_VARIANTS = (Variant("sette-e-mezzo", make_rules("bank")), Variant("siete-y-medio", make_rules("points")))
"""What a job plays without a league file."""
SHARED_KEYS: dict[str, Callable[[Node], Any]] = {
    "deals": lambda node: read(node, "deals", read_whole, 1, MOST_DEALS),
    "rank_by": lambda node: read(node, "rank_by", read_choice, get_args(RankBy)),
    "max_tables": lambda node: None if node.is_null else read(node, "max_tables", read_whole, 1, 10**12),
    "ranking": lambda node: read(node, "ranking", read_choice, get_args(Ranking)),
    "final": lambda node: _final(node),
}
"""The keys that stand at the top of a league file for all its variants, or in one for itself."""
_ALL_OPTIONS = tuple(dict.fromkeys((*OPTIONS["bank"], *OPTIONS["points"])))
MOST_VARIANTS = 100
_KEYS = ("name", "seed", "bots", "variants", "limits", "sandbox", "gauntlet", "language", *SHARED_KEYS)
_FUNCTION_PLACES = r"bots(\[\d+\])?(\.function)?"


class LeagueFile:
    """What a job's `config` says: a file, a dict of the same shape, or nothing. A job makes one, and hands it on.

    Each part is read when it is first needed, and only once, so that a job never sees two states of a file or a bot.
    """

    def __init__(self, config: Config | None, *, takes_functions: bool = False) -> None:
        """`takes_functions` lets a dict have the caller's own functions and classes among its `bots`."""
        self.is_given = config is not None
        self.name = tr("The league") if isinstance(config, Mapping) else str(config)
        """For messages."""
        self.path_as_given = Path(config) if isinstance(config, str | os.PathLike) else None
        self.path = self.path_as_given and self.path_as_given.resolve()
        """The file to keep from the bots: it may hold the seed."""
        self._config = config
        self._takes_functions = takes_functions

    @cached_property
    def league(self) -> League:
        """With its bots."""
        settings, top = self.settings, self._top
        if "bots" not in top:
            self._root.fail(tr("the key `bots` is missing. List the bots' files under it, such as `- ../bots/*`."))
        bots = self.entries.bots
        gauntlet = one_spelling(text(top["gauntlet"], "gauntlet")) if "gauntlet" in top else None
        if gauntlet is not None and gauntlet not in bots:
            top["gauntlet"].fail(tr("no bot is named {name!r}. {hint}", name=gauntlet, hint=suggest(gauntlet, bots)))
        if settings.language:
            with speaking(settings.language):
                catalogue()  # A broken one is refused now, and not after the play.
        return structs.replace(settings, bots=tuple(bots.values()), gauntlet=gauntlet)

    @cached_property
    def settings(self) -> League:
        """The league without its bots, for the jobs that need only a variant and the limits."""
        if not self.is_given:
            return League("arena", new_seed(), (), DEFAULT_VARIANTS)
        usual_name = default_name(self.path_as_given)[:100] if self.path_as_given else "league"
        return _settings(self._root, self._top, usual_name)

    @cached_property
    def entries(self) -> Entries:
        """Its `bots`, of which it need have none."""
        return Entries(sequence(self._top["bots"]) if self.is_given and self.has("bots") else [], self.path_as_given)

    def has(self, key: str) -> bool:
        """Whether this key stands at its top, with a value."""
        return key in self._top and not self._top[key].is_null

    @cached_property
    def _top(self) -> dict[str, Node]:
        return mapping(self._root, tr("a league file"), _KEYS)

    @cached_property
    def _root(self) -> Node:
        if self.path_as_given:
            return read_document(self.path_as_given)
        if not isinstance(self._config, Mapping):
            raise UsageError(
                f"A league is the path of its file, or a dict of the same shape, and not {self._config!r}."
            )
        return python_document(self._config, self.name, code_at=_FUNCTION_PLACES if self._takes_functions else None)


def check_playable(league: League, file_name: str | Path) -> None:
    """Refuse a league with too few bots or too many matches."""
    for variant in league.variants:
        where = tr("{file}, variant {name!r}", file=file_name, name=variant.name)
        if len(league.bots) < variant.rules.seats:
            problem: str | None = trn(
                "it has {n:,} seat, and `bots` gives only {bots}. Add bots, or lower `seats`.",
                "it has {n:,} seats, and `bots` gives only {bots}. Add bots, or lower `seats`.",
                variant.rules.seats,
                bots=len(league.bots),
            )
        else:
            problem = check_size(league, variant)
        if problem:
            raise UsageError(f"{where}: {problem}")


def new_seed() -> str:
    return str(secrets.randbits(128))


def with_seed(league: League, written: str | int | None) -> League:
    """The league under the seed of `--seed`, if that is given."""
    return league if written is None else structs.replace(league, seed=_canonical_seed(str(written)))


def _canonical_seed(written: str) -> str:
    """`7`, `"7"` and `007` are one seed."""
    number = parse_number(written)
    return str(number) if isinstance(number, int) else written.encode(errors="backslashreplace").decode()


def read_variant(name: str, node: Node, shared: Mapping[str, Any]) -> Variant:
    given = mapping(node, tr("the variant {name!r}", name=name), (*_ALL_OPTIONS, *SHARED_KEYS))
    settings = {**shared, **{key: reader(given.pop(key)) for key, reader in SHARED_KEYS.items() if key in given}}
    if "game" not in given:
        node.fail(tr("the variant {name!r} needs `game: bank` or `game: points`.", name=name))
    rules = _rules(node, given)
    if settings.get("max_tables") is None and rules.seats > 2:
        settings["max_tables"] = DEFAULT_MAX_TABLES
    settings.setdefault("ranking", "rating")
    return Variant(check_name(node, name), rules, **settings)


def _settings(root: Node, top: dict[str, Node], usual_name: str) -> League:
    name = text(top["name"], "name") if "name" in top else usual_name
    has_seed = "seed" in top and not top["seed"].is_null
    seed = _canonical_seed(text(top["seed"], "seed")) if has_seed else new_seed()
    shared = {key: reader(top[key]) for key, reader in SHARED_KEYS.items() if key in top}
    listed = mapping(top["variants"], "variants") if "variants" in top else {}
    if not 1 <= len(listed) <= MOST_VARIANTS:
        top.get("variants", root).fail(
            tr(
                "`variants` must name from 1 to {most} variants, such as `{example}`.",
                most=MOST_VARIANTS,
                example="sette-e-mezzo: {game: bank}",
            )
        )
    named: dict[str, Node] = {}
    for written, node in listed.items():
        if (other := named.setdefault(one_spelling(written), node)) is not node:
            node.fail(
                tr(
                    "two variants are named {name!r}; the other is on {place}.",
                    name=one_spelling(written),
                    place=other.place,
                )
            )
    return League(
        check_name(top.get("name", root), name),
        seed,
        bots=(),
        variants=tuple(read_variant(name, node, shared) for name, node in named.items()),
        limits=_limits(top["limits"]) if "limits" in top else Limits(),
        sandbox=read(top["sandbox"], "sandbox", read_choice, get_args(SandboxMode)) if "sandbox" in top else "auto",
        language=_language(top["language"]) if "language" in top else None,
    )


def _language(node: Node) -> str | None:
    """`es-MX` and `Spanish` are `es`."""
    if node.is_null:
        return None
    return language_of(text(node, "language")) or read(node, "language", read_choice, languages())


def _limits(node: Node) -> Limits:
    limits: dict[str, Any] = {}
    for key, item in mapping(node, "limits", Limits.__struct_fields__).items():
        if key == "memory_mb":
            limits[key] = read(item, key, read_whole, 64, 2**20)
        else:
            low, high = (0, 1) if key == "fault_share" else (1e-6, 86_400)
            limits[key] = read(item, key, read_within, low, high)
    return Limits(**limits)


def _final(node: Node) -> Final | None:
    word = str(node.value).lower()
    if node.is_null or word in ("none", *FALSE):
        return None
    given = {} if word in TRUE else mapping(node, "final", Final.__struct_fields__)
    settings: dict[str, Any] = {}
    for key, item in given.items():
        if key == "margin":
            settings[key] = None if item.is_null else read(item, key, read_within, 0, 10**18)
        else:
            settings[key] = read(item, key, read_whole, 1, MOST_DEALS)
    return Final(**settings)


def _rules(variant: Node, given: dict[str, Node]) -> Rules:
    game = read(given["game"], "game", partial(read_option, ""))
    try:
        for key in given:
            check_option_name(game, key)
        written = {key: node for key, node in given.items() if not (key == "bank_stands_at" and node.is_null)}
        return make_rules(**{key: read(node, key, partial(read_option, game)) for key, node in written.items()})
    except OptionError as error:
        given.get(error.option, variant).fail(str(error))
