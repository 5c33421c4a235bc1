"""Holds back a source's labels, as if they came late."""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from driftvote.learn import memo
from driftvote.learn.state import Floats
from driftvote.models.engine import Engine, Predictions
from driftvote.records.batch import Batch, Coded, Late


class Delay:
    """A row is learned once so many later rows have been predicted."""

    def __init__(self, engine: Engine, rows: int) -> None:
        self._engine, self._rows = engine, rows
        self._waiting: deque[Batch] = deque()
        self._memos: deque[Floats] = deque()
        self._seen = 0

    def test_then_train(self, batch: Batch, shares: bool, vitals: bool) -> Predictions:
        count, held = len(batch), min(self._seen, self._rows)
        unpaired = min(self._rows - held, count)
        due, old = count - unpaired, min(count - unpaired, held)
        self._waiting.append(batch)
        self._seen += count
        hidden = replace(batch, labels=Coded.of([None] * count))
        turns = np.concatenate([2 * np.arange(count), 2 * (unpaired + np.arange(due)) + 1])
        order = np.argsort(turns)
        own_rows = np.flatnonzero(order < count)
        sources = np.concatenate([own_rows, len(order) + np.arange(old), own_rows[: due - old]])
        memos = np.vstack([np.zeros((0, memo.WIDTH)), *_take(self._memos, old)])
        rows = Batch.joined(hidden, *_take(self._waiting, due))[order]
        late = replace(rows, late=Late(sources[order], memos))
        answers = self._engine.test_then_train(late, shares, vitals).of_rows(own_rows)
        self._memos.append(answers.memos[due - old :])
        return answers


def _take(parts: deque[Any], count: int) -> list[Any]:
    """So many rows from the front."""
    taken = []
    while count > 0:
        oldest = parts.popleft()
        if len(oldest) > count:
            parts.appendleft(oldest[count:])
        taken.append(oldest[:count])
        count -= len(oldest)
    return taken
