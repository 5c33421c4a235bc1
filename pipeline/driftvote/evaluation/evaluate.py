"""A source through models, test-then-train, with no broker."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import msgspec

from driftvote.evaluation.scores import Counts, score
from driftvote.evaluation.windows import Windows
from driftvote.models.classifier import Classifier
from driftvote.models.model import Model, Predictions, Vitals
from driftvote.records.batch import Batch
from driftvote.records.schema import Schema


class Summary(msgspec.Struct):
    """One model's whole run. `rows` counts records; the scores cover those with a label."""

    model: str
    settings: dict[str, Any]
    rows: int
    labelled_rows: int
    accuracy: float
    kappa: float
    kappa_temporal: float
    macro_f1: float
    majority_accuracy: float
    repeat_last_accuracy: float
    drift_alarms: int
    model_seconds: float
    model_bytes: int


def summarise(settings: Classifier, counts: Counts, partitions: Sequence[Vitals]) -> Summary:
    scores = score(counts)
    return Summary(
        model=settings.name,
        settings=asdict(settings),
        rows=sum(vitals.records for vitals in partitions),
        labelled_rows=counts.rows,
        accuracy=scores.accuracy,
        kappa=scores.kappa,
        kappa_temporal=scores.kappa_temporal,
        macro_f1=scores.macro_f1,
        majority_accuracy=scores.majority_accuracy,
        repeat_last_accuracy=scores.repeat_last_accuracy,
        drift_alarms=sum(vitals.drift_alarms for vitals in partitions),
        model_seconds=sum(vitals.seconds for vitals in partitions),
        model_bytes=sum(vitals.bytes for vitals in partitions),
    )


class Evaluation:
    """One model and its running score."""

    def __init__(self, settings: Classifier, schema: Schema) -> None:
        self.model = Model(settings, schema)
        self.model.compile()
        self._windows = Windows()
        self._closed = Counts()

    def feed(self, batch: Batch) -> Predictions:
        predictions = self.model.test_then_train(batch)
        for window in self._windows.add(batch.labels, predictions.classes):
            self._closed.add(window)
        return predictions

    def summary(self) -> Summary:
        counts = Counts.total([self._closed, self._windows.open])
        return summarise(self.model.settings, counts, [self.model.vitals()])
