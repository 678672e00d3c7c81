"""The site's forms. `macros.html` draws them."""

import zoneinfo
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http import HTTPStatus
from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils import timezone

from arena.errors import ArenaError
from arena.web.denial import Denial
from arena.web.models import LONGEST_NAME, Contest

MOST_SOURCE = 200_000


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
    is_organiser = forms.BooleanField(label="As an organiser", required=False)


class RosterForm(SiteForm, forms.Form):
    roster = forms.FileField(help_text="A CSV with a name column, an id column, or both.")


@cache
def _zones() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})]


class SettingsForm(SiteForm, forms.ModelForm):  # type: ignore[type-arg]
    deadline = forms.DateTimeField(
        required=False,
        help_text="By the server's clock. Leave it empty for none.",
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
    )
    time_zone = forms.ChoiceField(choices=_zones, help_text="Of the deadline, and of every time shown.")

    class Meta:
        model = Contest
        fields = (
            *("title", "audience", "time_zone"),
            *("uploads_a_day", "practices_a_day", "upload_mb", "team_size"),
        )
        labels = {  # noqa: RUF012
            "audience": "Who may see the ladder",
            "uploads_a_day": "Uploads in 24 hours",
            "practices_a_day": "Practice matches in 24 hours",
            "upload_mb": "Largest upload, in MB",
            "team_size": "Largest team",
        }
        help_texts = {  # noqa: RUF012
            "uploads_a_day": "Each upload draws new cards, so a low number keeps the ladder from being a lottery.",
            "team_size": "1 means no teams.",
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["title"].required = True

    def full_clean(self) -> None:
        """The deadline is meant in the zone that is sent with it."""
        zone = self.data.get("time_zone")
        with timezone.override(zone if (zone, zone) in _zones() else "UTC"):
            super().full_clean()

    def clean_deadline(self) -> Any:
        if (deadline := self.cleaned_data["deadline"]) and not 2000 <= deadline.year < 3000:
            raise forms.ValidationError("Check the year.")
        return deadline
