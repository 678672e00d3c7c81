"""Turns Ctrl-C and SIGTERM into one exception that is sure to arrive.

Python raises it wherever the program happens to be. A destructor, a fork hook or an import may swallow it there,
so it is raised again every moment until it is being handled. It may also leave a library's lock held, so the clean-up
has a deadline.
"""

import _thread
import functools
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from arena.runner.system import program

INTERRUPTED = 130
_AGAIN_SECONDS = 0.1
_CLEAN_UP_SECONDS = 10


class _Interrupt(KeyboardInterrupt):
    """If the base class itself passes through an `exec`, as in many an import, Python dies of SIGINT at its exit."""


@contextmanager
def interruptible() -> Iterator[None]:
    """Afterwards the signals do nothing: the program is about to exit."""
    for number in program.INTERRUPTS:
        signal.signal(number, _interrupt)
    try:
        yield
    except Exception as error:
        if _is_interrupt(error):
            raise _Interrupt from error
        raise
    finally:
        program.stop_interrupting()
        for number in program.INTERRUPTS:
            signal.signal(number, lambda *_: None)


def _interrupt(*_: object) -> None:
    _begin_exit()
    program.interrupt_again(_AGAIN_SECONDS)
    if not _is_interrupt(sys.exception()):  # Nothing may break into the clean-up, not even a second Ctrl-C.
        raise _Interrupt


@functools.cache
def _begin_exit() -> None:
    sys.unraisablehook = lambda _: None  # Destructors complain of the interrupt, and of objects that it left half made.
    _thread.start_new_thread(_exit_at_deadline, ())  # `threading` takes locks, which a signal handler must not.


def _exit_at_deadline() -> None:
    """This is as safe as SIGKILL: the store stays whole, and the janitors end the bots."""
    time.sleep(_CLEAN_UP_SECONDS)
    try:
        if program.can_write(2):  # A full pipe may be what is stuck.
            os.write(2, b"Stopped without waiting any longer for the clean-up.\n")
    finally:
        os._exit(INTERRUPTED)


def _is_interrupt(error: BaseException | None) -> bool:
    return error is not None and (isinstance(error, _Interrupt) or _is_interrupt(error.__context__))
