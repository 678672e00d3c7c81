import random
import tracemalloc

import pytest

from tests.classroom.fuzz import try_a_file, try_some_names


@pytest.mark.parametrize("attempt", [try_a_file, try_some_names])
def test_the_readers_give_a_bot_or_a_refusal_in_bounded_memory(attempt, tmp_path, monkeypatch):
    (scratch := tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    rng = random.Random(1)
    for _ in range(30):  # Imports are no part of the measure.
        attempt(rng)
    tracemalloc.start()
    try:
        outcomes = {bool(attempt(rng)) for _ in range(300)}
        assert tracemalloc.get_traced_memory()[1] < 2**26
    finally:
        tracemalloc.stop()
    assert outcomes == {False, True}
    assert list(tmp_path.rglob("*")) == [scratch.parent, scratch]
