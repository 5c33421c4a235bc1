import pytest

from tests.samples import accuracy, messy, model_for


@pytest.mark.parametrize("name", ["online-bagging", "leveraging-bagging"])
@pytest.mark.parametrize("base", ["hoeffding-tree", "naive-bayes"])
def test_bagging_replaces_its_members_when_the_labels_flip(name, base):
    batch = messy(rows=10_000)
    before, after = batch[:5000], batch[5000:6500]
    bagging, single = model_for(batch, name, base=base), model_for(batch, "naive-bayes")
    assert min(accuracy(bagging, before, last=500), accuracy(single, before, last=500)) > 0.85
    assert bagging.vitals().drift_alarms <= 1
    assert accuracy(bagging, after, last=500) > 0.85
    assert accuracy(single, after, last=500) < 0.3
    assert bagging.vitals().drift_alarms >= 10
