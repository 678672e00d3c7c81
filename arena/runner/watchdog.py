"""The limits that the kernel cannot set on a group of processes: their memory, number and disk use."""

import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

from arena.runner.clock import group_members

SECONDS = 0.2
MOST_THREADS = 128
MOST_SCRATCH_BYTES = 64 * 2**20
MOST_SCRATCH_FILES = 1000


class Watchdog:
    def __init__(self, group: int, scratch: Path, memory_mb: int) -> None:
        self._group = group
        self._scratch = scratch
        self._memory_mb = memory_mb
        self._due = time.monotonic() + SECONDS

    def complaint(self) -> str:
        """The limit that the bot has passed, if any. It looks at most once in `SECONDS`."""
        if time.monotonic() < self._due:
            return ""
        self._due = time.monotonic() + SECONDS
        memory = threads = 0
        for pid in group_members(self._group):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                memory += process.memory_info().rss
                threads += process.num_threads()
        if threads > MOST_THREADS:
            return f"started more than {MOST_THREADS} threads and processes"
        if memory > self._memory_mb * 2**20:
            return f"used more than memory_mb ({self._memory_mb} MB)"
        if self._scratch_is_full():
            return f"filled its scratch folder ({MOST_SCRATCH_BYTES >> 20} MB, {MOST_SCRATCH_FILES:,} files)"
        return ""

    def _scratch_is_full(self) -> bool:
        folders, size, files = [str(self._scratch)], 0, 0
        while folders:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        files += not entry.is_symlink()
                        size += entry.stat(follow_symlinks=False).st_size
                        if size > MOST_SCRATCH_BYTES or files > MOST_SCRATCH_FILES:
                            return True
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # What cannot be measured could hide any amount.
                return True
        return False
