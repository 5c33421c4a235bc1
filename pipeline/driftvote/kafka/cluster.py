"""The connection to a cluster: its clients' settings, and its topics."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec
from confluent_kafka.cimpl import OFFSET_BEGINNING, NewTopic

from driftvote.errors import DriftvoteError

TIMEOUT_SECONDS = 10.0
CLIENT_LOG = logging.getLogger("librdkafka")


@dataclass(frozen=True)
class Cluster:
    address: str

    def client_settings(self, **more: Any) -> dict[str, Any]:
        """Keywords are librdkafka's properties with underscores for dots."""
        named = {key.replace("_", "."): value for key, value in more.items()}
        return {"bootstrap.servers": self.address, "logger": CLIENT_LOG, **named}

    @contextmanager
    def consumer(self, group: str) -> Iterator[Consumer]:
        """A consumer of committed messages that never joins its group or commits."""
        settings = self.client_settings(
            group_id=group,
            isolation_level="read_committed",
            enable_auto_commit=False,
            enable_partition_eof=True,
            fetch_wait_max_ms=100,
            fetch_queue_backoff_ms=10,
        )
        with closing(Consumer(settings)) as consumer:
            yield consumer

    def read_to_end(self, topic: str, group: str) -> Iterator[Message]:
        """All that is committed now, in order within each partition."""
        unfinished = set(range(self.partition_counts()[topic]))
        with self.consumer(group) as consumer:
            consumer.assign([TopicPartition(topic, n, OFFSET_BEGINNING) for n in unfinished])
            heard_at = time.monotonic()
            while unfinished:
                for message in consumer.consume(10_000, timeout=0.05):
                    heard_at, error = time.monotonic(), message.error()
                    if error is None:
                        yield message
                    elif error.code() == KafkaError._PARTITION_EOF:
                        unfinished -= {message.partition()}
                    else:
                        raise KafkaException(error)
                if time.monotonic() - heard_at > 3 * TIMEOUT_SECONDS:
                    raise KafkaException(KafkaError(KafkaError._TIMED_OUT))

    def log_range(self, topic: str, partition: int) -> tuple[int, int]:
        """The first offset, and the one after the last, committed or not."""
        place = TopicPartition(topic, partition)
        first, end = (
            self._admin.list_offsets({place: spec}, request_timeout=TIMEOUT_SECONDS)[place]
            for spec in (OffsetSpec.earliest(), OffsetSpec.latest())
        )
        return first.result().offset, end.result().offset

    def partition_counts(self) -> dict[str, int]:
        """For every topic."""
        try:
            topics = self._admin.list_topics(timeout=TIMEOUT_SECONDS / 2).topics
        except KafkaException as error:
            raise DriftvoteError(
                f"No Kafka broker answers at {self.address} ({error.args[0].str()}). "
                "Check the address, or start one with `driftvote broker`."
            ) from None
        return {name: len(topic.partitions) for name, topic in topics.items()}

    def create_topic(self, name: str, partitions: int, config: Mapping[str, str]) -> None:
        """With the cluster's default replication. It may exist already."""
        request = NewTopic(name, partitions, config=dict(config))
        try:
            self._admin.create_topics([request], request_timeout=TIMEOUT_SECONDS)[name].result()
        except KafkaException as error:
            if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                raise DriftvoteError(
                    f"The topic {name} could not be created: {error.args[0].str()}"
                ) from None
        # Brokers learn of a new topic a moment after the controller has accepted it.
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not self.partition_counts().get(name):
            if time.monotonic() > deadline:
                raise DriftvoteError(f"The topic {name} was created, but no broker lists it.")
            time.sleep(0.05)

    @cached_property
    def _admin(self) -> AdminClient:
        return AdminClient(self.client_settings())
