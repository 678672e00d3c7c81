"""A contest site for a test: in this process, with its jobs done on demand; or as the real command."""

import contextlib
import copy
import functools
import json
import re
import shutil
import subprocess
import time

import httpx
import psutil

from tests.support import FIXTURES, POINTS, stands_at, wait_until

PASSWORD = "sette-e-mezzo-42"
QUICK_HASHERS = [f"django.contrib.auth.hashers.{name}PasswordHasher" for name in ("MD5", "PBKDF2")]
SEED = "918273645546372819"
SECRET = "the-secret-of-this-bot"
SCALE = [stands_at(7, "low"), stands_at(4, "fair")]
"""House bots so far apart that marks take few deals."""


def stands(total):
    return f'def play(view):\n    return "hit" if view.total < {total} else "stand"\n'


BROKEN = f'def play(view):\n    raise RuntimeError("{SECRET}")\n'


def fails_when(condition):
    """A check plays 16 games at once, so a bot that raises only in a later `self.game` passes it."""
    return f"""games = 0
print("{SECRET}")


class Bot:
    def __init__(self):
        global games
        games += 1
        self.game = games

    def play(self, view):
        if {condition}:
            raise RuntimeError("{SECRET}")
        return "hit" if view.total < 5 else "stand"
"""


def write_league(club, bots=None, variants=None, **top):
    bots = [stands_at(3, "low"), stands_at(5, "fair")] if bots is None else bots
    variants = variants or {"v": POINTS | {"rounds": 2}}
    return club.config(bots, variants, file="configs/league.yaml", **{"name": "Cup", "seed": SEED} | top)


class LocalSite:
    """Django has one set of settings in a process, so each test points them at its own folder."""

    def __init__(self, club):
        from django.conf import settings
        from django.core.cache import cache
        from django.db import connections

        from arena.web.database import migrate
        from arena.web.folder import make_folder

        self.club, self.folder = club, make_folder(club.folder)
        connections.close_all()
        cache.clear()
        settings.SITE_FOLDER = self.folder
        connections["default"].settings_dict["NAME"] = self.folder / "site.sqlite"
        migrate()
        self.stranger = Visitor()

    def read_league(self, *args, **options):
        from arena.web.contest.league_file import read_league_files

        read_league_files(write_league(self.club, *args, **options))
        return self

    def set(self, **fields):
        """Of the contest, or of every assignment."""
        from arena.web.models import Assignment, Contest

        for name, value in fields.items():
            (Contest if hasattr(Contest, name) else Assignment).objects.update(**{name: value})

    @property
    def assignment(self):
        """The first."""
        from arena.web.models import Assignment

        return Assignment.objects.first()

    def member(self, name, role="entrant"):
        from arena.web.accounts import people as accounts

        return Visitor(accounts.create_account(name, PASSWORD, role=role))

    def organiser(self):
        return self.member("Teacher", "organiser")

    def pass_checks(self):
        """Each Python file that waits passes unplayed, and any other is refused."""
        from arena.classroom.handin import read_handin
        from arena.league.trust import placeless
        from arena.web.contest import queue
        from arena.web.jobs.tasks import accept
        from arena.web.models import QueuedJob

        for job in QueuedJob.objects.filter(kind="check", finished=None):
            version = job.version
            version.state = "accepted" if version.file_name.endswith(".py") else "refused"
            version.save()
            if version.state == "accepted":
                path = self.club.write("passed/bot.py", bytes(version.files.upload).decode())
                accept(version, placeless(read_handin(path).bot))
            queue.finish(job)

    def work(self, *kinds):
        """Do the jobs that may start, until none is left. Feedback is slow, and is written only if asked for."""
        from arena.web.contest import queue
        from arena.web.jobs import worker
        from arena.web.jobs.tasks import RunningJob
        from arena.web.models import QueuedJob

        done = []
        while job := queue.start_next():
            if job.kind == "feedback" and "feedback" not in kinds:
                job.delete()
                continue
            worker.run_job(RunningJob(job, jobs=1))
            done.append(job.kind)
        worker.remove_orphan_runs()
        if "failures" not in kinds:
            errors = list(QueuedJob.objects.exclude(error="").values_list("error", flat=True))
            assert not errors, errors
        return done


def enter_unchecked(site, visitor, source):
    """An upload that is accepted at once, where its check is not the point. Returns its id."""
    from django.db import transaction

    from arena.classroom.handin import read_handin
    from arena.league.trust import placeless
    from arena.web.jobs.tasks import accept
    from arena.web.models import Version

    bot = placeless(read_handin(site.club.write("bot.py", source), visitor.account.name).bot)
    with transaction.atomic():
        row = Version.objects.filter(pk=visitor.upload(source)["id"])
        row.update(state=Version.State.ACCEPTED)
        (version := row.get()).jobs.update(state="done", finished=version.created)
        accept(version, bot)
    return version.pk


def unpack_stored_site(club, migration=1):
    """A site that an earlier arena made. Returns what that arena said of it."""
    shutil.unpack_archive(FIXTURES / "site" / f"v{migration}.zip", club.folder)
    return json.loads((club.folder / "expected.json").read_text("utf-8"))


@functools.cache
def _handler():
    """Visitors copy it and so share its middleware, as on a server. To load that lists every static file."""
    from django.test.client import ClientHandler

    handler = ClientHandler(enforce_csrf_checks=False)
    handler.load_middleware()
    return handler


class Visitor:
    """One person's browser, and their token."""

    def __init__(self, account=None):
        from django.test import Client

        from arena.web.accounts import people as accounts

        self.account, self.client = account, Client(SERVER_NAME="localhost")
        self.client.handler = copy.copy(_handler())
        self.token = account and accounts.new_token(account)
        if account:
            self.client.force_login(account)

    def get(self, path, status=200, **query):
        return _text(self.client.get(path, query or None, follow=True), status)

    def post(self, path, status=200, **data):
        return _text(self.client.post(path, data, follow=True), status)

    def api(self, path, status=200, method="get", **options):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        response = getattr(self.client, method)(f"/api/{path}", headers=headers, **options)
        return json.loads(_text(response, status))

    def upload(self, source, name="bot.py", status=202):
        return self.api("versions", status, "post", data={"file": as_file(source, name)})

    def ladder(self):
        return [place["bot"] for place in self.api("standings")["overall"]]


def as_file(source, name="bot.py"):
    from django.core.files.uploadedfile import SimpleUploadedFile

    return SimpleUploadedFile(name, source if isinstance(source, bytes) else source.encode())


def hidden_fields(page):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page))


def import_roster(teacher, text, **choices):
    """Returns the preview, which is then agreed to."""
    preview = teacher.post("/organiser/people/", action="roster", roster=as_file(text, "class.csv"))
    teacher.post("/organiser/people/roster/", **hidden_fields(preview), **choices)
    return preview


def body_of(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


def _text(response, status):
    text = body_of(response).decode()
    assert response.status_code == status, re.sub(r"\s+", " ", re.sub("<[^>]*>", " ", text))
    return text


class ServedSite:
    """`arena serve`, on a free port that it keeps when it is started again."""

    def __init__(self, club, *options):
        self.club, self._options, self.port, self.process = club, options, 0, None
        self._output = club.folder / "serve.txt"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        with self._output.open("w") as output:
            command = ("serve", "--port", self.port, *self._options)
            self.process = self.club.start(*command, stdout=output, stderr=subprocess.STDOUT)
        wait_until(lambda: "Ctrl-C" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        (listening,) = (each for each in psutil.Process(self.process.pid).net_connections() if each.status == "LISTEN")
        self.port = listening.laddr.port
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    @property
    def output(self):
        return self._output.read_text()

    def worker(self):
        def find():
            with contextlib.suppress(psutil.NoSuchProcess):
                children = psutil.Process(self.process.pid).children()
                return next((child for child in children if "arena.web" in child.cmdline()), None)

        return wait_until(find)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def invite(self, name, *options):
        return json.loads(self.club.arena("invite", name, "--format", "json", *options).stdout)

    def api(self, path, token, source=None):
        response = httpx.request(
            "POST" if source else "GET",
            f"{self.url}/api/{path}",
            headers={"Authorization": f"Bearer {token}"},
            files={"file": ("bot.py", source.encode())} if source else None,
            verify=False,  # The address is plain HTTP, and to load certificates would take longer than the request.
            timeout=60,
        )
        return response.raise_for_status().json()

    def settled(self, token, seconds=120):
        """The ladder, once no job is left."""
        give_up = time.monotonic() + seconds
        while jobs := self.api("queue", token):
            assert time.monotonic() < give_up, f"{jobs}\n{self.output}"
            time.sleep(0.2)
        return self.api("standings", token)
