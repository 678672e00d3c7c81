"""`analyze`: a bot's value and its costliest mistakes, by asking it about every situation and by real matches.

Asking is exact, but tells only of one round. So where a variant or a bot is more than that round over and over, the
mistakes come from games, in `trials`.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import structs

from arena.coach.analyze.in_play import Played, play_for_lead
from arena.coach.analyze.interview import Advance, Interview, is_worth_keeping
from arena.coach.analyze.judges import BankJudge, PointsJudge
from arena.coach.analyze.mistake import Mistake
from arena.coach.analyze.plans import plan_of
from arena.coach.analyze.result import LEAST_COST, AnalysisResult, Figures, HeldFixed, Rival
from arena.coach.analyze.strategy import Answers, Dependence, find_dependence, varies_in_a_game
from arena.coach.analyze.trials import Sparring, mean_and_error, tried_mistakes
from arena.coach.judge.choice import judge_of
from arena.coach.judge.judge import Judge
from arena.coach.judge.wins import WinsJudge
from arena.coach.review import unit_of
from arena.coach.solve import first_variant
from arena.game.solver.wins import Plan, can_solve, chances
from arena.league.config.bots import AnyBot, find_any_bot
from arena.league.config.choice import RuleChanges, VariantChoice, choose, conditions_of
from arena.league.config.document import Config
from arena.league.config.file import LeagueFile
from arena.league.job import Listener, argument, new_job
from arena.league.model import Variant
from arena.league.ranking.statistics import critical
from arena.runner.bot import Bot, Conditions, Fault, SeatRecord
from arena.values import read_whole

_SEED = "analyze"
"""The same unless another is given, so that an analysis can be repeated."""
_TRIES, _QUICK_TRIES = 5, 3
_RESAMPLED_REPLIES = 3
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
    seed: str | int | None = None,
    progress: Listener | None = None,
) -> AnalysisResult:
    """Judge a bot against best play or a rival: by asking about every situation of a round, or in games.

    Args:
        bot: A Python file, a folder, a bot's name or entry, or a `play` function or `Bot` class of your own.
        against: A rival, given in the same way. The result then has the bot's lead, and the best reply to the rival.
        config: A league file, or a dict shaped like one, for its variants and limits.
        variant: The name of a variant, or a dict shaped like one. By default, the first.
        rule: Options to change in the variant, as a dict or as `KEY=VALUE` texts.
        samples: How many more answers to take, in each role, from a bot that randomises. Where games are judged,
            they have a quarter as many rounds.
        mistakes: How many to keep, the costliest first. By default, all.
        seed: For the cards of any games. By default they are the same every time.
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
        cards = _SEED if seed is None else str(seed)
        result = analysis_of(found, chosen, conditions_of(league), samples, job.advance, rival, _TRIES, cards)
        result.mistakes = result.mistakes[:kept]
        return result


def analysis_of(
    bot: Bot,
    variant: Variant,
    conditions: Conditions,
    samples: int,
    progress: Advance | None = None,
    against: Bot | None = None,
    tries: int = _QUICK_TRIES,
    seed: str = _SEED,
) -> AnalysisResult:
    """`samples` is as for `analyze`. Where games are judged, so many `tries` are made at mending a mistake."""
    return _Analysis(bot, against, variant, conditions, samples, tries, seed, progress).result()


@dataclass
class _Analysis:
    bot: Bot
    rival: Bot | None
    variant: Variant
    conditions: Conditions
    samples: int
    tries: int
    seed: str
    progress: Advance | None

    def __post_init__(self) -> None:
        variant, rules = self.variant, self.variant.rules
        self._found = AnalysisResult(
            bot=self.bot.name,
            variant=variant.name,
            rules=rules.options(),
            rank_by=variant.rank_by,
            unit=unit_of(rules, variant.rank_by),
            against=None if self.rival is None else Rival(bot=self.rival.name),
        )
        self._played: Played | None = None
        self._judge: Judge | None = None
        """One that knows the rival, if asking has given that."""
        self._has_mistakes = False

    def result(self) -> AnalysisResult:
        variant, rules = self.variant, self.variant.rules
        if self.rival is not None:
            self._played = play_for_lead(self.bot, self.rival, variant, self.conditions, self.seed, self.progress)
            self._note(self._played.records)
        is_one_round_solved = variant.rank_by == "score" and (rules.seats == 2 or not rules.facts.has_bank)
        if is_one_round_solved or (self.rival is not None and can_solve(rules)):
            self._ask()
        if self._played is not None and self._found.lead is self._found.lead_in_wins is None:
            self._measured(
                "lead_in_wins" if variant.rank_by == "wins" else "lead", self._played.lead, self._played.error
            )
            self._found.lead_deals = self._played.deals
            if variant.rank_by == "wins" and rules.seats == 2:
                self._measured("win_chance", (1 + self._played.lead) / 2, self._played.error / 2)
        if not self._has_mistakes:
            self._play()
        return self._found

    def _ask(self) -> None:
        """Adds those of the solver's figures that hold for these bots."""
        rules, subjects = self.variant.rules, _subjects(self._found)
        judge = BankJudge(rules) if rules.facts.has_bank else PointsJudge(rules)
        with ExitStack() as stack:
            interviews = [
                stack.enter_context(Interview(each, self.variant.rank_by, self.conditions, self.seed, self.progress))
                for each in filter(None, (self.bot, self.rival))
            ]
            answers = judge.learn(interviews, self.samples)
            found = list(map(partial(_dependence, judge), interviews, answers))
            for subject, its, dependence in zip(subjects, answers, found, strict=True):
                subject.randomises = its.randomises
                subject.depends_on = list(dict.fromkeys(dependence.of_either + subject.depends_on))
            if self.variant.rank_by == "wins":
                self._by_wins(judge, interviews, answers, found)
            for subject, interview in zip(subjects, interviews, strict=True):
                _add_faults(subject, interview.record.decisions, interview.record.faults, interview.first_faults)
        if self.variant.rank_by == "score":
            self._by_score(judge, answers)

    def _by_score(self, judge: PointsJudge | BankJudge, answers: Sequence[Answers]) -> None:
        rules, found, played = self.variant.rules, self._found, self._played
        varies = [varies_in_a_game(each.depends_on) for each in _subjects(found)]
        is_one_round = not rules.facts.has_bank or rules.bank_passes in ("each_round", "never")
        if isinstance(judge, BankJudge) and found.against and is_one_round and not varies[1]:
            self._judge = Judge(rules, "score", judge.play_of(answers[1]))
        if found.against and any("memory" in each.depends_on for each in _subjects(found)):
            return  # One can adapt to the other, so no single round shows how they play.
        judged = _judged(found, judge, answers)
        if played is not None and judged.against is not None:
            if not judge.lead_holds(answers) or any(varies):
                judged.lead = None
            elif _disagree(judged.lead, judged.errors.lead if judged.errors else None, played):
                return
            if varies[1]:
                judged.best_lead = None
                judged.errors = judged.errors and structs.replace(judged.errors, best_lead=None)
            judged.against.best_reply = judge.best_reply(answers[1])
        # In the points game, a rival changes nothing in a seat's own average.
        self._found, self._has_mistakes = judged, is_one_round and not any(varies[: 1 + rules.facts.has_bank])

    def _by_wins(
        self,
        judge: PointsJudge | BankJudge,
        interviews: Sequence[Interview],
        answers: Sequence[Answers],
        found: Sequence[Dependence],
    ) -> None:
        def plan(side: int, its: Answers) -> Plan | None:
            """None unless the bot's whole game can be asked for."""
            of_bets = set(found[side].of_bets) - {"seats"}
            if varies_in_a_game(found[side].of_draws) or of_bets - {"round", "scores"} or (of_bets and its.bets_vary):
                return None
            return plan_of(judge.context, judge.roles, its, interviews[side] if of_bets else None)

        rules, result = self.variant.rules, self._found
        assert self._played is not None and result.against is not None
        if "memory" in result.against.depends_on or (rival := plan(1, answers[1])) is None:
            return
        reply = chances(rules, rival)
        if not any(each.randomises for each in answers) and (mine := plan(0, answers[0])) is not None:
            share = chances(rules, rival, mine).start
            if not _disagree(2 * share - 1, 0, self._played):
                result.win_chance, result.lead_in_wins = share, 2 * share - 1
            elif not varies_in_a_game(result.depends_on):
                return  # It may be the rival that plays otherwise than it answers.
        result.best_win_chance, result.against.has_best_reply = reply.start, True
        if answers[1].randomises:
            rng = np.random.default_rng(0)
            others = [plan(1, answers[1].resampled(rng)) or rival for _ in range(_RESAMPLED_REPLIES)]
            squares = [(chances(rules, other).start - reply.start) ** 2 for other in others]
            self._measured("best_win_chance", reply.start, critical(len(others)) * float(np.sqrt(np.mean(squares))))
        self._judge = WinsJudge(rules, judge_of(rules, "wins").play, reply)

    def _play(self) -> None:
        """Adds the mistakes that games show, and those chances of winning that are still missing."""
        variant, found, usual = self.variant, self._found, judge_of(self.variant.rules, self.variant.rank_by)
        sparring = Sparring(
            variant=variant, conditions=self.conditions, play=usual.play, bot=self.bot, rival=self.rival, seed=self.seed
        )
        has_learner = any("memory" in each.depends_on for each in _subjects(found))
        was_seated = self._played is not None or found.randomises is not None
        sparring = sparring.sized(
            self.samples, has_learner=has_learner or (not was_seated and sparring.hears_results())
        )
        outcome = sparring.played()
        self._note(outcome.records)
        found.games = outcome.results.size
        if variant.rank_by == "wins" and found.win_chance is None:
            self._measured("win_chance", *mean_and_error(outcome.results))
        if isinstance(usual, WinsJudge) and self.rival is None:
            found.best_win_chance = 0.5
        elif isinstance(usual, WinsJudge) and found.best_win_chance is None:
            self._measured("best_win_chance", *mean_and_error(replace(sparring, bot=None).played().results))
        mistakes = tried_mistakes(
            sparring, self._judge or usual, outcome, tries=self.tries, samples=self.samples, progress=self.progress
        )
        found.mistakes = sorted(mistakes, key=lambda mistake: -mistake.cost)
        for mistake in found.mistakes if variant.rank_by == "score" else ():
            mistake.cost_per_100_rounds = 100 * self._per_round(mistake)

    def _per_round(self, mistake: Mistake) -> float:
        """Of its role, in points or in best play's average bet."""
        rules = self.variant.rules
        if not rules.facts.has_bank:
            return mistake.cost / rules.rounds
        rounds = rules.rounds / rules.seats * (1 if mistake.role == "bank" else rules.seats - 1)
        return mistake.cost / rounds / (self._found.best_bet or rules.min_bet)

    def _note(self, records: Sequence[Sequence[SeatRecord]]) -> None:
        for subject, its in zip(_subjects(self._found), records, strict=False):
            for record in its:
                _add_faults(subject, record.decisions, record.faults, record.first_faults)
            if any(record.round_overs for record in its) and "memory" not in subject.depends_on:
                subject.depends_on.append("memory")

    def _measured(self, name: str, figure: float, error: float) -> None:
        setattr(self._found, name, figure)
        self._found.errors = structs.replace(self._found.errors or Figures(), **{name: error})


def _dependence(judge: PointsJudge | BankJudge, interview: Interview, answers: Answers) -> Dependence:
    return find_dependence(interview, judge.context, judge.roles, answers)


def _subjects(analysis: AnalysisResult) -> list[AnalysisResult | Rival]:
    return [analysis] if analysis.against is None else [analysis, analysis.against]


def _add_faults(subject: AnalysisResult | Rival, decisions: int, faults: int, examples: Sequence[Fault]) -> None:
    subject.decisions += decisions
    subject.faults += faults
    for fault in examples:
        if is_worth_keeping(fault, subject.first_faults):
            subject.first_faults.append(structs.replace(fault, game=None))
            subject.first_fault = subject.first_fault or f"{fault.message} ({fault.situation})"


def _judged(analysis: AnalysisResult, judge: PointsJudge | BankJudge, answers: Sequence[Answers]) -> AnalysisResult:
    """A copy, with the solver's figures and mistakes."""
    context, figures = judge.context, judge.figures(*answers)
    bet = round(figures.mean_bet) if figures.mean_bet and len(context.bets) == 1 else None
    mistakes = sorted(judge.mistakes(*answers), key=lambda mistake: (mistake.cost <= 0, -mistake.cost_per_game))
    lost = (figures.loss_per_game or 0) + (figures.bank_loss_per_game or 0)
    not_by_mistakes = max(0.0, lost - sum(mistake.cost_per_game for mistake in mistakes))
    return structs.replace(
        analysis,
        **structs.asdict(figures),
        errors=_errors(judge, answers, figures) if any(each.randomises for each in answers) else None,
        mistakes=[*filter(_is_beyond_chance, mistakes)] if any(each.randomises for each in answers) else mistakes,
        fault_cost_per_game=not_by_mistakes if analysis.faults else 0.0,
        held_fixed=HeldFixed(context.rules.seats, context.round, context.rules.starting_score, bet),
        situations=sum(len(role.decisions) for role in judge.roles),
    )


def _is_beyond_chance(mistake: Mistake) -> bool:
    """Best play mixes moves that are all but equal, so a bot that does so seems to lose a trace at each."""
    return mistake.cost >= LEAST_COST + mistake.error


def _disagree(lead: float | None, error: float | None, played: Played) -> bool:
    """If so, a bot plays otherwise in a match than when it is asked, in a way that no question has shown."""
    assert lead is not None
    return abs(lead - played.lead) > _DISAGREEMENT * (played.error + (error or 0)) + 1e-6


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
