"""The model agent's logic for one partition: records in; predictions and metrics out."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import repeat
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from driftvote.agents.outputs import LONGEST_KEY, DeadLetter, Prediction, encode_all
from driftvote.config.pipeline import Pipeline
from driftvote.errors import DriftvoteError
from driftvote.evaluation.metrics import Intake, Reporter
from driftvote.evaluation.predictions_file import answer_columns, further_columns
from driftvote.files import read_file
from driftvote.kafka.formats import json_converter
from driftvote.kafka.roles import Keyed, Observation
from driftvote.kafka.transactions import Output
from driftvote.models.catalogue import configure
from driftvote.models.engine import Predictions
from driftvote.models.model import Model
from driftvote.models.model_file import dump_model, load_model
from driftvote.models.pending import PendingState
from driftvote.models.recent_faults import RecentFaults
from driftvote.records.batch import Batch, cells_of
from driftvote.records.messages import JsonRecords

T = TypeVar("T")

NEARLY_ALL = 0.9


class Saved(msgspec.Struct):
    reporter: Reporter
    origin: str | None  # the digest of the file that the model started from
    model: bytes = b""
    dead_letters: int = 0
    last_reason: str = ""
    deaths: RecentFaults = msgspec.field(default_factory=RecentFaults)
    pending: PendingState | None = None


class ModelProcessor:
    def __init__(self, pipeline: Pipeline, name: str, partition: int, state: bytes | None) -> None:
        self._name, self._partition, self._topics = name, partition, pipeline.topics
        self.model, origin = _new_model(pipeline, name, partition)
        self._further = further_columns([self.model.settings], pipeline.probabilities)
        self._saved = Saved(Reporter(name, partition), origin)
        if state is not None:
            self._saved = msgspec.msgpack.decode(state, type=Saved)
            stored = load_model(self._saved.model, configure)
            _refuse_changes(name, (stored, self._saved.origin), (self.model, origin))
            self.model, self._saved.model = stored, b""
        self._records = JsonRecords(self.model.schema)
        self._to_json = json_converter(pipeline.registry)

    def process(self, messages: Sequence[Keyed]) -> list[Output]:
        values, faults = self._to_json([message.value for message in messages])
        batch, positions = self._read(messages, values, faults)
        batch, _ = self._within_limits(batch, positions, faults)
        readable = without(messages, faults)
        answers = self.model.test_then_train(batch, "probabilities" in self._further, vitals=True)
        predictions = self._tell(answers, batch, [m.offset for m in readable])
        letters = [
            DeadLetter.of(self._name, self._topics.records, self._partition, messages[n], faults[n])
            for n in sorted(faults)
        ]
        return [
            Output(self._topics.predictions, encode_all(predictions), [m.key for m in readable]),
            *self._reports(answers, letters, len(messages), list(faults)),
        ]

    def interim(self) -> list[Output]:
        metric = self._saved.reporter.open(self.model.vitals(), self._intake())
        return [Output(self._topics.metrics, encode_all([metric]))]

    def observe(self) -> Observation:
        intake = self._intake()
        figures = msgspec.structs.asdict(self.model.vitals()) | {
            "dead_letters": intake.dead_letters
        }
        if intake.labels:
            counts = msgspec.structs.asdict(intake.labels).items()
            figures |= {f"labels_{name}": count for name, count in counts}
        numbers = {name: n for name, n in figures.items() if isinstance(n, int | float)}
        return Observation({self._name: numbers}, intake.problems)

    def save(self) -> bytes:
        return msgspec.msgpack.encode(self._state())

    def _tell(
        self, answers: Predictions, batch: Batch, offsets: Sequence[int | None]
    ) -> list[Prediction]:
        given = answer_columns(answers, batch, self._further)
        columns = {"offset": offsets, **{name: cells_of(cells) for name, cells in given.items()}}
        same = {"model": self._name, "partition": self._partition, "abstained": False}
        same |= {"positive": self.model.settings.positive}
        fields = Prediction.__struct_fields__
        return list(map(Prediction, *(columns.get(f, repeat(same.get(f))) for f in fields)))

    def _state(self) -> Saved:
        return msgspec.structs.replace(self._saved, model=dump_model(self.model))

    def _intake(self) -> Intake:
        saved, problems = self._saved, []
        if saved.deaths.share() >= NEARLY_ALL:
            problems.append(f"Nearly every message is a dead letter. The last: {saved.last_reason}")
        return Intake(saved.dead_letters, None, problems)

    def _read(
        self,
        messages: Sequence[Keyed],
        values: Sequence[bytes | None],
        faults: dict[int, str],
        featureless: Sequence[bool] = (),
    ) -> tuple[Batch, Sequence[int]]:
        """The readable records and their positions. The others are added to the faults."""
        too_long = (n for n, m in enumerate(messages) if m.key and len(m.key) > LONGEST_KEY)
        faults |= dict.fromkeys(too_long, f"The key is over {LONGEST_KEY:,} bytes.")
        positions = without(range(len(messages)), faults)
        batch, unreadable = self._records.decode(
            without(values, faults), without(featureless, faults)
        )
        faults |= {positions[row]: reason for row, reason in unreadable.items()}
        return batch, without(positions, unreadable)

    def _within_limits(
        self, batch: Batch, positions: Sequence[int], faults: dict[int, str]
    ) -> tuple[Batch, dict[int, str]]:
        """The rows whose labels the model can take; and the rest, which are added to the faults."""
        refused = self.model.vocabulary.refusals(batch.labels)
        faults |= {positions[row]: reason for row, reason in refused.items()}
        return batch[np.delete(np.arange(len(batch)), list(refused))] if refused else batch, refused

    def _reports(
        self, answers: Predictions, letters: list[DeadLetter], messages: int, dead: list[int]
    ) -> list[Output]:
        saved = self._saved
        saved.deaths.add(messages, dead)
        saved.dead_letters += len(letters)
        saved.last_reason = letters[-1].reason if letters else saved.last_reason
        return [
            Output(
                self._topics.metrics, encode_all(list(map(saved.reporter.closed, answers.vitals)))
            ),
            Output(self._topics.dead_letters, encode_all(letters)),
        ]


def without(items: Sequence[T], positions: dict[int, str]) -> Sequence[T]:
    return [item for n, item in enumerate(items) if n not in positions] if positions else items


def _new_model(pipeline: Pipeline, name: str, partition: int) -> tuple[Model, str | None]:
    settings, schema = pipeline.classifiers[name], pipeline.schema
    if "start_from" not in pipeline.models[name]:
        return Model(replace(settings, seed=settings.seed + partition), schema), None
    data = read_file(Path(pipeline.models[name]["start_from"]))
    model = load_model(data, configure)
    model.schema = msgspec.structs.replace(model.schema, target=schema.target, id=schema.id)
    return model, hashlib.sha256(data).hexdigest()[:16]


def _refuse_changes(name: str, *old_and_new: tuple[Model, str | None]) -> None:
    old, new = (
        {"model": model.settings.name, "schema": model.schema, "start_from": origin}
        | asdict(model.settings)
        for model, origin in old_and_new
    )
    for key in new:
        if old.get(key) != new[key]:
            raise DriftvoteError(
                f"The config changes {key} of models.{name}, whose snapshot has {old.get(key)!r}. "
                "Put that back, or give the table a new name to train a new model beside it."
            )
