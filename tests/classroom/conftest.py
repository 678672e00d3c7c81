from tests.league.report.conftest import visit  # noqa: F401 - A fixture, for the feedback page.
