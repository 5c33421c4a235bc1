"""Random draws whose state is saved with the model."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from driftvote.learn.compiling import compiled_methods, inner
from driftvote.learn.state import Scratch

_QUANTILE_BITS = 12
LARGEST_POISSON_MEAN = 100.0


@inner
def scramble(counter: np.uint64) -> np.uint64:
    """SplitMix64's output for a counter (Steele, Lea and Flood, 2014)."""
    mixed = counter * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@inner
def fraction(bits: np.uint64) -> float:
    """In [0, 1)."""
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@compiled_methods
class Random(NamedTuple):
    counter: NDArray[np.uint64]

    def bits(self) -> np.uint64:
        self.counter[0] += np.uint64(1)
        return scramble(self.counter[0])

    def uniform(self) -> float:
        return fraction(self.bits())

    def below(self, end: int) -> int:
        return int(self.uniform() * end)

    def poisson(self, mean: float) -> float:
        """By inversion. Where the mean is fixed, `Poisson` is faster."""
        rest, count = self.uniform(), 0.0
        if rest < 1 - mean:
            return count
        mass = math.exp(-mean)
        while rest >= mass > 0:
            rest -= mass
            count += 1
            mass *= mean / count
        return count


@compiled_methods
class Poisson(NamedTuple):
    """Draws from a table of quantiles."""

    random: Random
    quantiles: Scratch[NDArray[np.uint8]]

    def draw(self) -> float:
        return float(self.quantiles[self.random.bits() >> np.uint64(64 - _QUANTILE_BITS)])


def new_random(seed: int, purpose: str) -> Random:
    """Each purpose gets its own sequence from one seed."""
    counter = np.random.SeedSequence([seed, *purpose.encode()]).generate_state(1, np.uint64)
    return Random(counter.astype(np.uint64))


def new_poisson(seed: int, mean: float) -> Poisson:
    return Poisson(new_random(seed, "weights"), _quantiles(mean))


@lru_cache
def _quantiles(mean: float) -> NDArray[np.uint8]:
    mass = [math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in range(256)]
    midpoints = (np.arange(2**_QUANTILE_BITS) + 0.5) / 2**_QUANTILE_BITS
    return np.asarray(np.searchsorted(np.cumsum(mass), midpoints), np.uint8)
