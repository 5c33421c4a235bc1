import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from driftvote.errors import DriftvoteError
from driftvote.learn.state import named_arrays
from driftvote.models import model_file
from driftvote.models.catalogue import configure
from driftvote.models.model_file import dump_model, load_model
from tests.samples import answers, batch_of, messy, model_for, reloaded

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
            load_model(each, configure)


@pytest.mark.parametrize(
    "name",
    [
        "record.seen.label",
        "ensemble.errors.adwins.windows.buckets",
        "members.trees.nodes.branches.alternate",
        "members.trees.nodes.branches.watch",
        "record.feature_of",
        "members.trees.trees.root",
        "members.trees.nodes.tests.left",
        "members.trees.nodes.tests.feature",
        "members.trees.nodes.leaves.first_tally",
        "members.trees.nodes.leaves.majority",
        "members.trees.leaves.tallies.next",
        "members.trees.leaves.tallies.label",
        "members.trees.leaves.tallies.profile",
        "members.trees.nodes.pool.counts.returned",
    ],
)
def test_an_index_that_points_astray_is_refused_despite_a_right_checksum(model, name):
    dict(named_arrays(model.learner))[name][...] = 10**6
    with pytest.raises(DriftvoteError, match="contradict"):
        reloaded(model)


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("mlp", "members.perceptrons.wiring.outputs"),
        ("awe", "ensemble.trials.candidate.seat"),
        ("ddcw", "ensemble.period.clock.done"),
        ("ddcw", "ensemble.standing.classes"),
        ("ddcw", "members.report.members"),
    ],
)
def test_so_is_one_in_another_kind_of_model(kind, name):
    model = model_for(messy(), kind)
    model.test_then_train(messy())
    dict(named_arrays(model.learner))[name][...] = 10**6
    with pytest.raises(DriftvoteError, match="contradict"):
        reloaded(model)


def test_a_tree_with_a_loop_is_refused(model):
    trees = model.learner.members.trees
    root = trees.trees[0].root
    trees.nodes.tests[root].left = root
    with pytest.raises(DriftvoteError, match="contradict"):
        reloaded(model)


def test_a_later_format_asks_for_an_upgrade(model, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(model_file, "FORMAT_VERSION", 99)
        data = dump_model(model)
    with pytest.raises(DriftvoteError, match=r"version 99.*Upgrade"):
        load_model(data, configure)


def test_the_header_is_plain_json(model):
    header = json.loads(safetensors.numpy.load(dump_model(model))["header"].tobytes())
    assert (header["format_version"], header["model"]) == (1, "leveraging-bagging")


def test_a_file_of_version_1_opens_whole():
    model = load_model((FIXTURES / "model-v1.safetensors").read_bytes(), configure)
    assert (model.records, sorted(model.vocabulary.classes)) == (4000, ["late", "no", "yes"])
    probes = batch_of([[-2, 0, 0], [2, 0, 0], [0, 2, 0]], [["colour 0"] * 3, ["a"] * 3], [None] * 3)
    assert [prediction for prediction, _ in answers(model, probes)] == ["yes", "no", "late"]
