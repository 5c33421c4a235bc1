"""The connection to a cluster: its clients' settings, its topics and their offsets."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, Self

from confluent_kafka import Consumer, IsolationLevel, KafkaError, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient, ConfigResource, OffsetSpec
from confluent_kafka.cimpl import NewTopic

from driftvote.config.connection import Connection, Security
from driftvote.errors import DriftvoteError
from driftvote.kafka.elections import through_elections
from driftvote.kafka.security import for_librdkafka

TIMEOUT_SECONDS = 10.0
CLIENT_LOG = logging.getLogger("librdkafka")
CLIENT_LOG.setLevel(logging.CRITICAL + 1)  # it logs routine retries; real faults are raised

Place = tuple[str, int]
Moment = Literal["earliest", "latest"] | datetime


class Cluster:
    def __init__(self, address: str, security: Security | None = None) -> None:
        self.address, self.security = address, security
        self._complaint: KafkaError | None = None

    @classmethod
    def of(cls, connection: Connection) -> Self:
        return cls(connection.broker, connection.security)

    def client_settings(self, **more: Any) -> dict[str, Any]:
        """Keywords are librdkafka's properties with underscores for dots."""
        named = {key.replace("_", "."): value for key, value in more.items()}
        own = {"bootstrap.servers": self.address, "reconnect.backoff.max.ms": 1000}
        # Bootstrapping again can strand a client. We replace a client that fails instead.
        own["metadata.recovery.strategy"] = "none"
        return own | {"logger": CLIENT_LOG} | for_librdkafka(self.security) | named

    @contextmanager
    def consumer(self, group: str = "driftvote", stable: bool = True) -> Iterator[Consumer]:
        """A consumer of committed messages that never joins its group or commits.

        One that is not `stable` is for reading the group's offsets, without waiting for an open
        transaction to end.
        """
        settings = self.client_settings(
            group_id=group,
            isolation_level="read_committed" if stable else "read_uncommitted",
            auto_offset_reset="error",
            enable_auto_commit=False,
            enable_partition_eof=True,
            fetch_wait_max_ms=100,
            fetch_queue_backoff_ms=10,
            queued_max_messages_kbytes=16_384,
        )
        with closing(Consumer(settings)) as consumer:
            yield consumer

    def offsets(self, places: Sequence[Place], moment: Moment, stable: bool = True) -> list[int]:
        """The latest is the first that is not yet settled, or if not `stable` not yet written."""
        if isinstance(moment, datetime):
            spec = OffsetSpec.for_timestamp(int(1000 * moment.timestamp()))
        else:
            spec = OffsetSpec.earliest() if moment == "earliest" else OffsetSpec.latest()
        wanted = [TopicPartition(*place) for place in places]
        level = IsolationLevel.READ_COMMITTED if stable else IsolationLevel.READ_UNCOMMITTED
        # The end is read first, so that a message that arrives meanwhile is not passed over.
        ends = self.offsets(places, "latest") if isinstance(moment, datetime) else [0] * len(places)

        def ask() -> list[int]:
            admin = self._admin  # another thread may drop it, which would cancel the request
            try:
                answers = admin.list_offsets(
                    dict.fromkeys(wanted, spec),
                    isolation_level=level,
                    request_timeout=TIMEOUT_SECONDS,
                )
                return [answers[place].result().offset for place in wanted]
            except KafkaException:
                self._forget_admin()
                raise

        try:
            found = ask()
        except KafkaException:  # the client's view of the leaders may date from before a restart
            found = through_elections(ask, TIMEOUT_SECONDS)
        return [end if offset < 0 else offset for offset, end in zip(found, ends, strict=True)]

    def log_range(self, topic: str, partition: int) -> tuple[int, int]:
        """The first offset, and the one after the last, committed or not."""
        place = [(topic, partition)]
        return self.offsets(place, "earliest")[0], self.offsets(place, "latest", stable=False)[0]

    def places(self, topic: str) -> list[Place]:
        """The partitions of a topic that must exist."""
        count = self.partition_counts().get(topic)
        if not count:
            raise DriftvoteError(f"There is no topic {topic} at {self.address} that we may see.")
        return [(topic, partition) for partition in range(count)]

    def partition_counts(self) -> dict[str, int]:
        """For every topic that we may describe."""
        self._complaint = None
        for seconds in (1, 2, 4):
            try:
                topics = self._admin.list_topics(timeout=seconds).topics
                return {name: len(topic.partitions) for name, topic in topics.items()}
            except KafkaException:
                self._admin.poll(0)  # calls `_note`
            if self._complaint and self._complaint.code() in _REFUSALS:
                raise DriftvoteError(
                    f"Kafka at {self.address} could not be entered: {self._complaint.str()}. "
                    "Check the [security] settings."
                )
        self._forget_admin()
        raise DriftvoteError(
            f"No Kafka broker answers at {self.address} "
            f"({self._complaint.str() if self._complaint else 'timed out'}). Check the address "
            "and the [security] settings, or start one with `driftvote broker`."
        )

    def topic_setting(self, topic: str, key: str) -> str | None:
        """None if we may not read it."""
        resource = ConfigResource("topic", topic)
        answers = self._admin.describe_configs([resource], request_timeout=TIMEOUT_SECONDS)
        try:
            return str(answers[resource].result()[key].value)
        except (KafkaException, KeyError):
            return None

    def create_topic(self, name: str, partitions: int, config: Mapping[str, str]) -> None:
        """With the cluster's default replication. It may exist already."""
        request = NewTopic(name, partitions, config=dict(config))
        try:
            self._admin.create_topics([request], request_timeout=TIMEOUT_SECONDS)[name].result()
        except KafkaException as error:
            if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                raise DriftvoteError(
                    f"The topic {name} is missing and could not be created ({error.args[0].str()})."
                    " `driftvote status --needs` lists what to ask an administrator for."
                ) from None
        # Brokers learn of a new topic a moment after the controller has accepted it.
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not self.partition_counts().get(name):
            if time.monotonic() > deadline:
                raise DriftvoteError(f"The topic {name} was created, but no broker lists it.")
            time.sleep(0.05)

    @cached_property
    def _admin(self) -> AdminClient:
        callback: dict[str, Any] = {"error_cb": self._note}
        try:
            return AdminClient(self.client_settings() | callback)
        except KafkaException as error:
            raise DriftvoteError(f"The [security] settings fail: {error.args[0].str()}") from None

    def _forget_admin(self) -> None:
        """A client that has seen a broker shut down may never connect again."""
        vars(self).pop("_admin", None)

    def _note(self, error: KafkaError) -> None:
        is_refused = self._complaint is not None and self._complaint.code() in _REFUSALS
        if error.code() != KafkaError._ALL_BROKERS_DOWN and not is_refused:
            self._complaint = error


_REFUSALS = KafkaError._AUTHENTICATION, KafkaError._SSL


@contextmanager
def naming_kafka_errors() -> Iterator[None]:
    try:
        yield
    except KafkaException as error:
        raise DriftvoteError(f"Kafka answers: {error.args[0].str()}") from None
