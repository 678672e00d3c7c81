import pytest


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if any page logs, throws, opens a dialog or asks for anything but itself."""
    trouble, pages = [], []

    def visit(path, **options):
        pages.append(page := browser.new_page(offline=True, **{"reduced_motion": "reduce"} | options))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, trouble.append)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request))
        page.goto(path.as_uri())
        return page

    yield visit
    for page in pages:
        page.close()
    assert trouble == []
