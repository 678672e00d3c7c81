"""Which judge a variant gets."""

from functools import lru_cache

from arena.coach.judge.judge import Judge, play_for_score
from arena.coach.judge.wins import WinsJudge, WinsPlay
from arena.game.rules.options import Rules
from arena.game.solver.wins import can_solve
from arena.league.model import RankBy


@lru_cache(maxsize=8)
def judge_of(rules: Rules, rank_by: RankBy) -> Judge:
    """The first call for rules with a free bank takes some seconds, unless their solution is cached."""
    if rank_by == "wins" and can_solve(rules):
        return WinsJudge(rules, WinsPlay(rules))
    return Judge(rules, rank_by, play_for_score(rules))
