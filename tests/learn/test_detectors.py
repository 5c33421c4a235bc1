import numba
import numpy as np
import pytest

from driftvote.learn.drift.adwin import new_adwins
from driftvote.learn.drift.detectors import DETECTORS, new_detectors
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


@pytest.mark.parametrize("name", ["ddm", "eddm"])
@pytest.mark.parametrize("warning", [False, True])
def test_ddm_and_eddm_match_the_obvious_versions(name, warning):
    values = errors(0.1, 0.5, 0.2, 0.9)
    expected = naive.restarting_alarms(getattr(naive, f"{name}_alarm"), values, warning)
    assert alarms(new_detectors(name, 1, 0.002, warning), values) == expected != []


@pytest.mark.parametrize("name", DETECTORS)
@pytest.mark.parametrize("value", [0.0, 1.0])
def test_a_detector_is_quiet_on_constant_input(name, value):
    assert alarms(new_detectors(name, 1, 0.002), np.full(100_000, value)) == []


@pytest.mark.parametrize("name", DETECTORS)
def test_a_detector_finds_a_rise_soon_and_ignores_a_fall(name):
    steady = np.tile([0.0, 0, 0, 0, 1], 300)
    found = alarms(new_detectors(name, 1, 0.002), np.r_[steady, errors(0.8)])
    assert 1500 < found[0] < 2200
    assert alarms(new_detectors(name, 1, 0.002), np.r_[steady, np.zeros(1500)]) == []


def test_adwin_forgets_the_oldest_rather_than_outgrow_its_buckets():
    adwins = new_adwins(1, 0.002)
    assert alarms(adwins, np.zeros(30_000_000)) == []
    assert 1e6 < adwins.windows[0].width < 3e7
