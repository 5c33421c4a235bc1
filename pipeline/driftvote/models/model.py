"""A model at work: batches in, predictions out."""

import time
from typing import Any, NamedTuple

import msgspec
import numpy as np

from driftvote.errors import DriftvoteError
from driftvote.learn.sizing import bytes_in_use, least_budget, with_room
from driftvote.learn.state import Floats, Ints, Shape, copy_state, named_arrays
from driftvote.learn.step import compiled_step
from driftvote.learn.voting.vote import DYNAMIC, STATIC
from driftvote.models.classifier import Classifier
from driftvote.models.vocabulary import Vocabulary
from driftvote.records.batch import Batch, Coded
from driftvote.records.schema import Schema


class Predictions(NamedTuple):
    classes: Coded  # missing until the model has had a label
    confidences: Floats

    def beside(self, batch: Batch) -> list[list[Any]]:
        """Predictions, confidences, labels and ids, as columns of Python values."""
        ids = [None] * len(batch) if batch.ids is None else batch.ids.tolist()
        return [self.classes.cells(), self.confidences.round(6).tolist(), batch.labels.cells(), ids]


class Vitals(msgspec.Struct, frozen=True):
    """What a model shows of itself. Counts run from its start."""

    records: int
    size: int
    bytes: int
    seconds: float
    drift_alarms: int
    threshold: float | None
    ballots: int
    abstentions: int
    categories: int


class Model:
    """The output depends on the settings and the order of the records, never on their batching."""

    def __init__(self, settings: Classifier, schema: Schema) -> None:
        self.settings, self.schema = settings, schema
        self.vocabulary = Vocabulary(len(schema.nominal))
        self.records = 0
        self.seconds = 0.0
        self.shape = Shape(len(schema.numeric), len(schema.nominal), budget=0)
        empty = settings.build(self.shape)
        self._fixed_bytes = sum(array.nbytes for _, array in named_arrays(empty))
        least = self._fixed_bytes + least_budget(empty)
        if settings.max_bytes < least:
            raise DriftvoteError(
                f"{settings.name}: max_bytes is {settings.max_bytes:,}, but this model needs at "
                f"least {least:,} for {len(schema.features):,} features."
            )
        self.shape = self.shape._replace(budget=settings.max_bytes - self._fixed_bytes)
        self.learner = settings.build(self.shape)

    def compile(self) -> None:
        """Get the machine code ready, from the cache if it is there."""
        codes = np.zeros(0, np.int64)
        self._step(np.zeros((0, 0)), codes.reshape(0, 0), codes)

    def test_then_train(self, batch: Batch) -> Predictions:
        """Predict each record, then learn it if it has a label."""
        for row, reason in self.vocabulary.refusals(batch.labels).items():
            raise DriftvoteError(f"Row {self.records + row + 1:,}: {reason}")
        started = time.perf_counter()
        numbers = np.require(batch.numbers, np.float64, ["C", "W"])
        predictions = self._step(numbers, *self.vocabulary.encode(batch))
        self.records += len(batch)
        self.seconds += time.perf_counter() - started
        return predictions

    def _step(self, numbers: Floats, categories: Ints, labels: Ints) -> Predictions:
        predicted, confidences = np.empty(len(labels), np.int64), np.empty(len(labels))
        step, done = compiled_step(type(self.learner.ensemble)), 0
        while True:
            self._make_room()
            done = step(self.learner, numbers, categories, labels, predicted, confidences, done)
            if done == len(labels):
                return Predictions(Coded(predicted, self.vocabulary.classes), confidences)

    def _make_room(self) -> None:
        classes, categories = len(self.vocabulary.classes), len(self.vocabulary.categories)
        shape = with_room(self.learner, self.shape, classes, categories)
        if shape != self.shape:
            grown = self.settings.build(shape)
            copy_state(self.learner, grown)
            self.learner, self.shape = grown, shape

    def vitals(self) -> Vitals:
        members, vote = self.learner.members, self.learner.vote
        abstains = vote.rule in (STATIC, DYNAMIC)
        return Vitals(
            records=self.records,
            size=members.size,
            bytes=self._fixed_bytes + bytes_in_use(self.learner),
            seconds=self.seconds,
            drift_alarms=int(members.events.drift_alarms),
            threshold=round(float(vote.abstaining.threshold), 6) if abstains else None,
            ballots=int(vote.abstaining.ballots),
            abstentions=int(vote.abstaining.abstentions),
            categories=len(self.vocabulary.categories),
        )
