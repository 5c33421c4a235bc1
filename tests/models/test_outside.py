import numpy as np
import pytest
from river import tree
from sklearn.linear_model import SGDClassifier

import driftgen
from driftvote import AbstainingEnsemble, DriftvoteError, NaiveBayes
from tests.learn import naive

X, CODES = next(driftgen.named_stream("sea-sudden", 400, seed=1).batches())
Y = np.array(["low", "high"])[CODES]


class Stubborn:
    def __init__(self, **supports):
        self.supports = supports

    def learn_one(self, x, y):
        pass

    def predict_proba_one(self, x):
        return self.supports


@pytest.mark.parametrize("vote", ["soft", "majority", "static"])
def test_outside_members_go_under_our_votes(vote):
    supports = [[0.6, 0.4], [0.55, 0.45], [0.1, 0.9]]
    members = [Stubborn(high=high, low=low) for high, low in supports]
    model = AbstainingEnsemble(members, vote=vote).partial_fit(X, Y)
    expected = naive.vote(supports, [1, 1, 1], vote, 0.65)
    np.testing.assert_allclose(model.predict_proba(X[:1]), [expected])


def test_one_of_ours_answers_the_same_from_outside():
    outside = AbstainingEnsemble([NaiveBayes()], vote="soft")
    assert outside.test_then_train(X, Y).tolist() == NaiveBayes().test_then_train(X, Y).tolist()


def test_libraries_mix_and_the_threshold_moves():
    members = [tree.HoeffdingTreeClassifier(), SGDClassifier(random_state=0), NaiveBayes()]
    model = AbstainingEnsemble(members)
    assert np.mean(model.test_then_train(X, Y, classes=["low", "high"]) == Y) > 0.7
    assert model.vitals().threshold < 0.65
    assert model.vitals().abstentions > 0


def test_a_members_failure_names_it():
    with pytest.raises(DriftvoteError, match=r"SGDClassifier failed.*classes must be passed"):
        AbstainingEnsemble([SGDClassifier()]).partial_fit(X, Y)
