"""Shows a job's events on stderr: its notices, and its progress as a bar, or in a log as a line now and then."""

import sys
import time
from typing import TYPE_CHECKING, Any, Self

import click

from arena.language import tr, trn
from arena.text import printable

if TYPE_CHECKING:
    from arena.league.job import Notice, Progress

_FIRST_LINE_SECONDS, _LONGEST_PAUSE_SECONDS = 10.0, 300.0


class Display:
    """Pass it as a job's `progress`, inside its own `with` block."""

    def __init__(self, has_bar: bool = True, delay: float = 0) -> None:
        """Without `has_bar` it shows notices alone. The bar appears after `delay` seconds."""
        self._has_bar = has_bar and sys.stderr.isatty()
        self._log = _Log() if has_bar and not self._has_bar else None
        self._delay = delay
        self._bar: Any = None
        self._task = ""
        self.so_far: Any = None
        """What the job had found at its latest event."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def __call__(self, event: "Notice | Progress") -> None:
        from arena.league.job import Notice

        if isinstance(event, Notice):
            if self._bar is not None:
                self._bar.clear()
            click.echo(event.text, err=True)
            return
        self.so_far = event.so_far
        if self._log:
            self._log.write_if_due(event)
        if self._has_bar:
            self._draw(event)
            if event.done == event.total:  # A question may come next.
                self._bar.clear()

    def _draw(self, event: "Progress") -> None:
        from tqdm import tqdm

        if self._bar is None or event.task != self._task:
            self.__exit__()
            times = tr("{elapsed} gone, {remaining} left", elapsed="{elapsed}", remaining="{remaining}")
            layout = "{percentage:3.0f}% |{bar}| " + times
            self._bar = tqdm(total=1, bar_format=layout, leave=False, smoothing=0, miniters=0, delay=self._delay)
            self._task = event.task
        self._bar.update(min(1.0, event.share) - self._bar.n)


class _Log:
    """A short job writes nothing. In a long one, the pauses between the lines double up to a limit."""

    def __init__(self) -> None:
        self._task: str | None = None
        self._task_began = self._last_event = time.monotonic()
        self._pause = _FIRST_LINE_SECONDS
        self._due = self._task_began + self._pause

    def write_if_due(self, event: "Progress") -> None:
        if event.task != self._task:
            self._task, self._task_began = event.task, self._last_event
        now = self._last_event = time.monotonic()
        if now < self._due or not 0 < event.share < 1:
            return
        left = (now - self._task_began) * (1 - event.share) / event.share
        line = f"{event.task}: {_how_far(int(100 * event.share), left)}"
        if event.slow_bot:
            line += " " + tr("{bot} takes most of the time.", bot=event.slow_bot)
        click.echo(printable(line), err=True)
        self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        self._due = now + self._pause


def _how_far(done: int, left: float) -> str:
    """`done` is a percentage, and `left` is in seconds."""
    seconds, minutes, hours = max(1, round(left)), round(left / 60), round(left / 3600)
    if left < 120:
        return trn(
            "{done}% done, about {n:,} second left.", "{done}% done, about {n:,} seconds left.", seconds, done=done
        )
    if left < 7200:
        return trn(
            "{done}% done, about {n:,} minute left.", "{done}% done, about {n:,} minutes left.", minutes, done=done
        )
    return trn("{done}% done, about {n:,} hour left.", "{done}% done, about {n:,} hours left.", hours, done=done)
