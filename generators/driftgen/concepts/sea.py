"""SEA concepts (Street and Kim, 2001)."""

import numpy as np

from driftgen.concepts import Ints, Layout, Rows, numbered

THRESHOLDS = (8.0, 9.0, 7.0, 9.5)


class Sea:
    """Three features in [0, 10). The class says whether the first two sum past a threshold."""

    layout = Layout(numbered(3), classes=2)

    def __init__(self, function: int) -> None:
        self.threshold = THRESHOLDS[function - 1]

    def draw(self, random: np.random.Generator, times: Ints) -> Rows:
        features = 10 * random.random((len(times), 3))
        return features, (features[:, 0] + features[:, 1] > self.threshold).astype(np.int64)
