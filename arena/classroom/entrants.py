"""Whom a grading is of: the people of one assignment, each with a blank row and the bot that plays for them."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from arena.classroom.assessment import Grade
from arena.classroom.ledger import Receipt
from arena.classroom.people import LASTING, Person, match, merged, plain_key, words
from arena.classroom.roll import class_list
from arena.coach.check import CheckResult
from arena.errors import UsageError, suggest
from arena.language import tr, tr_kept
from arena.league.config.file import LeagueFile
from arena.runner.bot import Bot
from arena.runner.snapshot import code_hash, enter_bot


@dataclass(frozen=True, slots=True, kw_only=True)
class Entrants:
    assignment: str | None = None
    rows: list[Grade]
    """One for each person."""
    receipts: Sequence[Receipt] = ()
    """In the order of the rows, if they came through `intake`."""
    pages: dict[str, Grade]
    """By bot: the row that its feedback is for."""
    bots: list[Bot]
    checks: dict[str, CheckResult]
    """The intake's: of the very bot that will play, or of a hand-in that it refused."""

    def only(self, wanted: str) -> "Entrants":
        """One person, or all who share one bot."""
        places = _places_of(wanted, self.receipts)
        name = self.rows[places[0]].bot
        return replace(
            self,
            rows=[self.rows[place] for place in places],
            receipts=[self.receipts[place] for place in places],
            pages={name: self.pages[name]},
            bots=[bot for bot in self.bots if bot.name == name],
        )


def find_entrants(
    file: LeagueFile, assignment: str | None, roster: Sequence[Person] | None, baselines: Collection[str]
) -> Entrants:
    """Those whom `intake` brought to the league's folders, the roster's others, and the league's other bots."""
    bots = [bot for bot in file.league.bots if bot.name not in baselines]
    folders = sorted({*(path.parent for path in file.entries.paths), *file.entries.empty_classes})
    listed = class_list(folders, assignment, roster, others=[bot.name for bot in bots], taken=baselines)
    if not listed.is_current:
        bots = [enter_bot(path, name) for name, path in sorted(listed.kept.items()) if name not in baselines]
    codes = {bot.name: code_hash(bot) for bot in bots}
    rows = [_blank_row(each, codes.get(each.bot), is_baseline=each.bot in baselines) for each in listed.rows]
    if not rows:
        raise UsageError(tr("There is no one to grade: every bot of the league is a baseline."))
    trials = listed.trials
    tried = {bot.name for bot in bots if bot.name in trials and trials[bot.name].fingerprint == bot.fingerprint}
    tried |= {row.bot for row in rows if row.status == "refused"}
    return Entrants(
        assignment=listed.assignment,
        rows=list(map(_with_doubts, rows, listed.rows)),
        receipts=listed.rows,
        pages=one_for_each_bot(rows),
        bots=bots,
        checks={name: trial.check for name, trial in trials.items() if name in tried and trial.check},
    )


def one_for_each_bot(rows: Sequence[Grade]) -> dict[str, Grade]:
    """A group has one page, which says nothing of any one member."""
    members = Counter(row.bot for row in rows)
    nameless = {"id": "", "email": "", "person": None}
    return {row.bot: structs.replace(row, name=row.group, **nameless) if members[row.bot] > 1 else row for row in rows}


def joined(sheet: Sequence[Person], roster: Sequence[Person]) -> list[Person]:
    """The people of both. A roster may have what a platform's sheet lacks, such as the groups."""
    matching = match(roster, sheet)
    people = list(sheet)
    for line, place in matching.pairs.items():
        people[place] = merged(roster[line], sheet[place])
    return people + [each for line, each in enumerate(roster) if line not in matching.pairs | matching.doubts]


def _blank_row(receipt: Receipt, code: str | None, *, is_baseline: bool) -> Grade:
    """A bot that is not the one that was last accepted has been entered by hand since, and is graded like any."""
    row = Grade(
        name=receipt.name,
        bot=receipt.bot,
        id=receipt.id,
        email=receipt.email,
        group=receipt.group,
        person=receipt.person,
        late=receipt.late,
        code=code,
    )
    if receipt.status != "accepted" and code in (None, receipt.code):
        row.status, row.reason = receipt.status, receipt.reason
        if code:
            row.reason = tr_kept("The results are those of an earlier version. {reason}", reason=receipt.reason)
    elif code is None:
        row.status = "not graded"
        row.reason = (
            tr_kept("It is a baseline.")
            if is_baseline
            else tr_kept("It was accepted, but the league does not list it.")
        )
    return row


def _with_doubts(row: Grade, receipt: Receipt) -> Grade:
    """Whose a hand-in may be is for the teacher. It names other people, so it goes on no page."""
    if receipt.on_roster is False or receipt.status == "missing":
        return structs.replace(row, reason=" ".join([row.reason, *receipt.notes]).strip())
    return row


def _places_of(wanted: str, receipts: Sequence[Receipt]) -> list[int]:
    """A name comes before a bot's, which the first of two namesakes may have."""
    key, name = plain_key(wanted.strip()), sorted(words(wanted))
    tests: list[Callable[[Receipt], bool]] = [
        lambda row: key in {plain_key(each) for kind in LASTING for each in (row.id, *row.person.every(kind)) if each},
        lambda row: row.bot == wanted != row.name,
        lambda row: bool(name) and sorted(words(row.name)) == name,
        lambda row: key in (plain_key(row.bot), plain_key(row.group or row.bot)),
    ]
    for fits in tests:
        places = [place for place, row in enumerate(receipts) if fits(row)]
        if len({receipts[place].bot for place in places}) > 1:
            rows = [receipts[place] for place in places]
            choices = "; ".join(tr("{person}, with the bot {bot}", person=r.person.label, bot=r.bot) for r in rows)
            raise UsageError(
                tr(
                    "--only {name!r} fits several: {choices}. Give an email, an id or a bot's name.",
                    name=wanted,
                    choices=choices,
                )
            )
        if places:
            return places
    names = list(dict.fromkeys(row.name or row.bot for row in receipts))
    raise UsageError(
        tr("--only: the class has no person, group or bot {name!r}. {hint}", name=wanted, hint=suggest(wanted, names))
    )
