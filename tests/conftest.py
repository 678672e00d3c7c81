import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from arena.runner import sandbox

pytest.register_assert_rewrite("tests.support")
from tests.support import Club  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def club(tmp_path):
    return Club(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """A cache of our own, and the `python` and `arena` that run these tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A test may skip on a machine that lacks a program, but not in CI, which installs them all."""
    report = yield
    if report.skipped and os.environ.get("ARENA_NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def quick_tests_start_no_process(request, monkeypatch):
    def refuse(*args, **options):
        pytest.fail("A test that is marked quick must start no subprocess.")

    if request.node.get_closest_marker("quick"):
        sandbox.check("auto")  # The first look for its libraries runs ldconfig.
        monkeypatch.setattr(subprocess.Popen, "_execute_child", refuse)


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop in this thread while it lives, so it must not outlast its module."""
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)
