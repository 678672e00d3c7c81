"""An intake in words: who is in, who is not and why, and which bots play alike."""

from collections import Counter
from collections.abc import Iterator, Sequence

from arena.coach.check import Check
from arena.coach.ledger import Receipt
from arena.coach.likeness import GAMES
from arena.layout import grid, paragraph
from arena.report.figures import TextTable
from arena.text import count

NOT_RUNNING = {"starting": "loading the bot", "building": "building the bot"}
"""By a fault's situation."""
_ALIKE = (
    f"The bots on one line gave the same answers throughout the same {GAMES} games of each variant. "
    "That is no proof of copying: simple bots often agree."
)


def check_reason(check: Check) -> str:
    step = next(step for step in check.steps if step.fault)
    assert step.fault
    where = NOT_RUNNING.get(step.fault.situation, step.title)
    return f"It fails the check in {where}: {step.fault.message}"


def intake_table(receipts: Sequence[Receipt]) -> TextTable:
    rows = [[r.name, r.id, r.bot, _status(r), r.reason, ", ".join(r.plays_like)] for r in receipts]
    return TextTable(["name", "id", "bot", "status", "reason", "plays like"], rows)


def render_intake(receipts: Sequence[Receipt], folder: str) -> str:
    parts = [grid(["bot", "id", "status"], [[r.bot, r.id, _status(r)] for r in receipts], names=0)]
    sections = {
        "Refused": [f"{r.bot}: {r.reason}" for r in receipts if r.status == "refused"],
        "Notes": [f"{r.bot}: {' '.join(notes)}" for r in receipts if (notes := list(_notes(r)))],
        "Play alike": sorted({", ".join(sorted([r.bot, *r.plays_like])) for r in receipts if r.plays_like}),
    }
    for title, lines in sections.items():
        if lines:
            parts.append("\n".join([f"== {title} ==", *(paragraph(line, "  ") for line in lines)]))
    parts += [paragraph(_ALIKE)] if sections["Play alike"] else []
    numbers = Counter(receipt.status for receipt in receipts)
    totals = f"{numbers['accepted']} accepted, {numbers['refused']} refused, {numbers['missing']} missing"
    return "\n\n".join([*parts, paragraph(f"{count(len(receipts), 'entrant')}: {totals}. The bots are in {folder}.")])


def _status(receipt: Receipt) -> str:
    return ", ".join(filter(None, [receipt.status, receipt.change, "late" * receipt.late]))


def _notes(receipt: Receipt) -> Iterator[str]:
    if receipt.on_roster is False:
        yield "Not on the roster."
    if receipt.code and receipt.status != "accepted":
        yield "Its earlier version stays entered."
    yield from receipt.notes
