"""A bot's check in words: a heading, some lines for each step, and an ending."""

import textwrap

from arena.coach.check import Check, CheckedStep
from arena.layout import paragraph
from arena.report.wording import describe_rules
from arena.rules.options import make_rules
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
    not_running = {"starting": "loading the bot", "building": "building the bot"}.get(step.fault.situation)
    details = [fault_text(step.fault), *([] if not_running else failure_context(step))]
    details += [f"What to change: {step.advice}"] if step.advice else []
    heading = f"  FAILED  {not_running or title}"
    return "\n".join([heading, textwrap.indent("\n".join(details), "    ")])


def failure_context(step: CheckedStep) -> list[str]:
    """The rules under which the bot failed, and how to meet that situation again."""
    rules = [f"The rules: {describe_rules(make_rules(**step.rules))}"] if step.rules else []
    return rules + ([f"To test it: view = {printable(step.call)}"] if step.call else [])


def check_ending(check: Check) -> str:
    """The warnings, and whether the bot passes."""
    warnings = [paragraph(f"Warning: {warning}", "  ") for warning in check.warnings]
    return "\n".join([*warnings, f"{printable(check.bot)} {'passes' if check.passed else 'fails the check'}."])


def render_check(check: Check) -> str:
    return "\n".join([check_heading(check.bot), *map(step_text, check.steps), check_ending(check)])
