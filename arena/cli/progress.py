"""Shows a job's events on stderr: its notices, and on a terminal a bar."""

import sys
from typing import TYPE_CHECKING, Any, Self

import click

if TYPE_CHECKING:
    from arena.league.job import Notice, Progress


class Display:
    """Pass it as a job's `progress`, inside its own `with` block."""

    def __init__(self, has_bar: bool = True, delay: float = 0) -> None:
        self._has_bar = has_bar and sys.stderr.isatty()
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
        if self._has_bar:
            self._draw(event)
            if event.done == event.total:  # A question may come next.
                self._bar.clear()

    def _draw(self, event: "Progress") -> None:
        from tqdm import tqdm

        if self._bar is None or event.task != self._task:
            self.__exit__()
            layout = "{percentage:3.0f}% |{bar}| {elapsed} gone, {remaining} left"
            self._bar = tqdm(total=1, bar_format=layout, leave=False, smoothing=0, miniters=0, delay=self._delay)
            self._task = event.task
        self._bar.update(min(1.0, event.share) - self._bar.n)
