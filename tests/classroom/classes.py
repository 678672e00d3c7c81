"""A messy class, and its download in each platform's layout."""

import csv
import io
from typing import NamedTuple

from tests.classroom.packing import PDF, notebook, stands, tarred, zipped

LAYOUTS = ("moodle", "moodle_", "moodle-flat", "canvas", "plain")
_FIRST = ("Ana María", "Zoë", "Олег", "伟", "Seán", "محمد", "Jean-Luc", "Ὅμηρος")
_LAST = ("Núñez", "O'Neil", "de la Cruz", "Иванов", "李")


def _helper(code):
    return {"main.py": "import helper\n\ndef play(view):\n    return helper.play(view)\n", "helper.py": code}


PACKAGINGS = (
    lambda code: {"bot.py": code},
    lambda code: {"Bot.py": code.replace("\n", "\r\n"), "report.pdf": PDF},
    lambda code: {"work.zip": zipped({"team/team/bot.py": code, "__MACOSX/team/._bot.py": b"\0\5"})},
    lambda code: {"Untitled3.ipynb": notebook("%load_ext autoreload\n!pip install numpy", code)},
    _helper,
    lambda code: {"bot (1).py": code.encode("utf-16")},
    lambda code: {"all.zip": zipped({"report.pdf": PDF, "code.zip": zipped(_helper(code))})},
    lambda code: {"práctica.tar.gz": tarred({"./задание/игрок.py": code, "./задание/.DS_Store": b"\0"})},
    lambda code: {"my_bot.py.txt": code},
    lambda code: {"x.zip": zipped({"x\\agent.py": code, "x\\venv\\pyvenv.cfg": "", "x\\venv\\Lib\\bot.py": ""})},
)
TROUBLES = {
    3: ({"bot.py": "def play(view)\n"}, "SyntaxError"),
    11: ({"report.pdf": PDF}, "It has only"),
    17: ({"bot.zip": zipped({"bot.py": stands(5), "../../out.py": ""})}, "leads out"),
    22: ({"first.py": stands(4), "second.py": stands(5)}, "first.py, second.py"),
    28: ({"bot.py": "def play(view):\n    return view.totl\n"}, "totl"),
}
MISSING = (7, 33)


class Pupil(NamedTuple):
    first: str
    last: str
    id: str
    files: dict
    status: str
    reason: str = ""

    @property
    def name(self):
        return f"{self.first} {self.last}"


def policy(number):
    """No two play alike, and some are close to any baseline."""
    player, bank = 3 + number % 8 / 2, 4 + number // 8 / 2
    return (
        "def play(view):\n"
        f"    limit = {bank} if view.is_bank or view.is_extra_play else {player}\n"
        '    return "hit" if view.total < limit else "stand"\n'
    )


def messy_class(size=40):
    """The second pupil has the name of the first."""
    pupils = []
    for number in range(size):
        files, reason = TROUBLES.get(number) or (PACKAGINGS[number % len(PACKAGINGS)](policy(number)), "")
        status = "missing" if number in MISSING else "refused" if reason else "accepted"
        named = 0 if number == 1 else number
        pupils.append(Pupil(_FIRST[named % 8], _LAST[named // 8 % 5], str(4100 + number), files, status, reason))
    return pupils


def download(pupils, layout):
    """The files of the download, by their paths."""
    files = {}
    for number, pupil in enumerate(pupil for pupil in pupils if pupil.status != "missing"):
        for upload, (file, contents) in enumerate(pupil.files.items(), 900):
            moodle = f"{pupil.name}_{pupil.id}_assignsubmission_file"
            sortable = "".join(filter(str.isalpha, pupil.last + pupil.first)).lower()
            stem, _, ending = file.rpartition(".")
            again = f"{stem}-1.{ending}" if number % 3 == 0 else file
            path = {
                "moodle": f"{moodle}/{file}",
                "moodle_": f"{moodle}_/{file}",
                "moodle-flat": f"{moodle}_{file}",
                "canvas": f"{sortable}_{'LATE_' * (number % 5 == 2)}{pupil.id}_{upload}_{again}",
                "plain": f"week 1/{pupil.name} {pupil.id}/{file}",
            }[layout]
            files[path] = contents
    return files


def roster(pupils):
    text = io.StringIO()
    csv.writer(text).writerows([("Student", "ID"), *((f"{pupil.last}, {pupil.first}", pupil.id) for pupil in pupils)])
    return text.getvalue()
