"""A run's metrics as series over time, added up across the partitions."""

from collections import defaultdict
from typing import Any

import numpy as np

from driftvote.evaluation.metrics import AnyMetric, ModelMetric, OpenModelMetric, Origin, Window
from driftvote.evaluation.metrics_reader import MetricsReader
from driftvote.models.engine import WINDOW_ROWS

MOST_POINTS = 250


class Series:
    """Weighted means, at steps that double whenever there would be too many points."""

    def __init__(self) -> None:
        self._step = 1
        self._sums: defaultdict[int, Any] = defaultdict(lambda: np.zeros(3))

    def add(self, window: int, value: float, weight: float = 1.0) -> None:
        self._sums[window // self._step] += weight * np.array([window + 1, value, 1])
        if len(self._sums) > MOST_POINTS:
            finer, self._step = dict(self._sums), 2 * self._step
            self._sums.clear()
            for index, sums in finer.items():
                self._sums[index // 2] += sums

    def points(self, partitions: int) -> tuple[Any, Any]:
        """Records over all the partitions, and the values there."""
        windows, values, weights = np.array([sums for _, sums in sorted(self._sums.items())]).T
        return windows / weights * WINDOW_ROWS * partitions, values / weights


class History(MetricsReader):
    def __init__(self) -> None:
        super().__init__()
        self.origin: Origin | None = None
        self.series: defaultdict[str, defaultdict[str, Series]] = defaultdict(
            lambda: defaultdict(Series)
        )

    @property
    def partitions(self) -> int:
        return max((len(totals.vitals) for totals in self.by_model.values()), default=1) or 1

    def take(self, metric: AnyMetric) -> None:
        if isinstance(metric, Origin):
            self.origin = metric
        elif isinstance(metric, Window):
            self._take_window(metric)
        elif isinstance(metric, ModelMetric):
            self._take_vitals(metric)
        super().take(metric)

    def _take_window(self, metric: Window) -> None:
        scores = metric.scores
        values = {
            "accuracy": scores.accuracy,
            "majority class": scores.majority_accuracy,
            "repeat last label": scores.repeat_last_accuracy,
            "coverage": scores.coverage,
        }
        series, counts = self.series[metric.model], metric.counts
        if type(metric) is Window or not metric.window:
            for name, value in values.items():
                series[name].add(metric.window, value, counts.rows)
            if counts.alerts and scores.alerts:
                positives = scores.alerts.share * counts.rows
                for name, weight in (("precision", counts.alerts.alerts), ("recall", positives)):
                    if weight:
                        series[name].add(metric.window, getattr(scores.alerts, name), weight)

    def _take_vitals(self, metric: ModelMetric) -> None:
        vitals, series = metric.vitals, self.series[metric.model]
        if isinstance(metric, OpenModelMetric) and vitals.records >= WINDOW_ROWS:
            return
        before = self.by_model[metric.model].vitals.get(metric.partition)
        values = {
            "members": vitals.size,
            "diversity": vitals.diversity,
            "threshold": vitals.threshold,
            "members abstaining": metric.abstaining if vitals.ballots else None,
            "MB": vitals.bytes / 1e6,
            "µs a record": 1e6 * vitals.seconds / max(vitals.records, 1),
            "alarms": vitals.drift_alarms - before.drift_alarms if before else 0,
        }
        values |= {f"trust/{part}": share for part, share in vitals.trust.items()}
        features = {
            name.removeprefix("importance/") for name in series if name.startswith("importance/")
        }
        values |= {
            f"importance/{f}": vitals.importance.get(f, 0)
            for f in {*features, *list(vitals.importance)[:8]}
        }
        for name, value in values.items():
            if value is not None:
                series[name].add(max(vitals.records // WINDOW_ROWS - 1, 0), value)
