"""Answers with the positive class when its probability reaches a threshold."""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.period import Period, new_period
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Scratch, row

_BINS, _LOG_ODDS = 2000, 20.0  # the histogram's reach on each side
_ALERTS_REMEMBERED = 50


class Level:
    threshold: float


class Positive:
    label: int  # NONE if there is none, or no record has shown it


@compiled_methods
class Alerts(NamedTuple):
    rate: float  # 0 if the threshold is fixed
    level: Level
    period: Period
    scores: Floats  # a faded histogram of log odds
    positive: Scratch[Positive]

    def score(self, shares: Floats, record: Record) -> float:
        return float(shares[self.positive.label]) if self.is_known(record) else 0.0

    def is_known(self, record: Record) -> bool:
        return NONE < self.positive.label < record.seen.classes

    def decide(self, shares: Floats, record: Record, likeliest: int) -> int:
        if not self.is_known(record):
            return likeliest
        positive = self.positive.label
        if shares[positive] >= self.level.threshold or record.seen.classes == 1:
            return positive
        if likeliest == positive:
            likeliest = 1 if positive == 0 else 0
            for label in range(record.seen.classes):
                likeliest = (
                    label if label != positive and shares[label] > shares[likeliest] else likeliest
                )
        return likeliest

    def learn(self, score: float) -> None:
        """Keep the threshold where the wanted share of recent scores lies above it."""
        if self.rate == 0:
            return
        odds = (
            min(max(math.log(score / (1 - score)), -_LOG_ODDS), _LOG_ODDS)
            if score < 1
            else _LOG_ODDS
        )
        self.scores[int((odds / _LOG_ODDS + 1) / 2 * (_BINS - 1))] += 1
        if self.period.ends():
            fading, total = math.exp(-self.period.length * self.rate / _ALERTS_REMEMBERED), 0.0
            for index in range(_BINS):
                self.scores[index] *= fading
                total += self.scores[index]
            index, above = _BINS - 1, self.scores[_BINS - 1]
            while index > 1 and above + self.scores[index - 1] / 2 <= self.rate * total:
                index -= 1
                above += self.scores[index]
            self.level.threshold = 1 / (1 + math.exp(_LOG_ODDS * (1 - 2 * index / (_BINS - 1))))


def new_alerts(threshold: float, rate: float | None) -> Alerts:
    level, positive = row(Level), row(Positive)
    level.threshold, positive.label = threshold, NONE
    return Alerts(rate or 0.0, level, new_period(100), np.zeros(_BINS if rate else 0), positive)
