"""Tells which of a run's bots are those that come with arena."""

from arena.coach.house import house_paths
from arena.model.league import League
from arena.model.snapshot import default_name, take_snapshot


def house_bots(league: League) -> set[str]:
    """A house bot has the code of one, under its name or in its file. An entrant's renamed copy is the entrant's."""
    paths = {name: path for path in house_paths() for name in (path.name, default_name(path))}
    return {
        bot.name
        for bot in league.bots
        if (path := paths.get(bot.file) or paths.get(bot.name))
        and take_snapshot(path, bot.name, bot.params).fingerprint == bot.fingerprint
    }
