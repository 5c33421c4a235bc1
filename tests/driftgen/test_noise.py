import numpy as np
import pytest

from driftgen import FeatureNoise

ROWS = np.random.default_rng(0).normal(size=(10_000, 10))


def test_it_hits_the_papers_share_of_rows_and_features():
    changed = FeatureNoise(0.3, [False] * 10, seed=1).apply(ROWS) != ROWS
    assert changed.any(axis=1).mean() == pytest.approx(0.3, abs=0.02)
    features = changed.reshape(10, 1000, 10).any(axis=1)
    assert features.sum(axis=1).tolist() == [3] * 10
    assert len(np.unique(features, axis=0)) > 5


def test_a_low_level_still_hits_one_feature():
    changed = FeatureNoise(0.05, [False] * 3, seed=1).apply(ROWS[:, :3]) != ROWS[:, :3]
    assert changed.sum(axis=1).max() == 1


def test_the_batch_size_does_not_matter():
    whole, cut = (FeatureNoise(0.5, [False] * 10, seed=1) for _ in range(2))
    parts = [cut.apply(part) for part in np.split(ROWS, [1, 2, 999, 1000, 4321])]
    np.testing.assert_equal(np.concatenate(parts), whole.apply(ROWS))


def test_values_come_from_the_range_seen_so_far():
    rising = np.c_[np.arange(5000.0), np.arange(5000) // 1000, np.full(5000, np.nan)]
    noisy = FeatureNoise(1.0, [False, True, False], seed=1).apply(rising)
    assert (noisy[:, :2] >= 0).all()
    assert (noisy[:, :2] <= rising[:, :2]).all()
    np.testing.assert_allclose(np.bincount(noisy[4000:, 1].astype(int)), 200, atol=45)
    assert np.isnan(noisy[:, 2]).all()
