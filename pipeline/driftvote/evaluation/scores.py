"""Counts that can be added up, and the scores that follow from them."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean
from typing import Self

import msgspec

from driftvote.evaluation.alert_scores import AlertCounts, AlertScores, score_alerts

NO_ANSWER = ""
"""Stands for a null prediction in a confusion matrix. No class is spelled this way."""


class Counts(msgspec.Struct):
    rows: int = 0
    majority_right: int = 0  # rows that the most frequent class so far would have got right
    repeat_last_right: int = 0
    confusion: dict[str, dict[str, int]] = {}  # by label, then prediction
    abstained: int = 0
    abstained_right: int = 0  # of those, how many would have been right
    alerts: AlertCounts | None = None

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        total = cls()
        for part in parts:
            total.add(part)
        return total

    def add(self, other: Self) -> None:
        self.rows += other.rows
        self.majority_right += other.majority_right
        self.repeat_last_right += other.repeat_last_right
        self.abstained += other.abstained
        self.abstained_right += other.abstained_right
        if other.alerts:
            self.alerts = self.alerts or AlertCounts(other.alerts.positive)
            self.alerts.add(other.alerts)
        for label, predictions in other.confusion.items():
            own = self.confusion.setdefault(label, {})
            for prediction, count in predictions.items():
                own[prediction] = own.get(prediction, 0) + count


class ClassScores(msgspec.Struct):
    precision: float
    recall: float
    f1: float


class Scores(msgspec.Struct):
    """Rates are fractions. One whose divisor is zero is 0."""

    accuracy: float
    kappa: float
    kappa_temporal: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    majority_accuracy: float
    repeat_last_accuracy: float
    classes: dict[str, ClassScores]  # those that were a label or a prediction
    coverage: float
    answered_accuracy: float
    alerts: AlertScores | None


def score(counts: Counts) -> Scores:
    labelled: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    for label, predictions in counts.confusion.items():
        labelled[label] = sum(predictions.values())
        predicted.update(predictions)
    names = sorted({*labelled, *predicted} - {NO_ANSWER})
    right = {name: counts.confusion.get(name, {}).get(name, 0) for name in names}
    classes = {
        name: ClassScores(
            precision=_ratio(right[name], predicted[name]),
            recall=_ratio(right[name], labelled[name]),
            f1=_ratio(2 * right[name], predicted[name] + labelled[name]),
        )
        for name in names
    }
    rows, hits, repeats = counts.rows, sum(right.values()), counts.repeat_last_right
    chance = sum(labelled[name] * predicted[name] for name in names)
    each = list(classes.values()) or [ClassScores(0, 0, 0)]
    return Scores(
        accuracy=_ratio(hits, rows),
        kappa=_ratio(hits * rows - chance, rows * rows - chance),
        kappa_temporal=_ratio(hits - repeats, rows - repeats),
        macro_precision=fmean(scores.precision for scores in each),
        macro_recall=fmean(scores.recall for scores in each),
        macro_f1=fmean(scores.f1 for scores in each),
        majority_accuracy=_ratio(counts.majority_right, rows),
        repeat_last_accuracy=_ratio(repeats, rows),
        classes=classes,
        coverage=_ratio(rows - counts.abstained, rows),
        answered_accuracy=_ratio(hits - counts.abstained_right, rows - counts.abstained),
        alerts=score_alerts(counts.alerts) if counts.alerts else None,
    )


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
