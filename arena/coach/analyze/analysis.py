"""From a bot and a variant to an `Analysis`."""

import numpy as np
from msgspec import structs

from arena.coach.analyze.answers import Answers
from arena.coach.analyze.dependence import find_dependence
from arena.coach.analyze.interview import Interview, Progress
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
    with Interview(bot, variant.rank_by, conditions, progress) as interview:
        answers = judge.learn(interview, samples)
        depends_on = find_dependence(interview, judge.context, judge.roles, rules.seats, answers.randomises)
    record, context = interview.record, judge.context
    figures = judge.figures(answers)
    bet = context.bets[0] if len(context.bets) == 1 else None
    return Analysis(
        **structs.asdict(figures),
        bot=bot.name,
        variant=variant.name,
        rules=rules.options(),
        randomises=answers.randomises,
        errors=_errors(judge, answers, figures) if answers.randomises else None,
        mistakes=sorted(judge.mistakes(answers), key=lambda mistake: -mistake.cost_per_100_rounds),
        held_fixed=HeldFixed(context.rules.seats, context.round, rules.starting_score, bet),
        depends_on=depends_on,
        situations=sum(len(role.decisions) for role in judge.roles),
        decisions=record.decisions,
        faults=record.faults,
        first_fault=next((f"{fault.message} ({fault.situation})" for fault in record.first_faults), None),
    )


def _errors(judge: PointsJudge | BankJudge, answers: Answers, figures: Figures) -> Figures:
    """By the bootstrap. A best reply also exploits the noise of a sample, so the error includes that bias."""
    rng = np.random.default_rng(0)
    others = [structs.asdict(judge.figures(answers.resampled(rng))) for _ in range(_RESAMPLES)]
    return Figures(
        **{
            name: 2 * float(np.sqrt(np.mean([(other[name] - figure) ** 2 for other in others])))
            for name, figure in structs.asdict(figures).items()
            if figure is not None
        }
    )
