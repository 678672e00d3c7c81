"""What a long job says when its output is redirected."""

from types import SimpleNamespace

import pytest

import arena
from arena.cli import progress
from tests.support import POINTS, stands_at


@pytest.fixture
def lines_of(monkeypatch, capsys):
    """Of a job with these events, each at its second."""

    def show(events, **options):
        clock = SimpleNamespace(monotonic=lambda: 0)
        monkeypatch.setattr(progress, "time", clock)
        with progress.Display(**options) as display:
            for second, event in events:
                clock.monotonic = lambda second=second: second
                display(event)
        return capsys.readouterr().err.splitlines()

    return show


def steady(seconds, **more):
    return [(n, arena.Progress("cup", n, seconds, n / seconds, **more)) for n in range(seconds + 1)]


@pytest.mark.quick
def test_the_lines_come_ever_more_rarely_and_have_the_time_left(lines_of):
    assert lines_of(steady(1005)) == [
        "cup: 0% done, about 17 minutes left.",
        "cup: 2% done, about 16 minutes left.",
        "cup: 6% done, about 16 minutes left.",
        "cup: 14% done, about 14 minutes left.",
        "cup: 30% done, about 12 minutes left.",
        "cup: 60% done, about 7 minutes left.",
        "cup: 90% done, about 95 seconds left.",
    ]


@pytest.mark.quick
def test_a_short_job_says_nothing_and_nor_does_one_without_a_bar(lines_of):
    assert lines_of(steady(9)) == lines_of(steady(100), has_bar=False) == []


@pytest.mark.quick
def test_a_slow_bots_name_stays_text(lines_of):
    assert lines_of(steady(20, slow_bot="a\nb")) == [
        "cup: 50% done, about 10 seconds left. a\\nb takes most of the time."
    ]


def test_a_redirected_league_names_its_slow_bot_and_no_other(club):
    club.write("snail.py", "import time\ndef play(view):\n    time.sleep(0.01)\n    return 'stand'")
    config = club.config(["snail.py", stands_at(4), stands_at(5)], {"v": {**POINTS, "rounds": 2}}, deals=10)
    at_once = "import arena.cli.progress as progress; progress._FIRST_LINE_SECONDS = 0"
    lines = [line for line in club.run(config, "--jobs", 1, mishap=at_once).stderr.splitlines() if "% done" in line]
    assert [line.split(",")[0] for line in lines] == [f"league: {share}% done" for share in (16, 33, 50, 66, 83)]
    assert lines[0].endswith(" left.")
    assert lines[-1].endswith(" left. snail takes most of the time.")
