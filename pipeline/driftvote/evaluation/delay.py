"""Holds back a source's labels, as if they came late."""

from collections import deque
from dataclasses import replace

import numpy as np

from driftvote.models.engine import Engine, Predictions
from driftvote.records.batch import Batch, Coded


class Delay:
    """A row is learned once so many later rows have been predicted."""

    def __init__(self, engine: Engine, rows: int) -> None:
        self._engine, self._rows = engine, rows
        self._waiting: deque[Batch] = deque()
        self._seen = 0

    def test_then_train(self, batch: Batch, vitals: bool) -> Predictions:
        self._waiting.append(batch)
        unpaired = min(max(self._rows - self._seen, 0), len(batch))
        self._seen += len(batch)
        due = len(batch) - unpaired
        hidden = replace(batch, labels=Coded.of([None] * len(batch)))
        turns = np.concatenate([2 * np.arange(len(batch)), 2 * (unpaired + np.arange(due)) + 1])
        order = np.argsort(turns)
        rows = Batch.joined(hidden, *self._take(due))[order]
        answers = self._engine.test_then_train(
            replace(rows, repeats=order >= len(batch)), vitals=vitals
        )
        return answers.of_rows(order < len(batch))

    def _take(self, count: int) -> list[Batch]:
        taken = []
        while count > 0:
            oldest = self._waiting.popleft()
            if len(oldest) > count:
                self._waiting.appendleft(oldest[count:])
            taken.append(oldest[:count])
            count -= len(oldest)
        return taken
