"""A tiny process that outlives a referee, even a killed one, to remove its folder. The job objects end the bots.

It is run as a script, with the folder as its argument, and cleans up when stdin closes.
"""

import os
import shutil
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path

_PATIENCE = 5


def remove_folder(folder: Path) -> None:
    """Windows deletes no file that is read-only, or that a dying bot or a virus scanner still has open."""
    # In this form a path may be of any length, and may hold a name such as `nul`.
    whole = f"\\\\?\\{folder}" if folder.drive.endswith(":") else str(folder)
    give_up = time.monotonic() + _PATIENCE
    while True:
        shutil.rmtree(whole, ignore_errors=True)
        if not os.path.lexists(whole) or time.monotonic() > give_up:
            return
        for parent, folders, files in os.walk(whole):
            for name in (*folders, *files):
                with suppress(OSError):
                    Path(parent, name).chmod(stat.S_IWRITE)
        time.sleep(0.02)


if __name__ == "__main__":
    sys.stdin.read()
    remove_folder(Path(sys.argv[1]))
