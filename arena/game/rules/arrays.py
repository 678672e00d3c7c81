"""The array types that the engine uses, and two helpers for them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]


def as_items(cards: Ints) -> NDArray[np.void]:
    """The same memory with one item for each row of cards, which numpy moves several times faster than a row."""
    return cards.view(f"V{cards.shape[1]}")[:, 0]


def with_room(array: Ints, size: int) -> Ints:
    """The array itself if it is long enough, or else a copy with zeros added."""
    if size <= len(array):
        return array
    larger = np.zeros(2 * size, dtype=array.dtype)
    larger[: len(array)] = array
    return larger
