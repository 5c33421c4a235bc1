"""Publishes a source's rows as JSON records, a transaction at a time."""

import math
import time
from collections.abc import Iterator

from driftvote.kafka.transactions import COMMIT_SECONDS, Output, Transactions
from driftvote.records.batch import Batch, spelling
from driftvote.records.messages import JsonRecords
from driftvote.records.sources import Source

_MOST_ROWS = 4096  # between looks at the clock


class Publisher:
    """Row `n` goes to partition `n % partitions`, under its id if it has one."""

    def __init__(
        self, source: Source, topic: str, partitions: int, rate: float | None, skip: int = 0
    ) -> None:
        self.rows = skip
        self.finished = False
        self._topic, self._partitions, self._rate = topic, partitions, rate
        self._records = JsonRecords(source.schema)
        most = _MOST_ROWS if rate is None else min(_MOST_ROWS, math.ceil(rate * COMMIT_SECONDS / 2))
        self._parts = _parts(source.batches(), skip, most)
        self._due = 0.0

    def pause(self) -> float:
        """Seconds until more rows are due."""
        return max(self._due - time.monotonic(), 0.0)

    def send_some(self, transactions: Transactions) -> None:
        """Send the rows that are due, for about one commit interval at most."""
        deadline = math.inf
        while not self.pause() and time.monotonic() < deadline:
            part = next(self._parts, None)
            if part is None:
                self.finished = True
                return
            self._send(part, transactions)
            now = time.monotonic()
            deadline = min(deadline, now + COMMIT_SECONDS)
            if self._rate is not None:
                # A delay of under a second is made up for. A longer one would cause a burst.
                self._due = (self._due if now - self._due < 1 else now) + len(part) / self._rate

    def _send(self, part: Batch, transactions: Transactions) -> None:
        values = self._records.encode(part)
        ids = [None] * len(part) if part.ids is None else part.ids
        keys = [None if identity is None else spelling(identity).encode() for identity in ids]
        for first in range(min(self._partitions, len(part))):
            rows = slice(first, None, self._partitions)
            partition = (self.rows + first) % self._partitions
            transactions.send(Output(self._topic, values[rows], keys[rows]), partition)
        self.rows += len(part)


def _parts(batches: Iterator[Batch], skip: int, most: int) -> Iterator[Batch]:
    for batch in batches:
        for start in range(skip, len(batch), most):
            yield batch[start : start + most]
        skip = max(skip - len(batch), 0)
