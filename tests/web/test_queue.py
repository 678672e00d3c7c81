from concurrent.futures import Future
from datetime import timedelta
from functools import partial
from types import SimpleNamespace

import pytest
from django.utils import timezone

from tests.support import HOUSE, wait_until
from tests.web.sites import stands

pytestmark = pytest.mark.quick


@pytest.fixture
def queue(site):
    from arena.web.contest import queue

    queue.finish(queue.start_next())  # The house bots' ladder.
    return queue


def started(queue):
    return [(job.kind, job.entrant and job.entrant.name) for job in iter(queue.start_next, None)]


def test_an_entrant_takes_one_place_however_much_they_upload(site, queue):
    ana, ben = site.member("ana"), site.member("ben")
    for visitor in (ana, ana, ana, ana, ana, ben):
        visitor.upload(stands(4))
    assert started(queue) == [("check", "ana"), ("check", "ben")]


def test_changes_share_one_ladder_job_and_never_run_two(site, queue):
    for _ in range(3):
        queue.ladder_changed(site.assignment)
    running = queue.start_next()
    queue.ladder_changed(site.assignment)
    assert started(queue) == []
    queue.finish(running)
    assert started(queue) == [("ladder", None)]


def test_the_closing_run_waits_for_earlier_uploads(site, queue):
    site.member("ana").upload(stands(4))
    site.organiser().post("/organiser/closing/")
    check = queue.start_next()
    assert started(queue) == []
    queue.finish(check)
    assert started(queue) == [("closing", None)]


def test_each_assignments_ladder_and_a_closing_run_go_on_side_by_side(site, queue):
    from arena.web.models import Assignment

    queue.ladder_changed(site.assignment)
    site.organiser().post("/organiser/closing/")
    queue.ladder_changed(Assignment.objects.create())
    assert started(queue) == [("ladder", None), ("closing", None), ("ladder", None)]


def test_feedback_waits_for_its_own_bots_rank_and_long_jobs_give_up_their_places(site, queue, monkeypatch):
    entrants = [site.member(name).account.entrant for name in "abcdef"]
    queue.ladder_changed(site.assignment)
    for entrant in entrants:
        site.assignment.jobs.create(kind="feedback", entrant=entrant)
    ladder = queue.start_next()
    assert started(queue) == []
    queue.hold_feedback(ladder, {entrants[0].pk})
    assert started(queue) == [("feedback", "b"), ("feedback", "c")]
    queue.hold_feedback(ladder, set())
    now = timezone.now()
    for minutes, expected in ((1, [("feedback", "a"), ("feedback", "d")]), (2, [])):
        monkeypatch.setattr(timezone, "now", lambda minutes=minutes: now + timedelta(minutes=minutes))
        assert started(queue) == expected


def test_a_closing_run_holds_its_bots_only_while_they_play():
    from arena.league.workers.waves import side_jobs
    from arena.runner.bot import Bot
    from arena.web.jobs.beside import beside_ladders

    ana, ben, eva = (Bot(name, name, "") for name in ("ana", "ben", "eva"))
    never = SimpleNamespace(jobs=1, processes_at_once=0, submit=lambda _: Future(), call=lambda _: Future())
    with beside_ladders(never, SimpleNamespace(bots=(ana, ben, eva))) as workers:
        workers.submit([SimpleNamespace(seating=(ana, ben))]).set_result([])
        workers.submit([SimpleNamespace(seating=(ana,))])
        for bot in (ben, eva):
            workers.call(partial(print, bot))
        wait_until(lambda: set(side_jobs.holds()) == {"ana", "ben"})
        assert not side_jobs.may_deal(["ben"], b"cards") and side_jobs.may_deal(["ana", "eva"], b"cards")
    wait_until(lambda: not side_jobs.holds())


def test_a_failing_job_is_tried_three_times_and_then_left_to_the_organiser(site, queue, monkeypatch):
    ana, teacher, now = site.member("ana"), site.organiser(), timezone.now()
    sent = ana.upload(stands(4))
    for minutes in (1, 2, 3):
        monkeypatch.setattr(timezone, "now", lambda minutes=minutes: now + timedelta(minutes=minutes))
        job = queue.start_next()
        queue.fail(job, "Cannot use /srv/<disk>")
        assert started(queue) == []
    assert ana.api(f"versions/{sent['id']}")["state"] == "stalled"
    assert "could not check it" in ana.get(f"/versions/{sent['id']}/")
    assert "/srv" not in ana.get("/queue/")
    assert "Cannot use /srv/&lt;disk&gt;" in teacher.get("/queue/")
    teacher.post(f"/organiser/jobs/{job.pk}/retry/")
    assert started(queue) == [("check", "ana")]


def test_a_job_that_was_cut_off_starts_again_but_not_for_ever(site, queue):
    site.member("ana").upload(stands(4))
    for _ in range(30):
        assert started(queue) == [("check", "ana")]
        queue.recover()
    assert started(queue) == []
    assert "The worker died 30 times" in site.organiser().get("/queue/")


def test_a_practice_match_is_a_side_job_of_both_its_entrants(site, monkeypatch):
    from arena.league.workers.waves import side_jobs
    from arena.runner.snapshot import take_snapshot
    from arena.web.jobs import tasks, worker

    def pass_unplayed(work):
        version = work.queued.version
        version.state = version.State.ACCEPTED
        version.save()
        tasks.accept(version, take_snapshot(HOUSE / "threshold.py", version.entrant.name))

    ana, ben, busy = site.member("ana"), site.member("ben"), []
    monkeypatch.setitem(worker._TASKS, "check", pass_unplayed)
    for kind in ("ladder", "practice"):
        monkeypatch.setitem(worker._TASKS, kind, lambda work: busy.append(set(side_jobs.holds())))
    for visitor in (ana, ben):
        visitor.upload(stands(4))
    site.work()
    ana.post("/practice/", version=1, rival="ben", variant="v")
    site.work()
    assert busy[-2:] == [set(), {"ana", "ben"}]
