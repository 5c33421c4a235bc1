"""Standardises numeric features by their running mean and deviation."""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.record import Record
from driftvote.learn.state import Floats, Scratch

MOST_DEVIATIONS = 10.0


@compiled_methods
class Scaler(NamedTuple):
    present: Floats  # how many values each feature has had
    mean: Floats
    scatter: Floats
    scaled: Scratch[Floats]  # the record in hand; 0 where missing or constant so far

    def scale(self, record: Record) -> None:
        for feature in range(len(self.scaled)):
            distance = record.numbers[feature] - self.mean[feature]
            deviations = distance * math.sqrt(self.precision(feature))
            clipped = min(max(deviations, -MOST_DEVIATIONS), MOST_DEVIATIONS)
            self.scaled[feature] = 0.0 if math.isnan(distance) else clipped

    def precision(self, feature: int) -> float:
        """1 / variance, or 0 for a feature that has been constant."""
        return (
            self.present[feature] / self.scatter[feature] if self.scatter[feature] > 1e-200 else 0.0
        )

    def learn(self, record: Record) -> None:
        for feature in range(len(self.scaled)):
            number = record.numbers[feature]
            if not math.isnan(number):
                self.present[feature] += 1
                distance = number - self.mean[feature]
                self.mean[feature] += distance / self.present[feature]
                self.scatter[feature] += distance * (number - self.mean[feature])


def new_scaler(features: int) -> Scaler:
    return Scaler(*(np.zeros(features) for _ in Scaler._fields))
