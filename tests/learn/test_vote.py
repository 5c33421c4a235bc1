import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from driftvote.learn import memo
from driftvote.learn.voting.standalone import cast_vote
from tests.learn import naive
from tests.samples import answers, batch_of, messy, model_for


def decide(learner):
    written = np.zeros(memo.WIDTH)
    cast_vote(learner.vote, learner.members.ballots(), learner.record, -1, written, np.zeros(0))
    return written[memo.PREDICTION]


def panel_of(supports, weights, rule):
    """A learner whose members have just given these supports for three classes."""
    batch = batch_of([0, 1, 2], [], "abc")
    model = model_for(batch, "online-bagging", size=len(supports), vote=rule, threshold_step=0)
    model.test_then_train(batch)
    members = model.learner.members
    members.supports[:, :3], members.weights[:] = supports, weights
    members.choices[:] = np.argmax(supports, axis=1)
    return model.learner


@given(
    st.integers(0, 2**32),
    st.integers(1, 7),
    st.sampled_from(["soft", "majority", "static", "dynamic"]),
)
def test_votes_match_the_obvious_version(seed, size, rule):
    random = np.random.default_rng(seed)
    supports, weights = random.dirichlet([0.7] * 3, size), random.random(size)
    learner = panel_of(supports, weights, rule)
    expected = naive.vote(supports, weights, rule, 0.65)
    assert decide(learner) == expected.argmax()
    np.testing.assert_allclose(learner.vote.shares[:3], expected)


def test_one_sure_member_outvotes_two_that_abstain():
    supports = [[0.6, 0.4, 0], [0.6, 0.4, 0], [0.1, 0, 0.9]]
    assert decide(panel_of(supports, 1, "majority")) == 0
    assert decide(panel_of(supports, 1, "static")) == 2


def test_a_tied_majority_goes_to_the_higher_support():
    assert decide(panel_of([[0.6, 0.4, 0], [0, 1, 0]], 1, "majority")) == 1


def test_the_dynamic_threshold_follows_the_papers_rule():
    batch = messy(rows=300)
    model, threshold = model_for(batch, "online-bagging", vote="dynamic"), 0.65
    for row, label in enumerate(batch.labels.cells()):
        [(prediction, _)] = answers(model, batch[row : row + 1])
        if label is not None:
            threshold = np.clip(threshold + (-0.01 if prediction == label else 0.01), 0, 1)
        assert model.vitals().threshold == pytest.approx(threshold)
    assert 0 < model.vitals().abstentions < model.vitals().ballots
