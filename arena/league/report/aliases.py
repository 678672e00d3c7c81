"""Aliases in place of the bots' names, and the organiser's key to them."""

import hmac
import itertools
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from arena.errors import ArenaError, cause_of
from arena.language import speaking, tr
from arena.league.match import MatchRecord
from arena.league.model import Plan
from arena.league.store import Store
from arena.runner.bot import SeatRecord
from arena.tables import Rows, csv_bytes

KEY_FILE, SECRET_FILE = "aliases.csv", "aliases.secret"
_LEAST_SECRET = 16


def make_aliases(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """By real name, as also written to the key in `folder`.

    They come from a secret that is drawn once for the folder. The seed would not do: it may be known, or be 1.
    """
    try:
        aliases = _aliases(sorted(names), _secret(folder / SECRET_FILE))
        with open(folder / KEY_FILE, "wb", opener=_owner_only) as key:
            key.writelines(csv_bytes(Rows(("bot", "alias"), aliases.items())))
    except OSError as error:
        raise ArenaError(
            tr("Cannot keep the key to the aliases in {folder}: {why}.", folder=folder, why=cause_of(error))
        ) from error
    return aliases


def _secret(path: Path) -> bytes:
    with suppress(FileExistsError), open(path, "x", encoding="ascii", opener=_owner_only) as file:
        file.write(secrets.token_hex(_LEAST_SECRET))
    if len(secret := path.read_bytes().strip()) < _LEAST_SECRET:
        raise ArenaError(tr("{path} is too short to keep the aliases secret. Delete it, to draw new ones.", path=path))
    return secret


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _aliases(names: list[str], secret: bytes) -> dict[str, str]:
    """With the same secret a name has the same alias in any run, unless it clashes with another's there."""

    def digest(name: str, attempt: int) -> int:
        return int.from_bytes(hmac.digest(secret, f"{attempt} {name}".encode(), "sha256"))

    aliases, taken = {}, {name.casefold() for name in names}
    for name in sorted(names, key=lambda name: digest(name, -1)):
        candidates = (f"bot-{10_000 + digest(name, attempt) % 90_000}" for attempt in itertools.count())
        aliases[name] = next(alias for alias in candidates if alias not in taken)
        taken.add(aliases[name])
    return {name: aliases[name] for name in names}


class AliasedStore(Store):
    """A run, as if its bots had entered under their aliases.

    So no sentence that is made from it can hold a real name, and no list can follow the real names' order.
    The league and its variants get neutral names too, since no search could find every way to mention someone.
    """

    def __init__(self, folder: Path, aliases: Mapping[str, str]) -> None:
        super().__init__(folder)
        league, self._aliases = self.league, aliases
        with speaking(league.page_language):
            name = tr("League")
            self._titles = {each.name: tr("Variant {number}", number=n) for n, each in enumerate(league.variants, 1)}
        bots = (structs.replace(bot, name=aliases[bot.name]) for bot in league.bots)
        self.league = structs.replace(
            league,
            name=name,
            bots=tuple(sorted(bots, key=lambda bot: bot.name)),
            variants=tuple(structs.replace(each, name=self._titles[each.name]) for each in league.variants),
            gauntlet=league.gauntlet and aliases[league.gauntlet],
        )

    def plan(self, variant: str) -> Plan | None:
        plan = super().plan(next(name for name, title in self._titles.items() if title == variant))
        if plan is None:
            return None
        out = (structs.replace(each, bot=self._aliases[each.bot], variant=variant) for each in plan.disqualified)
        return structs.replace(
            plan,
            variant=variant,
            bots=tuple(sorted(self._aliases[bot] for bot in plan.bots)),
            disqualified=tuple(sorted(out, key=lambda each: each.bot)),
        )

    def seats(self, key: str) -> list[SeatRecord]:
        return self._seats(super().seats(key))

    def match(self, key: str, transcript: bool = True) -> MatchRecord:
        return self._match(super().match(key, transcript))

    def all_seats(self) -> Iterator[MatchRecord]:
        return map(self._match, super().all_seats())

    def _match(self, match: MatchRecord) -> MatchRecord:
        return structs.replace(match, variant=self._titles[match.variant], seats=self._seats(match.seats))

    def _seats(self, seats: list[SeatRecord]) -> list[SeatRecord]:
        return [structs.replace(seat, bot=self._aliases[seat.bot]) for seat in seats]
