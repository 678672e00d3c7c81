"""A tiny process that outlives a referee, even a killed one, to end its bots and remove its folder.

It is run as a script, with the folder as its argument. Each line on stdin is a process group to watch,
or the negative of one to forget. It cleans up at a 0, or when stdin closes.
"""

import os
import sys

_SIGKILL = 9


def kill_group(group: int) -> None:
    for kill in (os.killpg, os.kill):  # A process that has only just started leads no group yet.
        try:  # noqa: SIM105 - contextlib is slow to import
            kill(group, _SIGKILL)
        except (ProcessLookupError, PermissionError):
            pass


def remove_folder(folder: str) -> None:
    import shutil

    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        import subprocess

        # A bot can leave folders that are unreadable, or nested more deeply than Python will go.
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, folder], stderr=subprocess.DEVNULL, check=False)


def main() -> None:
    groups: set[int] = set()
    for number in map(int, sys.stdin):
        if not number:
            break
        if number > 0:
            groups.add(number)
        else:
            groups.discard(-number)
    for group in groups:
        kill_group(group)
    remove_folder(sys.argv[1])


if __name__ == "__main__":
    main()
