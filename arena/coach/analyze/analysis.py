"""`analyze`: a bot's value and its costliest mistakes, by asking it about every situation and by real matches."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
from msgspec import structs

from arena.coach.analyze.in_play import Played, play_for_faults, play_for_lead
from arena.coach.analyze.interview import Advance, Interview, fault_line, is_worth_keeping
from arena.coach.analyze.judges import BankJudge, PointsJudge
from arena.coach.analyze.result import AnalysisResult, Figures, HeldFixed, Rival
from arena.coach.analyze.strategy import Answers, find_dependence, varies_in_a_game
from arena.coach.solve import first_variant
from arena.game.solver.hint import unsolved
from arena.league.config.bots import AnyBot, find_any_bot
from arena.league.config.choice import RuleChanges, VariantChoice, choose, conditions_of
from arena.league.config.document import Config
from arena.league.config.file import LeagueFile
from arena.league.job import Listener, argument, new_job
from arena.league.model import Variant
from arena.runner.bot import Bot, Conditions, Fault
from arena.values import read_whole

_RESAMPLES = 30
_DISAGREEMENT = 1.5
"""In errors of the played lead. That is over four standard errors, which chance alone almost never reaches."""


def analyze(
    bot: AnyBot,
    *,
    against: AnyBot | None = None,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    rule: RuleChanges | None = None,
    samples: int = 200_000,
    mistakes: int | None = None,
    progress: Listener | None = None,
) -> AnalysisResult:
    """Ask the bot about every situation of a round, and judge it against perfect play or against a rival.

    Args:
        bot: A Python file, a folder, a bot's name or entry, or a `play` function or `Bot` class of your own.
        against: A rival, given in the same way. The result then has the bot's lead, and the best reply to the rival.
        config: A league file, or a dict shaped like one, for its variants and limits.
        variant: The name of a variant, or a dict shaped like one. By default, the first.
        rule: Options to change in the variant, as a dict or as `KEY=VALUE` texts.
        samples: How many more answers to take, in each role, from a bot that randomises.
        mistakes: How many to keep, the costliest first. By default, all.
        progress: Is called with each `Notice` and `Progress`.
    """
    with new_job(progress) as job:
        samples = argument("samples", samples, read_whole, 0, 10**7)
        kept = None if mistakes is None else argument("mistakes", mistakes, read_whole, 0, 10**9)
        file = LeagueFile(config)
        league = choose(file, variant)
        found, chosen = find_any_bot(bot, file), first_variant(job, league, rule)
        rival = None if against is None else find_any_bot(against, file)
        job.check_sandbox(league)
        result = analysis_of(found, chosen, conditions_of(league), samples, job.advance, rival)
        result.mistakes = result.mistakes[:kept]
        return result


def analysis_of(
    bot: Bot,
    variant: Variant,
    conditions: Conditions,
    samples: int,
    progress: Advance | None = None,
    against: Bot | None = None,
) -> AnalysisResult:
    """`samples` is how many more answers to take in each role in which a bot randomises."""
    bots = [bot] if against is None else [bot, against]
    reasons = unsolved(variant.rules, variant.rank_by)
    analysis = AnalysisResult(
        bot=bot.name,
        variant=variant.name,
        rules=variant.rules.options(),
        rank_by=variant.rank_by,
        unsolved=[*reasons],
        against=None if against is None else Rival(bot=against.name),
    )
    played = None
    if against is not None:
        played = play_for_lead(bot, against, variant, conditions, progress)
    elif reasons:
        played = play_for_faults(bot, variant, conditions, progress)
    if played is not None:
        for subject, records in zip(_subjects(analysis), played.records, strict=False):
            for record in records:
                _add_faults(subject, record.decisions, record.faults, record.first_faults)
            if any(record.round_overs for record in records):
                subject.depends_on = ["memory"]
    if not reasons and not _has_learner(analysis):
        analysis = _by_asking(analysis, bots, variant, conditions, samples, progress, played)
    if _has_learner(analysis) and not reasons:
        analysis.unsolved = ["memory"]
    if played is not None and against is not None and analysis.lead is None:
        key = "lead_in_wins" if variant.rank_by == "wins" else "lead"
        errors = structs.replace(analysis.errors or Figures(), **{key: played.error})
        analysis = structs.replace(analysis, **{key: played.lead}, errors=errors, lead_deals=played.deals)
    return analysis


def _by_asking(
    analysis: AnalysisResult,
    bots: Sequence[Bot],
    variant: Variant,
    conditions: Conditions,
    samples: int,
    progress: Advance | None,
    played: Played | None,
) -> AnalysisResult:
    """Adds those of the solver's figures that hold for these bots. `played` is their match, if there are two."""
    rules = variant.rules
    judge = BankJudge(rules) if rules.facts.has_bank else PointsJudge(rules)
    with ExitStack() as stack:
        interviews = [stack.enter_context(Interview(each, variant.rank_by, conditions, progress)) for each in bots]
        answers = judge.learn(interviews, samples)
        for subject, interview, its in zip(_subjects(analysis), interviews, answers, strict=True):
            subject.randomises = its.randomises
            subject.depends_on = find_dependence(interview, judge.context, judge.roles, its)
            _add_faults(subject, interview.record.decisions, interview.record.faults, interview.first_faults)
    if _has_learner(analysis):
        return analysis
    judged = _judged(analysis, judge, answers)
    if played is None or judged.against is None:
        return judged
    if judge.lead_holds(answers) and not any(varies_in_a_game(each.depends_on) for each in _subjects(judged)):
        if _disagree(judged, played):
            return structs.replace(analysis, unsolved=["memory"])
    else:
        judged.lead = None
    if varies_in_a_game(judged.against.depends_on):
        judged.best_lead = None
        judged.errors = judged.errors and structs.replace(judged.errors, best_lead=None)
    judged.against.best_reply = judge.best_reply(answers[1])
    return judged


def _subjects(analysis: AnalysisResult) -> list[AnalysisResult | Rival]:
    return [analysis] if analysis.against is None else [analysis, analysis.against]


def _has_learner(analysis: AnalysisResult) -> bool:
    """Two bots, of which one can adapt to the other. No single round shows how they play."""
    return analysis.against is not None and any("memory" in each.depends_on for each in _subjects(analysis))


def _add_faults(subject: AnalysisResult | Rival, decisions: int, faults: int, examples: Sequence[Fault]) -> None:
    subject.decisions += decisions
    subject.faults += faults
    for fault in examples:
        if is_worth_keeping(fault, subject.first_faults):
            subject.first_faults.append(structs.replace(fault, game=None))
            subject.first_fault = subject.first_fault or fault_line(fault)


def _judged(analysis: AnalysisResult, judge: PointsJudge | BankJudge, answers: Sequence[Answers]) -> AnalysisResult:
    """A copy, with the solver's figures and mistakes."""
    context, figures = judge.context, judge.figures(*answers)
    bet = round(figures.mean_bet) if figures.mean_bet and len(context.bets) == 1 else None
    mistakes = sorted(judge.mistakes(*answers), key=lambda mistake: -mistake.cost_per_game)
    lost = (figures.loss_per_game or 0) + (figures.bank_loss_per_game or 0)
    not_by_mistakes = max(0.0, lost - sum(mistake.cost_per_game for mistake in mistakes))
    return structs.replace(
        analysis,
        **structs.asdict(figures),
        errors=_errors(judge, answers, figures) if any(each.randomises for each in answers) else None,
        mistakes=mistakes,
        fault_cost_per_game=not_by_mistakes if analysis.faults else 0.0,
        held_fixed=HeldFixed(context.rules.seats, context.round, context.rules.starting_score, bet),
        situations=sum(len(role.decisions) for role in judge.roles),
    )


def _disagree(judged: AnalysisResult, played: Played) -> bool:
    """If so, a bot plays otherwise in a match than when it is asked, in a way that no question has shown."""
    assert judged.lead is not None
    error = played.error + ((judged.errors and judged.errors.lead) or 0)
    return abs(judged.lead - played.lead) > _DISAGREEMENT * error + 1e-6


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
