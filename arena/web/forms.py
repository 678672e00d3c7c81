"""The site's forms. `macros.html` draws them."""

import base64
import re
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
from django.utils.functional import lazy

from arena import language
from arena.errors import ArenaError
from arena.web.denial import Denial
from arena.web.models import LONGEST_NAME, MOST_UPLOAD_MB, Contest

MOST_SOURCE = 200_000
_MOST_TABLE_MB = 1
tr, trc = lazy(language.tr, str), lazy(language.trc, str)
"""A form's texts are made once, and read in every language."""
_ERRORS = {
    "required": tr("Fill this in."),
    "max_length": tr("That is too long. It may have %(limit_value)s characters."),
    "min_value": tr("That is too low. The least is %(limit_value)s."),
    "max_value": tr("That is too high. The most is %(limit_value)s."),
    "invalid_choice": tr("That is not a valid choice. Reload the page, and choose from the list."),
    "empty": tr("That file is empty."),
}
"""By Django's codes. Its own Spanish says «usted», and its Italian lacks some."""
_PASSWORD_ERRORS = {
    "password_too_short": tr("This password is too short."),
    "password_too_common": tr("This password is too common. Choose one that is harder to guess."),
}


class SiteForm(forms.BaseForm):
    refused_with = HTTPStatus.BAD_REQUEST

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for field in self.fields.values():
            field.error_messages |= _ERRORS
            if isinstance(field, forms.FileField):
                field.error_messages |= dict.fromkeys(("required", "invalid"), tr("Choose a file."))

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


class _WholeField(forms.IntegerField):
    """Django would read 1.000, which is a thousand in Spanish and Italian, as 1."""

    def to_python(self, value: Any) -> int | None:
        if value and not re.fullmatch(r"\s*[-+]?\d{1,15}\s*", str(value)):
            raise forms.ValidationError(tr("Write a whole number, with no point or comma."))
        return super().to_python(value)


def _name(label: str, help_text: str = "") -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "username"})
    return forms.CharField(label=label, max_length=LONGEST_NAME, help_text=help_text, widget=widget)


def _check_password(password: str) -> None:
    try:
        validate_password(password)
    except forms.ValidationError as error:
        raise forms.ValidationError([_PASSWORD_ERRORS[str(each.code)] for each in error.error_list]) from None


def _password(label: str, *, is_new: bool) -> forms.CharField:
    return forms.CharField(
        label=label,
        max_length=200,
        strip=False,
        validators=[_check_password] if is_new else [],
        help_text=tr("At least 8 characters.") if is_new else "",
        widget=forms.PasswordInput({"autocomplete": "new-password" if is_new else "current-password"}),
    )


class LoginForm(SiteForm, forms.Form):
    name = _name(tr("Name"))
    password = _password(tr("Password"), is_new=False)


class WelcomeForm(SiteForm, forms.Form):
    password = _password(tr("Choose a password"), is_new=True)


class FirstForm(SiteForm, forms.Form):
    name = _name(tr("Your name"))
    password = _password(tr("Choose a password"), is_new=True)


class JoinForm(SiteForm, forms.Form):
    code = forms.CharField(label=tr("Join code"), max_length=40, help_text=tr("The organiser has it."))
    name = _name(tr("Your name"), tr("Your bot plays under it, and you log in with it."))
    password = _password(tr("Choose a password"), is_new=True)


class PasswordForm(SiteForm, forms.Form):
    old = _password(tr("Current password"), is_new=False)
    new = _password(tr("New password"), is_new=True)


class TeamNameForm(SiteForm, forms.Form):
    team = forms.CharField(label=tr("Team name"), max_length=LONGEST_NAME, help_text=tr("Your bot plays under it."))


class TeamCodeForm(SiteForm, forms.Form):
    code = forms.CharField(label=tr("A teammate's code"), max_length=40)


class UploadForm(SiteForm, forms.Form):
    file = forms.FileField(label=tr("Your bot"))


class EditorForm(SiteForm, forms.Form):
    source = forms.CharField(max_length=MOST_SOURCE, strip=False)


class PracticeForm(SiteForm, forms.Form):
    version = _WholeField()
    rival = forms.CharField(strip=False)
    variant = forms.CharField(strip=False)


class InviteForm(SiteForm, forms.Form):
    name = forms.CharField(label=tr("Name"), max_length=LONGEST_NAME)
    role = forms.ChoiceField(
        label=trc("of an account", "Role"),
        choices=[
            ("entrant", trc("role", "Entrant")),
            ("assistant", trc("role", "Assistant")),
            ("organiser", trc("role", "Organiser")),
        ],
        required=False,
        help_text=tr("An assistant sees everything and may grant extensions, but changes nothing else."),
    )


class NameForm(SiteForm, forms.Form):
    name = forms.CharField(label=tr("New name"), max_length=LONGEST_NAME)


class _TableField(forms.FileField):
    """It gives the bytes of a CSV file."""

    def clean(self, data: Any, initial: Any = None) -> bytes | None:
        file = super().clean(data, initial)
        if file and file.size > _MOST_TABLE_MB * 2**20:
            raise forms.ValidationError(
                tr("That is too large. A roster or a sheet may have {most} MB.", most=_MOST_TABLE_MB)
            )
        return file.read() if file else None


class RosterForm(SiteForm, forms.Form):
    roster = _TableField(
        label=tr("Roster"),
        help_text=tr(
            "A CSV with names, ids or both, such as Moodle's worksheet or Canvas's gradebook. "
            "You see what would change first."
        ),
    )


class SheetForm(SiteForm, forms.Form):
    sheet = _TableField(
        label=trc("of marks", "Sheet"),
        help_text=tr("Moodle's grading worksheet or Canvas's gradebook, as the platform exported it."),
    )
    column = forms.CharField(
        label=trc("of a sheet", "Column"),
        required=False,
        help_text=tr("Only for a Canvas gradebook with several assignments."),
    )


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
        raise Denial(language.tr("The file did not come with that form. Go back, and choose it again."))


class DownloadForm(SiteForm, forms.Form):
    download = forms.FileField(
        label=tr("The platform's download"),
        help_text=tr("The zip of all the hand-ins, of up to {most} MB.", most=MOST_UPLOAD_MB),
    )
    roster = _TableField(
        label=tr("Worksheet or list of groups"),
        required=False,
        help_text=tr("Optional. It tells apart people with the same name, and says who is in which group."),
    )


class UploadForForm(SiteForm, forms.Form):
    file = forms.FileField(
        label=tr("Their bot"),
        help_text=tr("It is taken after the deadline too, and does not count towards their daily limit."),
    )


def _moment(label: str, help_text: str) -> forms.DateTimeField:
    def check_year(moment: datetime) -> None:
        if not 2000 <= moment.year < 3000:
            raise forms.ValidationError(tr("Check the year."))

    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(
        label=label,
        required=False,
        help_text=help_text,
        widget=widget,
        validators=[check_year],
        error_messages={"invalid": tr("Write a date and a time, such as 2027-03-05 18:00.")},
    )


class ExtensionForm(SiteForm, forms.Form):
    until = _moment(tr("Their deadline"), tr("For this entrant alone. Leave it empty to take an extension back."))


class AssignmentForm(SiteForm, forms.Form):
    name = forms.CharField(label=tr("Name"), max_length=100)
    config = forms.ChoiceField(
        label=tr("League file"),
        required=False,
        widget=forms.Select({"translate": "no"}),
        help_text=tr("To offer another, put it in the league folder's configs/."),
    )
    deadline = _moment(tr("Deadline"), tr("By the server's clock. Leave it empty for none."))
    weight = _WholeField(
        label=trc("of an assignment", "Weight"),
        min_value=0,
        max_value=1000,
        help_text=tr("How much it counts in the tables over all assignments."),
    )
    first = forms.CharField(label=tr("Name of the current assignment"), max_length=100, required=False)

    def offer(self, files: dict[str, str], *, with_first: bool) -> None:
        cast(forms.ChoiceField, self.fields["config"]).choices = list(files.items())
        if not with_first:
            del self.fields["first"]


@cache
def _zones() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})]


class SettingsForm(SiteForm, forms.ModelForm):  # type: ignore[type-arg]
    deadline = _moment(tr("Deadline"), tr("By the server's clock. Leave it empty for none."))
    time_zone = forms.ChoiceField(
        label=tr("Time zone"),
        choices=_zones,
        widget=forms.Select({"translate": "no"}),
        help_text=tr("Of the deadline, and of every time shown."),
    )
    field_order = ("title", "audience", "deadline")

    class Meta:
        model = Contest
        fields = (
            *("title", "audience", "time_zone"),
            *("uploads_a_day", "practices_a_day", "upload_mb", "team_size", "class_at_table"),
        )
        field_classes = dict.fromkeys(("uploads_a_day", "practices_a_day", "upload_mb", "team_size"), _WholeField)
        labels = {  # noqa: RUF012
            "title": trc("of the contest", "Title"),
            "audience": tr("Who may see the ladder"),
            "uploads_a_day": tr("Uploads in 24 hours"),
            "practices_a_day": tr("Practice matches in 24 hours"),
            "upload_mb": tr("Largest upload, in MB"),
            "team_size": tr("Largest team"),
            "class_at_table": tr("People may play against the class's bots"),
        }
        help_texts = {  # noqa: RUF012
            "uploads_a_day": tr("Each upload draws new cards, so a low number keeps the ladder from being a lottery."),
            "team_size": tr("1 means no teams."),
            "class_at_table": tr(
                "Guests too, who then see the entrants' names. Not while the ladder is frozen or hidden."
            ),
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["title"].required = True

    def full_clean(self) -> None:
        """The deadline is meant in the zone that is sent with it."""
        zone = self.data.get("time_zone")
        with timezone.override(zone if (zone, zone) in _zones() else "UTC"):
            super().full_clean()
