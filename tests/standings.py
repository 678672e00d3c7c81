"""What a table of standings must look like on a phone, in the report and on the site alike."""

PHONES = (320, 360, 390)
LONG_NAMES = ["Konstantinos", "Maria Antonietta Bianchi Della Rovere", "x" * 60]

_FLAWS = """table => [...table.tBodies[0].rows].flatMap(row => {
    const shown = [...row.cells].filter(cell => cell.textContent.trim() && cell.checkVisibility());
    const lines = cell => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return [...range.getClientRects()];
    };
    const isCut = cell => {
        const [own, frame] = [cell, table.parentElement].map(each => each.getBoundingClientRect());
        const right = Math.min(own.right, frame.right, innerWidth) + 1, left = Math.max(own.left, frame.left) - 1;
        return lines(cell).some(line => line.left < left || line.right > right);
    };
    const [rank, name, figure] = row.cells, top = lines(name)[0].top;
    const isOnFirstLine = cell => shown.includes(cell) && lines(cell).every(line => Math.abs(line.top - top) < 8);
    const flawed = [...shown.filter(isCut), ...[rank, figure].filter(cell => !isOnFirstLine(cell))];
    return flawed.map(cell => cell.textContent);
})"""


def assert_whole_on_phones(page, table, figure):
    """Nothing is cut, and the rank and the `figure` that sets the order are unbroken, on the name's first line."""
    assert page.locator(f"{table} thead th").all_text_contents()[:3] == ["rank", "bot", figure]
    assert page.locator(f"{table} tbody tr").count() >= len(LONG_NAMES)
    for width in PHONES:
        page.set_viewport_size({"width": width, "height": 700})
        assert page.eval_on_selector(table, _FLAWS) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") == width
