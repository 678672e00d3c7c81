"""Turns Ctrl-C and SIGTERM into one exception that is sure to arrive.

Python raises it wherever the program happens to be. A destructor, a fork hook or an import may swallow it there,
so it is raised again every moment until it is being handled.
"""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)
_AGAIN_SECONDS = 0.1


class _Interrupt(KeyboardInterrupt):
    """If the base class itself passes through an `exec`, as in many an import, Python dies of SIGINT at its exit."""


@contextmanager
def interruptible() -> Iterator[None]:
    """Afterwards the signals do nothing: the program is about to exit."""
    sys.unraisablehook = _report_unraisable
    for number in _SIGNALS:
        signal.signal(number, _interrupt)
    try:
        yield
    except Exception as error:
        if _is_interrupt(error):
            raise _Interrupt from error
        raise
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        for number in _SIGNALS:
            signal.signal(number, lambda *_: None)


def _interrupt(*_: object) -> None:
    signal.setitimer(signal.ITIMER_REAL, _AGAIN_SECONDS)
    if not _is_interrupt(sys.exception()):  # Nothing may break into the clean-up, not even a second Ctrl-C.
        raise _Interrupt


def _is_interrupt(error: BaseException | None) -> bool:
    return error is not None and (isinstance(error, _Interrupt) or _is_interrupt(error.__context__))


def _report_unraisable(unraisable: "sys.UnraisableHookArgs") -> None:
    if not _is_interrupt(unraisable.exc_value):
        sys.__unraisablehook__(unraisable)
