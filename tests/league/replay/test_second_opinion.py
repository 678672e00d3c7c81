from tests.support import POINTS, stands_at

LEARNS = """
    calls = 0

    def play(view):
        global calls
        calls += 1
        return "hit" if view.total < (3 if calls < 40 else 6) else "stand"
"""


def test_a_bot_that_learns_over_a_match_is_said_to_lack_its_memory(club):
    learner = club.write("learner.py", LEARNS)
    run = club.league([learner, stands_at(5)], {"v": POINTS}, deals=10)
    game = next(iter(run.games()))
    said = " ".join(str(run.stored.replay(game, ask=learner)).split())
    assert "This is the very bot that played, but its memory of the match is missing" in said
    said = " ".join(str(run.stored.replay(game, ask=stands_at(5))).split())
    assert " 0 answered differently." in said and "memory" not in said
