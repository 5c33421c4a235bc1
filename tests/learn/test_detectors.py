import numba
import numpy as np
import pytest

from driftvote.learn.drift.adwin import new_adwins
from tests.learn import naive


@numba.njit
def alarms(detectors, values):
    return [row for row, value in enumerate(values) if detectors.rises(0, value)]


def errors(*rates, each=1500, seed=0):
    return (np.random.default_rng(seed).random(len(rates) * each) < np.repeat(rates, each)) * 1.0


@pytest.mark.parametrize("seed", range(3))
def test_adwin_matches_the_obvious_version(seed):
    values = errors(0.1, 0.5, 0.2, 0.9, seed=seed)
    adwins, reference = new_adwins(1, 0.002), naive.Adwin()
    expected = [row for row, value in enumerate(values) if reference.rises(value)]
    assert alarms(adwins, values) == expected != []
    assert adwins.mean(0) == pytest.approx(np.mean(reference.values()))


@pytest.mark.parametrize("value", [0.0, 0.3, 1.0])
def test_adwin_is_quiet_on_constant_input(value):
    assert alarms(new_adwins(1, 0.002), np.full(100_000, value)) == []


def test_adwin_finds_a_rise_soon_and_ignores_a_fall():
    assert 1500 < alarms(new_adwins(1, 0.002), errors(0.1, 0.5))[0] < 1600
    assert alarms(new_adwins(1, 0.002), errors(0.5, 0.1)) == []
