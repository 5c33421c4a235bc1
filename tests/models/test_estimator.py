"""The library's methods, on the inputs that users bring."""

import copy
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone

import driftvote
from driftvote import DriftvoteError, HoeffdingTree, LeveragingBagging, NaiveBayes
from driftvote.models.catalogue import MODELS
from tests.samples import answers, messy, model_for

BATCH = messy(rows=1500)
*CELLS, LABELS = BATCH.cells()
COLUMNS = {name: CELLS[i] for name, i in {"c0": 3, "x0": 0, "x1": 1, "c1": 4, "x2": 2}.items()}
ROWS = [list(row) for row in zip(*COLUMNS.values(), strict=True)]


def test_every_model_is_exported():
    assert all(getattr(driftvote, model.__name__) is model for model in MODELS.values())
    assert {"DDCW", "load"} <= set(dir(driftvote))


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (ROWS, LABELS),
        (np.array(ROWS, object), np.array(LABELS)[:, None]),
        (pd.DataFrame(COLUMNS), pd.Series(LABELS)),
        (pd.DataFrame(COLUMNS).convert_dtypes(), pd.Series(LABELS, dtype="category")),
        (pa.table(COLUMNS), pa.array(LABELS)),
        (pl.DataFrame(COLUMNS), pl.Series(LABELS)),
        (pl.DataFrame(COLUMNS).cast({"c0": pl.Categorical}).fill_nan(None), LABELS),
    ],
)
def test_every_kind_of_table_gives_the_steps_own_answers(x, y):
    expected = answers(model_for(BATCH, "leveraging-bagging"), BATCH)
    assert LeveragingBagging().test_then_train(x, y).tolist() == [each for each, _ in expected]


def test_frames_and_dicts_are_read_by_name():
    frame = pd.DataFrame(COLUMNS)
    model = NaiveBayes().partial_fit(frame, LABELS)
    expected = model.predict(frame).tolist()
    assert model.predict(frame[frame.columns[::-1]]).tolist() == expected
    assert model.predict(pa.table(frame[frame.columns[::-1]])).tolist() == expected
    sparse = (row.dropna().to_dict() for _, row in frame.iterrows())
    assert list(map(model.predict_one, sparse)) == expected


def test_columns_of_probabilities_follow_the_sorted_classes_announced_ones_too():
    model = NaiveBayes().partial_fit([[9], [8], [1], [2]], [7, 7, 3, 3], classes=[3, 5, 7])
    assert model.classes_.tolist() == [3, 5, 7]
    np.testing.assert_allclose(model.predict_proba([[9], [1]]), [[0, 0, 1], [1, 0, 0]], atol=1e-9)
    assert model.predict([[9], [1]]).dtype == np.int64


def test_predicting_changes_nothing_not_even_before_the_first_record(tmp_path):
    model = HoeffdingTree()
    assert (model.predict([[1, 2]]).tolist(), model.predict_one({"z": 1})) == ([None], None)
    assert (model.predict_proba([[1]]).shape, model.predict_proba_one({})) == ((1, 0), {})
    model.partial_fit(ROWS, LABELS).save(tmp_path / "before")
    model.predict_proba([["new", 1, 2, "new", 3]])
    model.predict_one({0: "newer"})
    model.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


def test_a_weight_counts_as_so_many_copies():
    x, y, weights = np.arange(6.0)[:, None], np.array([0, 1] * 3), [1, 3, 0, 2, 2, 1]
    weighted = NaiveBayes().partial_fit(x, y, sample_weight=weights)
    repeated = NaiveBayes().partial_fit(x.repeat(weights, axis=0), y.repeat(weights))
    np.testing.assert_allclose(weighted.predict_proba(x), repeated.predict_proba(x))


@pytest.mark.parametrize("kind", [int, float])
def test_masked_cells_are_missing(kind):
    x, y = np.random.default_rng(0).integers(0, 4, (2, 200, 1)).astype(kind)
    masked = NaiveBayes().partial_fit(np.ma.masked_equal(x, 3), np.ma.masked_equal(y, 3))
    plain = NaiveBayes().partial_fit(np.where(x == 3, np.nan, x), np.where(y == 3, np.nan, y))
    np.testing.assert_equal(masked.predict_proba(x), plain.predict_proba(x))


def test_an_infinite_label_is_missing_so_that_the_model_can_be_saved():
    assert copy.deepcopy(NaiveBayes().partial_fit([[1], [2]], [1, np.inf])).classes_.tolist() == [1]


def test_one_name_can_be_declared_without_a_list():
    assert NaiveBayes().declare(numeric="sum", nominal="shop").schema.features == ("sum", "shop")


def test_numbers_can_be_declared_to_be_categories():
    x, y = [[1], [2], [3]] * 5 + [[2]], ["odd", "even", "odd"] * 5 + ["even"]
    model = NaiveBayes().declare(nominal=[0]).partial_fit(x, y)
    assert model.vitals().categories == 3
    assert NaiveBayes().partial_fit(pd.DataFrame(x, dtype="category"), y).vitals().categories == 3


def test_copies_and_files_go_on_alike_and_apart(tmp_path):
    model = LeveragingBagging(size=3).partial_fit(ROWS[:700], LABELS[:700], classes=["unseen"])
    model.save(tmp_path / "m")
    others = copy.deepcopy(model), driftvote.load(tmp_path / "m"), model.load(str(tmp_path / "m"))
    expected = model.test_then_train(ROWS[700:], LABELS[700:]).tolist()
    for other in others:
        assert other.test_then_train(ROWS[700:], LABELS[700:]).tolist() == expected
        assert "unseen" in other.classes_
    assert (clone(model).size, clone(model).predict(ROWS[:1])[0]) == (3, None)
    with pytest.raises(DriftvoteError, match="holds leveraging-bagging, not naive-bayes"):
        NaiveBayes.load(tmp_path / "m")


def test_threads_take_turns():
    model = LeveragingBagging()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: model.partial_fit(ROWS, LABELS), range(8)))
    alone = LeveragingBagging().partial_fit(ROWS * 8, LABELS * 8)
    np.testing.assert_equal(model.predict_proba(ROWS), alone.predict_proba(ROWS))


def trained():
    return NaiveBayes().partial_fit(pd.DataFrame({"a": [1.0], "b": [2.0]}), ["x"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LeveragingBagging(size=0), "size"),
        (lambda: LeveragingBagging(vote="softt"), "Did you mean 'soft'"),
        (lambda: NaiveBayes().partial_fit([1, 2], [0, 1]), "one row a record"),
        (lambda: NaiveBayes().partial_fit([[1], [2, 3]], [0, 1]), "differ in length"),
        (lambda: NaiveBayes().partial_fit([[1]], [0, 1]), "1 rows, but y"),
        (lambda: NaiveBayes().partial_fit([[1]], [0], sample_weight=[-1]), "sample_weight"),
        (lambda: NaiveBayes().partial_fit(np.zeros((1, 1), "M8[s]"), [0]), "datetime64"),
        (lambda: NaiveBayes().partial_fit([[1]], [0], sample_weight=["a"]), "sample_weight"),
        (lambda: NaiveBayes().partial_fit([[1]], ["\udc80"]), "neither a number nor text"),
        (lambda: NaiveBayes().partial_fit(pl.LazyFrame({"a": [1]}), [0]), "not a LazyFrame"),
        (lambda: trained().predict_one(np.ones(2)), "a dict, not a ndarray"),
        (lambda: trained().learn_one([1], "x"), "a dict, not a list"),
        (lambda: NaiveBayes().save("nothing"), "not learned"),
        (lambda: trained().predict([[1, 2, 3]]), "3 columns, but the model has 2"),
        (lambda: trained().predict(pd.DataFrame({"a": [1], "c": [1]})), "no column 'b'"),
        (lambda: trained().learn_one({"a": 1, "c": 1}, "x"), "without the feature 'c'"),
        (lambda: trained().learn_one({"a": 1, "b": "high"}, "x"), "'high' for the numeric"),
        (lambda: trained().learn_one({"a": 1, "b": 1}, {"x"}), "y holds"),
        (lambda: trained().declare(nominal=["a"]), "before the first record"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(DriftvoteError, match=message):
        call()


def test_single_records_number_new_and_hashed_categories_as_a_batch_does():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.integers(1500, size=4000).astype(str) for name in "ab"})
    labels = [None if n % 7 == 3 else int(cell) % 2 for n, cell in enumerate(frame["a"])]
    whole, single, answers = NaiveBayes(), NaiveBayes(), []
    for record, label in zip(frame.to_dict("records"), labels, strict=True):
        answers.append(single.predict_one(record))
        single.learn_one(record, label)
    assert whole.test_then_train(frame, labels).tolist() == answers
    assert whole.vitals().hashed_values == single.vitals().hashed_values > 0


def test_a_long_call_holds_little_beside_its_input_and_is_refused_whole():
    numbers = np.random.default_rng(0).random((500_000, 1))
    labels, model = (numbers[:, 0] > 0.5).astype(int), NaiveBayes().partial_fit([[0.0]], [0])
    tracemalloc.start()
    assert np.mean(model.test_then_train(numbers, labels)[1000:] == labels[1000:]) > 0.98
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 80 * len(labels)
    labels[-2000:] = np.arange(2000)
    with pytest.raises(DriftvoteError, match="1,000 classes"):
        model.partial_fit(numbers, labels)
    assert model.vitals().records == 500_001
