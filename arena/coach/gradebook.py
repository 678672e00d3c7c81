"""Who gets a row in the gradebook: the league's bots, everyone of the intake, and everyone on the roster."""

from collections.abc import Collection, Sequence

from arena.coach.grade import Grade
from arena.coach.ledger import Receipt
from arena.coach.roll import NAMESAKES, NOTHING
from arena.handins.people import new_bot_name, with_roster
from arena.handins.roster import Person
from arena.model.bot import Bot
from arena.model.code_hash import code_hash


def blank_grades(
    bots: Sequence[Bot], baselines: Collection[str], receipts: Sequence[Receipt], roster: Sequence[Person]
) -> list[Grade]:
    """`bots` are those that will play. The rows are in the order of the bots' names."""
    codes = {bot.name: code_hash(bot) for bot in bots}
    by_bot = {receipt.bot: receipt for receipt in receipts}
    grades = [_of_receipt(receipt, codes.get(name), name in baselines) for name, receipt in by_bot.items()]
    grades += [Grade(bot=name, code=code) for name, code in codes.items() if name not in by_bot]
    roll = with_roster([by_bot[g.bot].person if g.bot in by_bot else Person(g.bot) for g in grades], roster)
    for grade, listed in zip(grades, roll.listed, strict=True):
        if listed:
            grade.name, grade.id = listed.name or grade.name, listed.id or grade.id
    taken = {name.casefold() for name in (*baselines, *(grade.bot for grade in grades))}
    for person in roll.absent:
        name = new_bot_name(person, taken)
        taken.add(name.casefold())
        grades.append(Grade(name=person.name, id=person.id, bot=name, status="missing", reason=NOTHING))
    for grade in grades:
        if grade.name in roll.unsure:
            grade.reason = f"{grade.reason} {NAMESAKES}".strip()
    return sorted(grades, key=lambda grade: (grade.bot.casefold(), grade.bot))


def _of_receipt(receipt: Receipt, code: str | None, is_baseline: bool) -> Grade:
    """A bot that is not the one that was last accepted has been entered by hand since, and is graded like any."""
    grade = Grade(name=receipt.name, id=receipt.id, bot=receipt.bot, late=receipt.late, code=code)
    if receipt.status != "accepted" and code in (None, receipt.code):
        grade.status, grade.reason = receipt.status, receipt.reason
        if code:
            grade.reason = f"The results are those of an earlier version. {receipt.reason}"
    elif code is None:
        grade.status = "not graded"
        grade.reason = "It is a baseline." if is_baseline else "It was accepted, but the league does not list it."
    return grade
