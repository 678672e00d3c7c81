"""What a run says while it plays."""

from arena.model.league import League
from arena.schedule.size import league_size
from arena.text import count


def size_text(league: League, jobs: int) -> str:
    size = league_size(league)
    parts = [count(len(league.bots), "bot"), count(size.matches, "match", "matches"), count(size.rounds, "round")]
    text = f"{league.name}: {', '.join(parts)}, on {count(jobs, 'job')}"
    finals = " A final adds what it needs." * any(variant.final for variant in league.variants)
    if (seconds := size.seconds / jobs) < 120:
        return f"{text}.{finals}"
    time = f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"
    return f"{text}: roughly {time} with quick bots, and {size.megabytes:,} MB.{finals}"
