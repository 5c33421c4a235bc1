"""The MIXED concept (Gama et al., 2004)."""

import numpy as np

from driftgen.concepts import Ints, Layout, Rows


class Mixed:
    """Class 0 when two of three hold: v, w, and a point lying under a sine wave."""

    layout = Layout(("v", "w", "x", "y"), 2, dict.fromkeys("vw", ("no", "yes")))

    def __init__(self, flipped: bool = False) -> None:
        self.flipped = flipped

    def draw(self, random: np.random.Generator, times: Ints) -> Rows:
        features = random.random((len(times), 4))
        features[:, :2] = features[:, :2] < 0.5
        v, w, x, y = features.T
        holds = v + w + (y < 0.5 + 0.3 * np.sin(3 * np.pi * x)) >= 2
        return features, (holds == self.flipped).astype(np.int64)
