import gc
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from arena.runner import sandbox
from tests.made_up import write_catalogue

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


def pytest_configure(config):
    """The tests use the `python` and `arena` that run them, and all their workers share one cache of solved games.

    It starts empty, unless ARENA_TEST_CACHE names one to keep from run to run.
    """
    if hasattr(config, "workerinput"):  # A worker of xdist inherits all this.
        return
    if not (cache := os.environ.get("ARENA_TEST_CACHE")):
        cache = tempfile.mkdtemp(prefix="cache-of-tests-")
        config.add_cleanup(lambda: shutil.rmtree(cache))
    os.environ.update(XDG_CACHE_HOME=cache, PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for name in ("ARENA_LANG", "LANGUAGE", "LC_ALL"):  # The tests read English, wherever they run.
        os.environ.pop(name, None)
    catalogues = tempfile.mkdtemp(prefix="catalogues-of-tests-")
    config.add_cleanup(lambda: shutil.rmtree(catalogues))
    write_catalogue(Path(catalogues))
    os.environ.update(LC_MESSAGES="C", ARENA_LOCALE_DIR=catalogues)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every process that a test starts compiles arena again.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The files with slow tests go first and the quick files last, so that the workers end together."""
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    not_quick = {item.path for item in items if not item.get_closest_marker("quick")}
    items.sort(key=lambda item: (item.path not in slow, item.path not in not_quick))


def pytest_collection_finish():
    """Otherwise the collector looks through every library and every test again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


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
