"""The league that an assignment plays: the file's house bots and variants, with the entrants' bots."""

from contextlib import AbstractContextManager
from pathlib import Path

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from msgspec import structs

from arena.errors import ArenaError
from arena.language import tr
from arena.league import trust
from arena.league.job import Job, Listener, check_hidden, new_job
from arena.league.model import League
from arena.league.trust import TrustBots
from arena.runner import sandbox
from arena.runner.bot import Bot
from arena.runner.snapshot import sha256
from arena.web.accounts.people import name_key
from arena.web.contest import queue
from arena.web.contest.runs import contest_league
from arena.web.denial import Denial
from arena.web.models import Assignment, Contest, Entrant, Entry, LeagueCopy, VersionFiles, house_league

_BASELINES = ("random", "threshold", "nash")


def read_league_files(config: Path, trust_bots: TrustBots = False) -> list[str]:
    """As the site starts, with `config` as its own file. Returns what kept any other from being read again."""
    troubles = []
    Contest.objects.update(config=str(config.absolute()))
    assignments = list(Assignment.objects.all())
    for assignment in assignments:
        if assignments[1:] and assignment.is_over:  # By now its file may have been rewritten for a later week.
            queue.ladder_changed(assignment)
            continue
        try:
            read_league_file(assignment, trust_bots)
        except ArenaError as error:
            if not assignment.config:
                raise
            troubles.append(
                tr(
                    "{assignment} keeps its league as it was last read. {error}",
                    assignment=assignment.name,
                    error=error,
                )
            )
    return troubles


def read_league_file(assignment: Assignment, trust_bots: TrustBots = False) -> None:
    """A file with a mistake in it changes nothing."""
    config = assignment.config_path
    league = _admitted(contest_league(config, assignment.seed), config, Contest.objects.get(), trust_bots)
    with transaction.atomic():
        if clash := Entrant.objects.filter(key__in=[name_key(bot.name) for bot in league.bots]).first():
            raise Denial(
                tr(
                    "{config} has a bot named {name!r}, and an entrant has that name too. Give the bot another name.",
                    config=config,
                    name=clash.name,
                )
            )
        packed = msgspec.msgpack.encode(league)
        LeagueCopy.objects.update_or_create(
            assignment=assignment, defaults={"digest": sha256(packed), "packed": packed}
        )
        Contest.objects.filter(title="").update(title=league.name)
        Assignment.objects.filter(pk=assignment.pk, name="").update(name=league.name)
        queue.ladder_changed(assignment)


def _admitted(league: League, config: Path, contest: Contest, trust_bots: TrustBots) -> League:
    """The site's jobs have no one to ask, so whether the file's own bots may run is settled here."""
    check_hidden(league, config)
    if league.sandbox == "auto" and not contest.trusts_uploads and (strangers := trust.strangers(league.bots)):
        if lack := sandbox.check("auto"):
            trust.get_consent(strangers, lack, trust_bots)
        elif trust_bots is not True:  # A cluster's worker may still lack it.
            league = structs.replace(league, sandbox="required")
    return structs.replace(league, bots=tuple(map(trust.placeless, league.bots)))


def usual_baselines(assignment: Assignment) -> list[Bot]:
    """A weak, a fair and a strong house bot, where the league has the shipped ones; or else its first."""
    house = {bot.name: bot for bot in house_league(assignment).bots}
    return [house[name] for name in _BASELINES if name in house] or list(house.values())[: len(_BASELINES)]


def league_with(assignment: Assignment, bots: list[Bot]) -> League:
    """With these entrants' bots too. Unless the organiser trusts them, they play in the full sandbox or not at all."""
    league = house_league(assignment)
    mode = "required" if bots and not Contest.objects.get().trusts_uploads else league.sandbox
    return structs.replace(league, bots=tuple(sorted([*league.bots, *bots], key=lambda bot: bot.name)), sandbox=mode)


def site_job(listener: Listener | None = None) -> AbstractContextManager[Job]:
    """For a league from `league_with`, which requires the sandbox unless the organiser has trusted all its bots."""
    return new_job(listener, trust_bots=True)


def playing_entries(assignment: Assignment) -> QuerySet[Entry]:
    playing = assignment.entries.filter(playing__isnull=False).exclude(entrant__in=assignment.withdrawn_entrants())
    return playing.select_related("entrant", "playing").defer("playing__steps", "playing__warnings")


def playing_bots(entries: list[Entry]) -> list[Bot]:
    return [bot_of(entry.playing_id) for entry in entries if entry.playing_id]


def bot_of(version_id: int) -> Bot:
    """Under its entrant's name of today."""
    packed, name = VersionFiles.objects.values_list("bot", "version__entrant__name").get(pk=version_id)
    return structs.replace(msgspec.msgpack.decode(packed or b"", type=Bot), name=name)


def missing_sandbox(contest: Contest, assignment: Assignment) -> str:
    """A sentence on why uploads are refused, or nothing."""
    if contest.trusts_uploads:
        return ""
    if house_league(assignment).sandbox == "off":
        return tr("The league file turns the sandbox off.")
    try:
        sandbox.check("required")
    except ArenaError:
        return tr("This machine lacks the full sandbox.")
    return ""
