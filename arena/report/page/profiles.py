"""What the page shows of one bot: its style, its faults, and how often it draws."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.model.match import Style
from arena.model.plan import Disqualification
from arena.ranking.league import LeagueResult
from arena.report import wording
from arena.report.figures import style_table
from arena.store.database import Store

_MOST_FAULTS = 5


class Draws(NamedTuple):
    title: str
    percents: list[int | None]
    """For each total from ½ to 7. None where the bot was never asked."""


@dataclass(slots=True)
class Profile:
    bot: str
    styles: dict[str, dict[str, str]] = field(default_factory=dict)
    """By variant and column."""
    draws: list[Draws] = field(default_factory=list)
    verdicts: list[Disqualification] = field(default_factory=list)
    fault_counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    """Different messages, without their tracebacks, which hold lines of the bot's source."""

    @property
    def columns(self) -> list[str]:
        return max(([*figures] for figures in self.styles.values()), key=len)


def profiles(store: Store, result: LeagueResult) -> dict[str, Profile]:
    """In the order of the overall ranking."""
    names = [*(place.bot for place in result.overall), *(bot.name for bot in store.league.bots)]
    by_name = {name: Profile(name) for name in names}
    by_game: dict[tuple[str, str], Style] = defaultdict(Style)
    for each in result.variants:
        headers, rows = style_table(each)
        for standing, (bot, *cells) in zip(each.standings, rows, strict=True):
            figures = {"rank": wording.rank_text(standing), **dict(zip(headers[1:], cells, strict=True))}
            by_name[bot].styles[each.variant.name] = figures
            by_game[bot, each.variant.rules.game].add(each.totals[bot].style)
    for (bot, game), style in by_game.items():
        by_name[bot].draws += _draws(game, style)
    for verdict in result.disqualified:
        by_name[verdict.bot].verdicts.append(verdict)
    _add_faults(store, by_name)
    return by_name


def _draws(game: str, style: Style) -> list[Draws]:
    titles = ("bank game, as player", "bank game, as bank") if game == "bank" else ("points game", "")
    return [
        Draws(title, [round(100 * hit / n) if n else None for hit, n in zip(hits[1:], asked[1:], strict=True)])
        for title, hits, asked in zip(titles, style.hits, style.asked, strict=True)
        if any(asked)
    ]


def _add_faults(store: Store, by_name: dict[str, Profile]) -> None:
    for match in store.all_seats():
        for seat in match.seats:
            profile = by_name[seat.bot]
            profile.fault_counts.update(seat.fault_counts)
            for fault in seat.first_faults:
                text = f"{fault.kind}: {fault.message}"
                if len(profile.faults) < _MOST_FAULTS and text not in profile.faults:
                    profile.faults.append(text)
