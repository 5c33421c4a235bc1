import csv

import pytest

from driftvote.evaluation.evaluate import Evaluation
from driftvote.models.catalogue import MODELS, configure
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.sources import Source


@pytest.mark.parametrize("data", ["electricity", "kdd99", "airlines"])
def test_no_model_is_far_below_moa(real_data, data):
    with (real_data / "moa-accuracy.csv").open() as file:
        moa = {r["model"]: float(r["accuracy"]) for r in csv.DictReader(file) if r["data"] == data}
    source = Source(SourceChoice(str(real_data / f"{data}.csv.gz"), 100_000), ColumnChoices())
    for name in moa.keys() & MODELS.keys():
        evaluation = Evaluation(configure(name, {}), source.schema)
        for batch in source.batches():
            evaluation.feed(batch)
        assert evaluation.summary().accuracy > moa[name] - 0.015, name
