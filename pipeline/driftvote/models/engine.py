"""What every model at work offers: batches in; predictions and vitals out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from driftvote.errors import DriftvoteError
from driftvote.learn import memo
from driftvote.learn.state import Floats, Ints
from driftvote.learn.step import Sheet, new_sheet
from driftvote.learn.voting.vote import DYNAMIC, STATIC, Vote
from driftvote.models.vocabulary import Vocabulary
from driftvote.records.batch import Batch, Coded, Value, spelling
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
    trust: dict[str, float] = {}  # in each part of auto, as shares
    alert_threshold: float | None = None


class Predictions(NamedTuple):
    """Each array is by row."""

    classes: Coded  # missing until the model has had a label
    memos: Floats
    shares: Floats  # by class too, if they were asked for
    known: Ints  # how many classes had been seen, if shares were asked for
    vitals: Sequence[Vitals] = ()  # after every 1,000th record, if they were asked for

    @property
    def confidences(self) -> Floats:
        return self.memos[:, memo.CONFIDENCE]

    @property
    def scores(self) -> Floats:
        """The probabilities of the positive class."""
        return self.memos[:, memo.SCORE]

    @property
    def abstained(self) -> NDArray[np.bool_]:
        return self.memos[:, memo.ABSTAINED] > 0

    def of_rows(self, rows: Any) -> "Predictions":
        arrays = self.memos[rows], self.shares[rows], self.known[rows]
        return Predictions(self.classes[rows], *arrays, self.vitals)

    def probabilities(self) -> list[dict[str, float]]:
        names = list(map(spelling, self.classes.values))
        rows = zip(self.shares.round(6).tolist(), self.known.tolist(), strict=True)
        return [dict(zip(names[:known], shares, strict=False)) for shares, known in rows]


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
        sheet, known = self._sheet_for(batch, shares)
        self.run(sheet, batch, slice(0, len(batch)))
        return self._predictions(sheet, known, [])

    def test_then_train(
        self, batch: Batch, shares: bool = False, vitals: bool = False
    ) -> Predictions:
        """Predict each record, then learn it if it has a label."""
        self.check_labels(batch.labels)
        (sheet, known), readings, start = self._sheet_for(batch, shares), [], 0
        new = np.flatnonzero(sheet.predicted_in == np.arange(len(batch)))
        total = self.records + len(new)
        closing = new[(-1 - self.records) % WINDOW_ROWS :: WINDOW_ROWS]
        for end in (closing + 1).tolist() if vitals else []:
            self.seconds += self.run(sheet, batch, slice(start, end))
            self.records += WINDOW_ROWS - self.records % WINDOW_ROWS
            readings.append(self.vitals())
            start = end
        self.seconds += self.run(sheet, batch, slice(start, len(batch)))
        self.records = total
        return self._predictions(sheet, known, readings)

    def check_labels(self, labels: Coded) -> None:
        for row, reason in self.vocabulary.refusals(labels).items():
            raise DriftvoteError(f"Row {self.records + row + 1:,}: {reason}")

    def _sheet_for(self, batch: Batch, shares: bool) -> tuple[Sheet, Ints]:
        before = len(self.vocabulary.classes)
        categories, labels = self.vocabulary.encode(batch)
        sheet = new_sheet(batch.numbers, categories, labels, len(self.vocabulary.classes) * shares)
        if batch.weights is not None:
            sheet.weights[:] = batch.weights
        if batch.late is not None:
            sheet.predicted_in[:] = batch.late.predicted_in
            sheet = sheet._replace(memos=np.vstack([sheet.memos, batch.late.memos]))
        known = np.maximum.accumulate(np.append(before, labels + 1))[:-1] if shares else labels
        return sheet, known

    def _predictions(self, sheet: Sheet, known: Ints, readings: list[Vitals]) -> Predictions:
        memos = sheet.memos[: len(sheet.labels)]
        classes = Coded(memos[:, memo.PREDICTION].astype(np.int64), self.vocabulary.classes)
        return Predictions(classes, memos, sheet.shares, known, readings)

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
