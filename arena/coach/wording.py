"""What the coach's printed results have in common."""

from arena.language import tr_number
from arena.tables import paragraph


def section(title: str, *lines: str) -> str:
    return "\n".join([paragraph(f"== {title} =="), *lines])


def give_or_take(figure: str, error: float, *, digits: int) -> str:
    """An error that would be shown as zero is left out."""
    return f"{figure} ± " + tr_number(error, f",.{digits}f") if round(error, digits) else figure
