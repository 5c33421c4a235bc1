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
        self.weights = random.random(features)
        self.steps = np.full(drifting, step)
        self.edges = [NormalDist().inv_cdf(band / classes) for band in range(1, classes)]

    def draw(self, random: np.random.Generator, times: Ints) -> Rows:
        count, drifting = len(times), len(self.steps)
        reversals = random.random((count, drifting)) < REVERSAL_RATE
        steps = self.steps * np.where(np.logical_xor.accumulate(reversals), -1.0, 1.0)
        weights = np.tile(self.weights, (count, 1))
        weights[:, :drifting] += steps.cumsum(axis=0)
        self.weights, self.steps = weights[-1], steps[-1]
        features = random.random(weights.shape)
        spread = np.sqrt(np.einsum("ij,ij->i", weights, weights) / 12)
        height = np.einsum("ij,ij->i", weights, features - 0.5) / spread
        return features, np.searchsorted(self.edges, height)
