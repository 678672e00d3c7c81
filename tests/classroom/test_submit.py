import http.server
import threading

import pytest

import arena
from tests.classroom.packing import PDF, notebook, stands, zipped

GOOD = stands(5)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_a_bot_is_replaced_only_when_told_and_every_old_version_is_kept(club):
    club.write("ana.py", GOOD)
    club.write("v2/bot.py", GOOD + "# better\n")
    club.arena("submit", "ana.py")
    assert "--replace" in club.arena("submit", "v2", "--name", "ANA", status=1).stderr
    assert contents(club.folder / "bots") == {"ana.py": GOOD}
    assert "kept in" in club.arena("submit", "v2", "--name", "ana", "--replace").stderr
    for _ in range(2):
        arena.submit(club.write("ana.py", stands(6)), to=club.folder / "bots", replace=True, variant="points")
    assert contents(club.folder / "bots") == {
        "ana.py": stands(6),
        "_replaced/ana/1/ana.py": GOOD,
        "_replaced/ana/2/ana/bot.py": GOOD + "# better\n",
    }


def test_a_refused_submission_changes_nothing(club):
    club.write("entries/ana.py", GOOD)
    club.write("ana.py", "def play(view): return True")
    before = contents(club.folder)
    club.arena("submit", "ana.py", "--to", "entries", "--replace", status=1)
    club.arena("submit", "ana.py", status=1)
    assert "--to cannot go" in club.arena("submit", "ana.py", "--to", "x", "--server", "", status=2).stderr
    for name in ("../up", "_skipped", "", "a\nb"):
        with pytest.raises(arena.ArenaError, match="cannot name"):
            arena.submit(club.folder / "entries/ana.py", name=name, to=club.folder / "bots")
    assert contents(club.folder) == before


def test_an_archive_and_a_notebook_are_entered_and_play(club):
    files = {"x/x/main.py": "from helper import play", "x/x/helper.py": GOOD, "x/report.pdf": PDF}
    club.write("李伟.zip", zipped({"inner.zip": zipped(files)}))
    club.write("ana.ipynb", notebook("!pip install numpy", stands(4)))
    assert "x/report.pdf" in club.arena("submit", "李伟.zip").stderr
    arena.submit(club.folder / "ana.ipynb", to=club.folder / "bots", variant="points")
    assert {bot: row["faults"] for bot, row in club.league(["bots/*"]).standings().items()} == {"ana": 0, "李伟": 0}


@pytest.mark.quick
@pytest.mark.parametrize(
    "option", [{"name": "x"}, {"to": "bots"}, {"replace": True}, {"config": {}}, {"variant": "v"}, {"trust_bots": True}]
)
def test_a_local_option_cannot_go_with_a_server(option):
    with pytest.raises(arena.ArenaError, match=f"--{next(iter(option)).replace('_', '-')} cannot go with --server"):
        arena.submit("ana.py", server="", **option)


@pytest.mark.quick
def test_an_address_that_is_no_contest_site_is_explained_and_no_redirect_is_followed(club, monkeypatch):
    asked = []

    class Elsewhere(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(int(self.path.split("/")[1]))
            self.send_header("Location", f"{url}/200/")
            self.end_headers()

    monkeypatch.setenv("ARENA_TOKEN", "arena_made-up")
    bot = club.write("ana.py", GOOD)
    with http.server.HTTPServer(("127.0.0.1", 0), Elsewhere) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        answers = {
            200: "does not answer as an arena site",
            301: f"moved. Use --server {url}",
            404: "404 Not Found. Check",
        }
        for status, words in (answers | {502: "answers 502 Bad Gateway"}).items():
            threading.Thread(target=server.handle_request, daemon=True).start()
            with pytest.raises(arena.ArenaError, match=words):
                arena.submit(bot, server=f"{url}/{status}")
    assert asked == [f"/{status}/api/me" for status in (200, 301, 404, 502)]
    with pytest.raises(arena.ArenaError, match=r"Cannot reach .*refused"):
        arena.submit(bot, server=url)
