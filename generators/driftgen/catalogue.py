"""The named streams. Their drift points scale with their length."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from driftgen import drift
from driftgen.concepts.agrawal import Agrawal
from driftgen.concepts.hyperplane import Hyperplane
from driftgen.concepts.led import Led
from driftgen.concepts.mixed import Mixed
from driftgen.concepts.random_tree import RandomTree
from driftgen.concepts.rbf import Rbf
from driftgen.concepts.sea import Sea
from driftgen.concepts.stagger import Stagger
from driftgen.concepts.waveform import Waveform
from driftgen.stream import Stream

Recipe = Callable[[int, int], Stream]

STREAMS: dict[str, Recipe] = {}
"""Functions of the row count and the seed. Each one's docstring describes its stream."""


def named_stream(name: str, rows: int, seed: int) -> Stream:
    return STREAMS[name](rows, seed)


def _named(recipe: Recipe) -> Recipe:
    STREAMS[recipe.__name__.replace("_", "-")] = recipe
    return recipe


@_named
def sea_sudden(rows: int, seed: int) -> Stream:
    """SEA functions 1 to 4, a sudden change every quarter, 10% label noise."""
    return Stream(rows, seed, [Sea(n) for n in (1, 2, 3, 4)], drift.sudden(rows, 4), 0.1)


@_named
def sea_gradual(rows: int, seed: int) -> Stream:
    """SEA functions 1 to 4, each change spread over 5% of the rows, 10% label noise."""
    changes = drift.gradual(rows, 4, width=rows // 20)
    return Stream(rows, seed, [Sea(n) for n in (1, 2, 3, 4)], changes, 0.1)


@_named
def sea_recurring(rows: int, seed: int) -> Stream:
    """SEA functions 3 and 4 in turn, a sudden change every fifth, 10% label noise."""
    return Stream(rows, seed, [Sea(3), Sea(4)], drift.recurring(rows, 2, parts=5), 0.1)


@_named
def rbf(rows: int, seed: int) -> Stream:
    """50 clusters that stay still."""
    return Stream(rows, seed, [Rbf(np.random.default_rng(seed), features=10, classes=4)])


@_named
def rbf_drift(rows: int, seed: int) -> Stream:
    """50 clusters that each move 0.0001 a row."""
    return Stream(rows, seed, [Rbf(np.random.default_rng(seed), 10, classes=4, speed=0.0001)])


@_named
def rbf_gradual(rows: int, seed: int) -> Stream:
    """Four sets of clusters, each change spread over 5% of the rows."""
    random = np.random.default_rng(seed)
    concepts = [Rbf(random, features=20, classes=4) for _ in range(4)]
    return Stream(rows, seed, concepts, drift.gradual(rows, 4, width=rows // 20))


@_named
def rbf_blips(rows: int, seed: int) -> Stream:
    """One set of clusters, with three blips of 200 rows from another."""
    random = np.random.default_rng(seed)
    concepts = [Rbf(random, features=10, classes=6) for _ in range(2)]
    return Stream(rows, seed, concepts, drift.blips(rows, count=3, length=200))


@_named
def hyperplane_slow(rows: int, seed: int) -> Stream:
    """Five of ten weights move 0.001 a row, 5% label noise."""
    plane = Hyperplane(np.random.default_rng(seed), features=10, drifting=5, step=0.001)
    return Stream(rows, seed, [plane], label_noise=0.05)


@_named
def hyperplane_fast(rows: int, seed: int) -> Stream:
    """Five of ten weights move 0.1 a row, 5% label noise."""
    plane = Hyperplane(np.random.default_rng(seed), features=10, drifting=5, step=0.1)
    return Stream(rows, seed, [plane], label_noise=0.05)


@_named
def led_stable(rows: int, seed: int) -> Stream:
    """Digits whose segments fail 20% of the time, with no drift."""
    return Stream(rows, seed, [Led(failure_rate=0.2)])


@_named
def led_fast(rows: int, seed: int) -> Stream:
    """Segments change places every quarter; failures go suddenly from 10% to 30% half way."""
    concepts = [Led(0.1), Led(0.1, swapped=3), Led(0.3, swapped=5), Led(0.3, swapped=7)]
    return Stream(rows, seed, concepts, drift.mixed(rows, width=rows // 20))


@_named
def random_tree_recurring(rows: int, seed: int) -> Stream:
    """Three random trees that recur, a sudden change every fifth."""
    random = np.random.default_rng(seed)
    concepts = [RandomTree(random, classes=6) for _ in range(3)]
    return Stream(rows, seed, concepts, drift.recurring(rows, 3, parts=5))


@_named
def waveform(rows: int, seed: int) -> Stream:
    """Noisy waves and 19 useless features, with no drift."""
    return Stream(rows, seed, [Waveform()])


@_named
def waveform_drift(rows: int, seed: int) -> Stream:
    """Points of the waves change places with useless features: gradually, suddenly, gradually."""
    concepts = [Waveform(swapped) for swapped in (0, 7, 13, 19)]
    return Stream(rows, seed, concepts, drift.mixed(rows, width=rows // 20))


@_named
def agrawal_abrupt(rows: int, seed: int) -> Stream:
    """Loan functions 1 to 4, a sudden change every quarter, numbers perturbed by 5%."""
    return Stream(rows, seed, [Agrawal(n) for n in (1, 2, 3, 4)], drift.sudden(rows, 4))


@_named
def agrawal_gradual(rows: int, seed: int) -> Stream:
    """Loan functions 1 to 4, each change spread over 5% of the rows, numbers perturbed by 5%."""
    return replace(agrawal_abrupt(rows, seed), changes=drift.gradual(rows, 4, width=rows // 20))


@_named
def stagger(rows: int, seed: int) -> Stream:
    """The three STAGGER concepts, a sudden change every third."""
    return Stream(rows, seed, [Stagger(n) for n in (1, 2, 3)], drift.sudden(rows, 3))


@_named
def mixed_balanced(rows: int, seed: int) -> Stream:
    """MIXED, with its labels flipped every fifth."""
    return Stream(rows, seed, [Mixed(), Mixed(flipped=True)], drift.recurring(rows, 2, parts=5))


@_named
def mixed_imbalanced(rows: int, seed: int) -> Stream:
    """MIXED, with its labels flipped every fifth, and 10% of the rows in class 1."""
    return replace(mixed_balanced(rows, seed), imbalance=0.1)
