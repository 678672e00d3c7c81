"""Damaged hand-ins and odd names, from a seed. A reader may refuse them, and must do nothing else."""

import gzip
import io
from contextlib import suppress

from arena.classroom.downloads import split_download
from arena.classroom.files import Member, Refusal, list_archive
from arena.classroom.handin import read_members
from arena.classroom.people import match, new_bot_name
from arena.classroom.roster import parse_roster
from arena.classroom.submit import check_name
from arena.errors import UsageError
from tests.classroom.packing import notebook, stands, tarred, zipped

_FILES = {"t/main.py": stands(4), "t/é/" + "n" * 120: "x" * 300, "t/n.ipynb": notebook("%ls", "x = (1\n% 2)")}
_SAMPLES = [
    ("x.zip", zipped(_FILES)),
    ("x.zip", zipped({"in.zip": zipped(_FILES, 0)}, 0)),
    ("x.tar", tarred(_FILES, "")[:5000]),
    *((f"x.tar.{kind}", tarred(_FILES, kind)) for kind in ("gz", "bz2", "xz")),
    ("x.ipynb", notebook("!ls\nif 1:\n  %time 1", stands(4)).encode()),
]
_PIECES = [
    *("_", "_1_", "_22_", "LATE_", "_assignsubmission_file", "-1", "/", "/", "\\", "..", ".", " ", "\n", "\t", ":"),
    *("bot", "Bot", "main", ".py", ".py", ".zip", ".ipynb", ".yaml", "pyvenv.cfg", "run.sqlite", "__MACOSX", "._"),
    *("anon_Pq2rs", "_attempt_2027-03-01-10-15-42", ".txt", " - ", "/x/Version 1/", "-"),
    *("Ana", "李", "\u0301", "\u202e", "🙂", "²", "x" * 130, "con", "name", "id", ",", ";", '"'),
]


def damaged_file(rng):
    name, sample = rng.choice(_SAMPLES)
    data = bytearray(sample)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.randrange(len(data))
        patch = rng.choice([rng.randbytes(1), b"\xff\xff\xff\x7f", b"\0\0", b"77777777777", b"../", b"x", b"L", b"S"])
        data[at : at + rng.choice([len(patch), len(patch), len(patch), 0, 30])] = patch
    if name == "x.tar":
        for start in range(0, len(data) - 512, 512):  # With its checksum right, a damaged header is believed.
            if data[start + 257 : start + 262] == b"ustar":
                data[start + 148 : start + 156] = b" " * 8
                data[start + 148 : start + 156] = b"%06o\0 " % sum(data[start : start + 512])
        data = gzip.compress(data, 1) if rng.random() < 0.5 else data
    return name, bytes(data)


def odd_text(rng, pieces=7):
    return "".join(rng.choices(_PIECES, k=rng.randint(1, pieces)))


def try_a_file(rng):
    """Whether it gave a bot."""
    name, data = damaged_file(rng)
    with suppress(Refusal):
        return bool(read_members([Member((name,), len(data), lambda: io.BytesIO(data))], "x"))
    return False


def try_some_names(rng):
    """How many bots a download with such names gave."""
    download = zipped({odd_text(rng) + rng.choice(["", ".py"]): stands(5) for _ in range(rng.randint(1, 6))})
    members, parcels, bots, roster = list_archive(io.BytesIO(download), "x"), [], 0, []
    with suppress(ValueError):
        roster = parse_roster("name,id\n" * rng.randrange(2) + odd_text(rng, 30))
    with suppress(UsageError):
        parcels = split_download(members, roster)
    found = match([parcel.person for parcel in parcels], roster)
    assert len(set(found.pairs.values())) == len(found.pairs)
    for parcel in parcels:
        check_name(name := new_bot_name(parcel.person, ()))
        with suppress(Refusal):
            bots += bool(read_members(parcel.members, name))
    return bots
