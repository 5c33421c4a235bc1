"""A concept is a way of drawing labelled rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Rows = tuple[Floats, Ints]
"""Features and class numbers. A nominal feature holds the index of its category."""


@dataclass(frozen=True)
class Layout:
    features: tuple[str, ...]
    classes: int
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


class Concept(Protocol):
    @property
    def layout(self) -> Layout: ...

    def draw(self, random: np.random.Generator, times: Ints) -> Rows:
        """One row for each of these rising row numbers."""


def numbered(count: int) -> tuple[str, ...]:
    return tuple(f"x{number}" for number in range(1, count + 1))
