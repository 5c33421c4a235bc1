"""The model agent's logic for one partition: records in; predictions and metrics out."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import repeat

import msgspec
import numpy as np

from driftvote.agents.outputs import (
    LONGEST_KEY,
    DeadLetter,
    Prediction,
    encode_all,
)
from driftvote.config.pipeline import Pipeline
from driftvote.errors import DriftvoteError
from driftvote.evaluation.metrics import Reporter
from driftvote.kafka.partition import Message
from driftvote.kafka.transactions import Output
from driftvote.models.catalogue import configure
from driftvote.models.model import Model
from driftvote.models.model_file import dump_model, load_model
from driftvote.records.batch import Batch
from driftvote.records.messages import JsonRecords


class _Saved(msgspec.Struct):
    model: bytes
    reporter: Reporter


class ModelProcessor:
    def __init__(self, pipeline: Pipeline, name: str, partition: int, state: bytes | None) -> None:
        self._name, self._partition, self._topics = name, partition, pipeline.topics
        self._records = JsonRecords(pipeline.schema)
        settings = pipeline.classifiers[name]
        self.model = Model(replace(settings, seed=settings.seed + partition), pipeline.schema)
        self._reporter = Reporter(name, partition)
        if state is not None:
            saved = msgspec.msgpack.decode(state, type=_Saved)
            self.model = self._unchanged(load_model(saved.model, configure))
            self._reporter = saved.reporter

    def process(self, messages: Sequence[Message]) -> list[Output]:
        batch, readable, faults = self._read(messages)
        dead_letters = [
            DeadLetter.of(self._name, self._topics.records, self._partition, message, reason)
            for message, reason in sorted(faults, key=lambda fault: fault[0].offset)
        ]
        answers = self.model.test_then_train(batch, vitals=True)
        place = repeat(self._name), repeat(self._partition), [m.offset for m in readable]
        predictions = list(map(Prediction, *place, *answers.beside(batch)))
        metrics = list(map(self._reporter.closed, answers.vitals))
        return [
            Output(self._topics.predictions, encode_all(predictions), [m.key for m in readable]),
            Output(self._topics.metrics, encode_all(metrics)),
            Output(self._topics.dead_letters, encode_all(dead_letters)),
        ]

    def interim(self) -> list[Output]:
        return [
            Output(self._topics.metrics, encode_all([self._reporter.open(self.model.vitals())]))
        ]

    def save(self) -> bytes:
        saved = _Saved(dump_model(self.model), self._reporter)
        return msgspec.msgpack.encode(saved)

    def _read(
        self, messages: Sequence[Message]
    ) -> tuple[Batch, Sequence[Message], list[tuple[Message, str]]]:
        """The batch, its messages, and every other message with the reason."""
        faults: list[tuple[Message, str]] = []

        def without(reasons: dict[int, str]) -> Sequence[Message]:
            faults.extend((messages[index], reason) for index, reason in reasons.items())
            return [m for i, m in enumerate(messages) if i not in reasons] if reasons else messages

        too_long = (i for i, m in enumerate(messages) if m.key and len(m.key) > LONGEST_KEY)
        messages = without(dict.fromkeys(too_long, f"The key is over {LONGEST_KEY:,} bytes."))
        batch, unreadable = self._records.decode([message.value for message in messages])
        messages = without(unreadable)
        if refused := self.model.vocabulary.refusals(batch.labels):
            batch = batch[np.delete(np.arange(len(batch)), list(refused))]
        return batch, without(refused), faults

    def _unchanged(self, stored: Model) -> Model:
        old, new = (
            {"model": model.settings.name, "schema": model.schema} | asdict(model.settings)
            for model in (stored, self.model)
        )
        for key in new:
            if old.get(key) != new[key]:
                raise DriftvoteError(
                    f"The config changes {key} of models.{self._name}, whose snapshot has "
                    f"{old.get(key)!r}. Put that back, or give the table a new name to train a "
                    "new model from the start of the topic."
                )
        return stored
