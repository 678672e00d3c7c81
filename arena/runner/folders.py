"""A bot's folder for one match: a copy of its files that is its own to change, and what it has written there."""

import errno
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from arena.runner.launch import MOST_FILE_BYTES, MOST_WRITTEN_BYTES, MOST_WRITTEN_FILES
from arena.runner.system import this_system

MOST_COPIED_FILES = 500
"""A subfolder with more, such as node_modules, would take too long to copy for every match."""


class Size(NamedTuple):
    bytes: int = 0
    files: int = 0


@dataclass(slots=True)
class Original:
    """A snapshot on disk, built if it needs that, and how to copy it. Paths are relative, and parents come first."""

    folder: Path
    folders: list[str] = field(default_factory=list)
    copied: dict[str, int] = field(default_factory=dict)
    """With their modes."""
    linked: list[str] = field(default_factory=list)
    """These stay read-only. A hard link would not: it would carry what a bot writes into its next match."""
    own_links: list[str] = field(default_factory=list)
    """Links that a build made. They are never followed outside the sandbox."""
    copied_bytes: int = 0

    def __post_init__(self) -> None:
        unseen = [""]
        while unseen:
            parent = unseen.pop()
            for entry in list(os.scandir(self.folder / parent)):
                path = parent + entry.name
                if entry.is_symlink():
                    self.own_links.append(path)
                elif entry.is_dir() and (parent or not exceeds(entry.path, Size(2**60, MOST_COPIED_FILES))):
                    self.folders.append(path)
                    unseen.append(f"{path}/")
                elif entry.is_dir() or entry.stat().st_size > MOST_FILE_BYTES:
                    self.linked.append(path)
                elif entry.is_file():
                    self.copied[path] = entry.stat().st_mode & 0o777
                    self.copied_bytes += entry.stat().st_size

    @property
    def quota(self) -> Size:
        """How large a copy may grow. What the bot ships does not count against it."""
        entries = len(self.folders) + len(self.copied) + len(self.linked) + len(self.own_links)
        return Size(bytes=self.copied_bytes + MOST_WRITTEN_BYTES, files=entries + MOST_WRITTEN_FILES)

    def copy_to(self, folder: Path) -> None:
        folder.mkdir()
        for path in self.folders:
            (folder / path).mkdir()
        for path, mode in self.copied.items():  # Without pathlib, which would take longer than the copying.
            copy = shutil.copyfile(f"{self.folder}/{path}", f"{folder}/{path}")
            if mode & 0o100:
                os.chmod(copy, mode)  # noqa: PTH101
        for path in self.linked:
            this_system().link(self.folder / path, folder / path)
        for path in self.own_links:
            (folder / path).symlink_to((self.folder / path).readlink())


def exceeds(folder: str | Path, quota: Size) -> bool:
    folders, size, files = [os.fspath(folder)], 0, 0
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    files += 1
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    else:
                        size += _size(entry)
                    if size > quota.bytes or files > quota.files:
                        return True
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            if error.errno in (errno.EACCES, errno.ENAMETOOLONG, errno.ELOOP):  # It could hide any amount there.
                return True
            raise
    return False


def _size(entry: os.DirEntry[str]) -> int:
    try:
        return entry.stat(follow_symlinks=False).st_size
    except FileNotFoundError:
        return 0
