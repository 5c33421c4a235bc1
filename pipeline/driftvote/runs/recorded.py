"""Runs a recording through the agents' own logic, with no broker."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from driftvote.agents.outputs import DeadLetter, Prediction, as_columns
from driftvote.agents.topology import evaluator_role, model_role
from driftvote.config.connection import DEFAULT_BROKER, load_connection, read_config
from driftvote.config.pipeline import Pipeline
from driftvote.config.template import model_tables
from driftvote.errors import DriftvoteError
from driftvote.evaluation.metrics import WriteMetrics, origin_of
from driftvote.evaluation.metrics_reader import MetricsReader
from driftvote.evaluation.predictions_file import WritePredictions
from driftvote.evaluation.summary import Summary, settings_of, summarise
from driftvote.kafka.formats import json_converter
from driftvote.kafka.transactions import Output
from driftvote.models.classifier import Classifier
from driftvote.records.batch import Message
from driftvote.records.choices import ColumnChoices
from driftvote.records.json_objects import objects_in
from driftvote.records.message_inference import infer_from_messages
from driftvote.records.recording import Recording
from driftvote.records.schema import SAMPLE_ROWS
from driftvote.validation import convert

PLACE_COLUMNS = "partition", "offset"

_decoder = msgspec.json.Decoder(Prediction)


def pipeline_for(
    recording: Recording,
    config: Path | None,
    columns: ColumnChoices,
    models: list[Classifier],
    replace_models: bool,
) -> Pipeline:
    """From the config, or else the one that was recorded. Flags replace its schema or models."""
    settings: dict[str, Any] = {"name": "recording", "broker": DEFAULT_BROKER}
    settings |= read_config(config) if config else recording.about.pipeline or {}
    if replace_models or "models" not in settings:
        settings["models"] = model_tables(models)
    if columns != ColumnChoices() or "schema" not in settings:
        if columns.target is None:
            raise DriftvoteError(
                f"{recording.path} does not say which field is the target. Give --target."
            )
        messages = (
            m
            for n in range(recording.about.partitions)
            for part in recording.parts(n)
            for m in part
        )
        values = [message.value for message in islice(messages, SAMPLE_ROWS)]
        registry = load_connection(config, None).registry
        sample = objects_in(json_converter(registry)(values)[0])
        settings["schema"], _ = infer_from_messages(sample, [], columns, str(recording.path))
    return convert(settings, Pipeline, str(config or recording.path))


class Rerun:
    def __init__(
        self, pipeline: Pipeline, predictions: WritePredictions | None, metrics: WriteMetrics | None
    ) -> None:
        self._pipeline, self._predictions, self._write_metrics = pipeline, predictions, metrics
        self._metrics, self._rows = MetricsReader(), dict.fromkeys(pipeline.models, 0)
        self.dead_letters = 0
        self.first_dead_letter: DeadLetter | None = None

    def run(self, recording: Recording) -> Iterator[int]:
        """Yields the number of messages done so far."""
        pipeline, done = self._pipeline, 0
        if self._write_metrics:
            self._write_metrics([origin_of(recording.path.name, bool(pipeline.labels))])
        for partition in range(recording.about.partitions):
            models = {n: model_role(pipeline, n).start(partition, None) for n in pipeline.models}
            self._evaluator = evaluator_role(pipeline).start(partition, None)
            for part in recording.parts(partition):
                for name, model in models.items():
                    self._route(name, model.process(part))
                done += len(part)
                yield done
            for processor in (*models.values(), self._evaluator):
                self._route("", processor.interim())

    def finish(self) -> list[Summary]:
        totals, letter = self._metrics.by_model, self.first_dead_letter
        if not all(totals[name].records for name in self._pipeline.models):
            why = f" The first is a dead letter: {letter.reason}" if letter else ""
            raise DriftvoteError(f"The recording has no record that can be read.{why}")
        return [
            summarise(
                settings.name,
                settings_of(settings),
                totals[name].counts(),
                list(totals[name].vitals.values()),
                bool(self._pipeline.labels),
            )
            for name, settings in self._pipeline.classifiers.items()
        ]

    def _route(self, name: str, outputs: list[Output]) -> None:
        topics = self._pipeline.topics
        for topic, values, _ in filter(lambda output: output.values, outputs):
            if topic == self._pipeline.evaluator_input:
                self._route(
                    name, self._evaluator.process([Message(0, 0, 0, None, v) for v in values])
                )
            if topic == topics.metrics:
                metrics = list(map(self._metrics.add, values))
                if self._write_metrics:
                    self._write_metrics(metrics)
            elif topic == topics.dead_letters:
                self.dead_letters += len(values)
                self.first_dead_letter = self.first_dead_letter or msgspec.json.decode(
                    values[0], type=DeadLetter
                )
            elif topic == topics.predictions and self._predictions:
                rows = list(map(_decoder.decode, values))
                self._predictions(name, self._rows[name] + 1, as_columns(rows))
                self._rows[name] += len(rows)
