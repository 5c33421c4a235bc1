"""Reads committed messages outside any group."""

import time
from collections.abc import Iterator
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from driftvote.kafka.cluster import TIMEOUT_SECONDS, Cluster, Place
from driftvote.records.batch import Message

BATCH = 10_000


def poll(consumer: Consumer, seconds: float) -> tuple[list[Any], set[Place]]:
    """Some messages, and the partitions whose end was reached."""
    messages, ended = [], set()
    for message in consumer.consume(BATCH, timeout=seconds):
        error = message.error()
        if error is None:
            messages.append(message)
        elif error.code() == KafkaError._PARTITION_EOF:
            ended.add((message.topic() or "", message.partition() or 0))
        elif error.code() != KafkaError.GROUP_AUTHORIZATION_FAILED:  # we need no group
            raise KafkaException(error)
    return messages, ended


def read_ranges(cluster: Cluster, ranges: dict[Place, range]) -> Iterator[list[Message]]:
    """One partition after another, in lists that are never empty."""
    with cluster.consumer() as consumer:
        for place, offsets in ranges.items():
            consumer.assign([TopicPartition(*place, offsets.start)])
            heard_at, is_done = time.monotonic(), not offsets
            while not is_done:
                found, ended = poll(consumer, 0.02)
                part = [
                    Message(place[1], m.offset(), m.timestamp()[1], m.key(), m.value(), m.headers())
                    for m in found
                    if m.offset() < offsets.stop
                ]
                is_done = place in ended or (bool(found) and found[-1].offset() >= offsets.stop - 1)
                if part:
                    yield part
                    heard_at = time.monotonic()
                elif time.monotonic() - heard_at > 3 * TIMEOUT_SECONDS:
                    raise KafkaException(KafkaError(KafkaError._TIMED_OUT))


def read_last(cluster: Cluster, places: list[Place], most: int = 2**62) -> Iterator[Message]:
    """What is committed now among the last so many offsets of each partition."""
    firsts, ends = cluster.offsets(places, "earliest"), cluster.offsets(places, "latest")
    ranges = [range(max(first, end - most), end) for first, end in zip(firsts, ends, strict=True)]
    for part in read_ranges(cluster, dict(zip(places, ranges, strict=True))):
        yield from part


def read_topic(cluster: Cluster, topic: str) -> Iterator[Message]:
    return read_last(cluster, cluster.places(topic))
