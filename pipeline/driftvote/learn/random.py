"""Random draws whose state is saved with the model."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.state import Scratch

_QUANTILE_BITS = 12


@compiled_methods
class Random(NamedTuple):
    """SplitMix64 (Steele, Lea and Flood, 2014), with Poisson draws from a table of quantiles."""

    state: NDArray[np.uint64]
    poisson_quantiles: Scratch[NDArray[np.uint8]]

    def bits(self) -> np.uint64:
        self.state[0] += np.uint64(0x9E3779B97F4A7C15)
        mixed: np.uint64 = self.state[0]
        mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return mixed ^ (mixed >> np.uint64(31))

    def poisson(self) -> float:
        return float(self.poisson_quantiles[self.bits() >> np.uint64(64 - _QUANTILE_BITS)])


def new_random(seed: int, poisson_mean: float) -> Random:
    """A generator whose Poisson draws have this mean, which must be at most 100."""
    mass = [
        math.exp(count * math.log(poisson_mean) - poisson_mean - math.lgamma(count + 1))
        for count in range(256)
    ]
    midpoints = (np.arange(2**_QUANTILE_BITS) + 0.5) / 2**_QUANTILE_BITS
    quantiles = np.searchsorted(np.cumsum(mass), midpoints).astype(np.uint8)
    state = np.random.SeedSequence(seed).generate_state(1, np.uint64)
    return Random(state.astype(np.uint64), quantiles)
