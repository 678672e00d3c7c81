"""A Python bot's process, up to where the host takes over."""

import io
import os
import sys
import threading
import traceback
from typing import NoReturn

import msgspec

from arena.runner.host.serve import serve
from arena.runner.launch import Launch
from arena.runner.system.windows import kernel

assert sys.platform == "win32"


def spawned() -> NoReturn:
    launch, is_set_up, show_stack = msgspec.json.decode(sys.argv[1], type=tuple[Launch, int, int])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(line_buffering=True, errors="backslashreplace")
    threading.Thread(target=_show_stack, args=(show_stack, threading.get_ident()), daemon=True).start()
    kernel.set_event(is_set_up)
    status = 1
    try:
        serve(launch.address, launch.folder, launch.file, once_connected=lambda: None)
    except SystemExit as leaving:
        status = leaving.code % 256 if isinstance(leaving.code, int) else int(leaving.code is not None)
    except BaseException:
        traceback.print_exc(limit=0)
    finally:
        os._exit(status)


def _show_stack(event: int, thread: int) -> None:
    """When the referee gives up waiting. Elsewhere a signal has `faulthandler` print this."""
    kernel.is_set(event, kernel.FOR_EVER)
    frames = traceback.walk_stack(sys._current_frames()[thread])
    lines = [f'  File "{at.f_code.co_filename}", line {line} in {at.f_code.co_name}\n' for at, line in frames]
    os.write(2, "".join(["Stack (most recent call first):\n", *lines]).encode(errors="replace"))
