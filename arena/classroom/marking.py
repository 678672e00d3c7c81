"""Plays a class for its marks: the baselines once, and each bot until its own mark is sure.

Play goes in passes. What a bot plays in the next follows from its own games and the baselines' on the same deals,
and from no other entrant's. So it gets the same figures alone as in any class.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

import msgspec
from msgspec import structs

from arena.classroom.assessment import Assessment, GradeTerms, Meeting, Pairing, pairing_of
from arena.classroom.marks import TOLERANCE, Placing, VariantMark, deals_wanted
from arena.errors import ArenaError, UsageError
from arena.game.rules.arrays import Floats
from arena.language import retell, tr, tr_later
from arena.league.common_cards import common_specs
from arena.league.config.choice import conditions_of
from arena.league.job import Job, as_they_end
from arena.league.match import MatchRecord
from arena.league.model import Variant
from arena.league.ranking.statistics import Comparison
from arena.league.schedule.disqualification import Judge
from arena.league.workers.executors import Workers
from arena.league.workers.inline import InlineWorkers
from arena.runner.bot import Bot
from arena.runner.snapshot import code_hash

_FIRST_DEALS = 400
_MOST_DEALS_FOR_ORDER = 6400
"""To place a bot between two baselines takes some 40 times the deals that tell them apart."""
_BETTER = {
    "chips": tr_later("{low} does better than {high}, by {lead:g} chips a game."),
    "points": tr_later("{low} does better than {high}, by {lead:g} points a game."),
    "wins": tr_later("{low} does better than {high}, by {lead:g} wins a game."),
}
Deals = Mapping[str, int]
"""By variant."""


@dataclass(slots=True)
class _Trial:
    """One bot's games against the top baseline so far."""

    bot: Bot
    meetings: dict[str, Meeting]
    """By variant."""
    found: Assessment = field(default_factory=Assessment)

    @classmethod
    def of(cls, bot: Bot, terms: GradeTerms) -> "_Trial":
        top, conditions = terms.baselines[-1], conditions_of(terms.league)
        return cls(bot, {v.name: Meeting(v, top.name, Judge(v.name, conditions), conditions) for v in terms.variants})

    def lacks(self, wanted: Deals) -> bool:
        return any(not self.meetings[name].ended and self.meetings[name].deals < n for name, n in wanted.items())


def _play_on(trial: _Trial, wanted: Deals, terms: GradeTerms, processes_at_once: int) -> _Trial:
    """In a worker. One variant after another, so that none of the bot's processes lives through two waves."""
    workers, top = InlineWorkers(processes_at_once), terms.baselines[-1]
    for name, deals in wanted.items():
        for _ in trial.meetings[name].play(trial.bot, top, deals, terms, workers, trial.found, may_stop_early=False):
            pass
    return trial


class Marker:
    """Call `check_order`, and then `mark`."""

    def __init__(self, job: Job, workers: Workers, terms: GradeTerms) -> None:
        self._job = job
        self._workers = workers
        self._terms = terms
        # Under another name, since the top baseline meets itself.
        self._scale = [_Trial.of(structs.replace(bot, name=f"{bot.name} *"), terms) for bot in terms.baselines]
        self._first = {variant.name: self._in_whole_matches(variant, _FIRST_DEALS) for variant in terms.variants}
        self._passes = 0

    def check_order(self) -> None:
        """Play the baselines until each is surely ahead of the one with the next lower mark, in every variant."""
        while True:
            self._play(tr("Measuring the baselines"), [], self._first)
            if not (unsure := [variant for variant in self._terms.variants if not self._is_in_order(variant)]):
                return
            self._first |= {each.name: self._in_whole_matches(each, 2 * self._first[each.name]) for each in unsure}

    def mark(self, bots: Sequence[Bot]) -> Iterator[tuple[Bot, Assessment]]:
        """Bots of the same bytes are played once, unless they have faults: a traceback names the bot's own file."""
        alike = defaultdict(list)
        for bot in bots:
            alike[_all_but_its_name(bot)].append(bot)
        twins = {first.name: others for first, *others in alike.values()}
        playing = [self._fresh(bot) for bot in bots if bot.name in twins]
        while playing:
            self._passes += 1
            reach = {name: max(wanted.get(name, 0) for _, wanted in playing) for name in self._first}
            trials, playing = self._play(tr("Marking, pass {number}", number=self._passes), playing, reach), []
            for trial in trials:
                if trial.lacks(wanted := self._wanted(trial)):
                    playing.append((trial, wanted))
                    continue
                found = self._assessment(trial)
                yield trial.bot, found
                for twin in twins.get(trial.bot.name, ()):
                    if found.fault_counts or any(meeting.ended for meeting in trial.meetings.values()):
                        playing.append(self._fresh(twin))
                    else:
                        yield twin, self._as_played_by(twin, found)

    def _fresh(self, bot: Bot) -> tuple[_Trial, Deals]:
        return _Trial.of(bot, self._terms), self._first

    def _play(self, task: str, playing: Sequence[tuple[_Trial, Deals]], reach: Deals) -> list[_Trial]:
        """The baselines go on beside the bots, up to `reach`."""
        all_trials = [*((trial, reach) for trial in self._scale), *playing]
        play = partial(_play_on, terms=self._terms, processes_at_once=self._workers.processes_at_once)
        calls = {n: partial(play, trial, wanted) for n, (trial, wanted) in enumerate(all_trials) if trial.lacks(wanted)}
        played = dict(as_they_end(self._job, task, self._workers, calls))
        trials = [played.get(number, trial) for number, (trial, _) in enumerate(all_trials)]
        self._scale, trials = trials[: len(self._scale)], trials[len(self._scale) :]
        for baseline, trial in zip(self._terms.baselines, self._scale, strict=True):
            trial.found = Assessment()
            for ended in (meeting.ended for meeting in trial.meetings.values() if meeting.ended):
                name = baseline.name if ended.verdict == "disqualified" else ended.baseline
                raise ArenaError(
                    tr(
                        "{bot} cannot be a baseline. It was disqualified from {variant}: {reason}",
                        bot=name,
                        variant=ended.variant,
                        reason=retell(ended.reason),
                    )
                )
        return trials

    def _leads(self, variant: Variant, deals: int) -> list[Floats]:
        """The baselines', on the first deals."""
        return [trial.meetings[variant.name].leads[:deals] for trial in self._scale]

    def _is_in_order(self, variant: Variant) -> bool:
        """False while more deals may yet show it."""
        deals, is_sure = self._first[variant.name], True
        for (lower, its), (higher, theirs) in pairwise(
            zip(self._terms.marks, self._leads(variant, deals), strict=True)
        ):
            gap = _compared(variant, theirs - its)
            may_go_on = deals < min(self._terms.max_deals, _MOST_DEALS_FOR_ORDER) and (theirs != its).any()
            if gap.verdict != "a" and not (gap.verdict == "undecided" and may_go_on):
                raise UsageError(_out_of_order(variant, lower, higher, gap, self._terms))
            is_sure &= gap.verdict == "a"
        return is_sure

    def _placing(self, meeting: Meeting) -> Placing:
        return Placing(meeting.variant, self._terms.marks, self._leads(meeting.variant, meeting.deals), meeting.leads)

    def _allowed_doubt(self) -> float:
        """Of the sum over the variants."""
        return TOLERANCE * max(self._terms.marks.values()) * len(self._terms.variants)

    def _wanted(self, trial: _Trial) -> Deals:
        meetings = [meeting for meeting in trial.meetings.values() if not meeting.ended]
        deals = deals_wanted(list(map(self._placing, meetings)), self._allowed_doubt())
        return {m.variant.name: self._in_whole_matches(m.variant, n) for m, n in zip(meetings, deals, strict=True)}

    def _in_whole_matches(self, variant: Variant, deals: int) -> int:
        length = self._terms.match_length(variant)
        return min(math.ceil(deals / length) * length, self._terms.max_deals)

    def _assessment(self, trial: _Trial) -> Assessment:
        found, doubts = trial.found, []
        for meeting in trial.meetings.values():
            variant = meeting.variant
            if meeting.ended:
                found.pairings += [structs.replace(meeting.ended, baseline=name) for name in self._terms.marks]
                found.marks.append(_mark_after(meeting.ended))
                continue
            for name, leads in zip(self._terms.marks, self._leads(variant, meeting.deals), strict=True):
                found.pairings.append(pairing_of(variant, name, _compared(variant, meeting.leads - leads)))
            placing = self._placing(meeting)
            found.marks.append(placing.result())
            doubts.append(placing.doubt)
        if (doubt := math.hypot(*doubts)) > self._allowed_doubt():
            self._job.notice(
                tr(
                    "After --max-deals ({deals:,}), another seed could still move the mark of {bot} by {doubt:.2g}.",
                    deals=self._terms.max_deals,
                    bot=trial.bot.name,
                    doubt=doubt / len(self._terms.variants),
                )
            )
        return found

    def _as_played_by(self, twin: Bot, found: Assessment) -> Assessment:
        """Just what it would have got by playing, down to its games' ids."""
        terms, variants = self._terms, {variant.name: variant for variant in self._terms.variants}

        def renamed(match: MatchRecord) -> MatchRecord:
            deals, seats = range(match.first_deal, match.first_deal + match.deals), list(match.seats)
            specs = list(common_specs(terms.league, variants[match.variant], twin, terms.baselines[-1], deals))
            seats[match.rotation] = structs.replace(seats[match.rotation], bot=twin.name)
            return structs.replace(match, key=specs[match.rotation].key, table_id=specs[0].table_id, seats=seats)

        games = [replace(kept, match=renamed(kept.match)) for kept in found.games]
        return Assessment(
            pairings=found.pairings, marks=found.marks, games=games, matches=list(map(renamed, found.matches))
        )


def _all_but_its_name(bot: Bot) -> bytes:
    parts = [code_hash(bot), bool(bot.file), bot.command, bot.params, bot.transport, bot.build, bot.refusal]
    return msgspec.json.encode(parts)


def _compared(variant: Variant, gaps: Floats) -> Comparison:
    comparison = Comparison(variant, variant.default_margin)
    comparison.add(gaps)
    return comparison


def _mark_after(ended: Pairing) -> VariantMark:
    if ended.verdict == "void":
        return VariantMark(variant=ended.variant, unit=ended.unit, place="void")
    return VariantMark(variant=ended.variant, unit=ended.unit, place="disqualified", mark=0.0, low=0.0, high=0.0)


def _out_of_order(variant: Variant, lower: str, higher: str, gap: Comparison, terms: GradeTerms) -> str:
    start = tr("The baselines are not in the order of their marks in {variant}.", variant=variant.name)
    pair = {"low": f"{lower}={terms.marks[lower]:g}", "high": f"{higher}={terms.marks[higher]:g}"}
    if gap.verdict == "b":
        finding = tr(_BETTER[variant.unit], **pair, lead=-round(gap.lead, 3))
        advice = tr("Swap their marks, or leave one out.")
    elif gap.verdict == "undecided" and gap.lead and gap.deals == terms.max_deals:
        finding = tr("{deals:,} deals could not tell {low} from {high}.", **pair, deals=gap.deals)
        advice = tr("Raise --max-deals, or leave one out.")
    else:
        finding = tr("{low} and {high} play about equally well, over {deals:,} deals.", **pair, deals=gap.deals)
        advice = tr("Leave one out.")
    return f"{start} {finding} {advice}"
