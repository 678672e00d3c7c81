"""The log of who on the staff changed what. It keeps facts, and `log.html` words them."""

from datetime import datetime

import msgspec

from arena.web.models import Account, Assignment, Entrant, StaffAct


def note(
    by: Account | None,
    action: str,
    assignment: Assignment | None = None,
    about: Account | Entrant | None = None,
    **facts: object,
) -> None:
    """`by` is None for a command on the server. An entrant's name belongs in `about` alone, where deletion finds it."""
    if isinstance(about, Account) and about.is_staff:
        facts["staff"], about = about.name, None
    StaffAct.objects.create(
        by=by.name if by else "",
        action=action,
        assignment=assignment.name if assignment else "",
        account=about if isinstance(about, Account) else None,
        entrant=about if isinstance(about, Entrant) else None,
        facts=msgspec.to_builtins(facts),
    )


def changes(before: dict[str, object], after: dict[str, object]) -> dict[str, object]:
    """By field, its old and its new value."""
    return {field: [before[field], value] for field, value in after.items() if value != before[field]}


def as_moment(fact: str) -> datetime:
    return datetime.fromisoformat(fact)
