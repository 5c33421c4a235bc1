"""One of our own models at work: its compiled state, and the room that this needs."""

import math
import time

import numpy as np

from driftvote.errors import DriftvoteError
from driftvote.learn.members.nodes import merit_by_feature
from driftvote.learn.pinning import Pinned
from driftvote.learn.sizing import bytes_in_use, fixed_bytes, least_budget, with_room
from driftvote.learn.state import NONE, Shape, copy_state
from driftvote.learn.step import Learner, Sheet, pin
from driftvote.learn.voting.stack import PARTS, Stack
from driftvote.models.engine import Engine, Vitals
from driftvote.models.settings import Settings
from driftvote.records.batch import Batch, spellings
from driftvote.records.schema import Schema

MOST_RANKED = 50  # features in the vitals


class Model(Engine):
    def __init__(self, settings: Settings, schema: Schema) -> None:
        super().__init__(schema)
        self.settings = settings
        self.shape = Shape(len(schema.numeric), len(schema.nominal), budget=0)
        empty = settings.build(self.shape)
        self._fixed_bytes = fixed_bytes(empty)
        least = self._fixed_bytes + least_budget(empty)
        if settings.max_bytes < least:
            raise DriftvoteError(
                f"{settings.name}: max_bytes is {settings.max_bytes:,}, but this model needs at "
                f"least {least:,} for {len(schema.features):,} features."
            )
        self.shape = self.shape._replace(budget=settings.max_bytes - self._fixed_bytes)
        self.learner = settings.build(self.shape)
        self._pinned: Pinned[Learner] | None = None

    def compile(self) -> None:
        self._make_room()

    def run(self, sheet: Sheet, batch: Batch, rows: slice) -> float:
        if self._pinned is None:
            self.compile()
        started = time.thread_time()  # the clock would count waits for other threads
        self.follow_vocabulary()
        self.step(sheet, rows.start, rows.stop)
        return time.thread_time() - started

    def follow_vocabulary(self) -> None:
        """Call it before `step` when there may be new classes or categories."""
        known = self.vocabulary
        if len(known.classes) > self.shape.classes or len(known.categories) > self.shape.categories:
            self._make_room()
        self._tell_positive()

    def step(self, sheet: Sheet, first: int, end: int) -> None:
        pinned = self._pinned or self._make_room()
        while (first := pinned.call(pinned.pointer, sheet, first, end)) < end:
            pinned = self._make_room()

    def _tell_positive(self) -> None:
        if self.settings.positive is not None:
            codes = map(self.vocabulary.class_code, spellings(self.settings.positive))
            code = min((code for code in codes if code != NONE), default=NONE)
            self.learner.decision.alerts.positive.label = code

    def _make_room(self) -> Pinned[Learner]:
        classes, categories = len(self.vocabulary.classes), len(self.vocabulary.categories)
        shape = with_room(self.learner, self.shape, classes, categories)
        if shape != self.shape:
            grown = self.settings.build(shape)
            copy_state(self.learner, grown)
            self.learner, self.shape, self._pinned = grown, shape, None
        self._tell_positive()
        self._pinned = self._pinned or pin(self.learner)
        return self._pinned

    def vitals(self) -> Vitals:
        report, vote = self.learner.members.report, self.learner.vote
        vitals = self._vitals_of(
            vote.forest if isinstance(vote, Stack) else vote, int(report.members)
        )
        if isinstance(vote, Stack):
            shares = (vote.weights / vote.weights.sum()).round(4).tolist()
            vitals.trust = dict(zip(PARTS, shares, strict=True))
        if self.settings.positive is not None:
            vitals.alert_threshold = float(self.learner.decision.alerts.level.threshold)
        vitals.bytes = self._fixed_bytes + bytes_in_use(self.learner)
        vitals.categories = int(self.learner.record.seen.categories)
        vitals.hashed_values = int(self.learner.record.seen.hashed)
        vitals.drift_alarms = int(report.drift_alarms)
        vitals.diversity = (
            None if math.isnan(report.diversity) else round(float(report.diversity), 6)
        )
        vitals.importance = self.importance(MOST_RANKED)
        return vitals

    def importance(self, most: int | None = None) -> dict[str, float]:
        """Each feature's share of the gain of the splits that stand now, largest first."""
        merits = merit_by_feature(self.learner.members.trees.nodes, self.shape)
        names = self.schema.features
        ranked = np.argsort(-merits, kind="stable")[: np.count_nonzero(merits)][:most]
        shares = (merits[ranked] / merits.sum()).round(6)
        return dict(zip((names[index] for index in ranked), shares.tolist(), strict=True))
