"""Matches that share the work of the rules: each must go exactly as it would alone."""

from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec import structs

from arena.league import match as packing
from arena.league.referee import run_matches
from arena.league.workers.inline import InlinePlayer
from tests import lab

pytestmark = pytest.mark.quick

BOTS = {
    "plain": lab.stands_at(5),
    "bets": {"play": lab.wavering, "bet": lambda view: view.rng.randint(view.min_bet, view.max_bet)},
    "listens": {**lab.stands_at(7.5), "round_over": lambda view: None},
    "errs": {"play": lambda view: "hit" if view.total < 4 else "stand" if view.total < 7 else None},
}


def play(specs, quits=None):
    """The records, and what each seat was asked. `quits` is a bot, and the kind of request that puts it out."""
    asked = {}

    class Listening(InlinePlayer):
        def answer(self, packed):
            assert not self.record.disqualified_for
            self.requests.append(packed)
            if (self.record.bot, packed.ask) == quits and len(self.requests) > 3:
                self.record.disqualified_for = "it quit"
                return []
            return super().answer(packed)

    def seated(bot, seat, setting, conditions):
        player = Listening(bot, setting)
        player.requests = asked[setting.rng_key] = []
        if (bot.name, "start") == quits:
            player.record.disqualified_for = "it never began"
        return nullcontext(player)

    return SimpleNamespace(records=run_matches(specs, seated), asked=asked)


def specs_of(game, rank_by="score", count=6, **options):
    variant = structs.replace(lab.variant(game, 9, **options), rank_by=rank_by)
    bots = {f"{name}{number}" if number else name: bot for number in range(4) for name, bot in BOTS.items()}
    names = list(bots)[: max(4, variant.rules.seats + 1)]
    schedule = lab.Lab({name: bots[name] for name in names}, variant, 1).schedule
    return [spec for spec in schedule if spec.rotation == 0][:count]


def assert_as_alone(specs, quits=None):
    together, alone = play(specs, quits), [play([spec], quits) for spec in specs]
    assert together.asked == {seat: requests for each in alone for seat, requests in each.asked.items()}
    for one, (other,) in zip(together.records, (each.records for each in alone), strict=True):
        assert structs.replace(one, adjusted=b"") == structs.replace(other, adjusted=b"")
        if other.adjusted:
            np.testing.assert_allclose(*(packing.unpack_adjusted(each.adjusted, 1) for each in (one, other)), atol=1e-6)
    return together.records


@pytest.mark.parametrize("rank_by", ["score", "wins"])
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("bank", {}),
        ("bank", {"seats": 3, "chips": 25, "bank_passes": "on_reale", "bet_after_first_card": True}),
        ("bank", {"seats": 12, "rounds": 3}),
        ("points", {}),
        ("points", {"seats": 3, "rounds": 6}),
    ],
)
def test_each_bot_gets_the_requests_and_each_match_the_record_that_it_would_alone(game, options, rank_by):
    records = assert_as_alone(specs_of(game, rank_by, **options))
    assert len(records) > 3
    assert all(record.results for record in records)
    assert any(seat.fault_games for record in records for seat in record.seats)


@pytest.mark.parametrize("quits", [("plain", "start"), ("plain", "play"), ("bets", "bet"), ("listens", "round_over")])
def test_a_bot_that_goes_out_cuts_short_its_own_matches_and_no_others(quits):
    records = assert_as_alone(specs_of("bank"), quits)
    assert [bool(record.results) for record in records] == [
        quits[0] not in [seat.bot for seat in record.seats] for record in records
    ]
    assert sum(bool(record.results) for record in records) == 3
