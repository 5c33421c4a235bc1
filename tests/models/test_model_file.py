import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from driftvote.errors import DriftvoteError
from driftvote.learn.state import named_arrays
from driftvote.models import model_file
from driftvote.models.model_file import dump_model, load_model
from tests.samples import answers, batch_of, messy, model_for

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def model():
    batch = messy()
    model = model_for(batch, "leveraging-bagging", size=2, grace_period=50, tie_threshold=0.2)
    model.test_then_train(batch)
    return model


def test_a_cut_or_changed_file_is_refused(model):
    data = dump_model(model)
    damaged = [data[:size] for size in (0, 7, 100, len(data) - 1)]
    for place in np.random.default_rng(0).integers(len(data), size=60):
        damaged.append(data[:place] + bytes([data[place] ^ 4]) + data[place + 1 :])
    for each in damaged:
        with pytest.raises(DriftvoteError, match="not a whole driftvote model"):
            load_model(each)


@pytest.mark.parametrize(
    "name",
    [
        "record.seen.label",
        "record.feature_of",
        "members.trees.trees.root",
        "members.trees.nodes.left",
        "members.trees.nodes.feature",
        "members.trees.leaf_of.first_tally",
        "members.trees.leaf_of.majority",
        "members.trees.leaves.tallies.next",
        "members.trees.leaves.tallies.label",
        "members.trees.leaves.tallies.profile",
        "members.trees.node_pool.counts.returned",
    ],
)
def test_an_index_that_points_astray_is_refused_despite_a_right_checksum(model, name):
    dict(named_arrays(model.learner))[name][...] = 10**6
    with pytest.raises(DriftvoteError, match="contradict"):
        load_model(dump_model(model))


def test_a_tree_with_a_loop_is_refused(model):
    trees = model.learner.members.trees
    root = trees.trees[0].root
    trees.nodes[root].left = root
    with pytest.raises(DriftvoteError, match="contradict"):
        load_model(dump_model(model))


def test_a_later_format_asks_for_an_upgrade(model, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(model_file, "FORMAT_VERSION", 99)
        data = dump_model(model)
    with pytest.raises(DriftvoteError, match=r"version 99.*Upgrade"):
        load_model(data)


def test_the_header_is_plain_json(model):
    header = json.loads(safetensors.numpy.load(dump_model(model))["header"].tobytes())
    assert (header["format_version"], header["model"]) == (1, "leveraging-bagging")


def test_a_file_of_version_1_opens_whole():
    model = load_model((FIXTURES / "model-v1.safetensors").read_bytes())
    assert (model.records, sorted(model.vocabulary.classes)) == (4000, ["late", "no", "yes"])
    probes = batch_of([[-2, 0, 0], [2, 0, 0], [0, 2, 0]], [["colour 0"] * 3, ["a"] * 3], [None] * 3)
    assert [prediction for prediction, _ in answers(model, probes)] == ["yes", "no", "late"]
