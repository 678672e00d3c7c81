"""A marked class, its way back to Moodle or Canvas, and what is left of someone who is deleted from it."""

import csv
import html
import io
import re
import sqlite3
import zipfile
from contextlib import closing
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from django.utils import timezone

from tests.classroom.importers import Canvas, Moodle
from tests.made_up import MADE_UP, unmarked_on
from tests.support import Club
from tests.web.sites import (
    SCALE,
    SECRET,
    LocalSite,
    Visitor,
    as_file,
    body_of,
    fails_when,
    hidden_fields,
    import_roster,
    stands,
    unpack_stored_site,
)
from tests.web.test_course import zipped

CLASS = {
    "solo@x.org": ("Zuriberriñe O'Solo", "7700990011"),
    "founder@x.org": ("Quirino Founder", "7700990022"),
    "mate@x.org": ("Marta Mate", "7700990033"),
    "absent@x.org": ("Xavier Absent", "7700990044"),
    "broken@x.org": ("Berta Broken", "7700990055"),
}
"""Names and ids are long enough not to turn up by chance in a stored figure or a packed game."""


@pytest.fixture(scope="module")
def marked(tmp_path_factory, empty_database):
    """Quirino plays alone in week 1, which is marked and frozen. In week 2 he has a team."""
    from arena.web.models import Account, QueuedJob, SiteRun

    site = LocalSite(Club(tmp_path_factory.mktemp("marked"))).read_league(SCALE, deals=400)
    teacher = site.teacher = site.organiser()
    import_roster(teacher, "name,id,email\n" + "".join(f"{n},{id},{email}\n" for email, (n, id) in CLASS.items()))
    people = site.people = {each.person.email[:-6]: Visitor(each) for each in Account.objects.exclude(entrant=None)}
    solo, founder, mate, _, broken = (people[email[:-6]] for email in CLASS)
    solo.upload(f"print('code-of-solo')\n{stands(4)}", "zuriberrine_osolo.py")
    founder.upload(f"# code-of-founder\n{stands(7)}")
    mate.upload(stands(4))
    broken.upload("%PDF", "essay.pdf")
    site.pass_checks()
    mate.post("/practice/", version=3, rival=solo.account.name, variant="v")
    marks = {"mark low": "2", "mark fair": "7,5"}
    assert "See fair" in teacher.post("/organiser/closing/", 400, baseline=["low"], **marks)
    teacher.post("/organiser/closing/", baseline=["fair", "low"], **marks)
    site.work()
    site.closing = SiteRun.objects.get(kind="closing").pk
    teacher.post("/organiser/freeze/", on="1")
    site.set(deadline=timezone.now() - timedelta(hours=1))
    teacher.post(f"/organiser/people/{solo.account.entrant_id}/extend/", until="2099-01-01T00:00")
    teacher.post("/organiser/assignment/new/", name="Week 2", weight=3)
    mate.post("/a/2/team/", action="join", code=founder.account.entrant.team_code)
    founder.upload(f"# code-of-founder\n{stands(7)}")
    site.pass_checks()
    QueuedJob.objects.filter(kind="feedback").delete()  # One page of feedback is enough.
    founder.upload(stands(4), "Quirino Founder.py")
    site.pass_checks()
    teacher.post("/a/2/organiser/closing/", baseline=["fair", "low"], **marks)
    site.work("feedback")
    return site


def table_in(page):
    rows = re.findall("<tr.*?</tr>", page.partition('id="marks"')[2].partition("</table>")[0], re.DOTALL)[1:]
    cells = [[re.sub("<[^>]*>", "", cell) for cell in re.findall("<t[hd].*?</t[hd]>", row)] for row in rows]
    return {name.split()[0]: marks for name, *marks in cells}


def traces(site, visitor, pages, *secrets):
    """The pages and files that hold any of these, however they are packed or escaped."""

    def unpacked(data):
        if not zipfile.is_zipfile(io.BytesIO(data)) or not data.startswith(b"PK"):
            return data
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return b"".join(name.encode() + unpacked(archive.read(name)) for name in archive.namelist())

    found = {page: unpacked(body_of(visitor.client.get(page, follow=True))) for page in pages}
    # A form's token is random letters, which now and then spell a short name.
    found = {page: re.sub(rb'"csrfmiddlewaretoken" value="\w+"', b"", data) for page, data in found.items()}
    for path in site.folder.rglob("*"):
        found[path] = bytes(path.relative_to(site.folder)) + (path.read_bytes() if path.is_file() else b"")
        if path.name == "run.sqlite":
            with closing(sqlite3.connect(path)) as database:
                found[path] += b"".join(unpacked(row[0]) for row in database.execute("SELECT archive FROM snapshots"))
    return [(where, secret) for where, data in found.items() for secret in secrets if secret.encode() in data.lower()]


def every_page(site):
    from arena.web.models import Entrant, Mark, SiteRun, Version

    own = ["organiser/", "organiser/people/", "organiser/closing/", "queue/", "ladder/", "ladder/variant/?variant=v"]
    own += [f"organiser/people/{each.pk}/" for each in Entrant.objects.all()]
    pages = [f"/a/{week}/{page}" for week in (1, 2) for page in own]
    pages += ["/course/", "/organiser/log/", "/organiser/marks.csv", "/organiser/people/invitations.csv"]
    for run in SiteRun.objects.filter(kind="closing"):
        pages += [f"/run-{run.pk}/{page}" for page in ("", "report/", "head-to-head/?variant=v")]
        pages += [f"/run-{run.pk}/games/?" + urlencode({"variant": "v", "bot": "low", "rival": "deleted entrant"})]
        pages += [f"/organiser/closing/{run.pk}/{page}" for page in ("marks/", "grades.csv", "run.zip")]
    pages += [f"/versions/{each.pk}/{page}" for each in Version.objects.all() for page in ("", "file/", "feedback/")]
    return pages + [f"/course/feedback/{mark.run_id}/{mark.account_id}/" for mark in Mark.objects.all()]


def test_marks_go_back_to_moodle_and_add_up_over_the_course(marked):
    teacher, mate, path = marked.teacher, marked.people["mate"], f"/organiser/closing/{marked.closing}/"
    moodle = Moodle({email: name for email, (name, _) in CLASS.items()}, 11, "es", maximum=15)
    form = hidden_fields(teacher.post(f"{path}marks/", sheet=as_file(moodle.sheet(), "sheet.csv")))
    sheet, pages = (teacher.client.post(f"{path}marks/", form | {"wanted": w}).content for w in ("sheet", "feedback"))
    assert moodle.import_sheet(sheet) == {"solo@x.org": 15, "founder@x.org": 4, "mate@x.org": 15, "broken@x.org": 0}
    assert "Marta Mate" in moodle.import_feedback(pages)["mate@x.org"]
    assert table_in(teacher.get("/course/")) == {
        "Berta": ["0", "0", "–"],
        "Marta": ["7.5", "7.5", "7.5"],
        "Quirino": ["6.12", "2", "7.5"],  # (2 + 3 * 7.5) / 4
        "Xavier": ["0", "–", "–"],
        "Zuriberriñe": ["1.88", "7.5", "–"],
    }
    own = f"/course/feedback/{marked.closing}/{mate.account.pk}/"
    mate.get(own, 404)
    assert table_in(mate.get("/course/")) == {} and "Your mark" not in mate.get("/a/1/bot/")
    teacher.post(f"{path}publish/", on="1")
    assert table_in(mate.get("/course/")) == {"Marta": ["7.5", "7.5"]} and "Your mark is <b>7.5" in mate.get(
        "/a/1/bot/"
    )
    assert "Marta Mate" in mate.get(own)
    marked.people["solo"].get(own, 404)


def test_the_standings_follow_each_person_into_a_team_and_through_a_new_name(marked):
    from arena.web.models import SiteRun

    teacher, mate = marked.teacher, marked.people["mate"]
    SiteRun.objects.filter(kind="closing").update(is_published=True)
    teacher.post(f"/organiser/accounts/{mate.account.pk}/rename/", name="Marta Bis")
    one, two = ({r["bot"]: r["rating"] for r in mate.api(f"result?assignment={n}")["overall"]} for n in (1, 2))
    page = mate.get("/course/").partition('id="season"')[2]
    teacher.post(f"/organiser/accounts/{mate.account.pk}/rename/", name="Marta Mate")
    SiteRun.objects.update(is_published=False)
    rows = dict(re.findall(r'scope="row">(.*?)</th><td><b>([\d.]+)%', html.unescape(page)))
    solo, team = CLASS["solo@x.org"][0], "Quirino Founder"
    assert rows.keys() == {solo, team, f"Marta Bis → {team}", "low", "fair"}
    assert float(rows[f"Marta Bis → {team}"]) == pytest.approx(25 * one["Marta Bis"] + 75 * two[team], abs=0.051)
    assert float(rows[team]) == pytest.approx(25 * one[team] + 75 * two[team], abs=0.051)
    assert re.findall('class=own>.*?scope="row">(.*?)<', page) == [f"Marta Bis → {team}"]


def test_feedback_is_drawn_for_each_reader_also_after_a_new_name_and_an_older_page_still_shows(marked):
    from arena.classroom.feedback import facts_file
    from arena.web.contest.marks import page_of
    from arena.web.models import Mark, Version

    def read(path, language, **form):
        send = marked.teacher.client.post if form else marked.teacher.client.get
        return send(path, form, follow=True, headers={"Accept-Language": language}).content

    mate, names = marked.people["mate"].account, [*(word for name, _ in CLASS.values() for word in name.split()), "Bis"]
    names += ["low", "fair", "Cup", "Week", "Teacher", "arena", "UTC", "team"]
    own, marks = f"/course/feedback/{marked.closing}/{mate.pk}/", f"/organiser/closing/{marked.closing}/marks/"
    for name in ("Marta Bis", "Marta Mate"):
        marked.teacher.post(f"/organiser/accounts/{mate.pk}/rename/", name=name)
        assert f"<h1>Comentarios para {name}</h1>" in read(own, "es").decode()
    assert "<b>7,5</b> su 7,5" in read(own, "it").decode()
    version = Version.objects.filter(has_feedback=True).last()
    for path in (own, f"/versions/{version.pk}/feedback/", marks, "/course/", "/a/1/organiser/closing/"):
        assert unmarked_on(read(path, MADE_UP).decode(), *names) == [], path

    moodle = Moodle({email: name for email, (name, _) in CLASS.items()}, 11)
    form = hidden_fields(read(marks, "es", sheet=as_file(moodle.sheet(), "sheet.csv")).decode())
    assert (
        "Comentarios para Marta" in moodle.import_feedback(read(marks, "es", **form, wanted="feedback"))["mate@x.org"]
    )
    assert read(marks, "es", **form, wanted="sheet") == read(marks, "en", **form, wanted="sheet")

    older = Mark.objects.get(run=marked.closing, account=marked.people["broken"].account)
    facts_file(page_of(older)).unlink()
    page = read(f"/course/feedback/{marked.closing}/{older.account_id}/", "es").decode()
    assert "Feedback for Berta Broken" in page and "Volver al sitio" in page


def test_a_deleted_person_alone_goes_from_every_page_and_file(marked):
    site, teacher, mate = marked, marked.teacher, marked.people["mate"]
    teacher.post(f"/organiser/closing/{site.closing}/publish/", on="1")
    teacher.post(f"/organiser/people/{site.people['absent'].account.entrant_id}/rename/", name="Xavier Renamed")

    def standing():
        grades = teacher.get(f"/organiser/closing/{site.closing}/grades.csv").lstrip("\ufeff")
        ranks = [(row["bot"], row["rank"], row["rating"]) for row in mate.api("result?assignment=1")["overall"]]
        return ranks, [(row["name"], row["mark"]) for row in csv.DictReader(io.StringIO(grades))]

    ranks, marks = standing()
    founder = site.people["founder"].account
    assert "Marta Mate" in teacher.post(f"/organiser/people/{founder.entrant_id}/delete/", 409)
    told = teacher.get(f"/organiser/accounts/{founder.pk}/remove/")
    for said in ("in Cup, with the code", "in Week 2, with the code", "becomes Marta Mate (team)", "run of Week 2"):
        assert said in told
    assert "closing run of Cup" in teacher.get(f"/organiser/people/{site.people['absent'].account.entrant_id}/delete/")
    for who, names in {"founder": ["quirino"], "solo": ["zuriberri"], "absent": ["xavier"]}.items():
        secrets = [*names, f"{who}@x.org", CLASS[f"{who}@x.org"][1], f"code-of-{who}"]
        assert {secret for _, secret in traces(site, teacher, [], *secrets)} >= set(secrets[:3])
        teacher.post(f"/organiser/accounts/{site.people[who].account.pk}/remove/")
        site.work()
        assert traces(site, teacher, every_page(site), *secrets) == []
        site.people[who].api("me", 401)

    ranks_now, marks_now = standing()
    assert [row[1:] for row in ranks_now] == [row[1:] for row in ranks]
    assert sorted(row[0] for row in ranks_now) == ["Marta Mate", "deleted entrant", "deleted entrant 2", "fair", "low"]
    assert marks_now == [(name if name[0] in "MB" else "deleted entrant", mark) for name, mark in marks]
    assert table_in(teacher.get("/course/")) == {"Berta": ["0", "0", "–"], "Marta": ["7.5", "7.5", "7.5"]}
    assert [(each["bot"], each["is_playing"]) for each in mate.api("versions")] == [("Marta Mate (team)", True)]
    assert "Marta Mate (team)" in mate.ladder() and "Gave deleted entrant until" in teacher.get("/organiser/log/")
    again = as_file("name,id\nZ. Solo,07700990011\nQuirino Founder,\nXavier Absent,123\n")
    page = teacher.post("/organiser/people/", action="roster", roster=again)
    assert "Deleted before: 2" in page and "New: 1" in page


def test_marks_go_back_to_canvas_and_an_excused_week_does_not_count(site):
    from arena.web.models import Mark, SiteRun

    teacher, names = site.read_league(SCALE, deals=400).organiser(), {email: name for email, (name, _) in CLASS.items()}
    groups = dict.fromkeys(CLASS, ("", "")) | dict.fromkeys(("founder@x.org", "mate@x.org"), ("Red", 7))
    canvas = Canvas(names, {email: number for number, email in enumerate(CLASS, 101)}, 9000, maximum=15, groups=groups)
    listed, canvas.groups = canvas.group_list(), {email: group for email, group in groups.items() if group[0]}
    import_roster(teacher, canvas.sheet())
    sent = {
        canvas.path("mate@x.org", "bot.py", late=True): stands(4),
        canvas.path("solo@x.org", "bot-1.py"): stands(7),
        canvas.path("broken@x.org", "essay.pdf"): "%PDF",
    }
    assert "Taken: 3" in teacher.post("/organiser/hand-ins/", download=zipped(sent), roster=as_file(listed))
    site.pass_checks()
    teacher.post("/organiser/freeze/", on="1")
    teacher.post("/organiser/closing/", baseline=["fair", "low"], **{"mark low": "2", "mark fair": "7,5"})
    site.work()
    path = f"/organiser/closing/{SiteRun.objects.get(kind='closing').pk}/marks/"
    assert "several assignments" in teacher.post(path, 400, sheet=as_file(canvas.sheet(), "sheet.csv"))
    form = hidden_fields(teacher.post(path, sheet=as_file(canvas.sheet(), "sheet.csv"), column=Canvas.TITLE))
    sheet, zip = (teacher.client.post(path, form | {"wanted": w}).content for w in ("sheet", "feedback"))
    assert canvas.import_sheet(sheet) == {"solo@x.org": 4, "founder@x.org": 15, "mate@x.org": 15, "broken@x.org": 0}
    pages = canvas.import_feedback(zip)
    assert {email: re.search("Feedback for (.*)", page)[1] for email, page in pages.items()} == {
        "solo@x.org": "O'Solo, Zuriberriñe",
        "founder@x.org": "Red",
        "mate@x.org": "Red",
        "broken@x.org": "Broken, Berta",
    }
    assert not any("<p" in page for page in pages.values())

    excusing = canvas.sheet().replace(b"absent@x.org,A,4.50,", b"absent@x.org,A,4.50,EX")
    for sender, data, marks in (
        (site.member("Helper", "assistant"), excusing, ["0", "–"]),
        (teacher, excusing, ["–", "*"]),
        (teacher, canvas.sheet(), ["0", "–"]),
    ):
        sender.post(path, sheet=as_file(data, "sheet.csv"), column=Canvas.TITLE)
        assert table_in(teacher.get("/course/"))["Absent,"] == marks
    assert "Excused Absent, Xavier" in re.sub("<[^>]*>", "", teacher.get("/organiser/log/"))
    Mark.objects.filter(account__name="Mate, Marta").update(value=None)  # As when the top baseline fails against a bot.
    assert table_in(teacher.get("/course/"))["Mate,"] == ["–", "*"]


def test_code_that_the_staff_sent_for_someone_goes_with_them_after_they_join_a_team(site):
    teacher, ana, gone = site.organiser(), site.member("ana"), site.member("Zuleika")
    ana.upload(stands(4))
    mailed = as_file(f"# code-that-was-mailed\n{stands(5)}", "bot.py")
    teacher.post(f"/organiser/people/{gone.account.entrant_id}/upload/", file=mailed)
    site.pass_checks()
    gone.post("/team/", action="join", code=ana.account.entrant.team_code)
    site.work()
    assert ana.account.entrant.versions.count() == 2 and traces(site, teacher, [], "code-that-was-mailed")
    teacher.post(f"/organiser/accounts/{gone.account.pk}/remove/")
    site.work()
    assert ana.account.entrant.versions.count() == 1 and traces(site, teacher, [], "code-that-was-mailed") == []


def test_code_that_a_teammate_sent_and_that_no_longer_plays_goes_from_stored_runs(site):
    from arena.web.models import SiteRun

    teacher, ana, gone = site.read_league(SCALE, deals=400).organiser(), site.member("ana"), site.member("Zuleika")
    gone.post("/team/", action="join", code=ana.account.entrant.team_code)
    gone.upload(fails_when("self.game == 2").replace(SECRET, "code-of-a-mate"))
    site.pass_checks()
    teacher.post("/organiser/closing/", baseline=["fair", "low"], **{"mark low": "2", "mark fair": "7,5"})
    site.work()
    run = SiteRun.objects.get(kind="closing").pk
    teacher.post(f"/organiser/closing/{run}/publish/", on="1")
    teacher.post("/organiser/freeze/", on="1")
    ana.upload(stands(4))
    site.pass_checks()
    site.work()

    def standing():
        ranks = [[(row["bot"], row["rating"]) for row in ana.api(of)["overall"]] for of in ("result", "standings")]
        return ranks, table_in(ana.get("/course/"))

    before = standing()
    assert traces(site, teacher, [], "code-of-a-mate")
    teacher.post(f"/organiser/accounts/{gone.account.pk}/remove/")
    site.work()
    assert traces(site, teacher, every_page(site), "code-of-a-mate", "zuleika") == []
    assert standing() == before and "Your mark is" in ana.get("/bot/")
    for page in (ana.get("/bot/"), ana.get("/course/"), teacher.get(f"/organiser/closing/{run}/marks/")):
        assert "/course/feedback/" not in page


def test_a_founder_goes_from_the_grades_that_an_earlier_release_wrote(club):
    expected = unpack_stored_site(club, 2)
    site = LocalSite(club)
    teacher = site.member("Second teacher", "organiser")
    for entrant in (2, 4):  # The team of ben and eva; and Dan, who handed in nothing.
        page = teacher.get(f"/organiser/people/{entrant}/delete/")
        teacher.post(re.search(r"/organiser/accounts/\d+/remove/", page)[0])
    before, now = (
        [list(row.values()) for row in csv.DictReader(io.StringIO(text.lstrip("\ufeff")))]
        for text in (expected["grades"], teacher.get(expected["grades_path"]))
    )
    assert [row[:3] for row in now] == [
        ["Ana Ruiz", "Ana Ruiz", "004417"],
        ["deleted entrant; eva", "eva", ""],
        ["deleted entrant", "deleted entrant", ""],
    ]
    assert [row[3:-4] for row in now] == [row[3:-4] for row in before]


def test_an_earlier_name_goes_from_the_log(site):
    ana, teacher = site.member("Zuleika"), site.organiser()
    teacher.post(f"/organiser/accounts/{ana.account.pk}/rename/", name="Ana")
    assert "Zuleika" in teacher.get("/organiser/log/")
    teacher.post(f"/organiser/accounts/{ana.account.pk}/remove/")
    assert traces(site, teacher, ["/organiser/log/"], "zuleika") == []


def test_someone_who_joined_a_team_after_being_graded_as_missing_goes_from_those_grades(site):
    from arena.web.models import SiteRun

    ana, late, teacher = site.member("ana"), site.member("Zuleika"), site.organiser()
    run = SiteRun.objects.create(assignment=site.assignment, kind="closing", finished=timezone.now())
    (run.folder / "grades").mkdir(parents=True)
    (run.folder / "grades/grades.csv").write_text("name,bot,id,reason\nZuleika,Zuleika,,Nothing was uploaded.\n")
    late.post("/team/", action="join", code=ana.account.entrant.team_code)
    teacher.post(f"/organiser/accounts/{late.account.pk}/remove/")
    assert "deleted entrant,deleted entrant" in teacher.get(f"/organiser/closing/{run.pk}/grades.csv")


def test_removing_one_of_the_staff_changes_nothing_that_they_sent_for_a_namesake(site):
    ana, other, teacher = site.member("Ana Ruiz"), site.member("Ana", "organiser"), site.organiser()
    other.post(f"/organiser/people/{ana.account.entrant_id}/upload/", file=as_file(stands(4), "ana_ruiz.py"))
    teacher.post(f"/organiser/accounts/{other.account.pk}/remove/")
    other.api("me", 401)
    assert ana.api("versions")[0]["file_name"] == "ana_ruiz.py"


@pytest.mark.parametrize(("old", "new"), [("Ana", "Ana Ruiz"), ("Ruiz", "Ana Ruiz"), ("Ana Ruiz", "Ana")])
def test_a_page_that_is_relabelled_for_the_person_and_for_the_bot_has_the_new_name_once(old, new):
    from arena.web.contest.relabel import in_page

    assert in_page(in_page(f"<h1>For {old}</h1>", old, new), old, new) == f"<h1>For {new}</h1>"
