"""What the page shows of one bot: its ranks, its faults, its style and how often it draws."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.model.match import Style
from arena.model.plan import Disqualification
from arena.ranking.league import LeagueResult
from arena.report import wording
from arena.report.figures import style_table
from arena.report.page.faults import BotFaults, faults_by_bot
from arena.store.database import Store


class Draws(NamedTuple):
    title: str
    percents: list[int | None]
    """For each total from ½ to 7. None where the bot was never asked."""


@dataclass(slots=True, kw_only=True)
class Profile:
    bot: str
    number: int
    """Its place on the page, for links."""
    is_house: bool
    faults: BotFaults
    ranks: dict[str, str] = field(default_factory=dict)
    """By variant."""
    disqualifications: list[Disqualification] = field(default_factory=list)
    styles: dict[str, dict[str, str]] = field(default_factory=dict)
    """By variant and column."""
    draws: list[Draws] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return max(([*figures] for figures in self.styles.values()), key=len, default=[])


def profiles(store: Store, result: LeagueResult, house: set[str]) -> dict[str, Profile]:
    """In the order of the overall ranking, and as yet without a word on how the bots play."""
    names = dict.fromkeys([*(place.bot for place in result.overall), *(bot.name for bot in store.league.bots)])
    faults = faults_by_bot(store)
    by_name = {
        name: Profile(bot=name, number=number, is_house=name in house, faults=faults[name])
        for number, name in enumerate(names)
    }
    for each in result.variants:
        for standing in each.standings:
            by_name[standing.bot].ranks[each.variant.name] = wording.rank_text(standing)
    for out in result.disqualified:
        by_name[out.bot].disqualifications.append(out)
    return by_name


def add_styles(by_name: dict[str, Profile], result: LeagueResult) -> None:
    by_game: dict[tuple[str, str], Style] = defaultdict(Style)
    for each in result.variants:
        headers, rows = style_table(each)
        for bot, *cells in rows:
            by_name[bot].styles[each.variant.name] = dict(zip(headers[1:], cells, strict=True))
            by_game[bot, each.variant.rules.game].add(each.totals[bot].style)
    for (bot, game), style in by_game.items():
        by_name[bot].draws += _draws(game, style)


def _draws(game: str, style: Style) -> list[Draws]:
    titles = ("bank game, as player", "bank game, as bank") if game == "bank" else ("points game", "")
    return [
        Draws(title, [round(100 * hit / n) if n else None for hit, n in zip(hits[1:], asked[1:], strict=True)])
        for title, hits, asked in zip(titles, style.hits, style.asked, strict=True)
        if any(asked)
    ]
