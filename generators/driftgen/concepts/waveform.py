"""Waveforms (Breiman et al., 1984)."""

import numpy as np

from driftgen.concepts import Ints, Layout, Rows, numbered

POINTS, FEATURES = 21, 40
_PEAKS = np.array([[6, 14], [6, 10], [14, 10]])  # of the two waves that each class mixes


class Waveform:
    """A random mix of two triangular waves at 21 points, and 19 features that hold only noise.

    The first `swapped` points change places with noise features.
    """

    layout = Layout(numbered(FEATURES), classes=3)

    def __init__(self, swapped: int = 0) -> None:
        waves = np.zeros((*_PEAKS.shape, FEATURES))
        waves[..., :POINTS] = np.maximum(6 - np.abs(np.arange(POINTS) - _PEAKS[..., None]), 0)
        order = np.arange(FEATURES)
        order[:swapped], order[POINTS : POINTS + swapped] = POINTS + order[:swapped], range(swapped)
        self.waves = waves[..., order]

    def draw(self, random: np.random.Generator, times: Ints) -> Rows:
        labels = random.integers(3, size=len(times))
        mix = random.random((len(times), 1))
        features = mix * self.waves[labels, 0] + (1 - mix) * self.waves[labels, 1]
        return features + random.standard_normal(features.shape), labels
