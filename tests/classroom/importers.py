"""What Moodle and Canvas make of an upload, by their importers' rules. Nothing here uses arena's code."""

import csv
import io
import re
import zipfile

MOODLE_WORDS = {
    "en": ("Participant ", ".", "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,"
           "Grade can be changed,Last modified (grade),Feedback comments", "Yes"),
    "es": ("Participante", ",", "Identificador,Nombre completo,Dirección de correo,Estado,Grupo,Calificación,"
           "Calificación máxima,La calificación puede ser cambiada,Última modificación (calificación),"
           "Comentarios de retroalimentación", "Sí"),
    "it": ("Partecipante", ",", "Identificativo,Nome,Indirizzo email,Stato,Gruppo,Valutazione,Valutazione massima,"
           "La valutazione può essere cambiata,Ultima modifica (valutazione),Commenti", "Sì"),
}  # fmt: skip
COMMENT = 'Bien, "así";\n¿y el informe?'


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def cells(data, separator=","):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=separator))


class Moodle:
    """One assignment. `people` maps an email to a name, and `groups` maps an email to a group's name and id."""

    def __init__(self, people, first_number, language="en", maximum=100, groups=None):
        self.people, self.maximum, self.groups = people, maximum, groups or {}
        self.numbers = {email: number for number, email in enumerate(people, first_number)}
        self.prefix, self.decimal_mark, header, self.yes = MOODLE_WORDS[language]
        self.titles = header.split(",")

    def path(self, email, file):
        name, number = self.groups.get(email) or (self.people[email], self.numbers[email])
        return f"{name}_{number}_assignsubmission_file/{file}"

    def sheet(self, separator=","):
        top, rows = f"{self.maximum:.2f}".replace(".", self.decimal_mark), [self.titles]
        for email, name in self.people.items():
            group = self.groups.get(email, ("",))[0]
            rows.append(
                [f"{self.prefix}{self.numbers[email]}", name, email, "", group, "", top, self.yes, "-", COMMENT]
            )
        return ("\ufeff" + as_csv([row if self.groups else row[:4] + row[5:] for row in rows], separator)).encode()

    def group_list(self):
        return self.sheet()

    def import_sheet(self, data, separator=","):
        """Each email's new grade."""
        header, *rows = cells(data, separator)
        assert {len(row) for row in rows} == {len(header)}, "Moodle refuses rows of different lengths"
        identifier, grade, _, comment = (header.index(self.titles[place]) for place in (0, 5, 8, 9))
        emails, grades = {str(number): email for email, number in self.numbers.items()}, {}
        for row in rows:
            email = emails[row[identifier][len(self.prefix) :]]
            assert row[comment] == COMMENT, "the teacher's comment would be overwritten"
            if row[grade]:
                # PHP reads a number as far as it can.
                grades[email] = float(re.match(r"[\d.]+", row[grade].replace(self.decimal_mark, "."))[0])
                assert 0 <= grades[email] <= self.maximum, "Moodle would skip it"
        return grades

    def import_feedback(self, data):
        """Each email's feedback. With groups, every number is read as a group's."""
        ids, pages = {email: id for email, (_, id) in self.groups.items()} or self.numbers, {}
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for path in archive.namelist():
                folder, file = path.split("/")
                _, number, *plugin = folder.split("_", 4)
                emails = [email for email, id in ids.items() if str(id) == number]
                assert (plugin, file[0] in ".~", bool(emails)) == (["assignsubmission", "file"], False, True), path
                assert pages.keys().isdisjoint(emails)
                pages |= dict.fromkeys(emails, archive.read(path).decode())
        return pages


class Canvas:
    """One assignment. `ids` maps an email to a user id, and `groups` maps an email to a group's name and id."""

    TITLE = "Bot, week 2 (502)"

    def __init__(self, people, ids, first_attachment, maximum=20, groups=None):
        self.people, self.ids, self.maximum, self.groups = people, ids, maximum, groups or {}
        self.attachments, self._next = {}, first_attachment

    def sortable(self, email):
        first, _, last = self.people[email].rpartition(" ")
        return f"{last}, {first}"

    def path(self, email, file, late=False):
        self._next += 1
        self.attachments[self._next] = email
        name = re.sub(r"\W", "", self.groups[email][0] if email in self.groups else self.sortable(email)).lower()
        return f"{name}_{'LATE_' * late}{self.ids[email]}_{self._next}_{file}"

    def rows(self, decimal_mark="."):
        essay, top, total = (f"{number:.2f}".replace(".", decimal_mark) for number in (4.5, self.maximum, 90))
        return [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Essay (501)", self.TITLE, "Current Score"],
            ["", "", "", "", "", "Manual Posting", "", ""],
            ["    Points Possible", "", "", "", "", "5", top, "(read only)"],
            *([self.sortable(e), str(self.ids[e]), f"00{self.ids[e]}7", e, "A", essay, "", total] for e in self.people),
            ["Student, Test", "99999", "", "ab12cd", "A", "", "", ""],
        ]

    def sheet(self, separator=","):
        return as_csv(self.rows("," if separator == ";" else "."), separator).encode()

    def group_list(self):
        """The gradebook has no groups. A group set exports this."""
        header = ["name", "canvas_user_id", "user_id", "login_id", "sections", "group_name", "canvas_group_id"]
        rows = [[self.sortable(e), self.ids[e], f"00{self.ids[e]}7", e, "A", *self.groups[e]] for e in self.people]
        return as_csv([header, *rows]).encode()

    def import_sheet(self, data):
        """Each email's new grade."""
        separator = max(",;", key=lambda each: len(cells(data, each)[0]))
        rows, exported = cells(data, separator), self.rows("," if separator == ";" else ".")
        assert rows[:3] == exported[:3], "a new column would become an assignment, and a new maximum would be set"
        assert [row[:6] + row[7:] for row in rows] == [row[:6] + row[7:] for row in exported], "other grades changed"
        emails = {str(id): email for email, id in self.ids.items()}
        return {emails[row[1]]: float(row[6].replace(",", ".")) for row in rows[3:] if row[6] not in ("", "EX")}

    def import_feedback(self, data):
        """Each email's feedback. A group's reaches all its members."""
        pages = {}
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for path in archive.namelist():
                user, attachment, *_ = (int(piece) for piece in path.split("/")[-1].split("_") if piece.isdigit())
                email = self.attachments[attachment]
                assert self.ids[email] == user, "the attachment must be that student's"
                mates = [other for other, group in self.groups.items() if group == self.groups.get(email)] or [email]
                assert pages.keys().isdisjoint(mates)
                pages |= dict.fromkeys(mates, archive.read(path).decode())
        return pages
