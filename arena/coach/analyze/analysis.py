"""From a bot and a variant to an `Analysis`."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
from msgspec import structs

from arena.coach.analyze.answers import Answers
from arena.coach.analyze.bank_judge import BankJudge
from arena.coach.analyze.dependence import find_dependence
from arena.coach.analyze.interview import Interview, Progress
from arena.coach.analyze.points_judge import PointsJudge
from arena.coach.analyze.result import Analysis, Figures, HeldFixed, Rival
from arena.model.bot import Bot
from arena.model.league import Variant
from arena.model.match import Conditions, SeatRecord

_RESAMPLES = 30


def analyze(
    bot: Bot,
    variant: Variant,
    conditions: Conditions,
    samples: int,
    progress: Progress | None = None,
    against: Bot | None = None,
) -> Analysis:
    """`samples` is how many more answers to take in each role in which a bot randomises."""
    rules = variant.rules
    judge = PointsJudge(rules) if rules.game == "points" else BankJudge(rules)
    with ExitStack() as stack:
        bots = [bot] if against is None else [bot, against]
        interviews = [stack.enter_context(Interview(each, variant.rank_by, conditions, progress)) for each in bots]
        answers = judge.learn(interviews, samples)
        depends_on = [
            find_dependence(interview, judge.context, judge.roles, rules.seats, its)
            for interview, its in zip(interviews, answers, strict=True)
        ]
    record, context, figures = interviews[0].record, judge.context, judge.figures(*answers)
    bet = round(figures.mean_bet) if figures.mean_bet and len(context.bets) == 1 else None
    analysis = Analysis(
        **structs.asdict(figures),
        bot=bot.name,
        variant=variant.name,
        rules=rules.options(),
        rank_by=variant.rank_by,
        randomises=answers[0].randomises,
        errors=_errors(judge, answers, figures) if any(each.randomises for each in answers) else None,
        mistakes=sorted(judge.mistakes(*answers), key=lambda mistake: -mistake.cost_per_100_rounds),
        held_fixed=HeldFixed(seats=context.rules.seats, round=context.round, score=rules.starting_score, bet=bet),
        depends_on=depends_on[0],
        situations=sum(len(role.decisions) for role in judge.roles),
        decisions=record.decisions,
        faults=record.faults,
        first_fault=_first_fault(record),
    )
    if against is not None:
        analysis.against = Rival(
            bot=against.name,
            randomises=answers[1].randomises,
            depends_on=depends_on[1],
            faults=interviews[1].record.faults,
            first_fault=_first_fault(interviews[1].record),
            best_reply=judge.best_reply(answers[1]),
        )
    return analysis


def _first_fault(record: SeatRecord) -> str | None:
    return next((f"{fault.message} ({fault.situation})" for fault in record.first_faults), None)


def _errors(judge: PointsJudge | BankJudge, answers: Sequence[Answers], figures: Figures) -> Figures:
    """By the bootstrap. A best reply also exploits the noise of a sample, so the error includes that bias."""
    rng = np.random.default_rng(0)
    others = [structs.asdict(judge.figures(*(each.resampled(rng) for each in answers))) for _ in range(_RESAMPLES)]
    return Figures(
        **{
            name: 2 * float(np.sqrt(np.mean([(other[name] - figure) ** 2 for other in others])))
            for name, figure in structs.asdict(figures).items()
            if figure is not None
        }
    )
