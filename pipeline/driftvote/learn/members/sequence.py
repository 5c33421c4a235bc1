"""Learns which label follows which. It never looks at the features."""

from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.members.supports import fill
from driftvote.learn.record import Record
from driftvote.learn.state import Floats, row

MOST_FOLLOWED = 48  # classes; for the rest it knows only how often a label repeats
_HORIZON = 1000


class Last:
    label: int
    repeats: float  # faded counts
    records: float


@compiled_methods
class Sequence(NamedTuple):
    last: Last
    followers: Floats  # faded counts, by a label and the next

    def support(self, record: Record, supports: Floats) -> None:
        """A label that is still new borrows from how often labels repeat at all."""
        classes, last = record.seen.classes, self.last
        repeating = (last.repeats + 1) / (last.records + classes)
        fill(supports, record, 0.0)
        total = 0.0
        for label in range(classes):
            supports[label] = repeating if label == last.label else (1 - repeating) / (classes - 1)
            if max(label, last.label) < MOST_FOLLOWED:
                supports[label] += self.followers[last.label, label]
            total += supports[label]
        for label in range(classes):
            supports[label] /= total

    def learn(self, record: Record) -> None:
        last, label = self.last, record.seen.label
        last.repeats += (label == last.label) - last.repeats / _HORIZON
        last.records += 1 - last.records / _HORIZON
        if max(label, last.label) < MOST_FOLLOWED:
            for other in range(min(record.seen.classes, MOST_FOLLOWED)):
                self.followers[last.label, other] *= 1 - 1 / _HORIZON
            self.followers[last.label, label] += 1
        last.label = label


def new_sequence() -> Sequence:
    return Sequence(row(Last), np.zeros((MOST_FOLLOWED, MOST_FOLLOWED)))
