import csv

import pytest

from driftvote.models.catalogue import configure
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.sources import Source
from tests.samples import evaluate


@pytest.mark.parametrize("data", ["electricity", "kdd99", "airlines"])
def test_no_model_is_far_below_moa(real_data, data):
    with (real_data / "moa-accuracy.csv").open() as file:
        moa = {r["model"]: float(r["accuracy"]) for r in csv.DictReader(file) if r["data"] == data}
    source = Source(SourceChoice(str(real_data / f"{data}.csv.gz"), 100_000), ColumnChoices())
    (auto,) = evaluate([configure("auto", {})], source)
    assert auto.accuracy >= max(*moa.values(), auto.repeat_last_accuracy)
    for summary in evaluate([configure(name, {}) for name in moa], source):
        assert summary.accuracy > moa[summary.model] - 0.015, summary.model
