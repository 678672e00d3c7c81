"""What the site keeps. Its database is a stored format: change it by adding a migration."""

import secrets
from collections import defaultdict
from datetime import datetime
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import ClassVar, NamedTuple, cast

import msgspec
from babel import Locale
from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import connection, models
from django.utils import timezone
from django.utils.functional import lazy

from arena import language
from arena.classroom.people import Person
from arena.game.rules.options import make_rules
from arena.league.config.file import new_seed
from arena.league.model import League, RankBy, Variant
from arena.league.report.wording import DELETED as DELETED
from arena.web.folder import RUNS

LONGEST_NAME = 80
MOST_UPLOAD_MB = 100
tr, trc = lazy(language.tr, str), lazy(language.trc, str)
"""For labels, which are made once and read in every language."""


def new_code() -> str:
    """To read off a projector: 50 bits, and no two characters that look alike."""
    return "-".join("".join(secrets.choice("ABCDEFGHJKLMNPQRSTUVWXYZ23456789") for _ in range(5)) for _ in range(2))


def _between(least: int, most: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


@cache
def _own_name(code: str) -> str:
    name = Locale.parse(code).display_name or code
    return name[0].upper() + name[1:]


class Contest(models.Model):
    """The only row: what the organiser has set, and how the site was started."""

    class Audience(models.TextChoices):
        ORGANISERS = "organisers", tr("Organisers only")
        MEMBERS = "members", tr("Everyone with an account")
        ANYONE = "anyone", tr("Anyone, without logging in")

    title = models.CharField(max_length=100, blank=True)
    time_zone = models.CharField(max_length=64, default="UTC")
    audience = models.CharField(max_length=16, choices=Audience, default=Audience.MEMBERS)
    uploads_a_day = models.PositiveIntegerField(default=50, validators=_between(0, 10_000))
    practices_a_day = models.PositiveIntegerField(default=30, validators=_between(0, 10_000))
    upload_mb = models.PositiveIntegerField(default=20, validators=_between(1, MOST_UPLOAD_MB))
    team_size = models.PositiveIntegerField(default=3, validators=_between(1, 20))
    join_code = models.CharField(max_length=16, blank=True)
    guest_code = models.CharField(max_length=16, blank=True)
    class_at_table = models.BooleanField(default=False)

    config = models.TextField(blank=True)
    url = models.TextField(default="http://127.0.0.1:8000")
    trusts_uploads = models.BooleanField(default=False)

    @property
    def languages(self) -> dict[str, str]:
        """Those that it offers, each under the name that it gives itself."""
        return {code: _own_name(code) for code in language.languages()}

    def shows_ladder_to(self, account: "Account | None") -> bool:
        if account is None:
            return self.audience == self.Audience.ANYONE
        return account.is_staff or self.audience != self.Audience.ORGANISERS


class Assignment(models.Model):
    """A league with its own deadline, ladder and closing runs. A single contest is a site with just one."""

    name = models.CharField(max_length=100, blank=True)
    config = models.TextField(blank=True)
    """Its league file, within the league folder. Empty for the one that the site is started with."""
    deadline = models.DateTimeField(null=True, blank=True)
    weight = models.PositiveIntegerField(default=1, validators=_between(0, 1000))
    """In the table over all assignments."""
    frozen_at = models.DateTimeField(null=True, blank=True)
    seed = models.TextField(default=new_seed)
    """The ladder's, where the league file has none."""
    revision = models.PositiveIntegerField(default=0)
    """Goes up with everything that may change the ladder."""

    class Meta:
        ordering = ("id",)

    @property
    def address(self) -> str:
        """What its pages' addresses start with, where a site has several."""
        return f"/a/{self.pk}/"

    @property
    def config_path(self) -> Path:
        site: Path = settings.SITE_FOLDER
        return site.parent / self.config if self.config else Path(Contest.objects.get().config)

    def deadline_for(self, entrant: "Entrant | None") -> datetime | None:
        """An extension never shortens it."""
        if self.deadline and entrant:
            longer = self.entries.filter(entrant=entrant, extended_to__gt=self.deadline)
            return longer.values_list("extended_to", flat=True).first() or self.deadline
        return self.deadline

    def is_over_for(self, entrant: "Entrant | None") -> bool:
        deadline = self.deadline_for(entrant)
        return deadline is not None and timezone.now() > deadline

    @property
    def is_over(self) -> bool:
        return self.is_over_for(None)

    def withdrawn_entrants(self) -> set[int]:
        """By id. A group is withdrawn too once all its members are."""
        teams = set(Entrant.objects.filter(is_withdrawn=True).values_list("pk", flat=True))
        if not teams:  # As nearly always, and every practice page asks.
            return teams
        people = withdrawn_people()
        for team in Entrant.objects.filter(memberships__in=self.memberships.filter(account__in=people)).distinct():
            if not team.members_in(self).exclude(pk__in=people).exists():
                teams.add(team.pk)
        return teams


class LeagueCopy(models.Model):
    """A league file as last read, house bots included, so that a file in mid-edit breaks nothing."""

    assignment = models.OneToOneField(Assignment, on_delete=models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    packed = models.BinaryField()


def house_league(assignment: Assignment) -> League:
    """Its league, with the house bots alone."""
    return _unpacked(LeagueCopy.objects.values_list("digest", flat=True).get(assignment=assignment))


def house_names() -> set[str]:
    """Of the house bots of all assignments."""
    return {
        bot.name for digest in LeagueCopy.objects.values_list("digest", flat=True) for bot in _unpacked(digest).bots
    }


@lru_cache(maxsize=64)
def _unpacked(digest: str) -> League:
    return msgspec.msgpack.decode(LeagueCopy.objects.filter(digest=digest)[0].packed, type=League)


class Entrant(models.Model):
    """A person or a team. Its bot plays under its name."""

    name = models.CharField(max_length=LONGEST_NAME)
    key = models.TextField(unique=True)
    """The name, less differences of case and of Unicode form."""
    team_code = models.CharField(max_length=16, unique=True, default=new_code)
    is_withdrawn = models.BooleanField(default=False)

    class Meta:
        ordering = ("key",)

    def members_in(self, assignment: Assignment) -> "models.QuerySet[Account]":
        apart = Membership.objects.filter(assignment=assignment)
        usual = models.Q(entrant=self) & ~models.Q(pk__in=apart.values("account"))
        return Account.objects.filter(usual | models.Q(pk__in=apart.filter(entrant=self).values("account")))

    def versions_in(self, assignment: Assignment) -> "models.QuerySet[Version]":
        return self.versions.filter(assignment=assignment)

    def playing_in(self, assignment: Assignment) -> "Version | None":
        return Version.objects.filter(plays_in__entrant=self, plays_in__assignment=assignment).first()


def withdrawn_people() -> dict[int, Entrant]:
    """To withdraw an entrant that is one person's alone withdraws them from every group. By their account's id."""
    withdrawn, people = Entrant.objects.filter(is_withdrawn=True), defaultdict[int, set[int]](set)
    for pk, *accounts in withdrawn.values_list("pk", "members", "memberships__account", "former_members"):
        people[pk].update(filter(None, accounts))
    return {min(people[each.pk]): each for each in withdrawn if len(people[each.pk]) == 1} if people else {}


class Account(AbstractBaseUser):
    """One person. The staff have no entrant."""

    name = models.CharField(max_length=LONGEST_NAME)
    key = models.TextField(unique=True)
    listed_as = models.JSONField(default=dict)
    """The `Person` that rosters have made of them, if any."""
    is_assistant = models.BooleanField(default=False)
    entrant = models.ForeignKey(Entrant, null=True, on_delete=models.CASCADE, related_name="members")
    former_entrants = models.ManyToManyField(Entrant, related_name="former_members")
    """Those that they have left. Stored runs may still hold their bots."""
    token_hash = models.CharField(max_length=64, null=True, unique=True)
    language = models.CharField(max_length=8, default="", blank=True)
    """Their choice, if they have made one. The site then speaks it whatever their browser asks for."""

    objects = BaseUserManager()
    USERNAME_FIELD = "key"

    class Meta:
        ordering = ("key",)

    @property
    def person(self) -> Person:
        return msgspec.convert({"name": self.name} | self.listed_as, Person)

    @property
    def roster_id(self) -> str:
        """The one key of theirs that pages show."""
        person = self.person
        return person.id or person.user_id or person.login or person.email

    @property
    def is_staff(self) -> bool:
        return self.entrant_id is None

    @property
    def is_organiser(self) -> bool:
        return self.is_staff and not self.is_assistant

    def entrant_in(self, assignment: Assignment) -> Entrant | None:
        apart = (each.entrant for each in self.memberships.all() if each.assignment_id == assignment.pk)
        return self.entrant and next(apart, self.entrant)


class Membership(models.Model):
    """In this assignment, someone plays for another entrant than usual: alone, say, or in a platform's group."""

    assignment = models.ForeignKey(Assignment, on_delete=models.CASCADE, related_name="memberships")
    account = models.ForeignKey(Account, on_delete=models.CASCADE, related_name="memberships")
    entrant = models.ForeignKey(Entrant, on_delete=models.CASCADE, related_name="memberships")

    class Meta:
        constraints = (models.UniqueConstraint(fields=("assignment", "account"), name="one_team_in_an_assignment"),)


class Entry(models.Model):
    """An entrant's part in an assignment. There is none until it has something to hold."""

    assignment = models.ForeignKey(Assignment, on_delete=models.CASCADE, related_name="entries")
    entrant = models.ForeignKey(Entrant, on_delete=models.CASCADE, related_name="entries")
    playing = models.ForeignKey("Version", null=True, on_delete=models.SET_NULL, related_name="plays_in")
    extended_to = models.DateTimeField(null=True)
    reply_to = models.TextField(blank=True)
    """The name under which a platform takes feedback on the hand-in that was imported from it."""

    class Meta:
        ordering = ("entrant__key",)
        constraints = (models.UniqueConstraint(fields=("assignment", "entrant"), name="one_entry_in_an_assignment"),)


class Version(models.Model):
    """One upload."""

    class State(models.TextChoices):
        WAITING = "waiting"
        ACCEPTED = "accepted"
        REFUSED = "refused"

    assignment = models.ForeignKey(Assignment, on_delete=models.CASCADE, related_name="versions")
    entrant = models.ForeignKey(Entrant, on_delete=models.CASCADE, related_name="versions")
    sent_by = models.ForeignKey(Account, null=True, on_delete=models.SET_NULL, related_name="+")
    digest = models.CharField(max_length=64, blank=True)
    """A hash of the upload."""
    is_imported = models.BooleanField(default=False)
    is_late = models.BooleanField(default=False)
    """Whether it came in a platform's download, and whether that called it late."""
    number = models.PositiveIntegerField()
    file_name = models.TextField()
    size = models.PositiveIntegerField()
    created = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=16, choices=State, default=State.WAITING)
    reason = models.TextField(blank=True)
    """Why it could not even be checked."""
    steps = models.JSONField(default=list)
    warnings = models.JSONField(default=list)
    has_feedback = models.BooleanField(default=False)
    is_passed_over = models.BooleanField(default=False)
    """Another version was chosen while this one waited for its check, so to pass does not make it play."""
    is_from_chart = models.BooleanField(default=False)
    """It is just as a chart made it, so another entrant's may well be the same."""

    class Meta:
        ordering = ("-number",)
        constraints = (
            models.UniqueConstraint(fields=("assignment", "entrant", "number"), name="one_version_of_a_number"),
        )


class VersionFiles(models.Model):
    """Apart from the version, so that no list loads them."""

    version = models.OneToOneField(Version, primary_key=True, on_delete=models.CASCADE, related_name="files")
    upload = models.BinaryField()
    bot = models.BinaryField(null=True)
    """The accepted `Bot`, with its snapshot, as MessagePack. `bot_of` gives it its name."""
    feedback = models.TextField(blank=True)


class _WithoutResults(models.Manager["SiteRun"]):
    def get_queryset(self) -> models.QuerySet["SiteRun"]:
        return super().get_queryset().defer("board", "reviews")


class SiteRun(models.Model):
    """A stored run that the site plays, and shows once it is finished."""

    class Kind(models.TextChoices):
        LADDER = "ladder"
        PRACTICE = "practice"
        CLOSING = "closing"

    assignment = models.ForeignKey(Assignment, on_delete=models.CASCADE, related_name="runs")
    kind = models.CharField(max_length=16, choices=Kind)
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)
    entrants = models.JSONField(default=dict)
    """By a bot's name, its entrant's id. The other bots are the house's."""

    digest = models.CharField(max_length=64, blank=True)
    revision = models.PositiveIntegerField(default=0)
    """Of a ladder: a hash of its league, and the assignment's revision that it shows."""

    version = models.ForeignKey(Version, null=True, on_delete=models.CASCADE, related_name="practices")
    rival = models.TextField(blank=True)
    rival_version = models.ForeignKey(Version, null=True, on_delete=models.CASCADE, related_name="+")
    variant = models.TextField(blank=True)
    """Of a practice: who plays whom, at what."""

    baselines = models.JSONField(default=list)
    marks = models.JSONField(default=dict)
    is_published = models.BooleanField(default=False)
    """Of a closing run: what it grades against, the mark that each of those stands for, and whether entrants see it."""

    board = models.TextField(blank=True)
    """The JSON of a `StoredBoard`, with every fault's text. `objects` defers it."""
    reviews = models.TextField(blank=True)
    """Of a practice: the JSON of the entrant's `Review` of each game that is shown, by its id. Also deferred."""

    objects: ClassVar[_WithoutResults] = _WithoutResults()

    class Meta:
        ordering = ("-id",)

    @property
    def folder(self) -> Path:
        site: Path = settings.SITE_FOLDER
        return site / RUNS / str(self.pk)

    @property
    def slug(self) -> str:
        """A ladder keeps its address as it is replaced."""
        return "ladder" if self.kind == self.Kind.LADDER else f"run-{self.pk}"


class Placing(models.Model):
    """An entrant's overall place on the ladder, each time that it changed."""

    assignment = models.ForeignKey(Assignment, on_delete=models.CASCADE, related_name="placings")
    entrant = models.ForeignKey(Entrant, on_delete=models.CASCADE, related_name="placings")
    at = models.DateTimeField(default=timezone.now)
    version = models.PositiveIntegerField()
    rank = models.PositiveIntegerField()
    best = models.PositiveIntegerField()
    worst = models.PositiveIntegerField()
    bots = models.PositiveIntegerField()

    class Meta:
        ordering = ("-id",)


class Cup(models.Model):
    """A knockout show among the best bots of a ladder or a closing run. It goes if one of its entrants does."""

    run = models.OneToOneField(SiteRun, on_delete=models.CASCADE, related_name="cup")
    variant = models.TextField()
    size = models.PositiveIntegerField()
    games = models.PositiveIntegerField()
    created = models.DateTimeField(default=timezone.now)
    entrants = models.ManyToManyField(Entrant, related_name="cups")
    page = models.TextField(blank=True)
    """The JSON of a `CupShow`, or from an earlier release the page. Empty until it has been played."""


class QueuedJob(models.Model):
    class Kind(models.TextChoices):
        CHECK = "check", trc("job", "Check")
        FEEDBACK = "feedback", trc("job", "Feedback")
        LADDER = "ladder", trc("job", "Ladder")
        PRACTICE = "practice", trc("job", "Practice")
        CLOSING = "closing", trc("job", "Closing run")
        CUP = "cup", trc("job", "Cup")

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    assignment = models.ForeignKey(Assignment, on_delete=models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=16, choices=Kind)
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED, db_index=True)
    entrant = models.ForeignKey(Entrant, null=True, on_delete=models.CASCADE, related_name="jobs")
    version = models.ForeignKey(Version, null=True, on_delete=models.CASCADE, related_name="jobs")
    run = models.ForeignKey(SiteRun, null=True, on_delete=models.SET_NULL, related_name="jobs")
    cup = models.ForeignKey(Cup, null=True, on_delete=models.CASCADE, related_name="jobs")
    created = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)
    starts = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    share = models.FloatField(default=0)
    error = models.TextField(blank=True)
    """For the staff alone: it may name a path of the server, or quote a bot."""

    class Meta:
        ordering = ("id",)

    @property
    def is_open(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)


class Mark(models.Model):
    """What a closing run gave one person."""

    run = models.ForeignKey(SiteRun, on_delete=models.CASCADE, related_name="given")
    account = models.ForeignKey(Account, on_delete=models.CASCADE, related_name="marks")
    page = models.TextField()
    """The file name of their feedback, among the run's grades."""
    status = models.CharField(max_length=16)
    value = models.FloatField(null=True)
    is_excused = models.BooleanField(default=False)


class StaffAct(models.Model):
    """A line of the log of who on the staff changed what. It names people by reference, so a deleted one is gone."""

    at = models.DateTimeField(default=timezone.now)
    by = models.CharField(max_length=LONGEST_NAME, blank=True)
    """Empty for a command on the server."""
    action = models.CharField(max_length=32)
    assignment = models.CharField(max_length=100, blank=True)
    entrant = models.ForeignKey(Entrant, null=True, on_delete=models.SET_NULL, related_name="staff_acts")
    account = models.ForeignKey(Account, null=True, on_delete=models.SET_NULL, related_name="staff_acts")
    facts = models.JSONField(default=dict)

    class Meta:
        ordering = ("-id",)


class Forgotten(models.Model):
    """A keyed hash of one of a deleted person's ids, so that the next roster does not bring them back."""

    digest = models.CharField(max_length=64, primary_key=True)


class TableGame(models.Model):
    """A person's game against bots. On one's own machine it has neither an account nor a guest."""

    key = models.CharField(max_length=20, primary_key=True)
    assignment = models.ForeignKey(Assignment, on_delete=models.CASCADE, related_name="+")
    account = models.ForeignKey(Account, null=True, on_delete=models.CASCADE, related_name="+")
    guest = models.CharField(max_length=32, blank=True, db_index=True)
    rules = models.JSONField()
    rank_by = models.CharField(max_length=8)
    seed = models.TextField()
    answers = models.JSONField(default=list)
    """Of all seats, in order. With the seed, they give all the rest."""
    saved = models.PositiveIntegerField(default=0)
    """How many answers there are."""
    round = models.PositiveIntegerField(default=1)
    is_over = models.BooleanField(default=False)
    played = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ("-played",)

    @cached_property
    def variant(self) -> Variant:
        return Variant("", make_rules(**self.rules), rank_by=cast(RankBy, self.rank_by))

    @cached_property
    def seats(self) -> list["SeatedRival"]:
        """In SQL, as is all that a move reads and writes: the ORM would take longer than the move."""
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT house, version_id, entrant_id, coalesce(name, nullif(house, ''), %s) FROM web_tablerival "
                "LEFT JOIN web_version ON web_version.id = version_id "
                "LEFT JOIN web_entrant ON web_entrant.id = entrant_id WHERE game_id = %s ORDER BY seat",
                [DELETED, self.key],
            )
            return [SeatedRival(*row) for row in cursor.fetchall()]

    @classmethod
    def find(cls, key: str) -> "TableGame | None":
        return next(iter(cls.objects.raw("SELECT * FROM web_tablegame WHERE key = %s", [key])), None)


class SeatedRival(NamedTuple):
    """A `TableRival` as it is today."""

    house: str
    version: int | None
    entrant: int | None
    name: str


class TableRival(models.Model):
    """A house bot by its name, or an entrant's by reference. So once that is deleted, nothing of it is left here."""

    game = models.ForeignKey(TableGame, on_delete=models.CASCADE, related_name="rivals")
    seat = models.PositiveIntegerField()
    house = models.TextField(blank=True)
    version = models.ForeignKey(Version, null=True, on_delete=models.SET_NULL, related_name="+")

    class Meta:
        ordering = ("seat",)
