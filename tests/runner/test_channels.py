"""A bot cannot signal through the files that all bots can read. The test makes those files, and listens itself."""

import ctypes
import fcntl
import json
import mmap
import os
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from arena.game.rules.options import make_rules
from arena.game.view import Setting
from arena.runner import sandbox
from arena.runner.bot import Conditions
from arena.runner.player import BotPlayer
from arena.runner.sandbox import places
from arena.runner.snapshot import take_snapshot
from tests.runner.matches import STANDS, printed, start
from tests.support import FIXTURES, wait_until

pytestmark = pytest.mark.skipif(bool(sandbox.check("auto")), reason="this machine has no full sandbox")

LOCKS = {"flock": fcntl.flock, "lockf": fcntl.lockf, "ofd": fcntl.lockf}
EVERYWHERE = {*LOCKS, "wake a futex", "take a lease", "watch by inotify", "watch by dnotify", "see what is cached"}
"""The other ways depend on the file system."""


@contextmanager
def waiting_on(path, futex):
    """A thread waits on a futex in this file."""
    libc = ctypes.CDLL(None)
    with path.open("r+b") as file:
        word = ctypes.c_int.from_buffer(mmap.mmap(file.fileno(), 0))
    waiter = threading.Thread(target=libc.syscall, args=(futex, ctypes.byref(word), 0, 0, None), daemon=True)
    waiter.start()
    now_in = Path(f"/proc/self/task/{waiter.native_id}/syscall")
    wait_until(lambda: now_in.read_text().startswith(f"{futex} {ctypes.addressof(word):#x}"))
    try:
        yield
    finally:
        libc.syscall(futex, ctypes.byref(word), 1, 1)


def is_locked(path, lock):
    with path.open("r+b") as file:
        try:
            lock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return True
    return False


def is_cached(path):
    with path.open("r+b") as file:
        page, answer = ctypes.c_char.from_buffer(mmap.mmap(file.fileno(), 0)), ctypes.create_string_buffer(1)
    assert ctypes.CDLL(None).mincore(ctypes.byref(page), mmap.PAGESIZE, answer) == 0
    return bool(answer.raw[0] & 1)


def signals(club, monkeypatch, mode):
    import pyseccomp

    library, futex = club.folder / "library", pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "futex")
    for name in (*LOCKS, "cached", "futex", "lease", "other"):
        with club.write(f"library/{name}", bytes(mmap.PAGESIZE)).open("rb") as file:
            os.fsync(file)  # Only a page that is on the disk can leave the cache.
    readable = (*places.for_every_bot(), str(library))
    monkeypatch.setattr(places, "for_every_bot", lambda: readable)
    club.write("bot/bot.py", (FIXTURES / "raw/whisperer.py").read_bytes())
    club.write("bot/targets.json", json.dumps({"library": str(library), "futex": futex}))
    bot, setting = take_snapshot(club.folder / "bot"), Setting(make_rules("points"))
    with waiting_on(library / "futex", futex), BotPlayer(bot, 0, setting, Conditions(sandbox=mode)) as player:
        found = {name for name, lock in LOCKS.items() if is_locked(library / name, lock)}
    if not is_cached(library / "cached"):
        found.add("drop a page")
    return found | set(printed(player)[0])


def test_no_signal_gets_through(club, monkeypatch):
    assert signals(club, monkeypatch, "required") == set()


def test_they_do_without_the_sandbox(club, monkeypatch):
    assert signals(club, monkeypatch, "off") >= EVERYWHERE


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_sqlite_works_in_a_bots_folder(club, journal):
    code = f"""
import sqlite3
one = sqlite3.connect("games.db")
assert one.execute("PRAGMA journal_mode = {journal}").fetchone() == ("{journal}",)
one.executescript("CREATE TABLE t (n); INSERT INTO t VALUES (3)")
other = sqlite3.connect("games.db")
other.executescript("INSERT INTO t VALUES (4)")
print(*one.execute("SELECT sum(n) FROM t").fetchone())
"""
    assert printed(start(take_snapshot(club.write("bot.py", code + STANDS)), sandbox="required")) == [7]


SHARED_LOCKS = r"""
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct { pthread_mutex_t lock; sem_t done; int sum; } *both;

void *add(void *unused) {
    pthread_mutex_lock(&both->lock);
    int before = both->sum;
    usleep(20000);
    both->sum = before + 1;
    pthread_mutex_unlock(&both->lock);
    sem_post(&both->done);
    return unused;
}

int main(void) {
    pthread_mutexattr_t shared;
    pthread_t thread;
    both = mmap(0, sizeof *both, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&both->lock, &shared);
    sem_init(&both->done, 1, 0);
    int child = fork();
    pthread_create(&thread, 0, add, 0);
    pthread_join(thread, 0);
    if (!child) return 0;
    sem_wait(&both->done);
    sem_wait(&both->done);
    fprintf(stderr, "sum %d\n", both->sum);
}
"""


def test_a_program_can_still_join_threads_and_share_locks_with_its_children(club):
    if not shutil.which("gcc"):
        pytest.skip("gcc is not installed")
    club.write("c/bot.c", SHARED_LOCKS)
    club.write("c/bot.yaml", "build: [gcc, -pthread, -o, bot, bot.c]\ncommand: [./bot]")
    assert b"sum 2" in start(take_snapshot(club.folder / "c"), sandbox="required").log
