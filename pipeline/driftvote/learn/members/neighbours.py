"""The nearest neighbours among the latest records."""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.lanes import WIDTH, lane_zeros, largest, lesser, load, spread, store, where
from driftvote.learn.members.supports import fill
from driftvote.learn.record import Record
from driftvote.learn.scaler import Scaler
from driftvote.learn.state import Floats, Ints, Scratch, Shape, row

NEAREST = 5
_FARTHEST = 16.0  # the most that one number adds to a squared distance, in variances
_MISMATCH = 2.0  # what another category adds: the mean for two random numbers


class Ring:
    kept: int
    next: int


@compiled_methods
class Neighbours(NamedTuple):
    ring: Ring
    numbers: Floats  # by feature and place, so that eight records are compared at once
    categories: Floats
    labels: Ints
    distances: Scratch[Floats]  # by place
    nearest: Scratch[Ints]

    def support(self, record: Record, scaler: Scaler, supports: Floats) -> None:
        """The nearest counts most."""
        self.measure(record, scaler)
        count, bound, nearest = 0, math.inf, self.nearest
        for first in range(0, self.ring.kept, WIDTH):
            if -largest(0.0 - load(self.distances, first)) < bound:
                for place in range(first, min(first + WIDTH, self.ring.kept)):
                    if self.distances[place] < bound:
                        count = rank = min(count + 1, NEAREST)
                        while (
                            rank > 1 and self.distances[nearest[rank - 2]] > self.distances[place]
                        ):
                            nearest[rank - 1] = nearest[rank - 2]
                            rank -= 1
                        nearest[rank - 1] = place
                        bound = self.distances[nearest[count - 1]] if count == NEAREST else bound
        fill(supports, record, 0.0)
        for rank in range(count):
            supports[self.labels[nearest[rank]]] += 0.5 ** min(rank + 1, count - 1)

    def measure(self, record: Record, scaler: Scaler) -> None:
        kept = self.ring.kept
        for first in range(0, kept, WIDTH):
            store(self.distances, first, spread(0.0))
        for feature in range(len(record.numbers)):
            number, precision = record.numbers[feature], scaler.precision(feature)
            for first in range(0, kept if precision > 0 else 0, WIDTH):
                gap = load(self.numbers, (feature, first)) - number
                square = lesser(gap * gap * precision, _FARTHEST)  # which a gap's NaN also gives
                store(self.distances, first, load(self.distances, first) + square)
        for feature in range(len(record.categories)):
            for first in range(0, kept, WIDTH):
                is_same = load(self.categories, (feature, first)) == record.categories[feature]
                store(
                    self.distances,
                    first,
                    load(self.distances, first) + where(is_same, 0.0, _MISMATCH),
                )

    def learn(self, record: Record) -> None:
        ring = self.ring
        for feature in range(len(record.numbers)):
            self.numbers[feature, ring.next] = record.numbers[feature]
        for feature in range(len(record.categories)):
            self.categories[feature, ring.next] = record.categories[feature]
        self.labels[ring.next] = record.seen.label
        ring.kept = max(ring.kept, ring.next + 1)
        ring.next = (ring.next + 1) % len(self.labels)


def new_neighbours(window: int, shape: Shape) -> Neighbours:
    return Neighbours(
        ring=row(Ring),
        numbers=lane_zeros(shape.numeric, window),
        categories=lane_zeros(shape.nominal, window),
        labels=np.zeros(window, np.int64),
        distances=lane_zeros(window),
        nearest=np.zeros(NEAREST, np.int64),
    )
