"""Scores for one positive class, from counts that can be added up."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from driftvote.learn.state import Floats

_STEPS = 10  # bins for each unit of log odds


class AlertCounts(msgspec.Struct):
    positive: str
    hits: int = 0
    alerts: int = 0
    bins: dict[str, tuple[int, int]] = {}  # positives and all rows, by the log odds of the score

    def add(self, other: "AlertCounts") -> None:
        self.hits, self.alerts = self.hits + other.hits, self.alerts + other.alerts
        for index, (positives, rows) in other.bins.items():
            before = self.bins.get(index, (0, 0))
            self.bins[index] = before[0] + positives, before[1] + rows


class AlertScores(msgspec.Struct):
    precision: float
    recall: float
    pr_auc: float  # average precision
    share: float  # of the labels, which is what guessing gets


def count_alerts(
    positive: str, is_positive: NDArray[np.bool_], alerted: NDArray[np.bool_], scores: Floats
) -> AlertCounts:
    held = scores.clip(1e-12, 1 - 1e-12)
    bins, inverse = np.unique(np.floor(_STEPS * np.log(held / (1 - held))), return_inverse=True)
    positives, rows = np.bincount(inverse, is_positive).astype(int), np.bincount(inverse)
    pairs = zip(positives.tolist(), rows.tolist(), strict=True)
    by_bin = dict(zip(map(str, bins.astype(int).tolist()), pairs, strict=True))
    return AlertCounts(positive, int((is_positive & alerted).sum()), int(alerted.sum()), by_bin)


def score_alerts(counts: AlertCounts) -> AlertScores:
    found = seen = 0
    area = 0.0
    for _, (positives, rows) in sorted(counts.bins.items(), key=lambda pair: -int(pair[0])):
        found, seen = found + positives, seen + rows
        area += positives * found / seen
    return AlertScores(
        precision=counts.hits / max(counts.alerts, 1),
        recall=counts.hits / max(found, 1),
        pr_auc=area / max(found, 1),
        share=found / max(seen, 1),
    )
