"""Times one model worker beside River in a plain confluent-kafka loop, on one local broker."""

import json
import tempfile
import time
from pathlib import Path

import cyclopts
from confluent_kafka import OFFSET_BEGINNING, Producer, TopicPartition

from benchmarks.peers import river_model
from driftvote.agents.topology import model_role
from driftvote.config.pipeline import Pipeline
from driftvote.config.template import new_pipeline, render
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.local_broker import local_broker
from driftvote.models.catalogue import configure
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.sources import Source
from driftvote.runs.publish import publish
from driftvote.runs.workers import Job, first_stopped, worker_processes


def main(source: str, /, *, model: str = "leveraging-bagging", copies: int = 10) -> None:
    """The topic is filled first. Each clock starts at the first prediction.

    Parameters
    ----------
    source
        A CSV file or the name of a stream.
    model
        A model that River also has.
    copies
        How many times the source is published.
    """
    rows = Source(SourceChoice(source), ColumnChoices())
    with tempfile.TemporaryDirectory() as folder, local_broker(Path(folder)) as broker:
        pipeline = new_pipeline("bench", broker.address, 1, rows.schema, [configure(model, {})])
        count = sum(max(publish(pipeline, rows, rate=None)) for _ in range(copies))
        ours = count / time_worker(pipeline, model, count, Path(folder))
        print(f"driftvote, exactly once: {ours:,.0f} records a second, over {count:,}")
        theirs = count / time_river_loop(pipeline, model, count)
        print(f"River in a plain loop:   {theirs:,.0f} records a second")
        print(f"speed-up: {ours / theirs:.1f}")


def time_worker(pipeline: Pipeline, model: str, count: int, folder: Path) -> float:
    """Until the commit that covers the last record."""
    config = folder / "pipeline.toml"
    config.write_text(render(pipeline))
    records = TopicPartition(pipeline.topics.records, 0)
    with (
        worker_processes(config, [Job("model", model)]) as workers,
        Cluster(pipeline.broker).consumer(model_role(pipeline, model).group) as consumer,
    ):
        while consumer.committed([records], timeout=30)[0].metadata != str(count):
            if first_stopped(workers):
                raise SystemExit("The worker stopped.")
            time.sleep(0.05)
        finished = time.time()
        consumer.assign([TopicPartition(pipeline.topics.predictions, 0, OFFSET_BEGINNING)])
        return finished - consumer.consume(1, timeout=30)[0].timestamp()[1] / 1000


def time_river_loop(pipeline: Pipeline, name: str, count: int) -> float:
    """With no transactions and no saved state, which only favours the loop."""
    cluster, model = Cluster(pipeline.broker), river_model(name, pipeline.schema)
    cluster.create_topic("river", 1, {})
    producer = Producer(cluster.client_settings())
    started, done = 0.0, 0
    with cluster.consumer("river") as consumer:
        consumer.assign([TopicPartition(pipeline.topics.records, 0, OFFSET_BEGINNING)])
        while done < count:
            message = consumer.poll(1)
            if message is None or message.error():
                continue
            started = started or time.perf_counter()
            x = json.loads(message.value() or b"")
            y = x.pop(pipeline.schema.target)
            answer = {"offset": message.offset(), "prediction": model.predict_one(x), "label": y}
            model.learn_one(x, y)
            producer.produce("river", json.dumps(answer), message.key())
            producer.poll(0)
            done += 1
    producer.flush()
    return time.perf_counter() - started


if __name__ == "__main__":
    cyclopts.run(main)
