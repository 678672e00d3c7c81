"""Arrays kept between runs, in the user's cache folder. Whatever goes wrong, they are just not there."""

import contextlib
import hashlib
import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

VERSION = 3
"""Raise it whenever the solver would give other arrays for the same rules."""


def cache_folder() -> Path:
    chosen = Path(os.environ.get("XDG_CACHE_HOME", ""))
    if not chosen.is_absolute():
        usual = {"darwin": "Library/Caches", "win32": "AppData/Local"}.get(sys.platform, ".cache")
        chosen = Path.home() / usual
    return chosen / "sette-arena"


def load(key: str, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, NDArray[np.float64]] | None:
    """The arrays saved under `key`, if they are whole and have these shapes."""
    try:
        with _path(key).open("rb") as file, np.load(file, allow_pickle=False) as saved:
            arrays = {name: saved[name].astype(float) for name in shapes}
    except Exception:  # A damaged zip file raises a dozen kinds of error.
        return None
    sound = all(array.shape == shapes[name] and np.isfinite(array).all() for name, array in arrays.items())
    return arrays if sound else None


def save(key: str, arrays: Mapping[str, NDArray[np.float64]]) -> None:
    with contextlib.suppress(OSError, RuntimeError):  # RuntimeError: the user has no home folder.
        path = _path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            np.savez_compressed(draft, **arrays)  # type: ignore[arg-type]
            draft.replace(path)


def _path(key: str) -> Path:
    return cache_folder() / f"solution-{VERSION}-{hashlib.sha256(key.encode()).hexdigest()[:24]}.npz"
