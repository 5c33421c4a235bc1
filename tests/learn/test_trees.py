import math
from dataclasses import replace

import numpy as np
import pytest

from driftvote.learn.members.trees import MOST_CACHED_NODES
from driftvote.records.batch import Coded
from tests.learn import naive
from tests.samples import accuracy, answers, batch_of, messy, model_for


def assert_follows(reference, model, batch):
    for (numbers, categories, label), (prediction, confidence) in zip(
        naive.rows_of(batch), answers(model, batch), strict=True
    ):
        supports = reference.supports(numbers, categories)
        assert confidence == pytest.approx(max(supports.values(), default=0), abs=1e-5)
        assert confidence == pytest.approx(supports.get(prediction, 0), abs=1e-5)
        if label is not None:
            reference.learn(numbers, categories, label)


def test_naive_bayes_matches_the_obvious_version():
    batch = messy(rows=500)
    reference = naive.Tree(2, "naive-bayes", grace_period=math.inf)
    assert_follows(reference, model_for(batch, "naive-bayes"), batch)


@pytest.mark.parametrize("leaves", ["majority", "naive-bayes", "adaptive"])
def test_the_tree_matches_the_obvious_version(leaves):
    batch = messy(rows=1200)
    settings = {"leaves": leaves, "grace_period": 40, "tie_threshold": 0.25}
    reference = naive.Tree(2, **settings)
    assert_follows(reference, model_for(batch, "hoeffding-tree", **settings), batch)
    assert reference.splits >= 8


def test_a_tree_of_categories_learns_what_naive_bayes_cannot():
    random = np.random.default_rng(0)
    shape, colour = (random.choice(list("abc"), 20_000).tolist() for _ in range(2))
    batch = batch_of(
        [],
        [shape, colour],
        [
            (a == "a" and b != "a") or (a == "c" and b == "a")
            for a, b in zip(shape, colour, strict=True)
        ],
    )
    right = {
        name: np.mean(
            np.equal(
                model_for(batch, name).test_then_train(batch).classes.cells()[-2000:],
                batch.labels.cells()[-2000:],
            )
        )
        for name in ("hoeffding-tree", "naive-bayes")
    }
    assert right["hoeffding-tree"] == 1
    assert right["naive-bayes"] < 0.9


def test_one_split_parts_a_group_of_categories_from_the_rest():
    colours = np.random.default_rng(0).integers(8, size=400)
    batch = batch_of([], [colours.tolist()], (colours % 2).tolist())
    reference, model = (
        naive.Tree(1, "majority"),
        model_for(batch, "hoeffding-tree", leaves="majority"),
    )
    assert_follows(reference, model, batch)
    assert reference.splits == accuracy(model, batch) == 1


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_unit_of_many_features_does_not_matter(scale):
    random = np.random.default_rng(0)
    labels = [0, 0, 1, 1, *random.integers(2, size=300).tolist()]
    numbers = random.normal(size=(len(labels), 200)) + 0.2 * np.array(labels)[:, None]
    plain, scaled = (batch_of(numbers * factor, [], labels) for factor in (1, scale))
    found = [answers(model_for(each, "naive-bayes"), each)[10:] for each in (plain, scaled)]
    np.testing.assert_allclose(*found, atol=1e-6)


def test_an_adaptive_tree_regrows_only_the_subtree_that_drifted():
    numbers = np.random.default_rng(0).random((60_000, 3))
    left = numbers[:, 0] < 0.5
    late = np.arange(len(left)) >= 50_000
    labels = np.where(left, np.where(late, numbers[:, 2], numbers[:, 1]) > 0.5, 2)
    batch = batch_of(numbers, [], labels.tolist())
    plain, adaptive = (model_for(batch, name) for name in ("hoeffding-tree", "adaptive-tree"))
    for model in (plain, adaptive):
        model.test_then_train(batch[:50_000])
    assert adaptive.importance()["x1"] > 0.2
    assert accuracy(adaptive, batch[50_000:53_000]) > accuracy(plain, batch[50_000:53_000]) + 0.01
    assert accuracy(adaptive, batch[53_000:]) > 0.97
    assert adaptive.importance().get("x1", 0) < 0.01


@pytest.mark.parametrize("name", ["leveraging-bagging", "arf"])
def test_trees_that_walk_abreast_find_the_leaves_that_each_would_alone(name):
    batch = messy(rows=6000)
    model = model_for(batch, name, grace_period=5, tie_threshold=5)
    model.test_then_train(batch[:5000])
    for row in range(5000, 5200):
        model.predict(replace(batch[row : row + 1], labels=Coded.of([None])))
        trees, record = model.learner.members.trees, model.learner.record
        assert trees.nodes.pool.counts.touched > MOST_CACHED_NODES
        for tree, visit in zip(trees.trees, trees.visits, strict=False):
            assert not tree.planted or visit.node == trees.nodes.descend(tree.root, record)
