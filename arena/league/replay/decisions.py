"""Stored games as a row for each decision."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from arena.errors import ArenaError
from arena.game.moves import HIT, STAND
from arena.game.rules.cards import CODES
from arena.game.rules.options import Rules
from arena.game.steps import BETS, Steps, steps_of
from arena.language import tr
from arena.league.match import MatchRecord, unpack_results, unpack_transcript
from arena.league.store import Store

_CODES = (*CODES, "?")


def stored_steps(rules: Rules, match: MatchRecord, games: Sequence[int]) -> Steps:
    """The games are checked against their stored results."""
    transcript = unpack_transcript(match.transcript, match.deals).of_games(games)
    try:
        steps = steps_of(rules, transcript)
        if (steps.results != unpack_results(match.results, rules.seats)[list(games)]).any():
            raise ValueError(tr("its draws and decisions do not give its stored results"))
    except (ValueError, IndexError) as error:
        raise ArenaError(tr("Match {key} is damaged: {error}.", key=match.key[:12], error=error)) from error
    return steps


def all_decisions(store: Store) -> Iterator[dict[str, Any]]:
    """Of every game that counts towards the standings."""
    for variant in store.league.variants:
        if (plan := store.plan(variant.name)) is not None:
            for match in chain.from_iterable(store.blocks(plan, transcripts=True)):
                yield from _rows(match, stored_steps(variant.rules, match, range(match.deals)))


def _rows(match: MatchRecord, steps: Steps) -> Iterator[dict[str, Any]]:
    rules, decisions = steps.rules, steps.decisions
    table, hands = decisions.table, decisions.hands
    other_role = "player" if rules.facts.has_bank else "round"
    roles = np.where(decisions.is_bank, "bank", np.where(table.is_extra_play, "extra_play", other_role))
    shown = [
        " ".join([_CODES[card] for card in cards[:size]])
        for cards, size in zip(table.shown.tolist(), table.sizes.tolist(), strict=True)
    ]
    of_steps = (each[steps.decided] for each in (steps.games, steps.rounds, steps.seats, steps.kinds, steps.values))
    of_hands = (each[hands] for each in (table.first_cards, table.totals, table.bets, table.scores))
    columns = (each.tolist() for each in (*of_steps, *of_hands, decisions.leads, roles, hands))
    for game, number, seat, kind, value, first, total, bet, score, lead, role, hand in zip(*columns, strict=True):
        others = shown[hand - seat : hand] + shown[hand + 1 : hand - seat + rules.seats]
        yield {
            "variant": match.variant,
            "game_id": match.game_id(game),
            "round": number,
            "seat": seat,
            "bot": match.seats[seat].bot,
            "role": role,
            "cards": shown[hand].replace("?", _CODES[first]),
            "total": total / 2,
            "rivals": "|".join(others),
            "score": rules.amount(score),
            "lead": rules.amount(lead),
            "did": "bet" if kind == BETS else HIT if value else STAND,
            "bet": value if kind == BETS else bet,
        }
