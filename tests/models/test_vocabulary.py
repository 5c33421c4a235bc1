import numpy as np
import pytest

from driftvote.errors import DriftvoteError
from driftvote.models.vocabulary import MOST_CATEGORIES, SHARED_CATEGORIES, Vocabulary
from tests.samples import answers, batch_of, model_for


def test_codes_follow_first_appearance_in_labelled_rows():
    batch = batch_of([], [["z", "q", "a", "q"], ["u", "v", "v", None]], [None, "b", "a", "b"])
    categories, labels = Vocabulary(2).encode(batch)
    assert categories.tolist() == [[-1, -1], [0, 1], [2, 1], [0, -1]]
    assert labels.tolist() == [-1, 0, 1, 0]


def test_a_class_keeps_its_first_spelling_however_it_comes_later():
    vocabulary = Vocabulary(0)
    codes = [vocabulary.encode(batch_of([0], [], [label]))[1][0] for label in (7, "7", 7.0, "x")]
    assert (codes, vocabulary.classes) == ([0, 0, 0, 1], [7, "x"])


def test_categories_past_the_cap_share_codes_whatever_the_batching():
    random = np.random.default_rng(0)
    labels = random.choice(["a", "b", ""], 6000).tolist()
    batch = batch_of([], [[f"user {n}" for n in random.integers(9000, size=6000)]], labels)
    whole, cut = model_for(batch, "naive-bayes"), model_for(batch, "naive-bayes")
    assert answers(whole, batch) == answers(cut, batch, range(77, 6000, 77))
    assert whole.vitals().categories == MOST_CATEGORIES + SHARED_CATEGORIES


def test_long_categories_stay_apart_without_being_kept():
    vocabulary = Vocabulary(1)
    categories, _ = vocabulary.encode(batch_of([], [["x" * 9999 + end for end in "aba"]], "yyy"))
    assert categories.ravel().tolist() == [0, 1, 0]
    assert max(len(key) for _, key in vocabulary.categories) <= 100


def test_a_class_past_the_cap_is_refused_before_anything_is_learned():
    batch = batch_of(np.zeros(1002), [], [*range(1000), 5, 1000])
    model = model_for(batch, "naive-bayes")
    with pytest.raises(DriftvoteError, match=r"Row 1,002: The label '1000' is past the limit"):
        model.test_then_train(batch)
    assert (model.records, model.vocabulary.classes) == (0, [])
