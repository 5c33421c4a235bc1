"""Weights learning by the classes' recent shares."""

import math
from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.record import Record
from driftvote.learn.state import Floats

_HORIZON = 10_000
_HEAVIEST = 30.0


@compiled_methods
class Balance(NamedTuple):
    is_on: bool
    counts: Floats  # by class, faded

    def weigh(self, record: Record) -> None:
        """By the root of how much rarer the class is than the commonest.

        The whole ratio would raise the recall of a rare class, but cost it most of its precision.
        """
        if self.is_on:
            most = 0.0
            self.counts[record.seen.label] += 1
            for label in range(record.seen.classes):
                self.counts[label] *= 1 - 1 / _HORIZON
                most = max(most, self.counts[label])
            record.in_hand.weight *= min(
                math.sqrt(most / self.counts[record.seen.label]), _HEAVIEST
            )
