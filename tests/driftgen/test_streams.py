from dataclasses import replace

import numpy as np
import pytest

from driftgen import STREAMS, Stream, drift, named_stream
from driftgen.concepts.agrawal import Agrawal
from driftgen.concepts.hyperplane import Hyperplane
from driftgen.concepts.led import Led
from driftgen.concepts.rbf import Rbf
from driftgen.concepts.sea import Sea


def drawn(stream, size=8192):
    return tuple(map(np.concatenate, zip(*stream.batches(size), strict=True)))


@pytest.mark.parametrize("name", STREAMS)
def test_a_stream_depends_on_its_seed_and_not_on_the_batch_size(name):
    stream = named_stream(name, 20_000, seed=3)
    features, labels = drawn(stream)
    assert features.shape == (20_000, len(stream.layout.features))
    assert set(labels) == set(range(stream.layout.classes))
    for size in (7, 9000, 10**6):
        assert all(len(part) == size for _, part in list(stream.batches(size))[:-1])
        np.testing.assert_equal(drawn(stream, size), (features, labels))
    assert not np.array_equal(drawn(named_stream(name, 20_000, seed=4))[0], features)


def test_sea_changes_its_threshold_at_its_drift_points():
    stream = named_stream("sea-sudden", 80_000, seed=1)
    features, labels = drawn(stream)
    assert stream.drift_points == [20_000, 40_000, 60_000]
    right = labels == (features[:, 0] + features[:, 1] > np.repeat([8, 9, 7, 9.5], 20_000))
    np.testing.assert_allclose(right.reshape(4, -1).mean(axis=1), 0.9, atol=0.01)


def concepts_drawn(changes, rows=10_000):
    return drift.concepts_at(np.arange(rows), changes, np.random.default_rng(0))


def test_the_kinds_of_drift():
    np.testing.assert_equal(concepts_drawn(drift.sudden(10_000, 2)), np.repeat([0, 1], 5000))
    recurring = concepts_drawn(drift.recurring(10_000, 2, parts=5))
    np.testing.assert_equal(recurring, np.repeat([0, 1, 0, 1, 0], 2000))
    blips = np.flatnonzero(concepts_drawn(drift.blips(10_000, count=1, length=200)))
    np.testing.assert_equal(blips, np.arange(5000, 5200))
    gradual = concepts_drawn(drift.gradual(10_000, 2, width=6000)).reshape(5, -1).mean(axis=1)
    np.testing.assert_allclose(gradual, [0, 1 / 6, 1 / 2, 5 / 6, 1], atol=0.03)


def test_led_segments_fail_at_their_rate():
    features, digits = drawn(Stream(50_000, 1, [Led(0.2)]))
    np.testing.assert_allclose(features[digits == 8].mean(axis=0), 0.8, atol=0.02)
    np.testing.assert_allclose(
        features[digits == 1].mean(axis=0), [0.2, 0.2, 0.8, 0.2, 0.2, 0.8, 0.2], atol=0.02
    )


def test_an_rbf_cluster_moves_at_its_speed_and_stays_in_the_cube():
    concept = Rbf(np.random.default_rng(0), features=3, classes=1, centroids=1, speed=0.001)
    concept.spreads[:] = 0
    features, _ = drawn(Stream(20_000, 1, [concept]))
    assert np.median(np.linalg.norm(np.diff(features, axis=0), axis=1)) == pytest.approx(0.001)
    assert 0 <= features.min() < 0.01 < 0.99 < features.max() <= 1


@pytest.mark.parametrize("classes", [2, 4])
def test_a_hyperplane_turns_and_keeps_its_classes_even(classes):
    plane = Hyperplane(np.random.default_rng(0), 10, drifting=5, step=0.1, classes=classes)
    features, labels = drawn(Stream(40_000, 1, [plane]))
    np.testing.assert_allclose(np.bincount(labels) / len(labels), 1 / classes, atol=0.03)
    fits = [
        np.linalg.lstsq(features[rows] - 0.5, labels[rows] - labels.mean())[0]
        for rows in (slice(300), slice(-300, None))
    ]
    assert np.corrcoef(*fits)[0, 1] < 0.9


@pytest.mark.parametrize("name", STREAMS)
def test_imbalance_sets_the_share_of_the_last_class_all_along(name):
    stream = replace(named_stream(name, 40_000, seed=1), imbalance=0.02)
    is_last = drawn(stream)[1] == stream.layout.classes - 1
    np.testing.assert_allclose(is_last.reshape(4, -1).mean(axis=1), 0.02, atol=0.006)


def test_a_random_tree_recurs_and_a_waveform_moves_its_points():
    stream = named_stream("random-tree-recurring", 5000, seed=1)
    assert [change.concept for change in stream.changes] == [1, 2, 0, 1]
    features, _ = drawn(named_stream("waveform-drift", 40_000, seed=1))
    first, last = features[:5000].mean(axis=0), features[-5000:].mean(axis=0)
    np.testing.assert_allclose(last[21:], first[:19], atol=0.15)
    assert np.abs(first[21:]).max() < 0.06


def test_agrawals_fifth_function_reads_the_loan():
    features, labels = drawn(Stream(20_000, 1, [Agrawal(5, perturbation=0)]))
    salary, age, loan = features[:, [0, 2, 8]].T
    old_and_rich = (age >= 60) & (salary > 75_000)
    np.testing.assert_equal(labels[old_and_rich] == 0, np.abs(loan[old_and_rich] - 2e5) <= 1e5)


def test_a_stream_without_noise_follows_its_concept_exactly():
    features, labels = drawn(Stream(1000, 1, [Sea(3)]))
    np.testing.assert_equal(labels, features[:, :2].sum(axis=1) > 7)
