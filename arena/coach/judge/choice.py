"""Which judge a variant gets."""

from functools import lru_cache

from arena.coach.judge.judge import Judge, play_for_score
from arena.game.rules.options import Rules
from arena.league.model import RankBy


@lru_cache(maxsize=8)
def judge_of(rules: Rules, rank_by: RankBy) -> Judge:
    """The first call for rules with a free bank takes some seconds, unless their solution is cached."""
    return Judge(rules, rank_by, play_for_score(rules))
