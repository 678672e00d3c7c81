import numpy as np
import pytest

from arena import cache

ARRAYS = {"draws": np.linspace(0, 1, 600).reshape(200, 3)}
SHAPES = {"draws": (200, 3)}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "sette-arena"


def test_what_is_saved_comes_back_under_its_own_key_and_version(folder, monkeypatch):
    cache.save("rules", ARRAYS)
    assert np.array_equal(cache.load("rules", SHAPES)["draws"], ARRAYS["draws"])
    assert [path.suffix for path in folder.iterdir()] == [".npz"]
    assert cache.load("other rules", SHAPES) is None
    monkeypatch.setattr(cache, "VERSION", cache.VERSION + 1)
    assert cache.load("rules", SHAPES) is None


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:300], lambda data: b"text", lambda data: data[:200] + bytes(9) + data[209:]],
)
def test_a_damaged_file_is_not_there(folder, damage):
    cache.save("rules", ARRAYS)
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert cache.load("rules", SHAPES) is None


@pytest.mark.parametrize(
    "arrays",
    [
        {"draws": np.zeros(3)},
        {"other": ARRAYS["draws"]},
        {"draws": np.full((200, 3), np.nan)},
        {"draws": ARRAYS["draws"].astype(object)},  # numpy pickles these.
    ],
)
def test_foreign_arrays_are_not_there(arrays):
    cache.save("rules", arrays)
    assert cache.load("rules", SHAPES) is None


def test_a_folder_that_cannot_be_made_is_no_error(folder):
    folder.write_text("a file is in the way")
    cache.save("rules", ARRAYS)
    assert cache.load("rules", SHAPES) is None


def test_a_relative_setting_is_ignored_as_the_xdg_standard_says(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", "here")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert cache.cache_folder().is_relative_to(tmp_path)
