"""The site in a real browser, against the real command."""

import csv
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.classroom.importers import Moodle
from tests.standings import LONG_NAMES, assert_whole_on_phones
from tests.support import BANK, POINTS, stands_at
from tests.web.sites import BROKEN, PASSWORD, SCALE, SECRET, ServedSite, stands, unpack_stored_site, write_league

expect.set_options(timeout=120_000)


def press(page, name, role="button"):
    """By the keyboard alone: Tab until it has the focus, and then Enter."""
    target = page.get_by_role(role, name=name, exact=True).first
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {name}")


def heading(page, text):
    expect(page.get_by_role("heading", name=text).first).to_be_visible()


def type_bot(page, source):
    page.locator(".ace_content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(source)


def test_a_whole_contest(club, person):
    write_league(club, variants={"v": POINTS | {"rounds": 2}})
    with ServedSite(club) as served:
        teacher, ana, ben = person(served), person(served), person(served, has_touch=True, is_mobile=True)
        teacher.goto(re.search(r"http\S+/first/\S+", served.output)[0])
        teacher.get_by_label("Your name").fill("Ms Rossi")
        teacher.get_by_label("Choose a password").fill(PASSWORD)
        press(teacher, "Start")
        press(teacher, "Make a join code")
        code = teacher.locator(".code").inner_text()
        press(teacher, "Entrants", "link")
        teacher.get_by_label("Roster").set_input_files(club.write("class.csv", "name,id\nBen,17\nDan,18\n"))
        press(teacher, "Preview")
        press(teacher, "Import")
        press(teacher, "Ben", "link")
        ben.goto(teacher.get_by_label("The link for Ben").input_value())
        teacher.goto("/ladder/projector/")

        ana.goto("/join/")
        for label, text in {"Join code": code, "Your name": "Ana", "Choose a password": PASSWORD}.items():
            ana.get_by_label(label).fill(text)
        press(ana, "Join")
        press(ana, "Open the editor", "link")
        type_bot(ana, BROKEN)
        ana.reload()
        expect(ana.locator(".ace_content")).to_contain_text(SECRET)
        press(ana, "Submit and check")
        heading(ana, "It is refused")
        expect(ana.locator("#check")).to_contain_text(SECRET)
        press(ana, "Edit it", "link")
        type_bot(ana, stands(4))
        ana.keyboard.press("Control+Enter")
        heading(ana, "It passes the check")
        press(ana, "Read the feedback", "link")
        heading(ana, "Ana")

        ben.get_by_label("Choose a password").fill(PASSWORD)
        ben.get_by_role("button", name="Start").tap()
        ben.get_by_label("Your bot").set_input_files(club.write("mine.py", stands(6.5)))
        ben.get_by_role("button", name="Upload and check").tap()
        heading(ben, "It passes the check")
        expect(teacher.get_by_role("listitem")).to_have_count(4)  # The projector's page was never reloaded.

        ana.goto("/ladder/")
        press(ana, "Ben", "link")
        press(ana, "Practise against it", "link")
        press(ana, "Play")
        heading(ana, "Replays")
        told = ana.locator("#told").inner_text()
        press(ana, "Step")
        expect(ana.locator("#told")).not_to_have_text(told)

        teacher.goto("/organiser/settings/")
        teacher.get_by_label("Deadline").fill("2020-01-01T12:00")
        press(teacher, "Save")
        expect(teacher.get_by_text("The settings are saved")).to_be_visible()
        press(teacher, "Closing run", "link")
        teacher.get_by_role("checkbox", name="fair").uncheck()
        press(teacher, "Start the closing run")
        with teacher.expect_download(timeout=120_000) as download:
            press(teacher, "Download the grades", "link")
        grades = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
        assert {row["bot"]: (row["id"], row["status"]) for row in grades} == {
            "Ana": ("", "graded"),
            "Ben": ("17", "graded"),
            "Dan": ("18", "missing"),
        }
        ana.goto("/bot/")
        expect(ana.get_by_role("alert")).to_contain_text("The deadline passed")
        expect(ana.get_by_role("link", name="Result")).to_have_count(0)
        press(teacher, "Publish")
        expect(teacher.get_by_role("button", name="Unpublish")).to_be_visible()
        ana.reload()
        press(ana, "Result", "link")
        expect(ana.locator("tr.own")).to_contain_text("Ana")
        press(ana, "Full report", "link")
        heading(ana, "Overall")

        ana.goto("/api/docs")
        expect(ana.get_by_text("Upload a bot")).to_be_visible()
        assert "Traceback" not in served.output


def test_two_weeks_of_a_course(club, person):
    write_league(club, SCALE, deals=400)
    club.config(SCALE, {"b": POINTS | {"rounds": 2}}, file="configs/two.yaml", deals=400)
    names = {"ana@x.org": "Ana Ruiz", "ben@x.org": "Ben Gil"}
    moodle = Moodle(names, 11, maximum=20)
    sheet = club.write("sheet.csv", moodle.sheet().decode())

    def start(page, link):
        page.goto(re.sub("^http://[^/]+", "", link))
        page.get_by_label("Choose a password").fill(PASSWORD)
        page.get_by_role("button", name="Start").dblclick()
        expect(page.get_by_text("Logged in as")).to_be_visible()
        return page

    def follow(page, *links):
        for name in links:
            page.get_by_role("link", name=name, exact=True).first.click()
            page.wait_for_load_state()

    def click(page, name):
        page.get_by_role("button", name=name, exact=True).click()

    def close(week):
        follow(teacher, week, "Closing run")
        teacher.get_by_label("as well as low").fill("4")
        teacher.get_by_label("as well as fair").fill("10")
        click(teacher, "Start the closing run")
        click(teacher, "Publish")
        expect(teacher.get_by_role("button", name="Unpublish")).to_be_visible()

    with ServedSite(club) as served:
        teacher = start(person(served), served.invite("Ms Rossi", "--organiser")["link"])
        helper = start(person(served), served.invite("Teo", "--assistant")["link"])
        follow(teacher, "Entrants")
        teacher.get_by_label("Roster").set_input_files(sheet)
        click(teacher, "Preview")
        heading(teacher, "New: 2")
        click(teacher, "Import")
        follow(teacher, "Contest", "Change the settings")
        teacher.get_by_label("Deadline", exact=True).fill("2020-01-01T12:00")
        click(teacher, "Save")
        follow(teacher, "Add an assignment")
        teacher.get_by_label("Name", exact=True).fill("Week 2")
        teacher.get_by_label("Name of the current").fill("Week 1")
        teacher.get_by_label("League file").select_option("configs/two.yaml")
        click(teacher, "Add it")

        # In week 1, Ana hands in through Moodle, and Ben on the site, with an extension.
        with zipfile.ZipFile(download := club.folder / "download.zip", "w") as archive:
            archive.writestr(moodle.path("ana@x.org", "bot.py"), stands(4))
        follow(teacher, "Week 1", "Entrants", "Import hand-ins")
        teacher.get_by_label("Download").set_input_files(download)
        click(teacher, "Import")
        heading(teacher, "Taken: 1")
        helper.reload()
        follow(helper, "Week 1", "Entrants", "Ben Gil")
        expect(helper.get_by_role("link", name="Delete")).to_have_count(0)
        helper.get_by_label("Their deadline").fill("2099-01-01T12:00")
        click(helper, "Save the extension")
        expect(helper.get_by_text("They have until")).to_be_visible()
        invited = served.invite("Ben Gil", "--reset")
        ben = start(person(served, viewport={"width": 360, "height": 700}), invited["link"])
        expect(ben.get_by_text("Your extension")).to_be_visible()
        ben.get_by_label("Your bot").set_input_files(club.write("weak.py", stands(7)))
        click(ben, "Upload and check")
        heading(ben, "It passes the check")
        close("Week 1")
        follow(teacher, "Marks and feedback")
        teacher.get_by_label("Sheet").set_input_files(sheet)
        click(teacher, "Fill it in")
        files = []
        for name in ("Download the filled sheet", "Download the feedback zip"):
            with teacher.expect_download() as saved:
                click(teacher, name)
            files.append(saved.value.path().read_bytes())
        assert moodle.import_sheet(files[0]) == {"ana@x.org": 20, "ben@x.org": 8}
        assert {
            email: names[email] in page for email, page in moodle.import_feedback(files[1]).items()
        } == dict.fromkeys(names, True)

        # In week 2, Ben submits from a terminal, and Ana hands in nothing.
        command = ("submit", club.write("good.py", stands(4)), "--server", served.url, "--assignment", "week 2")
        assert "assignment Week 2" in club.arena(*command, env={"ARENA_TOKEN": invited["token"]}).stderr
        close("Week 2")
        follow(teacher, "All assignments")
        expect(teacher.locator("#marks tbody > tr > *")).to_have_text(
            ["Ana Ruiz", "5", "10", "–", "Ben Gil", "7", "4", "10"]
        )
        follow(ben, "All assignments")
        expect(ben.locator("#marks tbody > tr > *")).to_have_text(["Ben Gil", "7", "4", "10"])
        expect(ben.locator("#season tr.own")).to_contain_text("Ben Gil")
        assert ben.evaluate("document.documentElement.scrollWidth") <= 360
        follow(ben, "Week 1", "See how it came about")
        heading(ben, "Ben Gil")
        follow(teacher, "Entrants", "Who changed what")
        expect(teacher.locator("#log")).to_contain_text("Gave Ben Gil until 1 Jan")
        assert "Traceback" not in served.output


def test_every_page_fits_a_phone_and_names_its_fields(club, person):
    expected = unpack_stored_site(club)
    with ServedSite(club) as served:
        for name, paths in expected["pages"].items():
            page = person(served, viewport={"width": 360, "height": 700}, color_scheme="dark")
            page.goto("/login/")
            page.get_by_label("Name").fill(name)
            page.get_by_label("Password").fill(PASSWORD)
            page.keyboard.press("Enter")
            expect(page.get_by_text("Logged in as")).to_be_visible()
            for path in paths:
                assert page.goto(path).ok, path
                assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
                fields = page.locator("input:visible, select:visible, textarea:visible")
                assert fields.evaluate_all("all => all.filter(f => !f.labels.length && !f.ariaLabel).length") == 0, path


def test_on_a_phone_the_ladder_has_rank_name_and_rating_together(club, person):
    bots = [stands_at(2 * number + 1, name) for number, name in enumerate(LONG_NAMES)]
    write_league(club, bots, {"v": BANK, "w": POINTS})
    with ServedSite(club) as served:
        invitation, page = served.invite("Ana"), person(served)
        page.goto(re.sub("^http://[^/]+", "", invitation["link"]))
        page.get_by_label("Choose a password").fill(PASSWORD)
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_text("Logged in as")).to_be_visible()
        served.settled(invitation["token"])
        for path in ("/ladder/", "/ladder/variant/?variant=v"):
            page.goto(path)
            assert_whole_on_phones(page, ".ranked", "rating")
