import numpy as np
import pytest
from skmultiflow import bayes, meta, trees
from skmultiflow.data import DataStream
from skmultiflow.evaluation import EvaluatePrequential

import driftgen
from driftvote import AbstainingEnsemble
from driftvote.models.catalogue import MODELS
from driftvote.models.specs import parse_models
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.sources import Source
from tests.samples import evaluate

ROWS, SIZE = 3000, 3  # its ensembles are slow

COUNTERPARTS = {
    "naive-bayes": bayes.NaiveBayes,
    "hoeffding-tree": trees.HoeffdingTreeClassifier,
    "adaptive-tree": lambda: trees.HoeffdingAdaptiveTreeClassifier(random_state=1),
    "online-bagging": lambda: meta.OzaBaggingADWINClassifier(
        trees.HoeffdingTreeClassifier(), SIZE, random_state=1
    ),
    "leveraging-bagging": lambda: meta.LeveragingBaggingClassifier(
        trees.HoeffdingTreeClassifier(), SIZE, random_state=1
    ),
    "online-boosting": lambda: meta.OnlineBoostingClassifier(
        trees.HoeffdingTreeClassifier(), SIZE, random_state=1
    ),
    "arf": lambda: meta.AdaptiveRandomForestClassifier(SIZE, random_state=1),
    "srp": lambda: meta.StreamingRandomPatchesClassifier(
        n_estimators=SIZE, subspace_size=100, random_state=1
    ),
    "dwm": lambda: meta.DynamicWeightedMajorityClassifier(n_estimators=SIZE),
    "awe": lambda: meta.AccuracyWeightedEnsembleClassifier(
        n_estimators=SIZE,
        n_kept_estimators=SIZE,
        base_estimator=trees.HoeffdingTreeClassifier(),
        window_size=500,
    ),
}


def sea():
    return next(driftgen.named_stream("sea-sudden", ROWS, seed=1).batches())


def prequential(models):
    evaluator = EvaluatePrequential(
        pretrain_size=500, max_samples=ROWS, batch_size=10, metrics=["accuracy"]
    )
    evaluator.evaluate(DataStream(*sea()), models, [str(n) for n in range(len(models))])
    return [scores.accuracy_score() for scores in evaluator.get_mean_measurements()]


@pytest.mark.parametrize("name", COUNTERPARTS)
def test_ours_is_no_less_accurate_under_its_evaluator(name):
    settings = {"size": SIZE} if hasattr(MODELS[name], "size") else {}
    if name == "srp":  # three patches of three features would be a lottery
        settings["features"] = 1
    ours, theirs = prequential([MODELS[name](**settings), COUNTERPARTS[name]()])
    assert theirs > 0.6
    assert ours > theirs - 0.015


def test_every_model_runs_under_its_evaluator():
    mixed = AbstainingEnsemble([bayes.NaiveBayes(), trees.HoeffdingTreeClassifier()])
    assert min(prequential([mixed, *(model() for model in MODELS.values())])) > 0.75


def test_naive_bayes_gives_the_same_probabilities():
    x, y = sea()
    theirs = bayes.NaiveBayes().partial_fit(x[:2000], y[:2000]).predict_proba(x[2000:])
    ours = MODELS["naive-bayes"]().partial_fit(x[:2000], y[:2000]).predict_proba(x[2000:])
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_its_learners_run_under_our_evaluator():
    models = parse_models(["naive-bayes", "skmultiflow.bayes:NaiveBayes"], [], seed=1)
    ours, theirs = evaluate(models, Source(SourceChoice("rbf", 2000), ColumnChoices()))
    assert theirs.accuracy == pytest.approx(ours.accuracy, abs=0.005)
