"""Publishes a recording again, with its keys, headers, timestamps and partitions."""

import heapq
import time
from collections.abc import Iterator
from itertools import chain
from operator import attrgetter

from confluent_kafka import KafkaError, Producer

from driftvote.errors import DriftvoteError
from driftvote.kafka.cluster import TIMEOUT_SECONDS, Cluster
from driftvote.records.recording import Recording

_FLUSH_EVERY = 20_000  # messages, which bounds the queue and what an error leaves unknown


def replay(
    recording: Recording, cluster: Cluster, topic: str, pace: float | None, shift_time: bool
) -> Iterator[int]:
    """Yields the number of messages that Kafka has taken so far."""
    recording.check()
    oldest, newest = recording.time_range()
    shift = round(1000 * time.time()) - newest if shift_time else 0
    _prepare(cluster, topic, recording.about.partitions, oldest + shift if oldest > 0 else None)
    failures: list[KafkaError] = []
    producer = Producer(
        cluster.client_settings(
            enable_idempotence=True,
            queue_buffering_max_messages=0,
            message_max_bytes=100_000_000,  # the broker's own limit decides
            message_timeout_ms=int(3000 * TIMEOUT_SECONDS),
            delivery_report_only_error=True,
        )
        | {"on_delivery": lambda error, _: failures.append(error)}
    )

    def flush(sent: int) -> int:
        producer.flush()
        if failures:
            raise DriftvoteError(
                f"{topic} took only part of {sent:,} messages: {failures[0].str()}"
            )
        return sent

    partitions = (
        chain.from_iterable(recording.parts(n)) for n in range(recording.about.partitions)
    )
    sent, started = 0, time.monotonic()
    for message in heapq.merge(*partitions, key=attrgetter("timestamp")):
        due = started + (message.timestamp - max(oldest, 0)) / 1000 / pace if pace else 0.0
        if pace and due > time.monotonic() + 0.01:
            yield flush(sent)
            time.sleep(max(due - time.monotonic(), 0))
        producer.produce(
            topic,
            message.value,
            message.key,
            message.partition,
            timestamp=message.timestamp + shift if message.timestamp > 0 else 0,
            headers=list(message.headers or []),
        )
        if (sent := sent + 1) % _FLUSH_EVERY == 0:
            yield flush(sent)
    yield flush(sent)


def _prepare(cluster: Cluster, topic: str, partitions: int, oldest: int | None) -> None:
    """Kafka deletes by timestamp, so old messages could vanish minutes after they arrive."""
    found = cluster.partition_counts().get(topic)
    if found is None:
        cluster.create_topic(topic, partitions, {"retention.ms": "-1", "cleanup.policy": "delete"})
        return
    if found < partitions:
        raise DriftvoteError(
            f"The recording has {partitions} partitions, but {topic} has only {found}."
        )
    retention = int(cluster.topic_setting(topic, "retention.ms") or -1)
    if oldest is not None and 0 <= retention < 1000 * time.time() - oldest:
        raise DriftvoteError(
            f"{topic} keeps messages for {retention / 3_600_000:g} hours, and the recording has "
            "older ones, which Kafka would delete at once. Use --shift-time, or a new topic."
        )
