"""Our concepts beside scikit-multiflow's: by their rules where fixed, else by distribution."""

import numpy as np
import pytest
from scipy.stats import ks_2samp
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from skmultiflow import data

from driftgen.concepts.agrawal import Agrawal
from driftgen.concepts.hyperplane import Hyperplane
from driftgen.concepts.led import Led
from driftgen.concepts.mixed import Mixed
from driftgen.concepts.random_tree import RandomTree
from driftgen.concepts.rbf import Rbf
from driftgen.concepts.sea import Sea
from driftgen.concepts.stagger import Stagger
from driftgen.concepts.waveform import Waveform

ROWS = 20_000


def draw(concept, rows=ROWS):
    return concept.draw(np.random.default_rng(1), np.arange(rows))


def assert_alike_in_each_class(ours, theirs, features=None):
    (x, y), (their_x, their_y) = ours, theirs
    their_y = their_y.astype(int)
    np.testing.assert_allclose(np.bincount(y) / len(y), np.bincount(their_y) / len(y), atol=0.02)
    for label in set(y):
        for feature in features or range(x.shape[1]):
            test = ks_2samp(x[y == label, feature], their_x[their_y == label, feature])
            assert test.pvalue > 1e-5, (label, feature)


FIXED = {
    **{f"sea {n}": (Sea(n), data.SEAGenerator(n - 1, random_state=1)) for n in (1, 2, 3, 4)},
    **{f"stagger {n}": (Stagger(n), data.STAGGERGenerator(n - 1, 1)) for n in (1, 2, 3)},
    **{f"mixed {n}": (Mixed(bool(n)), data.MIXEDGenerator(n, random_state=1)) for n in (0, 1)},
    "led": (Led(0.2), data.LEDGenerator(random_state=1, noise_percentage=0.19)),  # it adds 0.01
    "waveform": (Waveform(), data.WaveformGenerator(random_state=1, has_noise=True)),
}


@pytest.mark.parametrize("name", FIXED)
def test_fixed_concepts_have_the_same_distribution(name):
    concept, generator = FIXED[name]
    assert_alike_in_each_class(draw(concept), generator.next_sample(ROWS))


# Its fifth function tests the salary where the paper tests the loan.
@pytest.mark.parametrize("function", [1, 2, 3, 4, 6, 7, 8, 9, 10])
def test_agrawal_labels_the_same_people_alike(function):
    features, labels = draw(Agrawal(function, perturbation=0))
    rule = data.AGRAWALGenerator()._classification_functions[function - 1]
    assert np.mean([rule(*person) for person in features] == labels) > 0.9995


def test_agrawal_draws_the_same_people():
    theirs = data.AGRAWALGenerator(0, random_state=1).next_sample(ROWS)
    # It gives a commission to the salaries that the paper denies one, so that column differs.
    assert_alike_in_each_class(draw(Agrawal(1, 0)), theirs, features=[0, 2, 3, 4, 5, 6, 7, 8])


RANDOM = {
    "rbf": (
        lambda random: Rbf(random, features=10, classes=4),
        lambda seed: data.RandomRBFGenerator(seed, seed, n_classes=4, n_features=10),
        KNeighborsClassifier,
    ),
    "hyperplane": (
        lambda random: Hyperplane(random, features=10, drifting=0, step=0),
        lambda seed: data.HyperplaneGenerator(seed, n_features=10, noise_percentage=0),
        KNeighborsClassifier,
    ),
    "random tree": (
        lambda random: RandomTree(random, classes=6),
        lambda seed: data.RandomTreeGenerator(seed, seed, n_classes=6),
        lambda: DecisionTreeClassifier(random_state=0),
    ),
}


@pytest.mark.parametrize("name", RANDOM)
def test_random_concepts_are_as_hard_to_learn(name):
    ours, theirs, learner = RANDOM[name]

    def score(x, y):
        return learner().fit(x[:2000], y[:2000]).score(x[2000:], y[2000:])

    found = [score(*draw(ours(np.random.default_rng(seed)), 3000)) for seed in range(20)]
    expected = [score(*theirs(seed).next_sample(3000)) for seed in range(20)]
    assert np.mean(found) == pytest.approx(np.mean(expected), abs=0.05)
