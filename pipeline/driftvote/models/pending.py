"""Records that wait for their labels, and labels that wait for their records.

Everything follows from the order and the timestamps of one log, so a replay gives the same.
"""

import re
from collections import OrderedDict
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from driftvote.errors import DriftvoteError
from driftvote.models.recent_faults import RecentFaults
from driftvote.records.batch import Value

EARLY_SECONDS = 3600  # that a label waits for its record
MOST_REMEMBERED = 100_000  # early labels, and as many ids of records that wait no more

_ENTRY_BYTES = 500  # that Python spends on a waiting record, beside its message
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_LABELLED, _GONE, _TAUGHT = range(3)


class LabelRules(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    label_wait: str | float | None = None  # seconds, or such as "15m"; else while there is room
    on_expiry: Value = "drop"  # or the class that a record then gets
    max_pending_bytes: Annotated[int, Meta(ge=1)] = 128_000_000

    def __post_init__(self) -> None:
        if self.wait_ms() is None and self.on_expiry != "drop":
            raise DriftvoteError("labels: on_expiry needs label_wait.")

    def wait_ms(self) -> float | None:
        if self.label_wait is None:
            return None
        if not (found := re.fullmatch(r"(\d+\.?\d*) ?([smhd]?)", str(self.label_wait))):
            raise DriftvoteError(
                f'label_wait is seconds, or such as "15m", "2h" or "30d", not {self.label_wait!r}.'
            )
        return 1000 * float(found[1]) * _UNITS[found[2]]


class LabelCounts(Struct):
    pending: int = 0
    pending_bytes: int = 0
    # What became of labels.
    matched: int = 0
    early: int = 0  # came before their record, and met it
    with_features: int = 0  # found no record, and were learned from their own features
    repeated: int = 0
    too_late: int = 0
    unknown: int = 0  # waited for a record in vain
    # What became of records that got none.
    expired: int = 0
    evicted: int = 0
    replaced: int = 0


class Waiting(Struct, array_like=True, gc=False):
    id: Value | None
    value: bytes
    time: int
    offset: int | None  # None for history, which is not scored
    memo: bytes = b""  # that its prediction left


class Lesson(Struct, gc=False):
    """One row for the model: a new record, or one that is shown again with its label."""

    record: Waiting
    label: Value | None
    is_new: bool


class PendingState(Struct):
    clock: int = 0  # the latest timestamp so far
    counts: LabelCounts = msgspec.field(default_factory=LabelCounts)
    misses: RecentFaults = msgspec.field(default_factory=RecentFaults)
    records: list[tuple[str, Waiting]] = []
    early: list[tuple[str, tuple[Value, int]]] = []
    settled: list[tuple[str, int]] = []


class Pending:
    """Each method returns what the model must do next."""

    def __init__(self, state: PendingState) -> None:
        self.follow(LabelRules())
        self.clock, self.counts, self.misses = state.clock, state.counts, state.misses
        self._records = OrderedDict(state.records)
        self._early, self._settled = OrderedDict(state.early), OrderedDict(state.settled)

    def follow(self, rules: LabelRules) -> None:
        self._rules, self._wait = rules, rules.wait_ms()

    def state(self) -> PendingState:
        records, early = list(self._records.items()), list(self._early.items())
        settled = list(self._settled.items())
        return PendingState(self.clock, self.counts, self.misses, records, early, settled)

    def advance(self, time: int) -> list[Lesson]:
        """Call it before each message that is later than the clock."""
        lessons: list[Lesson] = []
        self.clock, records, early = time, self._records, self._early
        while self._wait is not None and records:
            key, oldest = next(iter(records.items()))
            if time - oldest.time <= self._wait:
                break
            self._give_up(key)
            self.counts.expired += 1
            if self._rules.on_expiry != "drop":
                lessons.append(Lesson(oldest, self._rules.on_expiry, False))
        while early and time - next(iter(early.values()))[1] > 1000 * EARLY_SECONDS:
            early.popitem(last=False)
            self.counts.unknown += 1
        return lessons

    def add_record(self, key: str | None, record: Waiting, label: Value | None) -> Lesson:
        if key is not None:
            if key in self._records:
                self._remove(key)
                self.counts.replaced += 1
            if early := self._early.pop(key, None):
                self.counts.early += 1
                self.misses.forgive_one()
                label = early[0] if label is None else label
            if self._settled.pop(key, None) == _TAUGHT or label is not None:
                self._settle(key, _LABELLED)
            else:
                self._keep(key, record)
        return Lesson(record, label, True)

    def add_label(self, key: str | None, label: Value, own: Waiting | None) -> Lesson | None:
        """`own` is the label's message, if that has the features."""
        counts, lesson = self.counts, None
        if key is not None and (record := self._remove(key)):
            counts.matched += 1
            self._settle(key, _LABELLED)
            lesson = Lesson(record, label, False)
        elif (fate := self._settled.get(key or "")) in (_LABELLED, _TAUGHT) or key in self._early:
            counts.repeated += 1
            return None
        elif own is not None:
            counts.with_features += 1
            lesson = Lesson(own, label, False)
            if key is not None:
                self._settle(key, _LABELLED if fate == _GONE else _TAUGHT)
        elif fate == _GONE:
            counts.too_late += 1
        elif key is not None:
            self._early[key] = label, self.clock
            if len(self._early) > MOST_REMEMBERED:
                self._early.popitem(last=False)
                counts.unknown += 1
        self.misses.add(1, [] if lesson else [0])
        return lesson

    def _keep(self, key: str, record: Waiting) -> None:
        record.time, self._records[key] = self.clock, record
        self.counts.pending += 1
        self.counts.pending_bytes += len(record.value) + _ENTRY_BYTES
        while self.counts.pending_bytes > self._rules.max_pending_bytes:
            self._give_up(next(iter(self._records)))
            self.counts.evicted += 1

    def _remove(self, key: str) -> Waiting | None:
        record = self._records.pop(key, None)
        if record is not None:
            self.counts.pending -= 1
            self.counts.pending_bytes -= len(record.value) + _ENTRY_BYTES
        return record

    def _give_up(self, key: str) -> None:
        self._remove(key)
        self._settle(key, _GONE)

    def _settle(self, key: str, fate: int) -> None:
        self._settled[key] = fate
        if len(self._settled) > MOST_REMEMBERED:
            self._settled.popitem(last=False)
