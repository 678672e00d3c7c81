"""Without the full sandbox, a stranger's code needs the user's yes. The kernel really refuses Landlock here."""

import shutil
import sys

import pexpect
import pytest

import arena
from arena.errors import UsageError
from arena.league import trust
from arena.runner import house, sandbox
from arena.runner.snapshot import default_name, is_bot, take_snapshot
from tests.support import HOUSE, Run, stands_at

pytestmark = pytest.mark.skipif(bool(sandbox.check("auto")), reason="this machine has no full sandbox")

NO_LANDLOCK = """
import errno, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
"""


class Bare:
    """A club on a machine without Landlock. Its bots leave a sign outside their folders when they run."""

    def __init__(self, club):
        self.club, self.sign = club, club.folder / "sign"
        self.code = f"open({str(self.sign)!r}, 'w').close()\ndef play(view): return 'stand'\n"

    def runs(self, *args):
        self.sign.unlink(missing_ok=True)
        done = self.club.arena(*args, mishap=NO_LANDLOCK)
        assert self.sign.exists()
        return done

    def refuses(self, *args):
        self.sign.unlink(missing_ok=True)
        said = self.club.arena(*args, mishap=NO_LANDLOCK, input="y\n", status=2).stderr
        return "lacks Landlock" in said and "--trust-bots" in said and not self.sign.exists()


@pytest.fixture
def bare(club):
    return Bare(club)


def test_a_yes_is_remembered_for_the_place_and_does_not_travel_with_the_folder(club, bare):
    club.write("one/mine.py", bare.code)
    config = club.config(["mine.py", stands_at(4)], file="one/league.yaml")
    assert bare.refuses("run", config)
    assert not (club.folder / "results").exists()
    said = bare.runs("run", config, "--trust-bots", "--out", "first").stdout
    assert Run(club, club.folder / "first").results["sandbox"] == "partial"
    assert "only a partial sandbox" in said
    assert "only a partial sandbox" in (club.folder / "first/report.html").read_text(encoding="utf-8")
    club.arena("resume", "first", mishap=NO_LANDLOCK)
    club.write("one/mine.py", f"{bare.code}# Better now.")
    bare.runs("run", config)
    shutil.copytree(club.folder / "one", club.folder / "two")
    assert bare.refuses("run", "two/league.yaml")


def test_every_way_to_run_a_strangers_code_is_refused(club, bare):
    club.write("stranger.py", bare.code)
    club.write("built/bot.yaml", f"command: [./bot]\nbuild: [touch, {bare.sign}]")
    club.write("changed/threshold.py", f"{(HOUSE / 'threshold.py').read_text(encoding='utf-8')}\n{bare.code}")
    safe = club.config([stands_at(4), stands_at(5)], file="house.yaml")
    config = club.config(["stranger.py", stands_at(4)])
    stored = club.play(config).folder
    for command in (
        ["run", club.config(["built", stands_at(4)], file="built.yaml")],
        ["run", club.config(["changed/threshold.py", stands_at(4)], file="changed.yaml")],
        ["run", safe, "--gauntlet", "stranger.py"],
        ["run", config, "--debug"],
        ["run", config, "--reuse", stored],
        ["resume", stored],
        ["grade", config, "--baselines", "random", "--out", "grades"],
        ["grade", safe, "--baselines", "stranger.py", "--out", "grades"],
        ["submit", "stranger.py"],
        ["serve", "--config", config, "--port", 0],
    ):
        assert bare.refuses(*command), command


def test_a_bot_that_an_author_names_runs_and_gains_no_trust_by_it(club, bare):
    club.write("mine.py", bare.code)
    config = club.config(["mine.py", stands_at(4)])
    assert "lacks Landlock" in bare.runs("check", "mine.py", "--config", config).stderr
    bare.runs("duel", "mine.py", "timid", "--max-deals", 10)
    bare.runs("sweep", "mine.py", "x=1,2", "--against", "timid", "--deals", 10)
    assert bare.refuses("run", config)


def test_what_intake_brings_is_asked_about_each_time(club, bare):
    config = club.config(["bots/*", stands_at(4)])
    club.write("download/ana.py", bare.code)
    for _ in range(2):
        assert bare.refuses("intake", "download", "--config", config)
        club.arena("intake", "download", "--config", config, "--trust-bots", mishap=NO_LANDLOCK)
    bare.runs("run", config, "--trust-bots", "--out", "run")
    assert bare.refuses("run", config)
    assert bare.refuses("resume", "run")
    with pytest.raises(UsageError, match="trust_bots=True"):
        trust.check_rivals([take_snapshot(club.folder / "bots/ana.py")], trust_bots=False)


def test_a_submitted_copy_has_the_yes_of_its_source_alone(club, bare):
    config = club.config(["bots/*", stands_at(4)])
    club.write("mine.py", bare.code)
    bare.runs("submit", "mine.py", "--config", config, "--trust-bots")
    bare.runs("run", config)
    theirs = club.write("theirs.py", "def play(view): return 'hit'")
    arena.submit(theirs, name="mine", to=club.folder / "bots", replace=True, config=config)
    assert bare.refuses("run", config)


@pytest.mark.parametrize(("answer", "status"), [("", 2), ("y", 0)])
def test_a_terminal_asks(club, bare, answer, status):
    config = club.config([club.write("mine.py", bare.code), stands_at(4)])
    program = f"{NO_LANDLOCK}\nimport arena.cli; arena.cli.main()"
    child = pexpect.spawn(sys.executable, ["-c", program, "run", str(config)], cwd=club.folder, timeout=120)
    child.expect(r"The code of mine could .*\[y/N\] ")
    assert not bare.sign.exists()
    child.sendline(answer)
    child.expect(pexpect.EOF)
    assert (child.wait(), bare.sign.exists()) == (status, answer == "y")


def test_results_say_the_weakest_confinement(club):
    bots = [stands_at(4), stands_at(5)]
    full = club.league(bots)
    assert full.results["sandbox"] == "full"
    assert "in the full sandbox" in full.stdout
    assert "in the full sandbox" in (full.folder / "report.html").read_text(encoding="utf-8")
    assert club.league(bots, sandbox="off").results["sandbox"] == "none"
    weak = club.run(club.config([*bots, stands_at(6)]), "--reuse", full.folder, mishap=NO_LANDLOCK)
    assert weak.results["sandbox"] == "partial"
    assert (
        club.play(club.config([*bots, stands_at(6), stands_at(7)]), reuse=weak.folder).results["sandbox"] == "partial"
    )
    assert club.play(club.config(bots), reuse=weak.folder).results["sandbox"] == "full"


@pytest.mark.quick
@pytest.mark.parametrize(
    ("platform", "abi", "seccomp", "level", "said", "unsaid"),
    [
        ("darwin", 0, "the libseccomp library", "none", "no sandbox on macOS", "seccomp"),
        ("win32", 0, "the libseccomp library", "none", "no sandbox on Windows", "seccomp"),
        ("linux", 0, "", "partial", "gVisor", "seccomp"),
        ("linux", 3, "the libseccomp library", "partial", "Install the package libseccomp2", "Landlock"),
        ("linux", 0, "a kernel with seccomp filters", "none", "Landlock and seccomp", "Install"),
    ],
)
def test_the_message_fits_the_platform(monkeypatch, platform, abi, seccomp, level, said, unsaid):
    with monkeypatch.context() as patch:
        patch.setattr(sandbox, "landlock_abi", lambda: abi)
        patch.setattr(sandbox, "seccomp_lack", lambda: seccomp)
        patch.setattr(sys, "platform", platform)
        found, text = sandbox.level("auto"), sandbox.check("auto")
    assert (found, said in text, unsaid in text) == (level, True, False)


@pytest.mark.quick
def test_the_house_bots_are_those_that_ship():
    assert set(house.HOUSE_BOTS) == {default_name(path) for path in HOUSE.iterdir() if is_bot(path)}


@pytest.mark.quick
def test_a_bot_that_is_put_among_a_checkouts_house_bots_is_none(club, monkeypatch):
    monkeypatch.setattr(house, "shipped", lambda part: club.folder / part)
    for name in ("timid.py", "ana.py", "bold.py", "_replaced/bold/1/bold.py"):
        club.write(f"bots/{name}", "")
    assert house.house_paths() == [club.folder / "bots/timid.py"]


@pytest.mark.quick
def test_nothing_secret_may_lie_where_bots_can_read(club, monkeypatch):
    open_to_all = club.folder / "site-packages"
    monkeypatch.setattr(sandbox.places, "for_a_command", lambda program: (str(open_to_all),))
    rival, bots = club.write("site-packages/rival.py", "def play(view): return 'hit'"), [stands_at(4), stands_at(5)]
    config, out = club.config(bots), club.folder / "out"
    for job in (
        lambda: arena.run(config, out=open_to_all / "run"),
        lambda: arena.run(club.config(bots, file="site-packages/league.yaml"), out=out),
        lambda: arena.run(club.config([*bots, rival], file="rival.yaml"), out=out),
        lambda: arena.grade(config, baselines="random", out=open_to_all / "grades"),
        lambda: arena.intake(club.write("download/ana.py", "").parent, to=open_to_all / "bots"),
    ):
        with pytest.raises(UsageError, match="which bots may read"):
            job()
    assert not out.exists()
    assert sorted(path.name for path in open_to_all.iterdir()) == ["league.yaml", "rival.py"]
