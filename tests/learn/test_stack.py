"""The competence vote, and the parts of auto."""

import numpy as np
import pytest

from driftvote.evaluation.delay import Delay
from driftvote.learn.voting.competence import HORIZONS, SHARPNESS
from driftvote.learn.voting.stack import NEIGHBOURS, SEQUENCE
from tests.learn.test_ensembles import LABELLED, watch
from tests.samples import accuracy, batch_of, model_for


def test_competence_matches_the_obvious_version():
    model, rates, lanes = (
        model_for(LABELLED, "online-bagging", vote="competence"),
        np.zeros((10, 8)),
        set(),
    )
    lane = 0
    for label, prediction, choices, supports in watch(model, LABELLED):
        if (knows := choices >= 0).any():
            weights = np.exp(SHARPNESS[lane] * rates[knows, lane])
            sums = weights @ supports[knows]
            assert sums[prediction] == pytest.approx(sums.max())
        rates[knows] += ((choices == label)[knows, None] - rates[knows]) / HORIZONS
        lanes.add(lane := model.learner.vote.competence.leader.lane)
    assert len(lanes) > 1
    assert 0 < model.vitals().abstentions < model.vitals().ballots


def test_neighbours_match_the_obvious_version():
    random = np.random.default_rng(0)
    numbers, colours = random.normal(size=(720, 2)) * [1, 100], random.integers(3, size=720)
    labels = [0, 1, 2, *random.integers(3, size=717)]
    batch = batch_of(numbers, [colours.tolist()], list(map(int, labels)))
    model = model_for(batch, "auto")
    model.test_then_train(batch[:700])
    for row in range(700, 720):
        model.test_then_train(batch[row : row + 1])
        kept = slice(row - 500, row)
        squares = (numbers[kept] - numbers[row]) ** 2 / numbers[:row].var(axis=0)
        distances = squares.clip(0, 16).sum(axis=1) + 2 * (colours[kept] != colours[row])
        nearest = np.array(labels[kept])[distances.argsort()[:5]]
        expected = np.bincount(nearest, [1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 16], 3)
        np.testing.assert_allclose(model.learner.vote.supports[NEIGHBOURS, :3], expected)


def runs_of_labels(rows):
    """The labels come in long runs, and the features say nothing."""
    random = np.random.default_rng(0)
    return batch_of(
        random.random((rows, 2)), [], random.integers(4, size=rows // 20).repeat(20).tolist()
    )


def test_it_shows_when_label_order_alone_carries_the_score():
    model = model_for(runs_of_labels(20), "auto")
    assert accuracy(model, runs_of_labels(10_000), last=2000) > 0.94
    assert model.vitals().trust["sequence"] > 0.5


def test_late_labels_do_not_fool_it_into_trusting_their_order():
    model = model_for(runs_of_labels(20), "auto")
    Delay(model, 200).test_then_train(runs_of_labels(10_000), False, False)
    assert model.learner.vote.weights[SEQUENCE] < 0.2


def test_a_delay_does_not_depend_on_the_batch_size():
    def confidences(step):
        late = Delay(model_for(LABELLED, "auto", max_error=0.2), 150)
        parts = (LABELLED[first : first + step] for first in range(0, len(LABELLED), step))
        return np.vstack([late.test_then_train(part, False, False).memos for part in parts])

    np.testing.assert_equal(confidences(37), confidences(10_000))
    np.testing.assert_equal(confidences(400), confidences(10_000))
