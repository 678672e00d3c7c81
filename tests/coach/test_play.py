"""A person at a real pseudo-terminal."""

import re

import pexpect
import pytest

import arena
from tests.support import ARENA, BANK, FIXTURES, POINTS

MOVE, BET = r"Hit, stand or hint\? ", r"Your bet, \d+ to \d+ \[\d+\]: "


@pytest.fixture
def sit(club):
    terminals = []

    def sit(*args, variant=None):
        config = ["--config", str(club.config([], {"v": variant}))] if variant else []
        command = [*ARENA[1:], "play", "--seed", "1", *config, *args]
        terminals.append(pexpect.spawn(ARENA[0], command, cwd=club.folder, encoding="utf-8", timeout=120))
        terminals[-1].delaybeforesend = None
        return terminals[-1]

    yield sit
    for terminal in terminals:
        terminal.close(force=True)


def play_out(terminal, hit, stand):
    """Draws to the first card of each hand and then stands. Returns all that was shown."""
    shown = ""
    while (prompt := terminal.expect([MOVE, BET, pexpect.EOF])) < 2:
        shown += terminal.before + terminal.after
        terminal.sendline("20" if prompt else stand if "You draw" in terminal.before else hit)
    assert terminal.wait() == 0
    return (shown + terminal.before).replace("\r", "")


@pytest.mark.parametrize(
    ("variant", "hit", "stand"),
    [
        (None, "carta", "sto"),
        ({**POINTS, "seats": 3, "rounds": 6}, " Otra ", "BASTA!"),
        ({**BANK, "seats": 5, "rounds": 5, "bet_after_first_card": True}, "h", "s"),
    ],
)
def test_a_whole_game_adds_up(sit, variant, hit, stand):
    shown = play_out(sit(variant=variant), hit, stand)
    gains = [float(gain.replace("½", ".5")) for gain in re.findall(r"\nyou +(\S+) +\S+\n", shown)]
    assert len(gains) == (variant or {"rounds": 10})["rounds"]
    assert float(re.search(r"Your result: (\S+)", shown)[1].replace("½", ".5")) == sum(gains)
    assert "You draw" in shown
    assert "Type it again" not in shown
    assert "Type hit or stand" not in shown


def test_slips_are_forgiven_and_the_solver_hints(sit):
    terminal = sit("timid", variant={**BANK, "bank_stands_at": 5})
    for prompt, typed, reply in [
        *((BET, slip, "Bet whole chips from 10 to 100") for slip in ("ten", "5", "12.5", "9" * 900)),
        (BET, "", "You hold"),
        (MOVE, "crata", r"Did you mean carta\?"),
        (MOVE, "", "Type hit or stand"),
        (MOVE, "hint", r"(Hit|Stand): hitting averages \S+% of the bet"),
        (MOVE, "quit", "You leave the table"),
    ]:
        terminal.expect(prompt)
        terminal.sendline(typed)
        terminal.expect(reply)
    assert terminal.wait() == 0


@pytest.mark.parametrize(
    ("variant", "why"),
    [({**POINTS, "rank_by": "wins", "rounds": 102}, "102 rounds"), ({**BANK, "seats": 4}, "4 seats")],
)
def test_a_hint_gives_no_move_in_a_variant_that_is_not_solved(variant, why):
    said, typed = [], iter(["hint", "quit"])
    arena.play(ask=lambda prompt: "" if "bet" in prompt else next(typed), say=said.append, variant=variant, seed=1)
    reply = " ".join(said[-2].split())
    assert reply.startswith("There is no hint.") and why in reply and "would bust you" in reply


def test_by_wins_the_hints_are_for_the_win_and_for_bets_too():
    said, typed = [], iter(["hint", "", "hint", "quit"])
    variant = {**BANK, "rank_by": "wins", "rounds": 2, "bank_stands_at": 5}
    arena.play(ask=lambda prompt: next(typed), say=said.append, variant=variant, seed=1)
    hints = [" ".join(said[n + 1].split()) for n, line in enumerate(said) if line == "Working out the best move..."]
    assert hints[0].startswith("Bet ") and "hitting wins" in hints[1]


@pytest.mark.parametrize(("key", "words", "status"), [("d", "You leave the table", 0), ("c", "Interrupted", 130)])
def test_leaving(sit, key, words, status):
    terminal = sit("--variant", "siete-y-medio")
    terminal.expect(MOVE)
    assert "counter: a card face down" in terminal.before
    terminal.sendcontrol(key)
    terminal.expect(words)
    assert terminal.wait() == status


def test_a_broken_rival_is_explained(club):
    assert "no_play is disqualified" in club.arena("play", FIXTURES / "broken/no_play.py", status=1).stderr
