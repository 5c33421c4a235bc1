from collections import Counter

import msgspec
import numpy as np
import pytest

from driftvote.evaluation.scores import Counts, score
from driftvote.evaluation.windows import Windows
from driftvote.records.batch import Coded


def test_scores_of_a_worked_example():
    confusion = {"a": {"a": 5, "b": 1}, "b": {"a": 2, "b": 1, "": 1}}
    scores = score(Counts(10, majority_right=5, repeat_last_right=2, confusion=confusion))
    assert (scores.accuracy, scores.majority_accuracy, scores.repeat_last_accuracy) == (
        0.6,
        0.5,
        0.2,
    )
    assert scores.kappa == pytest.approx((0.6 - 0.5) / (1 - 0.5))  # chance is .6 * .7 + .4 * .2
    assert scores.kappa_temporal == pytest.approx((0.6 - 0.2) / (1 - 0.2))
    assert msgspec.structs.astuple(scores.classes["a"]) == pytest.approx((5 / 7, 5 / 6, 10 / 13))
    assert msgspec.structs.astuple(scores.classes["b"]) == pytest.approx((1 / 2, 1 / 4, 1 / 3))
    macro = scores.macro_precision, scores.macro_recall, scores.macro_f1
    assert macro == pytest.approx((17 / 28, 13 / 24, 43 / 78))


def test_no_rows_and_one_class_have_scores():
    assert score(Counts()).accuracy == 0
    assert score(Counts(3, 3, 3, {"a": {"a": 3}})).kappa == 0


def obvious_windows(pairs):
    windows, seen, majority, last = [], Counter(), None, None
    for row, (label, prediction) in enumerate(pair for pair in pairs if pair[0] is not None):
        if row % 1000 == 0:
            windows.append(Counts())
        windows[-1].add(Counts(1, label == majority, label == last, {label: {prediction or "": 1}}))
        seen[label] += 1
        majority, last = label if seen[label] > seen[majority] else majority, label
    return windows


def test_windows_match_the_obvious_version_across_batches_and_restarts():
    random = np.random.default_rng(0)
    labels, predictions = (random.choice(["a", "b", "c", None], 4500).tolist() for _ in range(2))
    windows, found = Windows(), []
    for rows in np.split(np.arange(4500), [0, 1, 2, 3, 50, 1400, 1401, 4400]):
        windows = msgspec.json.decode(msgspec.json.encode(windows), type=Windows)
        found += windows.add(
            *(Coded.of([cells[n] for n in rows]) for cells in (labels, predictions))
        )
    assert [*found, windows.open] == obvious_windows(zip(labels, predictions, strict=True))
    assert windows.closed == len(found) == 3
