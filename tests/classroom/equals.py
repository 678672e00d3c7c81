"""Grades of a bot that plays as its baseline does. Both toss coins, so that their games differ."""

from arena.classroom.assessment import Assessment, GradeTerms, play_pairing
from arena.league.config.choice import conditions_of
from arena.league.model import League
from arena.league.schedule.disqualification import Judge
from arena.league.workers.inline import InlineWorkers, inline_bot


def _play(view):
    return "hit" if view.total < view.rng.uniform(3, 6) else "stand"


def verdict_of_an_equal(variant, seed, max_deals, match_deals=None):
    bot, baseline = inline_bot(_play, "bot"), inline_bot(_play, "baseline")
    league = League(name="equals", seed=str(seed), bots=(), variants=(variant,))
    terms = GradeTerms(league=league, baselines=(baseline,), max_deals=max_deals, match_deals=match_deals)
    judge = Judge(variant.name, conditions_of(league))
    return play_pairing(bot, baseline, variant, terms, InlineWorkers(), judge, Assessment()).verdict
