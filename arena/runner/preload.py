"""Which heavy libraries a Python bot will import, read from its files without running any of them."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from arena.runner.launch import Preload

_MODULES = {
    "numpy": "numpy numpy.random numpy.linalg",
    "scipy": "scipy scipy.linalg scipy.optimize scipy.sparse scipy.special scipy.stats",
    "pandas": "pandas",
    "sklearn": "sklearn sklearn.cluster sklearn.ensemble sklearn.linear_model sklearn.metrics sklearn.model_selection "
    "sklearn.naive_bayes sklearn.neighbors sklearn.neural_network sklearn.pipeline sklearn.preprocessing "
    "sklearn.svm sklearn.tree",
    "torch": "torch torch.nn torch.nn.functional",
}
"""These run outside the sandbox, so a bot chooses among them and can name no other."""
_BUILT_ON = {
    "scipy": ("numpy",),
    "pandas": ("numpy",),
    "sklearn": ("numpy", "scipy"),
    "torch": ("numpy",),
    "joblib": ("numpy",),
    "gymnasium": ("numpy",),
    "stable_baselines3": ("numpy", "pandas", "torch"),
}
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+([\w., \t]*)", re.MULTILINE)
_USES_NUMPY = re.compile(r"\b(?:play_batch|bet_batch|simulate)\b")
_LOADS_PICKLES = {"pickle", "joblib"}
_PICKLE_SUFFIXES = {".pkl", ".pickle", ".joblib", ".sav", ".p"}
_PICKLED = re.compile(rb"(numpy|scipy|pandas|sklearn|torch)\.")
_MOST_READ_BYTES = 2**18


def preload_for(folder: Path, file: str) -> Preload:
    """`file` is that of a one-file bot, whose folder shadows nothing."""
    own = frozenset() if file else frozenset(_modules_in(folder))
    names = _imported(folder, file or "bot.py", own) - own
    if names & _LOADS_PICKLES:
        pickles = (path for path in folder.rglob("*") if path.suffix in _PICKLE_SUFFIXES)
        names |= {name.decode() for path in pickles for name in _PICKLED.findall(_head(path))}
    names |= {base for name in names for base in _BUILT_ON.get(name, ())}
    wanted = [name for name in _MODULES if name in names and _is_installed(name)]
    if not own.isdisjoint(wanted):
        return Preload()
    return Preload(libraries=tuple(" ".join(_MODULES[name] for name in wanted).split()), own_modules=own)


@cache
def _is_installed(name: str) -> bool:
    return find_spec(name) is not None


def _modules_in(folder: Path) -> list[str]:
    """A subfolder without __init__.py yields to any installed module of its name, and so shadows none."""
    packages = [path.parent.name for path in folder.glob("*/__init__.py")]
    files = [path.name for path in folder.iterdir() if path.suffix in (".py", ".pyc", ".so")]
    return packages + [name.partition(".")[0] for name in files]


def _imported(folder: Path, entry: str, own: frozenset[str]) -> set[str]:
    """The top-level names imported by the entry file and the files that it leads to, so not by a training script."""
    found: set[str] = set()
    by_name: dict[str, list[Path]] = {}
    for path in folder.rglob("*.py") if own else ():
        by_name.setdefault(path.parent.name if path.stem == "__init__" else path.stem, []).append(path)
    unread = [folder / entry]
    while unread:
        text = _head(unread.pop()).decode(errors="replace")
        found |= {"numpy"} if _USES_NUMPY.search(text) else set()
        for source, listed in _IMPORT.findall(text):
            items = [item.split()[0] for item in listed.split(",") if item.strip()]
            found |= {name.partition(".")[0] for name in ([source] if source else items)}
            for part in ".".join([source, *items]).split("."):
                unread += by_name.pop(part, [])
    return found


def _head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_MOST_READ_BYTES)
