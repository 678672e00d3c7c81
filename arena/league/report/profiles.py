"""What the page shows of one bot: its ranks, its faults in all its matches, its style and how often it draws."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from arena.game.rules.facts import GAMES
from arena.language import tr
from arena.league.model import Disqualification
from arena.league.ranking.overall import LeagueResult
from arena.league.replay.story import situation_at
from arena.league.report import wording
from arena.league.report.columns import style_table
from arena.league.store import Store
from arena.runner.bot import Fault, Style
from arena.runner.wording import fault_line, kind_name, situation_text

_MOST_EXAMPLES = 5


@dataclass(frozen=True, slots=True)
class FaultyGame:
    variant: str
    match_key: str
    game: int
    seat: int
    is_whole: bool


@dataclass(frozen=True, slots=True)
class FaultExample:
    """A fault without its traceback, which holds lines of the bot's source."""

    variant: str
    text: str
    situation: str


@dataclass(slots=True)
class BotFaults:
    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, FaultExample] = field(default_factory=dict)
    """By their text: the first few, and the first of each kind."""
    game: FaultyGame | None = None
    """The first that can be replayed, or else the first of a match that was cut short."""

    def add_example(self, variant: str, fault: Fault) -> None:
        text = fault_line(fault)
        is_new_kind = not any(known.startswith(f"{kind_name(fault.kind)}:") for known in self.examples)
        if text in self.examples:
            is_wanted = not self.examples[text].situation
        else:
            is_wanted = is_new_kind or len(self.examples) < _MOST_EXAMPLES
        if is_wanted:
            self.examples[text] = FaultExample(variant=variant, text=text, situation=situation_text(fault.situation))


@dataclass(frozen=True, slots=True)
class Draws:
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
    faults = _faults_by_bot(store)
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


def _faults_by_bot(store: Store) -> dict[str, BotFaults]:
    found: dict[str, BotFaults] = defaultdict(BotFaults)
    for match in store.all_seats():
        for number, seat in enumerate(match.seats):
            faults = found[seat.bot]
            faults.counts.update(seat.fault_counts)
            for fault in seat.first_faults:
                faults.add_example(match.variant, fault)
                if fault.game is not None and not (faults.game and faults.game.is_whole):
                    is_whole = bool(store.match(match.key, transcript=False).results)
                    if is_whole or (faults.game is None and situation_at(fault)):
                        faults.game = FaultyGame(match.variant, match.key, fault.game, number, is_whole=is_whole)
    return found


def _draws(game: str, style: Style) -> list[Draws]:
    return [
        Draws(tr(title), [round(100 * hit / n) if n else None for hit, n in zip(hits[1:], asked[1:], strict=True)])
        for title, hits, asked in zip(GAMES[game].roles, style.hits, style.asked, strict=False)
        if any(asked)
    ]
