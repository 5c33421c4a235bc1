"""Measures a pipeline at its default settings: failover, latency and memory."""

import signal
import threading
import time

import cyclopts
import msgspec
import numpy as np
import psutil
from confluent_kafka import OFFSET_BEGINNING, Producer, TopicPartition

from benchmarks.rig import LocalRig, messages_of, seconds_until
from driftvote.agents.outputs import Prediction
from driftvote.defaults import DEFAULT_MODEL
from driftvote.kafka.reading import poll
from driftvote.records.choices import SourceChoice
from driftvote.records.messages import JsonRecords

app = cyclopts.App()


@app.command
def failover(*, model: str = DEFAULT_MODEL, repeats: int = 3) -> None:
    """Seconds from a signal to one of two workers until every partition commits new records."""
    generator = {"source": "rbf-gradual", "rows": 10**7, "rate": 5000}
    with LocalRig(SourceChoice("rbf-gradual"), model, partitions=4, generator=generator) as rig:

        def by_partition() -> np.ndarray:
            return np.array(list(map(messages_of, rig.committed())))

        rig.start("generator")
        rig.start("model")
        for stop in [signal.SIGKILL, signal.SIGTERM] * repeats:
            victim = rig.start("model")
            joined = len(rig.log.read_text())
            seconds_until(lambda: rig.log.read_text()[joined:].count(".records[") >= 4)  # noqa: B023
            time.sleep(5)
            victim.send_signal(stop)
            signalled = time.monotonic()
            time.sleep(0.5)  # the victim's last commit must not count
            last = by_partition()
            seconds_until(lambda: (by_partition() > last).all())  # noqa: B023
            print(f"{stop.name}: {time.monotonic() - signalled:.1f} s", flush=True)


@app.command
def latency(*, model: str = DEFAULT_MODEL, rate: int = 10_000, seconds: int = 70) -> None:
    """From a record's send to a committed reader's receipt of its prediction, on two partitions."""
    choice = SourceChoice("rbf-gradual", rate * seconds, noise=0.1)
    with LocalRig(choice, model, partitions=2) as rig, rig.cluster.consumer() as consumer:
        encoder, topics = JsonRecords(rig.source.schema), rig.pipeline.topics
        values = [value for batch in rig.source.batches() for value in encoder.encode(batch)]
        sent, heard = np.zeros(len(values)), np.zeros(len(values))
        rig.start("model")
        rig.start("evaluator")
        seconds_until(lambda: rig.log.read_text().count(" reads ") >= 4)

        def send() -> None:
            producer = Producer(rig.cluster.client_settings())
            producer.list_topics(topics.records, 10)  # its own connecting is not the pipeline's
            started = time.monotonic()
            for first in range(0, len(values), 50):
                time.sleep(max(started + first / rate - time.monotonic(), 0))
                sent[first : first + 50] = time.monotonic()
                for row in range(first, min(first + 50, len(values))):
                    producer.produce(topics.records, values[row], partition=row % 2)
                producer.poll(0)
            producer.flush()

        consumer.assign([TopicPartition(topics.predictions, n, OFFSET_BEGINNING) for n in (0, 1)])
        seconds_until(lambda: poll(consumer, 0.1)[1])  # nor is the reader's
        threading.Thread(target=send, daemon=True).start()
        decoder = msgspec.json.Decoder(Prediction)
        while not heard[-2:].all():
            found = [decoder.decode(message.value()) for message in poll(consumer, 0.005)[0]]
            heard[[2 * each.offset + each.partition for each in found]] = time.monotonic()
    median, high, most = 1000 * np.quantile(heard - sent, [0.5, 0.99, 1])
    print(f"median {median:.0f} ms, 99% {high:.0f} ms, most {most:.0f} ms")


@app.command
def memory(*, model: str = "leveraging-bagging:max_bytes=8000000", rows: int = 20_000_000) -> None:
    """A worker's memory and its changelog's size, on a topic that was filled before it started."""
    with LocalRig(SourceChoice("sea-recurring", rows, noise=0.1), model) as rig:
        rig.publish()
        worker = psutil.Process(rig.start("model").pid)
        for mark in range(rows // 10, rows + 1, rows // 10):
            readings = []
            while rig.progress() < mark:
                readings.append(worker.memory_info().rss / 1e6)
                time.sleep(0.2)
            files = rig.folder.glob("kafka/data/*.model.*.changelog-0/*.log")
            changelog = sum(file.stat().st_size for file in files) / 1e6
            late = readings[len(readings) // 2 :] or [np.nan]
            print(
                f"{mark:,} records: {np.median(late):.0f} MB, at most {max(late):.0f}; "
                f"changelog {changelog:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    app()
