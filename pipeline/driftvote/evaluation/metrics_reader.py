"""Adds up a metrics topic across windows and partitions."""

from collections import defaultdict

import msgspec

from driftvote.evaluation.metrics import (
    AnyMetric,
    Comparison,
    Intake,
    ModelMetric,
    OpenModelMetric,
    OpenWindow,
    Window,
)
from driftvote.evaluation.scores import Counts
from driftvote.models.engine import Vitals

_decoder = msgspec.json.Decoder(AnyMetric)


class ModelTotals:
    def __init__(self) -> None:
        self.vitals: dict[int, Vitals] = {}  # the latest, by partition
        self.intakes: dict[int, Intake] = {}
        self.accuracies: list[float] = []  # of the windows, as they arrived
        self._closed = Counts()
        self._open: dict[int, Counts] = {}

    def add(self, metric: ModelMetric | Window) -> None:
        if isinstance(metric, ModelMetric):
            self.vitals[metric.partition] = metric.vitals
            if isinstance(metric, OpenModelMetric) and metric.intake:
                self.intakes[metric.partition] = metric.intake
        elif isinstance(metric, OpenWindow):
            self._open[metric.partition] = metric.counts
        else:
            self._open.pop(metric.partition, None)
            self._closed.add(metric.counts)
            self.accuracies.append(metric.scores.accuracy)

    @property
    def records(self) -> int:
        return sum(vitals.records for vitals in self.vitals.values())

    def counts(self) -> Counts:
        return Counts.total([self._closed, *self._open.values()])


class MetricsReader:
    def __init__(self) -> None:
        self.by_model: defaultdict[str, ModelTotals] = defaultdict(ModelTotals)
        self.comparisons: dict[int, Comparison] = {}  # the latest, by partition

    def add(self, message: bytes) -> AnyMetric:
        metric: AnyMetric = _decoder.decode(message)
        self.take(metric)
        return metric

    def take(self, metric: AnyMetric) -> None:
        if isinstance(metric, Comparison):
            self.comparisons[metric.partition] = metric
        elif isinstance(metric, ModelMetric | Window):
            self.by_model[metric.model].add(metric)
