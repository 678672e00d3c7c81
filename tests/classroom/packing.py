"""Hand-ins as people pack them."""

import io
import json
import tarfile
import zipfile

PDF = b"%PDF-1.7\n\xff\xfe report\n"


def stands(total):
    return f'def play(view):\n    return "hit" if view.total < {total} else "stand"\n'


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """`files` maps a name or a `ZipInfo` to text or bytes."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return data.getvalue()


def tarred(files, compression="gz"):
    """`files` maps a name to text or bytes, or a `TarInfo` to None."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        for name, contents in files.items():
            if contents is None:
                archive.addfile(name)
                continue
            raw, info = contents.encode() if isinstance(contents, str) else contents, tarfile.TarInfo(name)
            info.size = len(raw)
            archive.addfile(info, io.BytesIO(raw))
    return data.getvalue()


def notebook(*code):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["# My bot\n", "It isn't Python."]}]
    cells += [
        {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": 1, "source": text.splitlines(True)}
        for text in code
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def write_all(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return folder
