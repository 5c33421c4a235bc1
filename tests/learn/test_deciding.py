"""Declining to answer, alerts, and weights for rare classes."""

import numpy as np
import pytest

from driftvote import DriftvoteError, NaiveBayes
from driftvote.models.catalogue import configure
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.sources import Source
from tests.samples import batch_of, evaluate, model_for


def summary(name, source, delay=0, **settings):
    return evaluate([configure(name, settings)], Source(source, ColumnChoices()), delay)[0]


@pytest.mark.parametrize("name", ["naive-bayes", "auto"])
@pytest.mark.parametrize(("target", "delay"), [(0.01, 0), (0.05, 0), (0.05, 500)])
def test_the_error_of_the_answers_holds_through_drift(name, target, delay):
    found = summary(
        name,
        SourceChoice("sea-sudden", 60_000, label_noise=0.0, noise=0.4),
        delay,
        max_error=target,
    )
    assert found.accuracy < 1 - target
    assert found.answered_accuracy > 1 - target - 0.005
    assert found.coverage > 0.1


def test_coverage_goes_when_the_labels_turn_to_noise_and_returns_with_them():
    random = np.random.default_rng(0)
    numbers = random.random(30_000)
    labels = np.where(np.arange(30_000) // 10_000 == 1, random.random(30_000), numbers) > 0.5
    batch = batch_of(numbers, [], labels.tolist())
    answers = model_for(batch, "auto", max_error=0.05).test_then_train(batch)
    coverage = 1 - answers.abstained.reshape(6, -1).mean(axis=1)
    assert (coverage[1] > 0.95, coverage[3] < 0.02, coverage[5] > 0.9) == (True, True, True)


def test_the_library_answers_none_where_it_abstains():
    x = np.random.default_rng(0).normal(size=(4000, 1)) + np.tile([[-1], [1]], (2000, 1))
    model = NaiveBayes(max_error=0.05).partial_fit(x, ["low", "high"] * 2000)
    assert model.predict([[-3], [0], [3]]).tolist() == ["low", None, "high"]
    assert [model.predict_one({0: each}) for each in (0, 3)] == [None, "high"]


def test_alerts_follow_a_threshold_or_a_rate():
    random = np.random.default_rng(0)
    labels = random.random(40_000) < 0.02
    batch = batch_of(random.normal(size=40_000) + 2 * labels, [], labels.tolist())
    fixed = model_for(batch, "naive-bayes", positive="true", alert_threshold=0.1).test_then_train(
        batch
    )
    assert np.array_equal(np.equal(fixed.classes.cells(), True)[500:], fixed.scores[500:] >= 0.1)
    paced = model_for(batch, "naive-bayes", positive=1, alert_rate=0.05).test_then_train(batch)
    assert np.equal(paced.classes.cells()[5000:], True).mean() == pytest.approx(0.05, abs=0.004)
    with pytest.raises(DriftvoteError, match="positive=CLASS"):
        NaiveBayes(alert_rate=0.1)


def test_balance_raises_the_recall_of_a_rare_class():
    source = SourceChoice("waveform", 40_000, imbalance=0.005)
    plain, balanced = (summary("mlp", source, positive=2, balance=b) for b in (False, True))
    assert balanced.recall > plain.recall + 0.05
