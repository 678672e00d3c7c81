"""Copies of rivals, for `copy.deepcopy` and pickle.

A bot's file is loaded from a temporary folder, so pickle cannot find its functions and classes by name, and deepcopy
would share its globals. So a copy loads the files again, and is then given all that the original remembers.
"""

import enum
import io
import pickle
import random
import shutil
import sys
import weakref
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from tempfile import mkdtemp
from types import CellType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from arena.errors import ArenaError, UsageError
from arena.runner.bot import Bot
from arena.runner.host.loader import explain, load_bot
from arena.runner.snapshot import unpack_snapshot
from arena.text import printable

Place = tuple[str | int, ...]
"""The way to something from a bot's modules, by names. It is the same each time that the files are loaded."""
Memory = list[tuple[Any, str, Any]]
"""Attributes to set: of what, by which name, and to what."""


class LoadedFiles:
    """A Python bot's files, loaded into this process."""

    def __init__(self, bot: Bot) -> None:
        if bot.command:
            raise UsageError(f"{printable(bot.name)} is a program, and a rival must be a Python bot.")
        self.bot = bot
        self.folder = folder = Path(mkdtemp(prefix="arena-rival-"), "files")
        self.close = weakref.finalize(self, _remove, folder)
        unpack_snapshot(bot.archive, folder)
        try:
            self.module, modules = _import(folder, bot.file)
        except Exception as error:
            why = explain(error, str(folder))
            raise ArenaError(printable(f"The rival {bot.name} cannot be loaded: {why}")) from error
        self._holders: dict[int, Any] = {}
        """Its modules, classes and functions, and the variables of its closures: all that can hold a memory."""
        self.at_start: dict[Place, Any] = {}
        """Those, and what they held once it was loaded."""
        for name, module in modules.items():
            self._explore((name,), module, modules)

    def fixtures(self) -> dict[Place, Any]:
        """What a copy has its own of by loading the files: code, and what cannot be pickled, such as an open file."""
        fixtures = {place: each for place, each in self.at_start.items() if id(each) in self._holders}
        others = {place: each for place, each in self.at_start.items() if place not in fixtures}
        return fixtures | {place: each for place, each in others.items() if not _can_pickle(each, fixtures)}

    def memory(self) -> Memory:
        return [(holder, name, value) for holder in self._holders.values() for name, value in _variables(holder)]

    def _explore(self, place: Place, found: Any, modules: dict[str, ModuleType]) -> None:
        self.at_start[place] = found
        if id(found) in self._holders or not _is_own_code(found, modules):
            return
        self._holders[id(found)] = found
        inside = dict(getattr(found, "__dict__", {})) | dict(_variables(found))
        inside |= {f"cell {number}": cell for number, cell in enumerate(getattr(found, "__closure__", None) or ())}
        for name, value in inside.items():
            if name != "__builtins__":
                self._explore((*place, name), value, modules)


class GlobalChance:
    """The rivals' own state of `random` and `numpy.random`. It takes the place of the caller's while they play."""

    def __init__(self, key: str) -> None:
        own = random.Random(key)
        self._states: tuple[Any, Any] = own.getstate(), np.random.MT19937(own.getrandbits(64))

    @contextmanager
    def in_force(self) -> Iterator[None]:
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        theirs = random.getstate(), np.random.get_bit_generator()  # type: ignore[attr-defined]
        random.setstate(self._states[0])
        # This is a hundred times quicker than `set_state`.
        np.random.set_bit_generator(self._states[1])  # type: ignore[attr-defined]
        self._states = theirs


class Callers:
    """Something of the caller's own program. A deep copy shares it, and a pickle names it if it can."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __deepcopy__(self, memo: object) -> Any:
        return self._value

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            return pickle.loads, (pickle.dumps(self._value),)
        except (pickle.PicklingError, AttributeError, TypeError):  # A lambda, a local class or a module.
            return pickle.loads, (cloudpickle.dumps(self._value),)


def state_of(env: Any) -> dict[str, Any]:
    """An environment's `__getstate__`. Gymnasium's spec holds the rivals as they were given, lambdas and all."""
    state, spec = dict(vars(env)), env.spec
    if spec is not None and spec.kwargs.get("rivals") is not None:
        state["spec"] = replace(spec, kwargs=spec.kwargs | {"rivals": Callers(spec.kwargs["rivals"])})
    return state


def freeze(value: Any, files: list[LoadedFiles]) -> tuple[bytes, list[Callers]]:
    """`value` and the memory of these bots, and the things of the caller's that they refer to."""
    fixtures = {(number, *place): each for number, bot in enumerate(files) for place, each in bot.fixtures().items()}
    frozen = io.BytesIO()
    pickler = _Freezer(frozen, fixtures, [str(bot.folder) for bot in files])
    pickler.dump((value, [bot.memory() for bot in files]))
    return frozen.getvalue(), pickler.callers


def thaw(frozen: bytes, callers: list[Any], files: list[LoadedFiles]) -> Any:
    """The way back. `files` are the same bots, newly loaded."""

    class Thawer(pickle.Unpickler):
        def persistent_load(self, key: Any) -> Any:
            if isinstance(key, _OwnFile):
                return key.kind(f"{files[key.bot].folder}{key.rest}")
            if isinstance(key, tuple):
                return files[key[0]].at_start[key[1:]]
            return _generators()[key] if isinstance(key, str) else callers[key]

    value, memories = Thawer(io.BytesIO(frozen)).load()
    for memory in memories:
        for holder, name, remembered in memory:
            setattr(holder, name, remembered)
    return value


@dataclass(frozen=True, slots=True)
class _OwnFile:
    """A path in a bot's folder. In a copy it leads to the copy's folder, since the original's may be gone."""

    bot: int
    kind: type
    rest: str


class _Freezer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(
        self, file: io.BytesIO, fixtures: dict[Place, Any], folders: list[str], may_share: bool = True
    ) -> None:
        super().__init__(file)
        self._fixtures = fixtures
        self._keys: dict[int, object] = {id(each): key for key, each in (fixtures | _generators()).items()}
        self._folders = folders
        self._may_share = may_share
        self.callers: list[Callers] = []

    def persistent_id(self, value: Any) -> object:
        if isinstance(value, str | PurePath):
            for number, folder in enumerate(self._folders):
                if str(value).startswith(folder):
                    return _OwnFile(number, type(value), rest=str(value).removeprefix(folder))
        if id(value) not in self._keys and self._is_shared(value):
            self._keys[id(value)] = len(self.callers)
            self.callers.append(Callers(value))
        return self._keys.get(id(value))

    def _is_shared(self, value: Any) -> bool:
        """cloudpickle cannot copy a class: loading it in the same process would change the original."""
        if isinstance(value, type):
            return value.__module__ == "__main__" or "<locals>" in value.__qualname__
        if isinstance(value, FunctionType):
            return self._may_share and not _can_pickle(value, self._fixtures)
        return isinstance(value, ModuleType)


def _can_pickle(value: Any, fixtures: dict[Place, Any]) -> bool:
    if isinstance(value, str | int | float | None):
        return True
    try:
        _Freezer(io.BytesIO(), fixtures, [], may_share=False).dump(value)
    except Exception:  # Each library refuses in its own way.
        return False
    return True


def _generators() -> dict[Any, Any]:
    """Those behind `from random import choice`. `GlobalChance` keeps their state."""
    return {"random": random.random.__self__, "numpy": np.random.rand.__self__}  # type: ignore[attr-defined]


def _is_own_code(found: Any, modules: dict[str, ModuleType]) -> bool:
    if isinstance(found, ModuleType):
        return found in modules.values()
    is_code = isinstance(found, type | FunctionType) or "__wrapped__" in getattr(found, "__dict__", ())
    return isinstance(found, CellType) or (is_code and getattr(found, "__module__", None) in modules)


def _variables(holder: Any) -> Iterator[tuple[str, Any]]:
    """What a bot may have changed in a module, class, function or closure since it was loaded."""
    if isinstance(holder, CellType):
        with suppress(ValueError):  # It is not set yet.
            yield "cell_contents", holder.cell_contents
    elif not isinstance(holder, enum.EnumType):
        for name, value in vars(holder).items():
            if not name.startswith("__") and not (isinstance(holder, type) and hasattr(value, "__get__")):
                yield name, value
    if isinstance(holder, FunctionType):
        yield from (("__defaults__", holder.__defaults__), ("__kwdefaults__", holder.__kwdefaults__))


def _import(folder: Path, file: str) -> tuple[ModuleType, dict[str, ModuleType]]:
    """The bot's module, and all of its own by name.

    Two rivals, or a rival and the caller, may each have a `bot.py` and helpers of the same names.
    """
    own_names = {"bot", *(path.stem for path in folder.iterdir() if not file and not path.name.startswith("."))}
    own_names -= sys.stdlib_module_names
    put_aside = {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in own_names}
    try:
        with chdir(folder):
            module = load_bot(str(folder), file)
        own = {name: each for name, each in sys.modules.items() if name.partition(".")[0] in own_names}
        own = {name: each for name, each in own.items() if _is_in(folder, each)}
        return module, {module.__name__: module} | own
    finally:
        sys.modules.update(put_aside)
        if str(folder) in sys.path:  # It stays on the path, but last, for a bot that imports as it plays.
            sys.path.append(sys.path.pop(sys.path.index(str(folder))))


def _is_in(folder: Path, module: ModuleType) -> bool:
    return Path(getattr(module, "__file__", None) or "").is_relative_to(folder)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder.parent, ignore_errors=True)
    if str(folder) in sys.path:
        sys.path.remove(str(folder))
