"""The rotating hyperplane (Hulten, Spencer and Domingos, 2001)."""

from statistics import NormalDist

import numpy as np

from driftgen.concepts import Ints, Layout, Rows, numbered

REVERSAL_RATE = 0.1


class Hyperplane:
    """A plane through the middle of the unit cube. Some of its weights move a step every row.

    More than two classes lie in parallel bands of about equal size.
    """

    def __init__(
        self,
        random: np.random.Generator,
        features: int,
        drifting: int,
        step: float,
        classes: int = 2,
    ) -> None:
        self.layout = Layout(numbered(features), classes)
        self.path, self.first_time = random.random((1, features)), -1  # weights by row
        self.steps = np.full(drifting, step)
        self.edges = [NormalDist().inv_cdf(band / classes) for band in range(1, classes)]

    def draw(self, random: np.random.Generator, times: Ints) -> Rows:
        """Rows of the last draw may be drawn again, under the same weights."""
        if times[0] >= self.first_time + len(self.path):
            self._move(random, times[0], times[-1] + 1 - times[0])
        weights = self.path[times - self.first_time]
        features = random.random(weights.shape)
        spread = np.sqrt(np.einsum("ij,ij->i", weights, weights) / 12)
        height = np.einsum("ij,ij->i", weights, features - 0.5) / spread
        return features, np.searchsorted(self.edges, height)

    def _move(self, random: np.random.Generator, first_time: int, count: int) -> None:
        reversals = random.random((count, len(self.steps))) < REVERSAL_RATE
        steps = self.steps * np.where(np.logical_xor.accumulate(reversals), -1.0, 1.0)
        self.path, self.first_time = np.tile(self.path[-1], (count, 1)), first_time
        self.path[:, : len(self.steps)] += steps.cumsum(axis=0)
        self.steps = steps[-1]
