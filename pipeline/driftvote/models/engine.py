"""What every model at work offers: batches in; predictions and vitals out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from driftvote.errors import DriftvoteError
from driftvote.learn.state import Floats
from driftvote.learn.step import Sheet, new_sheet
from driftvote.learn.voting.vote import DYNAMIC, STATIC, Vote
from driftvote.models.vocabulary import Vocabulary
from driftvote.records.batch import Batch, Coded, Value
from driftvote.records.schema import Schema

WINDOW_ROWS = 1000


class Vitals(msgspec.Struct, kw_only=True):
    """What a model shows of itself. Counts run from its start."""

    records: int
    seconds: float
    size: int
    threshold: float | None
    ballots: int
    abstentions: int
    bytes: int = 0
    categories: int = 0
    hashed_values: int = 0
    drift_alarms: int = 0
    diversity: float | None = None
    importance: dict[str, float] = {}


class Predictions(NamedTuple):
    classes: Coded  # missing until the model has had a label
    confidences: Floats
    shares: Floats  # by row and class, if they were asked for
    vitals: Sequence[Vitals] = ()  # after every 1,000th record, if they were asked for

    def of_rows(self, rows: Any) -> "Predictions":
        return Predictions(
            self.classes[rows], self.confidences[rows], self.shares[rows], self.vitals
        )

    def beside(self, batch: Batch) -> list[list[Any]]:
        """Predictions, confidences, labels and ids, as columns of Python values."""
        ids = [None] * len(batch) if batch.ids is None else batch.ids.tolist()
        return [self.classes.cells(), self.confidences.round(6).tolist(), batch.labels.cells(), ids]


class Engine(ABC):
    """The output depends on the settings and the order of the records, never on their batching."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.vocabulary = Vocabulary(len(schema.nominal))
        self.expected_classes: list[Value] = []  # announced by the user; they change no answer
        self.records = 0
        self.seconds = 0.0

    @abstractmethod
    def compile(self) -> None:
        """Get the machine code ready, from the cache if it is there."""

    @abstractmethod
    def vitals(self) -> Vitals: ...

    @abstractmethod
    def run(self, sheet: Sheet, batch: Batch, rows: slice) -> float:
        """Fill these rows of the batch's sheet, and return the seconds that it took."""

    def predict(self, batch: Batch, shares: bool = False) -> Predictions:
        """Changes nothing, not even a counter. The batch must have no labels."""
        sheet = self._sheet_for(batch, shares)
        self.run(sheet, batch, slice(0, len(batch)))
        return self._predictions(sheet, [])

    def test_then_train(
        self, batch: Batch, shares: bool = False, vitals: bool = False
    ) -> Predictions:
        """Predict each record, then learn it if it has a label."""
        for row, reason in self.vocabulary.refusals(batch.labels).items():
            raise DriftvoteError(f"Row {self.records + row + 1:,}: {reason}")
        sheet, readings, start = self._sheet_for(batch, shares), [], 0
        new = np.arange(len(batch)) if batch.repeats is None else np.flatnonzero(~batch.repeats)
        total = self.records + len(new)
        for end in (
            (new[(-1 - self.records) % WINDOW_ROWS :: WINDOW_ROWS] + 1).tolist() if vitals else []
        ):
            self.seconds += self.run(sheet, batch, slice(start, end))
            self.records += WINDOW_ROWS - self.records % WINDOW_ROWS
            readings.append(self.vitals())
            start = end
        self.seconds += self.run(sheet, batch, slice(start, len(batch)))
        self.records = total
        return self._predictions(sheet, readings)

    def _sheet_for(self, batch: Batch, shares: bool) -> Sheet:
        categories, labels = self.vocabulary.encode(batch)
        sheet = new_sheet(batch.numbers, categories, labels, len(self.vocabulary.classes) * shares)
        if batch.weights is not None:
            sheet.weights[:] = batch.weights
        return sheet

    def _predictions(self, sheet: Sheet, readings: list[Vitals]) -> Predictions:
        classes = Coded(sheet.predictions, self.vocabulary.classes)
        return Predictions(classes, sheet.confidences, sheet.shares, readings)

    def _vitals_of(self, vote: Vote, size: int) -> Vitals:
        abstains = vote.rule in (STATIC, DYNAMIC)
        return Vitals(
            records=self.records,
            seconds=self.seconds,
            size=size,
            threshold=round(float(vote.abstaining.threshold), 6) if abstains else None,
            ballots=int(vote.abstaining.ballots),
            abstentions=int(vote.abstaining.abstentions),
        )
