"""The contest becomes the first assignment of a course.

Its deadline, freeze and seed move to that assignment, and each entrant's choice of version to an entry in it.
A roster's id becomes one key of a person.
"""

import hashlib
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import migrations, models
from django.db.migrations.operations.base import Operation
from django.utils import timezone

from arena.league.config.file import new_seed

_FIRST = 1
_MOVED = ("deadline", "frozen_at", "seed", "revision")


def make_first_assignment(apps: Any, _: object) -> None:
    if contest := apps.get_model("web", "Contest").objects.first():
        moved = {field: getattr(contest, field) for field in _MOVED}
        apps.get_model("web", "Assignment").objects.create(pk=_FIRST, name=contest.title, **moved)


def fill_it(apps: Any, _: object) -> None:
    entries, versions, files = (apps.get_model("web", name).objects for name in ("Entry", "Version", "VersionFiles"))
    for entrant in apps.get_model("web", "Entrant").objects.exclude(playing=None):
        entries.create(assignment_id=_FIRST, entrant=entrant, playing_id=entrant.playing_id)
    for pk in list(files.values_list("pk", flat=True)):
        upload = files.values_list("upload", flat=True).get(pk=pk)
        versions.filter(pk=pk).update(digest=hashlib.sha256(upload).hexdigest())
    for account in apps.get_model("web", "Account").objects.exclude(roster_id=""):
        name = account.name.removesuffix(f" ({account.roster_id})")  # A namesake's.
        account.listed_as = {"name": name, "email" if "@" in account.roster_id else "id": account.roster_id}
        account.save()


def _id() -> tuple[str, Any]:
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def _owner(model: str, related_name: str, **options: Any) -> Any:
    return models.ForeignKey(f"web.{model}", models.CASCADE, related_name=related_name, **options)


def _link(model: str, related_name: str = "+") -> Any:
    return models.ForeignKey(f"web.{model}", models.SET_NULL, null=True, related_name=related_name)


def _in_the_first(model: str, related_name: str) -> Operation:
    field = _owner("assignment", related_name, default=_FIRST)
    return migrations.AddField(model, "assignment", field, preserve_default=False)


def _unique(model: str, name: str, *fields: str) -> Operation:
    return migrations.AddConstraint(model, models.UniqueConstraint(fields=fields, name=name))


class Migration(migrations.Migration):
    dependencies = (("web", "0002_store_facts"),)
    operations = (
        migrations.CreateModel(
            "Assignment",
            [
                _id(),
                ("name", models.CharField(blank=True, max_length=100)),
                ("config", models.TextField(blank=True)),
                ("deadline", models.DateTimeField(blank=True, null=True)),
                (
                    "weight",
                    models.PositiveIntegerField(default=1, validators=[MinValueValidator(0), MaxValueValidator(1000)]),
                ),
                ("frozen_at", models.DateTimeField(blank=True, null=True)),
                ("seed", models.TextField(default=new_seed)),
                ("revision", models.PositiveIntegerField(default=0)),
            ],
            {"ordering": ("id",)},
        ),
        migrations.RunPython(make_first_assignment),
        *(migrations.RemoveField("contest", field) for field in _MOVED),
        migrations.AddField(
            "leaguecopy",
            "assignment",
            models.OneToOneField("web.assignment", models.CASCADE, related_name="+", default=_FIRST),
            preserve_default=False,
        ),
        _in_the_first("version", "versions"),
        _in_the_first("siterun", "runs"),
        _in_the_first("placing", "placings"),
        _in_the_first("queuedjob", "jobs"),
        migrations.RemoveConstraint("version", "one_version_of_a_number"),
        _unique("version", "one_version_of_a_number", "assignment", "entrant", "number"),
        migrations.AddField("version", "sent_by", _link("account")),
        migrations.AddField("version", "digest", models.CharField(blank=True, max_length=64)),
        migrations.AddField("siterun", "marks", models.JSONField(default=dict)),
        migrations.AddField("version", "is_imported", models.BooleanField(default=False)),
        migrations.AddField("version", "is_late", models.BooleanField(default=False)),
        migrations.AddField("account", "listed_as", models.JSONField(default=dict)),
        migrations.AddField(
            "account", "former_entrants", models.ManyToManyField("web.entrant", related_name="former_members")
        ),
        migrations.AddField("account", "is_assistant", models.BooleanField(default=False)),
        migrations.CreateModel(
            "Entry",
            [
                _id(),
                ("assignment", _owner("assignment", "entries")),
                ("entrant", _owner("entrant", "entries")),
                ("playing", _link("version", "plays_in")),
                ("extended_to", models.DateTimeField(null=True)),
                ("reply_to", models.TextField(blank=True)),
            ],
            {"ordering": ("entrant__key",)},
        ),
        _unique("entry", "one_entry_in_an_assignment", "assignment", "entrant"),
        migrations.RunPython(fill_it),
        migrations.RemoveField("entrant", "playing"),
        migrations.RemoveField("account", "roster_id"),
        migrations.CreateModel(
            "Membership",
            [
                _id(),
                ("assignment", _owner("assignment", "memberships")),
                ("account", _owner("account", "memberships")),
                ("entrant", _owner("entrant", "memberships")),
            ],
        ),
        _unique("membership", "one_team_in_an_assignment", "assignment", "account"),
        migrations.CreateModel(
            "Mark",
            [
                _id(),
                ("run", _owner("siterun", "given")),
                ("account", _owner("account", "marks")),
                ("page", models.TextField()),
                ("status", models.CharField(max_length=16)),
                ("value", models.FloatField(null=True)),
            ],
        ),
        migrations.CreateModel(
            "StaffAct",
            [
                _id(),
                ("at", models.DateTimeField(default=timezone.now)),
                ("by", models.CharField(blank=True, max_length=80)),
                ("action", models.CharField(max_length=32)),
                ("assignment", models.CharField(blank=True, max_length=100)),
                ("entrant", _link("entrant", "staff_acts")),
                ("account", _link("account", "staff_acts")),
                ("facts", models.JSONField(default=dict)),
            ],
            {"ordering": ("-id",)},
        ),
        migrations.CreateModel(
            "Forgotten", [("digest", models.CharField(max_length=64, primary_key=True, serialize=False))]
        ),
    )
