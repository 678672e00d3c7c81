"""What counts towards a variant's standings. The store keeps it as JSON."""

from msgspec import Struct, field


class Disqualification(Struct, frozen=True):
    bot: str
    variant: str
    reason: str
    by_the_clock: bool = False


class Plan(Struct, frozen=True):
    """Which tables count towards a variant's standings. A disqualification replaces it."""

    variant: str
    bots: tuple[str, ...] = field(name="entrants")
    table_ids: tuple[str, ...]
    possible_tables: int
    """How many a full round robin has. More than are listed means that a sample is played."""
    matches: int
    disqualified: tuple[Disqualification, ...] = ()
    complete: bool = False
    final_deals: dict[str, int] = {}
    """By table id: how many deals a final adds. In a sample, it may bring tables of its own."""
