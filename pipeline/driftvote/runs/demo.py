"""The whole pipeline on a local broker that lasts as long as the demo."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

import msgspec
from confluent_kafka import OFFSET_BEGINNING, TopicPartition

from driftvote.agents.outputs import Prediction, as_columns
from driftvote.agents.topology import prepare_topics
from driftvote.config.pipeline import GeneratorChoice, Pipeline
from driftvote.config.template import new_pipeline, render
from driftvote.errors import DriftvoteError
from driftvote.evaluation.metrics import origin_of
from driftvote.evaluation.predictions_file import WritePredictions
from driftvote.evaluation.summary import Summary, settings_of, summarise
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.local_broker import HOST, LocalBroker, local_broker
from driftvote.kafka.reading import read_topic
from driftvote.models.classifier import Classifier
from driftvote.records.files.opening import DataFile
from driftvote.records.sources import RowCounts, Source
from driftvote.report.history import History
from driftvote.runs.workers import first_stopped, jobs_of, worker_processes


class Demo:
    def __init__(self, pipeline: Pipeline, broker: LocalBroker, folder: Path) -> None:
        self._pipeline = msgspec.structs.replace(pipeline, broker=broker.address)
        self._broker, self._folder = broker, folder
        self._cluster = Cluster(broker.address)
        self.metrics = History()
        self.metrics.take(origin_of(pipeline.generator or pipeline.name, late_labels=False))

    def run(self, expected: RowCounts, show: Callable[[], None]) -> list[Summary]:
        """Run the workers until the metrics topic accounts for every row."""
        pipeline, config, log = self._pipeline, self._folder / "pipeline.toml", self._folder / "log"
        config.write_text(render(pipeline), encoding="utf-8")
        partitions = prepare_topics(self._cluster, pipeline, publishing=True)
        totals = [self.metrics.by_model[name] for name in pipeline.models]
        with (
            log.open("wb") as output,
            worker_processes(config, jobs_of(pipeline), output) as workers,
            self._cluster.consumer("demo") as consumer,
        ):
            topic = pipeline.topics.metrics
            consumer.assign([TopicPartition(topic, n, OFFSET_BEGINNING) for n in range(partitions)])
            while any((total.records, total.counts().rows) != expected for total in totals):
                self._broker.check_running()
                if stopped := first_stopped(workers):
                    said = log.read_text(errors="replace").splitlines()[-1:]
                    raise DriftvoteError(f"The {stopped} worker stopped. {''.join(said)}")
                for message in consumer.consume(10_000, timeout=0.1):
                    if message.error() is None:
                        self.metrics.add(message.value() or b"")
                show()
        return [
            summarise(
                settings.name, settings_of(settings), total.counts(), list(total.vitals.values())
            )
            for settings, total in zip(pipeline.classifiers.values(), totals, strict=True)
        ]

    def write_predictions(self, write: WritePredictions) -> None:
        """Each model's committed predictions, in the order of the source's rows."""
        pipeline = self._pipeline
        decoder = msgspec.json.Decoder(Prediction)
        found: dict[str, list[list[Prediction]]] = {
            name: [[] for _ in range(pipeline.partitions)] for name in pipeline.models
        }
        for message in read_topic(self._cluster, pipeline.topics.predictions):
            prediction = decoder.decode(message.value or b"")
            found[prediction.model][prediction.partition].append(prediction)
        for name, partitions in found.items():
            rows = [each for turn in zip_longest(*partitions) for each in turn if each is not None]
            write(name, 1, as_columns(rows))


def demo_pipeline(
    source: Source, models: list[Classifier], partitions: int, rate: float | None
) -> Pipeline:
    pipeline = new_pipeline("demo", f"{HOST}:0", partitions, source.schema, models)
    choice = source.choice
    name = str(DataFile(choice.source).path.resolve()) if choice.is_file else choice.source
    settings = msgspec.structs.asdict(choice) | {"source": name, "rate": rate}
    pipeline.generator = msgspec.convert(settings, GeneratorChoice)
    return pipeline


@contextmanager
def start_demo(pipeline: Pipeline) -> Iterator[Demo]:
    """The pipeline's broker is replaced by a new local one, whose data goes when it stops."""
    with (
        tempfile.TemporaryDirectory(prefix="driftvote-demo-") as folder,
        local_broker(Path(folder, "kafka")) as broker,
    ):
        yield Demo(pipeline, broker, Path(folder))
