"""From a bot and a variant to an `Analysis`."""

import numpy as np
from msgspec import structs

from arena.coach.analyze.dependence import find_dependence
from arena.coach.analyze.habits import Habits
from arena.coach.analyze.interview import Progress, Subject
from arena.coach.analyze.judges import BankJudge, PointsJudge
from arena.coach.analyze.result import Analysis, Figures, HeldFixed
from arena.model.bot import Bot
from arena.model.league import Variant
from arena.model.match import Conditions

_RESAMPLES = 30


def analyze(
    bot: Bot, variant: Variant, conditions: Conditions, samples: int, progress: Progress | None = None
) -> Analysis:
    """`samples` is how many more answers to take in each role in which the bot randomises."""
    rules = variant.rules
    judge = PointsJudge(rules) if rules.game == "points" else BankJudge(rules)
    with Subject(bot, variant.rank_by, conditions, progress) as subject:
        habits = judge.learn(subject, samples)
        depends_on = find_dependence(subject, judge.scene, judge.roles, rules.seats, habits.randomises)
    record, scene = subject.record, judge.scene
    figures = judge.figures(habits)
    bet = scene.bets[0] if len(scene.bets) == 1 else None
    return Analysis(
        **structs.asdict(figures),
        bot=bot.name,
        variant=variant.name,
        rules=rules.options(),
        randomises=habits.randomises,
        errors=_errors(judge, habits, figures) if habits.randomises else None,
        mistakes=sorted(judge.mistakes(habits), key=lambda mistake: -mistake.cost_per_100_rounds),
        held_fixed=HeldFixed(scene.rules.seats, scene.round, rules.starting_score, bet),
        depends_on=depends_on,
        situations=sum(len(role.spots) for role in judge.roles),
        decisions=record.decisions,
        faults=record.faults,
        first_fault=next((f"{fault.message} ({fault.situation})" for fault in record.first_faults), None),
    )


def _errors(judge: PointsJudge | BankJudge, habits: Habits, figures: Figures) -> Figures:
    """By the bootstrap. A best reply also exploits the noise of a sample, so the error includes that bias."""
    rng = np.random.default_rng(0)
    others = [structs.asdict(judge.figures(habits.resampled(rng))) for _ in range(_RESAMPLES)]
    return Figures(
        **{
            name: 2 * float(np.sqrt(np.mean([(other[name] - figure) ** 2 for other in others])))
            for name, figure in structs.asdict(figures).items()
            if figure is not None
        }
    )
