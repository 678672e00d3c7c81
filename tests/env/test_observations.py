"""The observation's layout, worked out again from the view by the table in docs/reference/environments.md."""

import numpy as np
import pytest

import arena
from arena.game.batches import Views
from arena.game.packer import pack_showdown
from arena.game.view import Setting
from tests.game.rules.test_properties import played

pytestmark = pytest.mark.quick


def by_the_table(view):
    rules, me, left = view.rules, view.seats[view.seat], view.rounds - view.round
    rivals = [seat for seat in view.seats if seat is not me]
    lead = me.score - max(seat.score for seat in rivals)
    shows = np.zeros(17)
    for seat in (seat for seat in rivals if seat.status == "stood"):
        halves = min(15, int(2 * sum(card.value for card in seat.cards)))
        shows[16 if any(card.is_matta for card in seat.cards) else halves] += seat.bet or 1
    return [
        *(me.status == "waiting", me.status == "playing", view.game == "bank", view.is_bank, view.is_extra_play),
        min(view.total / 7.5, 1),
        view.cards[0].value / 7.5 if view.cards else 0,
        len(view.cards) / 14,
        any(card.is_matta for card in view.cards),
        view.bust_chance,
        *(me.bet / rules.max_bet, view.max_bet / rules.max_bet),
        lead / (abs(lead) + (rules.max_bet if view.game == "bank" else 10)),
        *(left / view.rounds, 1 / (1 + left), len(rivals) / 11),
        *(np.mean([seat.status == status for seat in rivals]) for status in ("waiting", "bust")),
        sum(seat.bet for seat in rivals if seat.status != "bust") / len(rivals) / rules.max_bet,
        *(2 * view.total == halves for halves in range(16)),
        sum(card.value == 0.5 for card in view.unseen) / 12,
        *(sum(card.value == value for card in view.unseen) / 4 for value in range(1, 8)),
        any(card.is_matta for card in view.unseen),
        *shows / max(shows.sum(), 1),
    ]


@pytest.mark.parametrize(
    ("options", "eagerness"),
    [
        ({"rounds": 4}, 0.6),
        (
            {"seats": 4, "chips": 15, "rounds": 4, "show_exact": True, "bet_after_first_card": True, "matta": "none"},
            0.7,
        ),
        ({"seats": 12, "rounds": 2, "matta": "whole"}, 1),
        ({"game": "points", "seats": 3, "rounds": 3}, 0.8),
    ],
)
def test_every_entry_is_what_the_docs_say(options, eagerness):
    rules = arena.make_rules(**options)
    rounds, asked, _ = played(rules, 0, eagerness)
    for packed in [packed for _, packed in asked[:: 1 + rules.seats // 4]] + [
        pack_showdown(each, 1) for each in rounds
    ]:
        views = Views(Setting(rules), packed)
        assert views.observations.dtype == np.float32
        assert views.observations == pytest.approx(np.array([*map(by_the_table, views)], dtype=float), abs=1e-6)
