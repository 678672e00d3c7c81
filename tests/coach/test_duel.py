import json
import signal

import pexpect
import pytest

import arena
from tests.support import ARENA, BANK, FIXTURES, HOUSE, POINTS, stands_at


def at_five(view):
    return "hit" if view.total < 5 else "stand"


def test_it_finds_the_better_bot_and_its_exact_lead(club):
    config = club.config([stands_at(4), stands_at(5)], {"v": POINTS})
    result = json.loads(club.arena("duel", "at-5", "at-4", "--config", config, "--seed", 1, "--format", "json").stdout)
    assert (result["verdict"], result["winner"], result["unit"]) == ("b", "at-4", "points")
    assert result["low"] < 12 * (4.983943 - 5.187924) < result["high"] < 0


def test_two_versions_with_one_name_can_be_close(club):
    old = club.write("old/threshold.py", "def play(view): return 'hit' if view.total < 5 else 'stand'")
    result = arena.duel(HOUSE / "threshold.py", old, variant={**BANK, "deals": 2000}, seed=1)
    assert (result.a, result.verdict, result.winner, result.lead) == ("threshold (A)", "close", None, 0)
    # An unseen gap alone takes this many deals to rule out, and an unseen stake then needs one more block.
    assert result.deals == 3 * (10 * 100 * 2) / result.margin + 2000


def test_the_budget_ends_it():
    result = arena.duel("counter", "threshold", max_deals=250, margin=0.001, seed=1)
    assert (result.verdict, result.deals, result.games) == ("undecided", 250, 500)


def test_a_larger_table_is_filled():
    assert "counter is better than timid" in str(arena.duel("timid", "counter", variant={**POINTS, "seats": 3}))


def test_a_broken_bot_cannot_be_compared():
    with pytest.raises(arena.ArenaError, match="ZeroDivisionError"):
        arena.duel(FIXTURES / "broken/always_raises.py", "bold")


@pytest.mark.quick
@pytest.mark.parametrize("seed", range(6))
def test_a_rare_blunder_is_never_called_close(seed):
    class Blunders:
        is_wild = None

        def bet(self, view):
            return view.max_bet if self.play(view) and self.is_wild else view.min_bet

        def play(self, view):
            self.is_wild = view.rng.random() < 1 / 400 if self.is_wild is None else self.is_wild
            return "hit" if self.is_wild else at_five(view)

    result = arena.duel(Blunders, at_five, seed=seed, max_deals=400)
    assert result.verdict in ("undecided", "b")
    assert result.low < -1.3 < result.high


@pytest.mark.quick
def test_a_match_is_as_long_as_the_leagues():
    games = set()

    def counts_games(view):
        games.add(view.rng)
        return "stand"

    sizes = []
    arena.duel(counts_games, at_five, variant={**BANK, "deals": 20}, progress=lambda event: sizes.append(len(games)))
    assert sizes[:3] == [40, 80, 120]


@pytest.mark.quick
def test_stakes_far_above_the_bets_seen_widen_the_interval():
    """One unseen bet of 10,000 in 400 games would move a lead by 10 chips or so."""
    high = {**BANK, "chips": 100_000, "max_bet": 10_000, "rounds": 1}
    duel = arena.duel(lambda view: "stand", at_five, variant=high, max_deals=200)
    assert (duel.verdict, duel.high - duel.low > 20) == ("undecided", True)


def test_ctrl_c_gives_the_estimate_so_far(club):
    command = [*ARENA[1:], "duel", "threshold", "threshold", "--margin", "0", "--max-deals", "100000000"]
    terminal = pexpect.spawn(ARENA[0], command, cwd=club.folder, timeout=120)
    terminal.expect(r"\d+% \|")
    terminal.kill(signal.SIGINT)
    terminal.expect(r"it was interrupted\.\s+threshold \(A\) against threshold \(B\): \+0.000 chips")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 130


@pytest.mark.quick
def test_with_deals_it_plays_on_after_a_verdict():
    result = arena.duel(at_five, lambda view: "stand", variant=POINTS, deals=650)
    assert (result.verdict, result.deals) == ("a", 650)
    with pytest.raises(arena.ArenaError, match="--max-deals"):
        arena.duel(at_five, at_five, deals=10, max_deals=10)
