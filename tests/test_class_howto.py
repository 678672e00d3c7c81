"""The page "Run a class", run as a teacher would."""

import subprocess
from pathlib import Path

from tests.classroom.packing import PDF, notebook, stands, zipped
from tests.test_docs import blocks

DOWNLOAD = {
    "Ana Ruiz_71_assignsubmission_file/work.zip": zipped({"work/main.py": stands(4), "work/report.pdf": PDF}),
    "Bo Ek_72_assignsubmission_file/bot.ipynb": notebook("!pip install numpy", stands(5)),
    "Cy Diaz_73_assignsubmission_file/bot.py": "def play(view)",
}
SHEET = """\
Identifier,Full name,ID number,Grade,Maximum Grade,Last modified (grade)
Participant 71,Ana Ruiz,1001,,100.00,-
Participant 72,Bo Ek,1002,,100.00,-
Participant 73,Cy Diaz,1003,,100.00,-
Participant 74,Di Wu,1004,,100.00,-
"""


def test_its_commands_work_as_written(club):
    """A YAML block is the file that its first line names. A text block is lines of the last output."""
    club.write("week1.zip", zipped(DOWNLOAD))
    club.write("week1.csv", SHEET)
    folder, said = club.folder, []
    for language, content in blocks("class.md", "yaml", "sh", "text"):
        if language == "yaml":
            (folder / content.split()[1]).write_text(content, encoding="utf-8")
        elif language == "sh":
            done = subprocess.run(["sh", "-ec", f"{content}pwd"], cwd=folder, capture_output=True, encoding="utf-8")
            assert done.returncode == 0, done.stderr
            said = done.stdout.splitlines()
            folder = Path(said[-1])
        else:
            assert [line for line in content.splitlines() if line not in said] == [], "\n".join(said)
    assert len(list(folder.glob("grades/week1/feedback/*.html"))) == 4
    uploaded = (folder / "grades/week1/upload.csv").read_text("utf-8").splitlines()
    assert [line.split(",")[3] for line in uploaded] == ["Grade", "100", "50", "0", ""]
    assert "Ana-Ruiz" not in (folder / "week1.html").read_text("utf-8")
