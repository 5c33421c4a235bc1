"""Checks that find every model in the catalogue."""

from dataclasses import fields
from functools import cache
from typing import Literal, get_args, get_origin, get_type_hints

import numpy as np
import pytest

import driftvote
from driftvote.errors import DriftvoteError
from driftvote.learn.state import named_arrays
from driftvote.models.catalogue import MODELS
from tests.samples import accuracy, answers, batch_of, messy, model_for, reloaded, schema_of

pytestmark = pytest.mark.parametrize("name", MODELS)

MESSY = messy()


def remembered(model):
    """Without spare room, whose size may differ."""
    return {name: a.tobytes() for name, a in named_arrays(reloaded(model).learner)}


def test_the_batch_size_does_not_matter(name):
    whole, cut = model_for(MESSY, name), model_for(MESSY, name)
    cuts = [*range(1, 60), *sorted(np.random.default_rng(0).integers(60, len(MESSY), 80))]
    assert answers(whole, MESSY) == answers(cut, MESSY, cuts)
    assert remembered(whole) == remembered(cut)


def test_saving_and_loading_equals_never_stopping(name):
    model, found = model_for(MESSY, name), []
    for start, end in [(0, 0), (0, 1), (1, 1357), (1357, 2400), (2400, len(MESSY))]:
        model = reloaded(model)
        found += answers(model, MESSY[start:end])
    assert found == answers(model_for(MESSY, name), MESSY)


def test_a_records_label_does_not_reach_its_own_prediction(name):
    labels = MESSY.labels.cells()
    categories = [column.cells() for column in MESSY.categories]
    for row in (0, 1, categories[0].index("colour 4"), labels.index("late")):
        found = []
        for label in (labels[row], "another", None):
            cut = [cells[: row + 1] for cells in categories]
            batch = batch_of(MESSY.numbers[: row + 1], cut, [*labels[:row], label])
            found.append(answers(model_for(batch, name), batch)[-1])
        assert found[0] == found[1] == found[2]


def test_predicting_changes_nothing(name):
    model = model_for(MESSY, name)
    model.test_then_train(MESSY[:2000])
    before = remembered(model)
    model.test_then_train(batch_of(np.ones((50, 3)), [["new"] * 50, ["a"] * 50], [None] * 50))
    assert remembered(model) == before


def test_it_answers_from_the_first_label_on(name):
    found = answers(model_for(MESSY, name), MESSY)
    assert found[0] == (None, 0)
    assert all(prediction is not None and 0 < share <= 1 + 1e-9 for prediction, share in found[1:])


def test_probabilities_sum_to_1_and_lead_with_the_prediction(name):
    found = model_for(MESSY, name).test_then_train(MESSY, shares=True)
    shares, predicted = found.shares[1:], found.classes.codes[1:]
    assert shares.min() >= 0
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_equal(shares[np.arange(len(shares)), predicted], shares.max(axis=1))


def test_one_seed_gives_one_result_and_members_differ(name):
    first, again, other = (model_for(MESSY, name, seed=seed) for seed in (1, 1, 2))
    found = answers(first, MESSY)
    assert found == answers(again, MESSY)
    is_random = not name.endswith(("bayes", "tree", "dwm", "awe"))
    assert (found != answers(other, MESSY)) == is_random
    members = first.learner.members
    supports = members.supports[members.choices >= 0]
    assert len(np.unique(supports, axis=0)) >= min(members.seats, 2)


def test_every_choice_of_base_vote_and_detector_learns_and_is_saved_whole(name):
    hints = get_type_hints(MODELS[name])
    batch = MESSY[:2000]
    variants = [{}] + [
        {field.name: choice}
        for field in fields(MODELS[name])
        if get_origin(hints[field.name]) is Literal
        for choice in get_args(hints[field.name])
        if (field.name, choice) != ("leaves", "majority")  # it needs more rows than these
    ]
    for settings in variants:
        model = model_for(batch, name, **settings)
        assert accuracy(model, batch, last=500) > 0.7, settings
        assert answers(reloaded(model), MESSY[2000:]) == answers(model, MESSY[2000:]), settings


def test_a_damaged_file_is_refused(name, tmp_path):
    path = tmp_path / "model.safetensors"
    MODELS[name]().partial_fit(MESSY.numbers, MESSY.labels.cells()).save(path)
    whole = path.read_bytes()
    for damaged in (whole[:-1], whole[:-99] + bytes([whole[-99] ^ 1]) + whole[-98:]):
        path.write_bytes(damaged)
        with pytest.raises(DriftvoteError, match=r"model\.safetensors: .*not a whole"):
            driftvote.load(path)


def test_single_records_give_the_answers_of_a_batch(name):
    model, schema, found = MODELS[name](), schema_of(MESSY), []
    model.declare(numeric=schema.numeric, nominal=schema.nominal)
    for *cells, label in zip(*MESSY.cells(), strict=True):
        record = dict(zip(schema.features, cells, strict=True))
        prediction = model.predict_one(record)
        found.append((prediction, model.predict_proba_one(record).get(prediction, 0)))
        model.learn_one(record, label)
    assert found == answers(model_for(MESSY, name), MESSY)
    assert model.vitals().records == len(MESSY)


def test_memory_stays_under_the_cap_as_categories_and_classes_arrive(name):
    random = np.random.default_rng(0)
    rows = np.arange(30_000)
    numbers = random.random((len(rows), 6))
    labels = (numbers[:, :2].sum(axis=1) * (2 + rows // 1000)).astype(int)
    batch = batch_of(numbers, [random.integers(1 + rows // 30).tolist()], labels.tolist())
    cap = 100_000 if name == "mlp" else 400_000
    model, most = model_for(batch, name, max_bytes=cap), 0
    for start in range(0, len(batch), 50):
        model.test_then_train(batch[start : start + 50])
        most = max(most, model.vitals().bytes)
    assert cap / 4 < most <= cap


def test_a_cap_that_is_too_small_is_refused(name):
    with pytest.raises(DriftvoteError, match=r"max_bytes is 100, but .* at least"):
        model_for(MESSY, name, max_bytes=100)


@cache
def hard_inputs():
    random = np.random.default_rng(0)
    signal = random.normal(size=4000)
    labels = (signal > 0).tolist()
    extremes = random.choice([np.inf, -np.inf, 1e308, -1e308, 5e-324, 0.0], len(signal))
    wide = np.where(labels, 0.5, -0.5)[:, None] + random.normal(size=(len(signal), 500))
    many = random.integers(100, size=12_000)
    return {
        "all missing": batch_of(np.c_[signal, signal * np.nan], [[None] * 4000], labels),
        "constant": batch_of(np.c_[signal, np.full(4000, 0.1)], [["same"] * 4000], labels),
        "extreme": batch_of(np.c_[signal, extremes], [], labels),
        "500 features": batch_of(wide, [], labels),
        "100 classes": batch_of([], [many.tolist()] * 3, many.tolist()),
        "one class": batch_of(signal, [], ["only"] * 4000),
        "labels from 7": batch_of(signal, [], [7 + label for label in labels]),
    }


@pytest.mark.parametrize("case", hard_inputs())
def test_it_learns_from_hard_input(name, case):
    batch = hard_inputs()[case]
    model = model_for(batch, name)
    assert accuracy(model, batch, last=500) > 0.85
    assert np.isfinite(model.test_then_train(batch[:200]).confidences).all()
