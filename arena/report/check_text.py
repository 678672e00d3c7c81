"""A bot's check in words: a heading, some lines for each step, and an ending."""

import textwrap

from arena.coach.check import Check, CheckedStep
from arena.layout import paragraph
from arena.store.logs import fault_text
from arena.text import count, printable


def check_heading(bot: str) -> str:
    return f"Checking {printable(bot)}"


def step_text(step: CheckedStep) -> str:
    title = printable(step.title)
    if step.fault is None:
        return f"  ok      {title} ({count(step.decisions, 'decision')})"
    if step.is_repeat:
        return f"  FAILED  {title}, in the same way"
    details = [fault_text(step.fault)] + ([f"What to change: {step.advice}"] if step.advice else [])
    heading = f"  FAILED  {'loading the bot' if step.fault.situation == 'starting' else title}"
    return "\n".join([heading, textwrap.indent("\n".join(details), "    ")])


def check_ending(check: Check) -> str:
    """The warnings, and whether the bot passes."""
    warnings = [paragraph(f"Warning: {warning}", "  ") for warning in check.warnings]
    return "\n".join([*warnings, f"{printable(check.bot)} {'passes' if check.passed else 'fails the check'}."])


def render_check(check: Check) -> str:
    return "\n".join([check_heading(check.bot), *map(step_text, check.steps), check_ending(check)])
