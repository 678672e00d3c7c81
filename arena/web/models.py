"""What the site keeps. Its database is a stored format: change it by adding a migration."""

import secrets
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

import msgspec
from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from arena.league.config.file import new_seed
from arena.league.model import League
from arena.web.folder import RUNS

LONGEST_NAME = 80
MOST_UPLOAD_MB = 100


def new_code() -> str:
    """To read off a projector: 50 bits, and no two characters that look alike."""
    return "-".join("".join(secrets.choice("ABCDEFGHJKLMNPQRSTUVWXYZ23456789") for _ in range(5)) for _ in range(2))


def _between(least: int, most: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class Contest(models.Model):
    """The only row: what the organiser has set, and how the site was started."""

    class Audience(models.TextChoices):
        ORGANISERS = "organisers", "Organisers only"
        MEMBERS = "members", "Everyone with an account"
        ANYONE = "anyone", "Anyone, without logging in"

    title = models.CharField(max_length=100, blank=True)
    deadline = models.DateTimeField(null=True, blank=True)
    time_zone = models.CharField(max_length=64, default="UTC")
    audience = models.CharField(max_length=16, choices=Audience, default=Audience.MEMBERS)
    uploads_a_day = models.PositiveIntegerField(default=50, validators=_between(0, 10_000))
    practices_a_day = models.PositiveIntegerField(default=30, validators=_between(0, 10_000))
    upload_mb = models.PositiveIntegerField(default=20, validators=_between(1, MOST_UPLOAD_MB))
    team_size = models.PositiveIntegerField(default=3, validators=_between(1, 20))
    join_code = models.CharField(max_length=16, blank=True)
    frozen_at = models.DateTimeField(null=True, blank=True)

    seed = models.TextField(default=new_seed)
    """The ladder's, where the league file has none."""
    revision = models.PositiveIntegerField(default=0)
    """Goes up with everything that may change the ladder."""
    config = models.TextField(blank=True)
    url = models.TextField(default="http://127.0.0.1:8000")
    trusts_uploads = models.BooleanField(default=False)

    @property
    def is_over(self) -> bool:
        return self.deadline is not None and timezone.now() > self.deadline

    def shows_ladder_to(self, account: "Account | None") -> bool:
        if account is None:
            return self.audience == self.Audience.ANYONE
        return account.is_organiser or self.audience != self.Audience.ORGANISERS


class LeagueCopy(models.Model):
    """The league file as last read, house bots included, so that a file in mid-edit breaks nothing."""

    digest = models.CharField(max_length=64)
    packed = models.BinaryField()


def house_league() -> League:
    """The contest's league, with the house bots alone."""
    return _unpacked(LeagueCopy.objects.values_list("digest", flat=True).get())


@lru_cache(maxsize=1)
def _unpacked(digest: str) -> League:
    return msgspec.msgpack.decode(LeagueCopy.objects.get().packed, type=League)


class Entrant(models.Model):
    """A person or a team. Its bot plays under its name."""

    name = models.CharField(max_length=LONGEST_NAME)
    key = models.TextField(unique=True)
    """The name, less differences of case and of Unicode form."""
    team_code = models.CharField(max_length=16, unique=True, default=new_code)
    is_withdrawn = models.BooleanField(default=False)
    playing = models.ForeignKey("Version", null=True, on_delete=models.SET_NULL, related_name="+")

    class Meta:
        ordering = ("key",)


class Account(AbstractBaseUser):
    """An organiser's has no entrant."""

    name = models.CharField(max_length=LONGEST_NAME)
    key = models.TextField(unique=True)
    roster_id = models.TextField(blank=True)
    entrant = models.ForeignKey(Entrant, null=True, on_delete=models.CASCADE, related_name="members")
    token_hash = models.CharField(max_length=64, null=True, unique=True)

    objects = BaseUserManager()
    USERNAME_FIELD = "key"

    class Meta:
        ordering = ("key",)

    @property
    def is_organiser(self) -> bool:
        return self.entrant_id is None


class Version(models.Model):
    """One upload."""

    class State(models.TextChoices):
        WAITING = "waiting"
        ACCEPTED = "accepted"
        REFUSED = "refused"

    entrant = models.ForeignKey(Entrant, on_delete=models.CASCADE, related_name="versions")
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

    class Meta:
        ordering = ("-number",)
        constraints = (models.UniqueConstraint(fields=("entrant", "number"), name="one_version_of_a_number"),)


class VersionFiles(models.Model):
    """Apart from the version, so that no list loads them."""

    version = models.OneToOneField(Version, primary_key=True, on_delete=models.CASCADE, related_name="files")
    upload = models.BinaryField()
    bot = models.BinaryField(null=True)
    """The accepted `Bot`, with its snapshot, as MessagePack."""
    feedback = models.TextField(blank=True)


class _WithoutResults(models.Manager["SiteRun"]):
    def get_queryset(self) -> models.QuerySet["SiteRun"]:
        return super().get_queryset().defer("board")


class SiteRun(models.Model):
    """A stored run that the site plays, and shows once it is finished."""

    class Kind(models.TextChoices):
        LADDER = "ladder"
        PRACTICE = "practice"
        CLOSING = "closing"

    kind = models.CharField(max_length=16, choices=Kind)
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)
    entrants = models.JSONField(default=dict)
    """By a bot's name, its entrant's id. The other bots are the house's."""

    digest = models.CharField(max_length=64, blank=True)
    revision = models.PositiveIntegerField(default=0)
    """Of a ladder: a hash of its league, and the contest's revision that it shows."""

    version = models.ForeignKey(Version, null=True, on_delete=models.CASCADE, related_name="practices")
    rival = models.TextField(blank=True)
    rival_version = models.ForeignKey(Version, null=True, on_delete=models.CASCADE, related_name="+")
    variant = models.TextField(blank=True)
    """Of a practice: who plays whom, at what."""

    baselines = models.JSONField(default=list)
    is_published = models.BooleanField(default=False)
    """Of a closing run: what it grades against, and whether entrants see it."""

    board = models.TextField(blank=True)
    """The JSON of a `StoredBoard`, with every fault's text. `objects` defers it."""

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

    entrant = models.ForeignKey(Entrant, on_delete=models.CASCADE, related_name="placings")
    at = models.DateTimeField(default=timezone.now)
    version = models.PositiveIntegerField()
    rank = models.PositiveIntegerField()
    best = models.PositiveIntegerField()
    worst = models.PositiveIntegerField()
    bots = models.PositiveIntegerField()

    class Meta:
        ordering = ("-id",)


class QueuedJob(models.Model):
    class Kind(models.TextChoices):
        CHECK = "check", "Check"
        FEEDBACK = "feedback", "Feedback"
        LADDER = "ladder", "Ladder"
        PRACTICE = "practice", "Practice"
        CLOSING = "closing", "Closing run"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    kind = models.CharField(max_length=16, choices=Kind)
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED, db_index=True)
    entrant = models.ForeignKey(Entrant, null=True, on_delete=models.CASCADE, related_name="jobs")
    version = models.ForeignKey(Version, null=True, on_delete=models.CASCADE, related_name="jobs")
    run = models.ForeignKey(SiteRun, null=True, on_delete=models.SET_NULL, related_name="jobs")
    created = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)
    starts = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    share = models.FloatField(default=0)
    error = models.TextField(blank=True)
    """For organisers alone: it may name a path of the server, or quote a bot."""

    class Meta:
        ordering = ("id",)

    @property
    def is_open(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)
