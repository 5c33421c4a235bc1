"""Random radial basis functions (Bifet et al., 2009)."""

import numpy as np

from driftgen.concepts import Floats, Ints, Layout, Rows, numbered


class Rbf:
    """Weighted clusters, each of one class. With a speed, they move and bounce in the unit cube."""

    def __init__(
        self,
        random: np.random.Generator,
        features: int,
        classes: int,
        centroids: int = 50,
        speed: float = 0.0,
    ) -> None:
        self.layout = Layout(numbered(features), classes)
        self.centres = random.random((centroids, features))
        self.labels = random.permutation(centroids) % classes
        self.spreads = random.random(centroids)
        weights = random.random(centroids)
        self.shares = weights / weights.sum()
        self.velocities = _directions(random, np.full(centroids, speed), features)

    def draw(self, random: np.random.Generator, times: Ints) -> Rows:
        chosen = random.choice(len(self.shares), len(times), p=self.shares)
        centres = self.centres[chosen]
        if self.velocities.any():
            centres += self.velocities[chosen] * times[:, None]
            centres = np.abs(centres - 2 * np.rint(centres / 2))
        radii = random.standard_normal(len(times)) * self.spreads[chosen]
        return centres + _directions(random, radii, centres.shape[1]), self.labels[chosen]


def _directions(random: np.random.Generator, lengths: Floats, features: int) -> Floats:
    vectors = random.random((len(lengths), features)) - 0.5
    vectors *= (lengths / np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))[:, None]
    return vectors
