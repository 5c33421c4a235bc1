"""Concepts and their changes, drawn as one seeded sequence of rows."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from driftgen.concepts import Concept, Ints, Layout, Rows
from driftgen.drift import Change, concepts_at

BLOCK = 8192
"""Rows are always drawn this many at a time, so the batch size cannot change them."""

_MOST_REDRAWS = 100_000


@dataclass(frozen=True)
class Stream:
    rows: int
    seed: int
    concepts: Sequence[Concept]
    changes: Sequence[Change] = ()
    label_noise: float = 0.0  # the share of rows that get another class
    imbalance: float | None = None  # the share of the last class, after label noise

    @property
    def layout(self) -> Layout:
        return self.concepts[0].layout

    @property
    def drift_points(self) -> list[int]:
        """The rows, from 0, at the middle of each change."""
        return [change.row for change in self.changes]

    def batches(self, size: int = BLOCK) -> Iterator[Rows]:
        """The whole stream from its start, `size` rows at a time."""
        concepts = copy.deepcopy(self.concepts)  # some move as they are drawn
        held: list[Rows] = []
        for start in range(0, self.rows, BLOCK):
            features, labels = self._draw_block(concepts, start)
            held.append((features[: self.rows - start], labels[: self.rows - start]))
            count = sum(len(labels) for _, labels in held)
            ready = count if start + BLOCK >= self.rows else count - count % size
            if ready:
                if len(held) > 1:
                    held = [(np.vstack([f for f, _ in held]), np.hstack([c for _, c in held]))]
                features, labels = held[0]
                for first in range(0, ready, size):
                    yield features[first : first + size], labels[first : first + size]
                held = [(features[ready:], labels[ready:])] if ready < count else []

    def _draw_block(self, concepts: Sequence[Concept], start: int) -> Rows:
        random = np.random.default_rng([self.seed, BLOCK, start])
        times = np.arange(start, start + BLOCK)
        features, labels = self._draw(concepts, times, random)
        if self.imbalance is None:
            return features, labels
        last = self.layout.classes - 1
        wants_last = random.random(BLOCK) < self.imbalance
        rows = np.arange(BLOCK)
        for _ in range(_MOST_REDRAWS):
            rows = rows[(labels[rows] == last) != wants_last[rows]]
            if not len(rows):
                return features, labels
            features[rows], labels[rows] = self._draw(concepts, times[rows], random)
        raise ValueError("The stream's last class is too rare or too common to be rebalanced.")

    def _draw(self, concepts: Sequence[Concept], times: Ints, random: np.random.Generator) -> Rows:
        source = concepts_at(times, self.changes, random)
        if source.min() == source.max():
            features, labels = concepts[source[0]].draw(random, times)
        else:
            features = np.empty((len(times), len(self.layout.features)))
            labels = np.empty(len(times), np.int64)
            for index in np.unique(source):
                rows = source == index
                features[rows], labels[rows] = concepts[index].draw(random, times[rows])
        self._mislabel(labels, random)
        return features, labels

    def _mislabel(self, labels: Ints, random: np.random.Generator) -> None:
        wrong = np.flatnonzero(random.random(len(labels)) < self.label_noise)
        classes = self.layout.classes
        labels[wrong] = (labels[wrong] + random.integers(1, classes, len(wrong))) % classes
