"""Times one model worker beside River in a plain confluent-kafka loop, on one local broker."""

import json
import time

import cyclopts
from confluent_kafka import OFFSET_BEGINNING, Producer, TopicPartition

from benchmarks.peers import river_model
from benchmarks.rig import Rig, seconds_until
from driftvote.config.pipeline import Pipeline
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.reading import read_topic
from driftvote.records.choices import SourceChoice
from driftvote.runs.publish import publish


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
    with Rig(SourceChoice(source), model, 1, None) as rig:
        count = sum(max(publish(rig.pipeline, rig.source, rate=None)) for _ in range(copies))
        ours = count / time_worker(rig, count)
        print(f"driftvote, exactly once: {ours:,.0f} records a second, over {count:,}")
        theirs = count / time_river_loop(rig.pipeline, model, count)
        print(f"River in a plain loop:   {theirs:,.0f} records a second")
        print(f"speed-up: {ours / theirs:.1f}")


def time_worker(rig: Rig, count: int) -> float:
    """Until the commit that covers the last record."""
    worker = rig.start("model")
    seconds_until(lambda: rig.progress() == [count])
    finished = time.time()
    worker.terminate()
    first = next(read_topic(rig.cluster, rig.pipeline.topics.predictions))
    return finished - first.timestamp / 1000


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
