"""Who is credited with what, with no bot run."""

import random
from collections import Counter
from typing import NamedTuple

import msgspec
import pytest

from arena.classroom.ledger import VERSION, Ledger, Work, receipts, write_ledger
from arena.classroom.people import Person as P
from arena.classroom.people import letters
from arena.classroom.roll import call_roll, class_list, lacking, start_assignment

pytestmark = pytest.mark.quick
TWINS = [P("Luca Neri", email="a@example.org"), P("Luca Neri", email="b@example.org")]


class Course:
    def __init__(self):
        self.ledger = Ledger(version=VERSION)

    def take(self, name, senders, roster=None):
        """Each hand-in's `reply_to` says which it is: by default, its place in the download."""
        senders = senders if isinstance(senders, dict) else {str(n): each for n, each in enumerate(senders)}
        task = self.ledger.assignment(name) or start_assignment(self.ledger, name, list(senders.values()))
        call_roll(self.ledger, task, roster, [Work(sender=each, reply_to=tag) for tag, each in senders.items()], ())
        task.codes = {work.bot: "hash" for work in task.works}
        self.ledger = msgspec.json.decode(msgspec.json.encode(self.ledger), type=Ledger)
        return receipts(self.ledger, self.ledger.assignment(name))


def numbered(people, *numbers):
    return [msgspec.structs.replace(each, number=str(n)) for each, n in zip(people, numbers, strict=True)]


def credits(rows):
    return {row.email or row.name: row.reply_to for row in rows}


@pytest.mark.parametrize(
    "senders",
    [[P("Red", number="12"), P("Blue", number="13")], [P("red", user_id="3"), P("blue", user_id="2")]],
    ids=["moodle", "canvas"],
)
def test_every_member_of_a_group_is_credited_and_no_one_by_its_number(senders):
    groups = {"Vera Olmo": "Red", "Teo Roig": "Blue", "Noa Sanz": "Red", "Al Roth": "Green", "Bo Ek": "Green"}
    roster = [P(name, user_id=str(n), number=str(10 + n), group=groups[name]) for n, name in enumerate(groups, 1)]
    rows = Course().take("1", senders, roster)
    assert credits(rows) == {"Vera Olmo": "0", "Noa Sanz": "0", "Teo Roig": "1", "Al Roth": "", "Bo Ek": ""}
    assert {row.name: row.bot for row in rows} == {row.name: row.group for row in rows} == groups
    late = Course()
    late.take("1", senders)
    assert credits(late.take("1", [], roster)) == credits(rows)


def test_a_hand_in_that_may_be_a_groups_or_a_persons_is_no_ones():
    roster = [P("Rosa", group="Red"), P("Teo Roig", group="Rosa")]
    (stray,) = [row for row in Course().take("1", [P("Rosa", number="5")], roster) if row.reply_to]
    assert (stray.on_roster, "Teo Roig" in stray.notes[0]) == (False, True)


def test_namesakes_stay_themselves_from_week_to_week():
    course = Course()
    first = course.take("1", numbered([P("Luca Neri")] * 2, 71, 72), numbered(TWINS, 71, 72))
    second = course.take("2", [P("Luca Neri", number="71")], numbered(TWINS[::-1], 71, 72))
    assert credits(second) == {"a@example.org": "", "b@example.org": "0"}
    assert {row.email: row.bot for row in first} == {row.email: row.bot for row in second}


def test_a_namesakes_hand_in_waits_for_the_worksheet(tmp_path):
    course = Course()
    a, b, stray = course.take("1", [P("Luca Neri", number="82")], TWINS)
    assert (a.status, b.status, stray.status, stray.email) == ("missing", "missing", "accepted", "")
    assert "Luca Neri (a@example.org), Luca Neri (b@example.org)" in stray.notes[0]
    assert a.notes == b.notes == ["The hand-in Luca-Neri-3 may be theirs."]
    write_ledger(course.ledger, tmp_path)
    rows = class_list([tmp_path], roster=numbered(TWINS, 81, 82)).rows
    assert [(row.email, row.reply_to, row.notes) for row in rows] == [(a.email, "", []), (b.email, "0", [])]


def test_without_a_roster_a_late_namesake_replaces_no_one():
    course = Course()
    course.take("1", {"first": P("Luca Neri", number="71")})
    assert [row.reply_to for row in course.take("1", {"late": P("Luca Neri", number="72")})] == ["first", "late"]


def test_an_extension_in_a_later_worksheet_takes_lateness_back():
    course, vera = Course(), P("Vera Olmo", number="11")
    assert course.take("1", [vera], [P("Vera Olmo", number="11", late=True)])[0].late
    assert course.take("1", [], [P("Vera Olmo")])[0].late
    assert not course.take("1", [], [vera])[0].late


def test_the_id_column_has_one_kind_and_emails_are_kept():
    roster = [P("Vera Olmo", email="v@example.org"), P("Teo Roig", "2024001", "t@example.org")]
    rows = Course().take("1", [P("Vera Olmo", number="11")], roster)
    assert [(row.id, row.email, row.download_id) for row in rows] == [
        ("2024001", "t@example.org", ""),
        ("", "v@example.org", "11"),
    ]


def test_a_download_lacks_only_those_whose_work_is_entered():
    course, vera = Course(), P("Vera Olmo")
    course.take("1", numbered([vera, P("Luca Neri"), P("Luca Neri")], 1, 2, 3), [vera, P("Teo Roig"), *TWINS])
    course.take("2", numbered([vera, P("Luca Neri"), P("Luca Neri")], 4, 5, 6))
    course.take("3", numbered([P("Luca Neri"), P("Luca Neri"), P("Teo Roig")], 7, 8, 9))
    first, second, third = course.ledger.assignments
    assert (lacking(course.ledger, first, second), lacking(course.ledger, second, third)) == ([], ["Vera-Olmo"])


# However people are named, numbered and grouped

NAMES = [("Ana", "Ruiz"), ("Ána", "Ruiz"), ("Ana María", "Ruiz"), ("Ana", "Sanz"), ("Li", "Wei"), ("伟", "李")]
NAMES += [("Bo", "Ek"), ("Seán", "O'Neil"), ("Team", "Ruiz"), ("Олег", "Иванов"), ("Noa", "Roig")]
GROUPS = ["Red", "Team 1", "Team 12", "team-1", "Team Ruiz", "Bo Ek", "7", "Blue"]
ROSTERS = {
    "worksheet": ("email", "number", "group"),
    "blank ids": ("email", "id", "number", "group"),
    "gradebook": ("user_id", "id"),
    "groups": ("user_id", "group"),
    "emails": ("email",),
    "ids": ("id", "group"),
    "names": (),
}


class Pupil(NamedTuple):
    first: str
    last: str
    keys: dict

    @property
    def name(self):
        return f"{self.first} {self.last}"


def sender_of(platform, name, sortable, number, user_id):
    squashed = "".join(filter(str.isalnum, sortable)).lower()
    return P(name, number=number) if platform == "moodle" else P(squashed, user_id=user_id)


def play_a_course(rng):
    """Yields each week's pupils, each hand-in's authors, the rows, and whether the roster has the download's key."""
    small = [str(n) for n in rng.sample(range(1, 30), 10)]
    pupils = [
        Pupil(*rng.choice(NAMES), {"email": f"u{n}@example.org", "id": rng.choice(["", f"{n}00"]), "user_id": n})
        for n in small[: rng.randint(1, 10)]
    ]
    course, platform = Course(), rng.choice(["moodle", "canvas"])
    size = rng.randint(1, len(pupils))
    for week in "123":
        kind = rng.choice([*ROSTERS, *([None] * 3 if week != "1" else [])])
        size = rng.randint(size, len(pupils)) if kind else size
        # Moodle's numbers are new each week, and its groups' collide with them.
        numbers, names = rng.sample(range(1, 12), size), rng.sample(GROUPS, 3)
        in_groups = "group" in ROSTERS.get(kind, ()) and rng.random() < 0.5
        for pupil, number in zip(pupils, numbers, strict=False):
            pupil.keys.update(number=str(number), group=rng.choice(names) if in_groups else "")
        present, senders, authors = pupils[:size], {}, {}
        for number, group in enumerate(names if in_groups else (), 1):
            if members := [pupil for pupil in present if pupil.keys["group"] == group]:
                authors[group] = members
                senders[group] = sender_of(platform, group, group, str(number), rng.choice(members).keys["user_id"])
        for pupil in () if in_groups else present:
            authors[tag := pupil.keys["email"]] = [pupil]
            senders[tag] = sender_of(
                platform, pupil.name, pupil.last + pupil.first, *map(pupil.keys.get, ["number", "user_id"])
            )
        tags = [tag for tag in rng.sample(list(senders), len(senders)) if rng.random() < 0.8]
        roster = kind and [
            P(pupil.name, **{key: pupil.keys[key] for key in ROSTERS[kind]}) for pupil in rng.sample(present, size)
        ]
        late = tags[: rng.randint(0, 2)]
        course.take(week, {tag: senders[tag] for tag in tags if tag not in late}, roster)
        rows = course.take(week, {tag: senders[tag] for tag in late}, rng.choice([roster, None]))
        has_keys = {"moodle": "number", "canvas": "user_id"}[platform] in ROSTERS.get(kind, ())
        yield present, {tag: authors[tag] for tag in tags}, rows, has_keys


def could_be(row, pupil):
    keys = [(kind, key) for kind in ("email", "id", "user_id") for key in row.person.every(kind)]
    return row.name == pupil.name and all(pupil.keys[kind] == key for kind, key in keys)


def check_a_course(seed):
    """How many hand-ins reached all of their authors, and how many did not."""
    reached = Counter()
    for pupils, authors, rows, has_keys in play_a_course(random.Random(seed)):
        assert sum(bool(row.on_roster) for row in rows) == len(pupils), seed
        for row in filter(lambda row: row.on_roster, rows):
            assert any(could_be(row, pupil) for pupil in authors.get(row.reply_to, pupils)), (seed, row)
        for tag, members in authors.items():
            credited = [row for row in rows if row.reply_to == tag]
            is_whole = sum(bool(row.on_roster) for row in credited) == len(members)
            assert is_whole or [row.on_roster for row in credited] == [False], (seed, tag)
            assert {row.bot for row in credited}.isdisjoint(row.bot for row in rows if row.reply_to != tag), seed
            is_like_a_group = letters(members[0].name if "@" in tag else tag) in ("team1", "teamruiz", "boek")
            assert is_whole or is_like_a_group or not has_keys, (seed, tag)
            reached[is_whole] += 1
    return reached


def test_no_hand_in_is_credited_to_another_and_none_is_lost_without_a_word():
    reached = sum(map(check_a_course, range(150)), Counter())
    assert reached[True] > reached[False] > 0
