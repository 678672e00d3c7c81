"""What a person may choose for a game: its rules and its rivals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from django.conf import settings

from arena.coach.play import usual_rivals
from arena.game.rules.cards import DECKS
from arena.game.rules.options import OPTIONS, OptionError, Rules, make_rules
from arena.language import tr, trn
from arena.league.model import Variant
from arena.league.trust import placeless
from arena.runner.bot import Bot
from arena.runner.house import house_paths
from arena.runner.snapshot import take_snapshot
from arena.text import printable
from arena.web.accounts.access import SiteRequest, entrant_of
from arena.web.contest.league_file import missing_sandbox, playing_entries
from arena.web.denial import Denial
from arena.web.models import Assignment, Contest, TableGame, house_league

_FLAG = ("false", "true")
_CHOICES = {
    "game": ("bank", "points"),
    "deck": ("", *DECKS),
    "players": ("1", "2", "3", "4", "5"),
    "rounds": ("5", "10", "20"),
    "chips": ("500", "1000"),
    "matta": ("any", "whole", "none"),
    "ties": ("bank", "push"),
    "reale_pays": ("1", "2", "3"),
    "reale_wins_ties": _FLAG,
    "exact_pays": ("1", "2"),
    "show_exact": _FLAG,
    "bank_passes": ("each_round", "on_reale", "on_exact"),
    "bank_stands_at": ("none", "5", "5.5", "6"),
    "bet_after_first_card": _FLAG,
    "seats": ("2", "3", "4", "5", "6", "7", "8"),
    "deals": ("", "1", "2", "3"),
    "exact_points": ("7.5", "10", "15"),
    "extra_play": ("chain", "once", "none"),
}
"""Few enough that the solves which they can call for are bounded."""
_FIELDS = {
    "bank": ("players", *(name for name in OPTIONS["bank"] if name in _CHOICES and name != "seats")),
    "points": ("deals", *(name for name in OPTIONS["points"] if name in _CHOICES and name != "rounds")),
}


@dataclass(frozen=True, slots=True)
class OfferedRival:
    value: str
    name: str
    kind: Literal["house", "own", "class", "given"]
    version: int | None = None


class Offer:
    """To the sender of a request. On one's own machine, it starts from what the command was given."""

    def __init__(self, request: SiteRequest) -> None:
        league = house_league(request.assignment)
        self._usual = league.variants[0] if settings.IS_LOCAL_TABLE else Variant("", make_rules("bank"))
        self._given = [bot.name for bot in league.bots] if settings.IS_LOCAL_TABLE else []
        self._defaults = _fields_of(self._usual.rules)
        self.choices = {name: list(dict.fromkeys([*some, self._defaults[name]])) for name, some in _CHOICES.items()}
        self.rivals = [
            OfferedRival(_house_value(name), name, "given" if name in self._given else "house")
            for name in house_bots(request.assignment)
        ] + _entrants_bots(request)

    def chosen(self, sent: Mapping[str, object], rivals: Sequence[str]) -> dict[str, object]:
        """For the form to show."""
        fields = {name: sent[name] for name in _CHOICES if sent.get(name) in self.choices[name]}
        return self._defaults | fields | {"rival": list(rivals) or [*map(_house_value, self._given)]}

    def read(self, sent: Mapping[str, object], wanted: Sequence[str]) -> tuple[Variant, list[OfferedRival]]:
        """A rival for every seat but the person's."""
        game = self._field(sent, "game")
        fields = {name: self._field(sent, name) for name in _FIELDS[game]}
        size, others = ("players", 0) if game == "bank" else ("seats", 1)
        if wanted and size not in sent:
            fields[size] = self._field({size: str(max(int(fields[size]), len(wanted) + others))}, size)
        rules = self._rules(fields)
        if len(wanted) >= rules.seats:
            raise Denial(
                trn(
                    "That table has room for {n:,} rival. Choose fewer, or more seats.",
                    "That table has room for {n:,} rivals. Choose fewer, or more seats.",
                    rules.seats - 1,
                )
            )
        values = list(wanted if "rival" in sent else map(_house_value, self._given[: rules.seats - 1]))
        values += map(_house_value, usual_rivals(rules.seats - 1 - len(values)))
        rank_by = self._usual.rank_by if game == self._usual.rules.game else "score"
        return Variant("", rules, rank_by=rank_by), self._offered(values)

    def again(self, game: TableGame) -> tuple[Variant, list[OfferedRival]]:
        """As in that game. An entrant's bot plays in its version of today."""
        values = [_bot_value(each.entrant) if each.entrant else _house_value(each.house) for each in game.seats]
        return game.variant, self._offered(values)

    def _offered(self, values: Sequence[str]) -> list[OfferedRival]:
        offered = {rival.value: rival for rival in self.rivals}
        if not offered.keys() >= set(values):
            raise Denial(tr("One of those rivals is not on offer just now. Choose again."))
        return [offered[value] for value in values]

    def _field(self, sent: Mapping[str, object], name: str) -> str:
        value = str(sent.get(name, self._defaults[name])).strip().lower() or self._defaults[name]
        if value not in self.choices[name]:
            allowed = ", ".join(filter(None, self.choices[name]))
            given = printable(value[:20])
            raise Denial(
                tr("{key} must be one of {allowed}, and not {given!r}.", key=name, allowed=allowed, given=given)
            )
        return value

    def _rules(self, fields: dict[str, str]) -> Rules:
        """An option that the form lacks, such as the bets' limits, stays as usual."""
        usual, game = self._usual.rules, fields["game"]
        options = usual.options() if game == usual.game else {}
        options |= {name: value for name, value in fields.items() if value and name in OPTIONS[game]}
        if game == "bank":
            options["seats"] = int(fields["players"]) + 1
        elif fields["deals"]:
            options["rounds"] = int(fields["deals"]) * int(fields["seats"])
        elif int(fields["seats"]) != usual.seats:
            options.pop("rounds", None)
        try:
            return make_rules(**options)
        except OptionError as error:
            raise Denial(str(error)) from None


def house_bots(assignment: Assignment) -> dict[str, Bot]:
    """The league's own, and then those that come with arena."""
    own = {bot.name: bot for bot in house_league(assignment).bots}
    return own | {bot.name: bot for bot in _shipped_bots() if bot.name not in own}


@cache
def _shipped_bots() -> list[Bot]:
    return [placeless(take_snapshot(path)) for path in house_paths()]


def _house_value(name: str) -> str:
    return f"house:{name}"


def _bot_value(entrant: int) -> str:
    return f"bot:{entrant}"


def _entrants_bots(request: SiteRequest) -> list[OfferedRival]:
    """The class's are not offered while the ladder is frozen or hidden, since a game shows how a bot plays now."""
    contest, assignment, own = request.contest, request.assignment, entrant_of(request, request.assignment)
    is_hidden = assignment.frozen_at or contest.audience == Contest.Audience.ORGANISERS
    entries = playing_entries(assignment)
    if not contest.class_at_table or is_hidden:
        entries = entries.filter(entrant=own) if own else entries.none()
    rivals = [
        OfferedRival(
            _bot_value(each.entrant_id), each.entrant.name, "own" if each.entrant == own else "class", each.playing_id
        )
        for each in entries
    ]
    return (
        [] if rivals and missing_sandbox(contest, assignment) else sorted(rivals, key=lambda each: each.kind != "own")
    )


def _fields_of(rules: Rules) -> dict[str, str]:
    """The form's fields for these rules, and the other game's as they usually are."""
    options = make_rules("points").options() | make_rules("bank").options()
    options |= {"players": 1, "deals": ""} | rules.options()
    if rules.facts.has_bank:
        options |= {"players": rules.seats - 1, "seats": min(rules.seats, 8)}
    else:
        options |= {"players": min(rules.seats - 1, 5), "rounds": make_rules("bank").rounds}
    options["deck"] = "" if rules.deck == rules.facts.usual_deck else rules.deck
    return {
        name: f"{options[name]:g}" if type(options[name]) is float else str(options[name]).lower() for name in _CHOICES
    }
