"""A second opinion: one seat's stored decisions, put to another bot in its real sandboxed process."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from arena.errors import ArenaError
from arena.game.moves import HIT, STAND
from arena.game.packer import pack_showdown, pack_views
from arena.game.rules.arrays import Bools, Ints
from arena.game.rules.hands import Ask
from arena.game.rules.options import Rules
from arena.game.rules.transcript import Playback, Transcript
from arena.game.view import GAME_HANDLE, PackedViews, Setting, View, views
from arena.game.wording import amount_text
from arena.language import retell, tr, trc, trn
from arena.league.common_cards import common_specs
from arena.league.config.choice import conditions_of
from arena.league.match import MatchRecord, MatchSpec, unpack_transcript
from arena.league.model import League
from arena.league.referee import setting_of
from arena.league.replay.story import Replay
from arena.league.schedule.matches import block_specs
from arena.league.seats import meaning_of
from arena.runner.bot import Bot, Fault
from arena.runner.player import BotPlayer
from arena.runner.wording import kind_name
from arena.tables import grid, paragraph


class Opinion(NamedTuple):
    view: View
    then: str
    """The stored answer. Empty for the news of a round, which needs none."""
    now: str
    """The new answer, or the kind of fault."""
    fault: str


def second_opinions(league: League, match: MatchRecord, game: int, seat: int, bot: Bot) -> list[Opinion]:
    """The bot gets the whole game in order, with the seat's own `params` and `rng`, so that it remembers the same."""
    spec = _spec_of(league, match)
    setting = setting_of(spec, seat)
    transcript = unpack_transcript(match.transcript, match.deals).of_games([game])
    handle = array(GAME_HANDLE, [game]).tobytes()
    opinions = []
    with BotPlayer(bot, seat, setting, spec.conditions) as player:
        for packed, then in _Witness(setting.rules, transcript, seat).asked():
            opinions.append(_opinion(player, setting, replace(packed, games=handle), then))
    return opinions


def render_opinions(replay: Replay, seat: int, bot: str, opinions: Sequence[Opinion], *, is_unchanged: bool) -> str:
    heading = tr(
        "Game {game_id}: the decisions of {player} in seat {seat}, put to {bot}.",
        game_id=replay.game_id,
        player=replay.bots[seat],
        seat=seat,
        bot=bot,
    )
    rows = [
        [
            str(view.round),
            _situation(view),
            then,
            kind_name(now) if fault else now,
            trc("of two answers", "differs") if then != now else "",
        ]
        for view, then, now, fault in opinions
        if then
    ]
    faults = dict.fromkeys(
        tr("Fault in round {round}: {message}", round=view.round, message=retell(fault))
        for view, _, _, fault in opinions
        if fault
    )
    changed = sum(bool(row[-1]) for row in rows)
    summary = [
        trn(
            "{n:,} decision, {changed:,} answered differently.",
            "{n:,} decisions, {changed:,} answered differently.",
            len(rows),
            changed=changed,
        ),
        *(_why_they_may_differ(is_unchanged=is_unchanged) if changed else ()),
    ]
    headers = [trc("column", "round"), trc("column", "situation"), trc("column", "then"), trc("column", "now"), ""]
    notes = [*(paragraph(fault, "  ") for fault in faults), paragraph(" ".join(summary))]
    return "\n\n".join([paragraph(heading), *([grid(headers, rows)] if rows else []), "\n".join(notes)])


def _why_they_may_differ(*, is_unchanged: bool) -> Iterator[str]:
    yield tr("Each is asked in the game as it was played, whatever the new answers before it.")
    if is_unchanged:
        yield tr("This is the very bot that played, but its memory of the match is missing.")
    yield tr(
        "The bot was started afresh and shown only this game. A bot that learns from other games, "
        "or takes random numbers from anywhere but view.rng, can answer differently for that reason alone."
    )


class _Witness(Playback):
    """Keeps all that one seat was shown in one game, and what it answered."""

    def __init__(self, rules: Rules, transcript: Transcript, seat: int) -> None:
        super().__init__(rules, transcript)
        self._seat = seat
        self._asked: list[tuple[PackedViews, str]] = []

    def asked(self) -> list[tuple[PackedViews, str]]:
        for settled in self.rounds():
            self._asked.append((pack_showdown(settled, self._seat), ""))
        return self._asked

    def bets(self, games: Ints) -> Ints:
        bets = super().bets(games)
        self._keep("bet", games, str(bets[0]))
        return bets

    def hits(self, games: Ints) -> Bools:
        hits = super().hits(games)
        self._keep("play", games, HIT if hits[0] else STAND)
        return hits

    def _keep(self, ask: Ask, games: Ints, answer: str) -> None:
        if self.state.seat[0] == self._seat:
            self._asked.append((pack_views(self.state.table, ask, self._seat, games), answer))


def _spec_of(league: League, match: MatchRecord) -> MatchSpec:
    variant = next(variant for variant in league.variants if variant.name == match.variant)
    bots = {bot.name: bot for bot in league.bots}
    table = [bots[seat.bot] for seat in match.seats]
    deals = range(match.first_deal, match.first_deal + match.deals)
    for spec in common_specs(league, variant, table[match.rotation], table[match.rotation - 1], deals):
        if spec.key == match.key:  # It was played for a grade.
            return spec
    specs = block_specs(league.seed, variant, conditions_of(league), table, match.first_deal, match.deals)
    return list(specs)[match.rotation]


def _opinion(player: BotPlayer, setting: Setting, packed: PackedViews, then: str) -> Opinion:
    view = next(views(setting, packed))
    default = view.min_bet if packed.ask == "bet" else None
    answers = player.answer(packed) if packed.ask in player.asks else [default]
    if player.record.disqualified_for:
        raise ArenaError(
            tr(
                "{bot} would be disqualified: {reason}",
                bot=player.record.bot,
                reason=retell(player.record.disqualified_for),
            )
        )
    answer = meaning_of(packed.ask, answers[0], view.min_bet, view.max_bet)
    if isinstance(answer, Fault):
        return Opinion(view, then, answer.kind, answer.message)
    return Opinion(view, then, "" if answer is None else str(answer), "")


def _situation(view: View) -> str:
    mine = view.seats[view.seat]
    hand = [f"{' '.join(map(str, view.cards))} = {amount_text(view.total)}"] if view.cards else []
    if mine.status != "playing":
        return ", ".join([trn("bet, with {n:,} chip", "bet, with {n:,} chips", int(mine.score)), *hand])
    shown = [str(card) for number, seat in enumerate(view.seats) if number != view.seat for card in seat.cards]
    role = [trc("a seat's role", "bank")] if view.is_bank else [tr("extra play")] if view.is_extra_play else []
    return ", ".join([*role, *hand, *([tr("sees {cards}", cards=" ".join(shown))] if shown else [])])
