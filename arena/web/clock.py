"""Times as people read them: by the server's clock, in the contest's time zone."""

from datetime import datetime

from django.utils import timezone
from django.utils.timesince import timeuntil


def moment_text(moment: datetime) -> str:
    """`Fri 5 Mar 2027, 18:00 CET (Europe/Rome)`."""
    local, zone = timezone.localtime(moment), timezone.get_current_timezone_name()
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}" + ("" if zone == local.tzname() else f" ({zone})")


def short_moment(moment: datetime) -> str:
    local = timezone.localtime(moment)
    return f"{local.day} {local:%b, %H:%M}"


def time_left(moment: datetime) -> str:
    return timeuntil(moment) if (moment - timezone.now()).total_seconds() >= 60 else "less than a minute"
