"""Each ensemble's policy against its paper's rule, worked out from what the members said."""

import math

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from driftvote.learn.state import columns
from tests.learn import naive
from tests.samples import accuracy, batch_of, messy, model_for

BATCH = messy(rows=2400)
LABELLED = BATCH[BATCH.labels.codes >= 0]


def watch(model, batch):
    """Each row's label code, prediction, and members' choices and supports before learning."""
    for row in range(len(batch)):
        one = batch[row : row + 1]
        hidden = batch_of(one.numbers, [column.cells() for column in one.categories], [None])
        prediction = model.predict(hidden).classes.codes[0]
        members = model.learner.members
        choices, supports = members.choices.copy(), members.supports.copy()
        model.test_then_train(one)
        yield model.learner.record.seen.label, prediction, choices, supports


def test_dwm_cuts_drops_and_adds_as_published():
    model = model_for(LABELLED, "dwm", period=5, size=4, theta=0.1)
    weights, sizes = np.array([1.0, 0, 0, 0]), set()
    for row, (label, prediction, choices, _) in enumerate(watch(model, LABELLED), 1):
        if row % 5 == 0:
            weights *= np.where(choices == label, 1, 0.5)
            weights /= weights.max()
            weights[weights < 0.1] = 0
            if prediction != label:
                weights[weights.argmin()] = 1
        np.testing.assert_equal(model.learner.ensemble.weights, weights)
        sizes.add(model.vitals().size)
        assert model.vitals().size == np.count_nonzero(weights)
    assert sizes == {1, 2, 3, 4}


def test_boosting_passes_the_emphasis_on_as_published():
    model = model_for(LABELLED, "online-boosting", size=3, delta=1e-300)
    right, wrong = np.zeros(3), np.zeros(3)
    for label, _, choices, _ in watch(model, LABELLED[:300]):
        emphasis = 1.0
        for member, choice in enumerate(choices):
            sums = right if choice == label else wrong
            sums[member] += emphasis
            emphasis *= (right[member] + wrong[member]) / (2 * sums[member])
    stages = columns(model.learner.ensemble.stages)
    np.testing.assert_allclose(stages.weight, np.log((right + 1) / (wrong + 1)).clip(0))


def squared_error_score(labels, choices, supports, chunk):
    shares = np.bincount(chunk) / len(chunk)
    hits = [
        row[label] if label < len(row) else 0 for row, label in zip(supports, labels, strict=True)
    ]
    return shares @ (1 - shares) ** 2 - np.mean((1 - np.array(hits)) ** 2)


def kappa_score(labels, choices, supports, chunk):
    return cohen_kappa_score(labels, choices)


@pytest.mark.parametrize(("name", "score"), [("awe", squared_error_score), ("kue", kappa_score)])
def test_each_chunk_scores_the_members_and_unseats_the_weakest(name, score):
    model = model_for(LABELLED, name, period=200, size=3)
    for start in range(0, 2200, 200):
        candidate = model.learner.ensemble.trials.candidate.seat
        labels, _, choices, supports = zip(
            *watch(model, LABELLED[start : start + 200]), strict=True
        )
        expected = np.full(4, -np.inf)
        for member in range(4):
            rows = range(100 if member == candidate else 0, 200)
            said = [(labels[r], choices[r][member], supports[r][member]) for r in rows]
            if said := [each for each in said if each[1] >= 0]:
                expected[member] = score(*zip(*said, strict=True), labels)
        trials = model.learner.ensemble.trials
        assert expected[trials.candidate.seat] == pytest.approx(expected.min())
        expected[trials.candidate.seat] = -np.inf
        np.testing.assert_allclose(trials.scores, expected)


@pytest.mark.parametrize("reward", ["period", "last"])
@pytest.mark.parametrize("diversity", [True, False])
def test_ddcw_revises_its_weights_as_published(reward, diversity):
    settings = {"period": 100, "size": 6, "min_size": 3, "alpha": 0.01, "theta": 0.05}
    model = model_for(LABELLED, "ddcw", reward=reward, diversity=diversity, **settings)
    list(watch(model, LABELLED[:100]))
    sizes = set()
    for start in range(100, 1100, 100):  # the third class comes later
        ensemble = model.learner.ensemble
        experts = columns(ensemble.experts).copy()
        seats = np.flatnonzero(experts.seated)
        weights = ensemble.weights[seats, :2].copy()
        rows = list(watch(model, LABELLED[start : start + 100]))
        labels = np.array([label for label, *_ in rows])
        right = np.array([choices[seats] == label for label, _, choices, _ in rows]).T
        if reward == "period":
            weights *= 3 ** np.array([right[:, labels == c].mean(axis=1) for c in (0, 1)]).T
        else:
            weights[right[:, -1], labels[-1]] *= 3
        weights -= np.expm1(0.01 * (experts.age[seats, None] + 1)) / 10
        pairs = np.array([[naive.q_statistic(one, other) for other in right] for one in right])
        mean_q = (pairs.sum(axis=1) - pairs.diagonal()) / (len(seats) - 1)
        weights = np.maximum(weights * (1 - mean_q[:, None] * diversity), 0.0001)
        weights /= weights.sum(axis=0)

        kept = weights.sum(axis=1) >= 0.05 * 2
        was_wrong = rows[-1][0] != rows[-1][1]
        if was_wrong and len(seats) == 6:
            kept[weights.sum(axis=1).argmin()] = False
        ensemble = model.learner.ensemble
        assert np.flatnonzero(columns(ensemble.experts).age).tolist() == seats[kept].tolist()
        np.testing.assert_allclose(ensemble.weights[seats[kept], :2], weights[kept])
        assert model.vitals().diversity == pytest.approx(1 - mean_q.mean(), abs=1e-6)
        assert model.vitals().size == max(kept.sum() + was_wrong, 3)
        sizes.add(model.vitals().size)
    assert len(sizes) > 1


@pytest.mark.parametrize("name", ["arf", "srp"])
@pytest.mark.parametrize("detector", ["adwin", "ddm", "eddm"])
def test_a_forest_warns_and_then_swaps_in_its_background_trees(name, detector):
    batch = messy(rows=10_000)
    model = model_for(batch, name, detector=detector, features=1, delta=1e-20)
    model.test_then_train(batch[:5000])
    before, warned = model.vitals().drift_alarms, False
    for start in range(5000, 6000, 10):
        model.test_then_train(batch[start : start + 10])
        warned |= columns(model.learner.ensemble.plots).has_background.any()
    assert warned
    assert model.vitals().drift_alarms >= before + 10
    assert accuracy(model, batch[6000:6500]) > 0.85


@pytest.mark.parametrize(("name", "most"), [("srp", 3), ("arf", 10)])
def test_a_patch_keeps_to_its_features_and_a_forests_leaves_draw_anew(name, most):
    numbers = np.random.default_rng(0).random((20_000, 10))
    batch = batch_of(numbers, [], (numbers.sum(axis=1) > 5).tolist())
    model = model_for(batch, name, size=1, features=0.3, delta=1e-300, warning_delta=1e-300)
    model.test_then_train(batch)
    assert len(model.importance()) == most
    assert math.fsum(model.importance().values()) == pytest.approx(1, abs=1e-5)
