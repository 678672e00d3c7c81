import pytest

from arena.runner.launcher import close_launchers


@pytest.fixture(scope="module", autouse=True)
def no_launcher_is_left():
    """Tests that start bots from this process share its fork server."""
    yield
    close_launchers()
