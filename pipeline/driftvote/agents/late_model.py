"""The model agent's logic where labels come late, for one partition of the merged log."""

import sys
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from driftvote.agents.model import ModelProcessor, Saved, without
from driftvote.agents.outputs import DeadLetter, Envelope, encode_all
from driftvote.config.pipeline import Pipeline
from driftvote.evaluation.metrics import Intake
from driftvote.kafka.roles import Keyed
from driftvote.kafka.transactions import Output
from driftvote.kafka.watermark import PastRules
from driftvote.learn import memo
from driftvote.models.engine import Predictions
from driftvote.models.pending import LabelRules, Lesson, Pending, PendingState, Waiting
from driftvote.records.batch import MISSING, Batch, Coded, Late, Message, spelling

_decoder = msgspec.msgpack.Decoder(Envelope)
_MEMO = np.dtype((np.void, 8 * memo.WIDTH))


class LateModelProcessor(ModelProcessor):
    def __init__(
        self,
        pipeline: Pipeline,
        name: str,
        partition: int,
        state: bytes | None,
        past_rules: PastRules = (),
    ) -> None:
        super().__init__(pipeline, name, partition, state)
        past = [(end, msgspec.json.decode(rules, type=LabelRules)) for end, rules in past_rules]
        self._rules_until = [*past, (sys.maxsize, pipeline.labels or LabelRules())]
        self._pending = Pending(self._saved.pending or PendingState())
        self._saved.pending = None

    def process(self, messages: Sequence[Keyed]) -> list[Output]:
        outputs = []
        for end, rules in self._rules_until:
            if count := bisect_left(messages, end, key=attrgetter("offset")):
                self._pending.follow(rules)
                outputs += self._process(messages[:count])
                messages = messages[count:]
        return outputs

    def _process(self, messages: Sequence[Keyed]) -> list[Output]:
        envelopes = list(map(self._open, messages))
        faults = {n: each.fault for n, each in enumerate(envelopes) if each.fault}
        values, are_labels = [e.value for e in envelopes], [e.is_label for e in envelopes]
        read, positions = self._read(messages, values, faults, are_labels)
        lessons, causes = self._match(messages, envelopes, read, positions, faults)
        batch = self._rows_of(lessons, read[~np.array(are_labels)[list(positions)]])
        batch, refused = self._within_limits(batch, causes, faults)
        taught = without(lessons, refused)
        late = _late(taught)
        answers = self.model.test_then_train(
            replace(batch, late=late), "probabilities" in self._further, vitals=True
        )
        # A late label is scored against the prediction that its record got at the time.
        memos = np.vstack([answers.memos, late.memos])[late.predicted_in]
        codes = memos[:, memo.PREDICTION].astype(np.int64)
        then = answers._replace(classes=Coded(codes, answers.classes.values), memos=memos)
        keys = [messages[n].key for n in without(causes, refused)]
        letters = [self._dead_letter(messages[n], envelopes[n], faults[n]) for n in sorted(faults)]
        return [
            *self._publish(taught, keys, then, batch),
            *self._reports(answers, letters, len(messages), list(faults)),
        ]

    def _open(self, message: Keyed) -> Envelope:
        try:
            return _decoder.decode(message.value or b"")
        except msgspec.DecodeError:
            fault = f"Something other than the merger wrote this to {self._topics.merged}."
            return Envelope(
                1, False, self._partition, message.offset, 0, False, message.value, fault
            )

    def _match(
        self,
        messages: Sequence[Keyed],
        envelopes: list[Envelope],
        read: Batch,
        positions: Sequence[int],
        faults: dict[int, str],
    ) -> tuple[list[Lesson], list[int]]:
        """What the model must do, and for each the position of the message that caused it."""
        has_features = (2 * read.present_features() > len(self.model.schema.features)).tolist()
        ids = [] if read.ids is None else _storable(read.ids.tolist())
        labels = Coded(read.labels.codes, _storable(read.labels.values)).cells()
        pending = self._pending
        lessons: list[Lesson] = []
        causes: list[int] = []
        for n, identity, label, is_whole in zip(positions, ids, labels, has_features, strict=True):
            envelope, key = envelopes[n], None if identity in (None, "") else spelling(identity)
            if envelope.time > pending.clock:
                lessons += (expired := pending.advance(envelope.time))
                causes += [n] * len(expired)
            offset = None if envelope.is_label or envelope.is_history else messages[n].offset
            record = Waiting(identity, envelope.value or b"", envelope.time, offset)
            if not envelope.is_label:
                lesson: Lesson | None = pending.add_record(key, record, label)
            elif label is None or (key is None and not is_whole):
                schema, lesson = self.model.schema, None
                faults[n] = f"A label needs the fields {schema.id!r} and {schema.target!r}."
            else:
                lesson = pending.add_label(key, label, record if is_whole else None)
            if lesson is not None:
                lessons.append(lesson)
                causes.append(n)
        return lessons, causes

    def _rows_of(self, lessons: list[Lesson], new: Batch) -> Batch:
        """The new records have been read already. Those shown again are read from their text."""
        again, _ = self._records.decode([each.record.value for each in lessons if not each.is_new])
        is_again = np.array([not each.is_new for each in lessons], bool)
        order = np.argsort(np.argsort(is_again, kind="stable"))
        return replace(
            Batch.joined(new, again)[order],
            labels=Coded.of([each.label for each in lessons]),
            ids=np.array([each.record.id for each in lessons], object),
        )

    def _publish(
        self,
        lessons: Sequence[Lesson],
        keys: list[bytes | None],
        answers: Predictions,
        batch: Batch,
    ) -> list[Output]:
        offsets = [each.record.offset for each in lessons]
        is_new = np.array([each.is_new for each in lessons], bool)
        memos = answers.memos[is_new].view(_MEMO).ravel().tolist()
        for lesson, left in zip(compress(lessons, is_new.tolist()), memos, strict=True):
            lesson.record.memo = left
        told = self._tell(answers, batch, offsets)
        is_live = np.array([offset is not None for offset in offsets], bool)
        is_predicted = (is_new & is_live).tolist()
        predictions = encode_all(list(compress(told, is_predicted)))
        scored = list(compress(told, ((batch.labels.codes != MISSING) & is_live).tolist()))
        for each in scored if "probabilities" in self._further else ():
            each.probabilities = None
        return [
            Output(self._topics.predictions, predictions, list(compress(keys, is_predicted))),
            Output(self._topics.scored, encode_all(scored)),
        ]

    def _dead_letter(self, message: Keyed, envelope: Envelope, reason: str) -> DeadLetter:
        topic = self._topics.labels if envelope.is_label else self._topics.records
        sent = Message(
            envelope.partition, envelope.offset, envelope.time, message.key, envelope.value
        )
        return DeadLetter.of(self._name, topic, envelope.partition, sent, reason)

    def _state(self) -> Saved:
        return msgspec.structs.replace(super()._state(), pending=self._pending.state())

    def _intake(self) -> Intake:
        intake = super()._intake()
        intake.labels = self._pending.counts
        if self._pending.misses.share() > 0.5:
            intake.problems.append(
                "Most labels find no record. Check their id, label_wait and max_pending_bytes."
            )
        return intake


def _storable(values: Sequence[Any]) -> list[Any]:
    """A snapshot's whole numbers have 64 bits. As text, a longer one is the same id or class."""
    return [str(v) if type(v) is int and not -(2**63) <= v < 2**64 else v for v in values]


def _late(lessons: Sequence[Lesson]) -> Late:
    """Where each record's first prediction is: in this batch, in its memo, or nowhere."""
    row_of: dict[int, int] = {}
    sources: list[int] = []
    memos: list[bytes] = []
    for row, lesson in enumerate(lessons):
        record = lesson.record
        if lesson.is_new:
            row_of[id(record)] = row
        elif record.memo:
            row_of[id(record)] = len(lessons) + len(memos)
            memos.append(record.memo)
        sources.append(row_of.get(id(record), MISSING))
    return Late(np.array(sources, np.int64), np.frombuffer(b"".join(memos)).reshape(-1, memo.WIDTH))
