"""A stored game as events, and in words."""

import pytest

from arena.league.replay.stored import game_events
from arena.league.replay.story import render_replay, replays
from tests.game.rules.rigged import stored

pytestmark = pytest.mark.quick


def told(*game, viewer=None, **options):
    rules, match = stored(*game, **options)
    (replay,) = replays(rules, [(match, 0)])
    return render_replay(replay, match, 0, viewer, only_round=1).split("==\n")[1].split("\nbot ")[0].split("\n")


def test_the_events_of_a_round_with_a_bust():
    rules, match = stored("6c 4c 5s", "h", [20])
    ((played,),) = game_events(rules, [(match, 0)])
    assert [(event.kind, event.seat, event.cards, event.is_face_up) for event in played.events[2:]] == [
        ("starts_round", 1, [], True),
        ("bets", 0, [], True),
        ("is_dealt", 0, ["6c"], False),
        ("is_dealt", 1, ["4c"], False),
        ("decides", 0, ["6c"], False),
        ("draws", 0, ["6c", "5s"], False),
        ("ends_turn", 0, ["6c", "5s"], True),
        ("turns_up", 1, ["4c"], True),
        ("showdown", 1, ["4c"], True),
        ("settled", 1, ["4c"], True),
    ]
    assert (played.bets, played.gains, played.scores) == ([20, 0], [-20, 20], [480, 520])


@pytest.mark.parametrize(
    ("show_exact", "line"), [(False, "bot-0 stands."), (True, "bot-0 has a reale, and shows 7 of hearts.")]
)
def test_the_bank_is_told_of_a_seven_and_a_half_only_if_it_is_shown(show_exact, line):
    lines = told("7c 4c Js", "h s", [10], viewer=1, show_exact=show_exact, deck="french")
    assert lines[lines.index("bot-1 turns up 4 of hearts: 4.") - 1] == line
    assert any(line.startswith("  bot-0 shows") for line in lines) != show_exact
