"""STAGGER concepts (Schlimmer and Granger, 1986)."""

import numpy as np

from driftgen.concepts import Ints, Layout, Rows

_CATEGORIES = {
    "size": ("small", "medium", "large"),
    "colour": ("red", "blue", "green"),
    "shape": ("circle", "square", "triangle"),
}


class Stagger:
    """Class 1 is, by function: small and red; green or a circle; medium or large."""

    layout = Layout(tuple(_CATEGORIES), 2, _CATEGORIES)

    def __init__(self, function: int) -> None:
        self.function = function

    def draw(self, random: np.random.Generator, times: Ints) -> Rows:
        features = random.integers(3, size=(len(times), 3))
        size, colour, shape = features.T
        rules = (size == 0) & (colour == 0), (colour == 2) | (shape == 0), size > 0
        return features.astype(np.float64), rules[self.function - 1].astype(np.int64)
