"""The site's forms. `macros.html` draws them."""

import base64
import zoneinfo
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from http import HTTPStatus
from typing import Any, cast

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils import timezone

from arena.errors import ArenaError
from arena.web.denial import Denial
from arena.web.models import LONGEST_NAME, MOST_UPLOAD_MB, Contest

MOST_SOURCE = 200_000
_MOST_TABLE_MB = 1


class SiteForm(forms.BaseForm):
    refused_with = HTTPStatus.BAD_REQUEST

    @property
    def status(self) -> int:
        return self.refused_with if self.is_bound and self.errors else HTTPStatus.OK

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A refusal inside the block is shown on the form, with all that was typed."""
        try:
            yield
        except ArenaError as error:
            self.add_error(None, str(error))
            self.refused_with = error.status if isinstance(error, Denial) else HTTPStatus.BAD_REQUEST


def _name(label: str = "Name", help_text: str = "") -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "username"})
    return forms.CharField(label=label, max_length=LONGEST_NAME, help_text=help_text, widget=widget)


def _password(label: str = "Password", *, is_new: bool) -> forms.CharField:
    return forms.CharField(
        label=label,
        max_length=200,
        strip=False,
        validators=[validate_password] if is_new else [],
        help_text="At least 8 characters." if is_new else "",
        widget=forms.PasswordInput({"autocomplete": "new-password" if is_new else "current-password"}),
    )


class LoginForm(SiteForm, forms.Form):
    name = _name()
    password = _password(is_new=False)


class WelcomeForm(SiteForm, forms.Form):
    password = _password("Choose a password", is_new=True)


class FirstForm(SiteForm, forms.Form):
    name = _name("Your name")
    password = _password("Choose a password", is_new=True)


class JoinForm(SiteForm, forms.Form):
    code = forms.CharField(label="Join code", max_length=40, help_text="The organiser has it.")
    name = _name("Your name", "Your bot plays under it, and you log in with it.")
    password = _password("Choose a password", is_new=True)


class PasswordForm(SiteForm, forms.Form):
    old = _password("Present password", is_new=False)
    new = _password("New password", is_new=True)


class TeamNameForm(SiteForm, forms.Form):
    team = forms.CharField(label="Team name", max_length=LONGEST_NAME, help_text="Your bot plays under it.")


class TeamCodeForm(SiteForm, forms.Form):
    code = forms.CharField(label="A teammate's code", max_length=40)


class UploadForm(SiteForm, forms.Form):
    file = forms.FileField(label="Your bot")


class EditorForm(SiteForm, forms.Form):
    source = forms.CharField(max_length=MOST_SOURCE, strip=False)


class PracticeForm(SiteForm, forms.Form):
    version = forms.IntegerField()
    rival = forms.CharField(strip=False)
    variant = forms.CharField(strip=False)


class InviteForm(SiteForm, forms.Form):
    name = forms.CharField(max_length=LONGEST_NAME)
    role = forms.ChoiceField(
        choices=[("entrant", "Entrant"), ("assistant", "Assistant"), ("organiser", "Organiser")],
        required=False,
        help_text="An assistant sees everything and may grant extensions, but changes nothing else.",
    )


class NameForm(SiteForm, forms.Form):
    name = forms.CharField(label="New name", max_length=LONGEST_NAME)


class _TableField(forms.FileField):
    """It gives the bytes of a CSV file."""

    def clean(self, data: Any, initial: Any = None) -> bytes | None:
        file = super().clean(data, initial)
        if file and file.size > _MOST_TABLE_MB * 2**20:
            raise forms.ValidationError(f"That is too large. A roster or a sheet may have {_MOST_TABLE_MB} MB.")
        return file.read() if file else None


class RosterForm(SiteForm, forms.Form):
    roster = _TableField(
        help_text="A CSV with names, ids or both, such as Moodle's worksheet or Canvas's gradebook. "
        "You see what would change first."
    )


class SheetForm(SiteForm, forms.Form):
    sheet = _TableField(help_text="Moodle's grading worksheet or Canvas's gradebook, as the platform exported it.")
    column = forms.CharField(required=False, help_text="Only for a Canvas gradebook with several assignments.")


class SentAgain(forms.Form):
    """A file that a page shows the effect of, and carries to the next step. So no list of people lies on the disk."""

    sent = forms.CharField(widget=forms.HiddenInput)
    column = forms.CharField(required=False, widget=forms.HiddenInput)

    @classmethod
    def holding(cls, data: bytes, column: str = "") -> "SentAgain":
        return cls(initial={"sent": base64.urlsafe_b64encode(data).decode(), "column": column})

    def file(self) -> bytes:
        with suppress(ValueError):
            if self.is_valid():
                return base64.urlsafe_b64decode(self.cleaned_data["sent"])
        raise Denial("The file did not come with that form. Go back, and choose it again.")


class DownloadForm(SiteForm, forms.Form):
    download = forms.FileField(help_text=f"The zip of all the hand-ins, of up to {MOST_UPLOAD_MB} MB.")
    roster = _TableField(
        label="Worksheet or list of groups",
        required=False,
        help_text="Optional. It tells namesakes apart, and says who is in which group.",
    )


class UploadForForm(SiteForm, forms.Form):
    file = forms.FileField(label="Their bot", help_text="It is taken after the deadline too, and uses no quota.")


def _moment(help_text: str, label: str = "Deadline") -> forms.DateTimeField:
    def check_year(moment: datetime) -> None:
        if not 2000 <= moment.year < 3000:
            raise forms.ValidationError("Check the year.")

    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, required=False, help_text=help_text, widget=widget, validators=[check_year])


class ExtensionForm(SiteForm, forms.Form):
    until = _moment("For this entrant alone. Leave it empty to take an extension back.", "Their deadline")


class AssignmentForm(SiteForm, forms.Form):
    name = forms.CharField(max_length=100)
    config = forms.ChoiceField(
        label="League file", required=False, help_text="To offer another, put it in the league folder's configs/."
    )
    deadline = _moment("By the server's clock. Leave it empty for none.")
    weight = forms.IntegerField(min_value=0, max_value=1000, help_text="In the tables over all assignments.")
    first = forms.CharField(label="Name of the present assignment", max_length=100, required=False)

    def offer(self, files: dict[str, str], *, with_first: bool) -> None:
        cast(forms.ChoiceField, self.fields["config"]).choices = list(files.items())
        if not with_first:
            del self.fields["first"]


@cache
def _zones() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})]


class SettingsForm(SiteForm, forms.ModelForm):  # type: ignore[type-arg]
    deadline = _moment("By the server's clock. Leave it empty for none.")
    time_zone = forms.ChoiceField(choices=_zones, help_text="Of the deadline, and of every time shown.")
    field_order = ("title", "audience", "deadline")

    class Meta:
        model = Contest
        fields = (
            *("title", "audience", "time_zone"),
            *("uploads_a_day", "practices_a_day", "upload_mb", "team_size", "class_at_table"),
        )
        labels = {  # noqa: RUF012
            "audience": "Who may see the ladder",
            "uploads_a_day": "Uploads in 24 hours",
            "practices_a_day": "Practice matches in 24 hours",
            "upload_mb": "Largest upload, in MB",
            "team_size": "Largest team",
            "class_at_table": "People may play against the class's bots",
        }
        help_texts = {  # noqa: RUF012
            "uploads_a_day": "Each upload draws new cards, so a low number keeps the ladder from being a lottery.",
            "team_size": "1 means no teams.",
            "class_at_table": "Guests too, who then see the entrants' names. Not while the ladder is frozen or hidden.",
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["title"].required = True

    def full_clean(self) -> None:
        """The deadline is meant in the zone that is sent with it."""
        zone = self.data.get("time_zone")
        with timezone.override(zone if (zone, zone) in _zones() else "UTC"):
            super().full_clean()
