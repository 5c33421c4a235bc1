"""The model agent's logic where labels come late, for one partition of the merged log."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from driftvote.agents.model import ModelProcessor, Saved, without
from driftvote.agents.outputs import DeadLetter, Envelope, encode_all
from driftvote.config.pipeline import Pipeline
from driftvote.evaluation.metrics import Intake
from driftvote.kafka.roles import Keyed
from driftvote.kafka.transactions import Output
from driftvote.learn import memo
from driftvote.models.engine import Predictions
from driftvote.models.pending import LabelRules, Lesson, Pending, PendingState, Waiting
from driftvote.records.batch import MISSING, Batch, Coded, Late, Message, spelling

_decoder = msgspec.msgpack.Decoder(Envelope)


class LateModelProcessor(ModelProcessor):
    def __init__(self, pipeline: Pipeline, name: str, partition: int, state: bytes | None) -> None:
        super().__init__(pipeline, name, partition, state)
        self._pending = Pending(
            pipeline.labels or LabelRules(), self._saved.pending or PendingState()
        )
        self._saved.pending = None

    def process(self, messages: Sequence[Keyed]) -> list[Output]:
        envelopes = list(map(self._open, messages))
        faults = {n: each.fault for n, each in enumerate(envelopes) if each.fault}
        caused = self._match(messages, envelopes, faults)
        batch, _ = self._records.decode([lesson.record.value for _, lesson in caused])
        batch = replace(batch, labels=Coded.of([lesson.label for _, lesson in caused]))
        batch, refused = self._within_limits(batch, [n for n, _ in caused], faults)
        caused = list(without(caused, refused))
        late = _late([lesson for _, lesson in caused])
        batch = replace(
            batch, late=late, ids=np.array([each.record.id for _, each in caused], object)
        )
        answers = self.model.test_then_train(batch, "probabilities" in self._further, vitals=True)
        # A late label is scored against the prediction that its record got at the time.
        memos = np.vstack([answers.memos, late.memos])[late.predicted_in]
        codes = memos[:, memo.PREDICTION].astype(np.int64)
        then = answers._replace(classes=Coded(codes, answers.classes.values), memos=memos)
        letters = [self._dead_letter(messages[n], envelopes[n], faults[n]) for n in sorted(faults)]
        return [
            *self._publish(messages, caused, then, batch),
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
        self, messages: Sequence[Keyed], envelopes: list[Envelope], faults: dict[int, str]
    ) -> list[tuple[int, Lesson]]:
        """What the model must do, each with the position of the message that caused it."""
        values, are_labels = [e.value for e in envelopes], [e.is_label for e in envelopes]
        batch, positions = self._read(messages, values, faults, are_labels)
        has_features = (2 * batch.present_features() > len(self.model.schema.features)).tolist()
        ids = [] if batch.ids is None else batch.ids.tolist()
        pending, caused = self._pending, []
        for n, identity, label, is_whole in zip(
            positions, ids, batch.labels.cells(), has_features, strict=True
        ):
            envelope, key = envelopes[n], None if identity in (None, "") else spelling(identity)
            if expired := pending.advance(envelope.time):
                caused += [(n, lesson) for lesson in expired]
            offset = None if envelope.is_label or envelope.is_history else messages[n].offset
            record = Waiting(identity, envelope.value or b"", envelope.time, offset)
            if not envelope.is_label:
                caused.append((n, pending.add_record(key, record, label)))
            elif label is None or (key is None and not is_whole):
                schema = self.model.schema
                faults[n] = f"A label needs the fields {schema.id!r} and {schema.target!r}."
            elif lesson := pending.add_label(key, label, record if is_whole else None):
                caused.append((n, lesson))
        return caused

    def _publish(
        self,
        messages: Sequence[Keyed],
        caused: list[tuple[int, Lesson]],
        answers: Predictions,
        batch: Batch,
    ) -> list[Output]:
        predictions, keys, scored = [], [], []
        told = self._tell(answers, batch, [lesson.record.offset for _, lesson in caused])
        memos, size = answers.memos.tobytes(), answers.memos.itemsize * memo.WIDTH
        for row, ((n, lesson), each) in enumerate(zip(caused, told, strict=True)):
            is_history = lesson.record.offset is None
            if lesson.is_new:
                lesson.record.memo = memos[row * size : (row + 1) * size]
            if lesson.is_new and not is_history:
                predictions.append(each)
                keys.append(messages[n].key)
            if lesson.label is not None and not is_history:
                scored.append(msgspec.structs.replace(each, probabilities=None))
        return [
            Output(self._topics.predictions, encode_all(predictions), keys),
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


def _late(lessons: list[Lesson]) -> Late:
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
