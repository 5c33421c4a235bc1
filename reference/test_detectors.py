import numba
import numpy as np
import pytest
from skmultiflow.drift_detection import ADWIN, DDM, EDDM

from driftvote.learn.drift.detectors import new_detectors

THEIRS = {"adwin": ADWIN, "ddm": DDM, "eddm": EDDM}


@numba.njit
def our_alarms(detectors, errors):
    return [row for row, error in enumerate(errors) if detectors.rises(0, error)]


def their_alarms(detector, errors):
    for row, error in enumerate(errors):
        detector.add_element(error)
        if detector.detected_change():
            yield row


@pytest.mark.parametrize("name", THEIRS)
def test_a_planted_change_is_found_as_soon(name):
    delays = []
    for seed in range(30):
        errors = (np.random.default_rng(seed).random(3000) < np.repeat([0.2, 0.6], 1500)) * 1.0
        both = (
            our_alarms(new_detectors(name, 1, 0.002), errors),
            their_alarms(THEIRS[name](), errors),
        )
        delays.append([next((row - 1500 for row in rows if row >= 1500), 1500) for rows in both])
    ours, theirs = np.median(delays, axis=0)
    slack = max(0.15 * theirs, 32)  # records; ADWIN looks only that often
    assert 0 < ours <= theirs + slack < 1500
    # Its ADWIN takes three times as long as the bound in the paper, which ours follows.
    assert name == "adwin" or ours >= theirs - slack
