"""One input partition, processed exactly once.

Outputs and the input offset are committed together. That offset is the watermark. A new owner
loads a snapshot from before it, and replays up to it without output.
"""

import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Protocol

from confluent_kafka import KafkaException, TopicPartition

from driftvote.errors import DriftvoteError
from driftvote.kafka.batched_faust import Fetch
from driftvote.kafka.cluster import TIMEOUT_SECONDS, Cluster
from driftvote.kafka.snapshots import Snapshot
from driftvote.kafka.transactions import Output, Transactions

_INTERIM_SECONDS = 1.0
_REPLAY_SECONDS = 2.0  # of work between snapshots, unless they are slow to write
_WORK_PER_SNAPSHOT_TIME = 20


class Message(Protocol):
    offset: int
    key: bytes | None
    value: bytes | None


class Processor(Protocol):
    """The logic of a role for one partition. It knows nothing of brokers or failures."""

    def process(self, messages: Sequence[Message]) -> list[Output]:
        """The outputs must not depend on how the messages are batched."""

    def interim(self) -> list[Output]:
        """News of unfinished work, which later outputs supersede. Changes no state."""

    def save(self) -> bytes: ...


@dataclass(frozen=True)
class Role:
    group: str
    topic: str
    snapshot_seconds: float
    start: Callable[[int, bytes | None], Processor]  # from a partition number and a saved state

    @property
    def changelog(self) -> str:
        return f"{self.group}.changelog"


class OwnedPartition:
    """Its methods block, and raise `KafkaException` when a transaction is lost."""

    def __init__(self, cluster: Cluster, role: Role, number: int, saved: Snapshot | None) -> None:
        self._cluster, self._role, self.number = cluster, role, number
        # 1. Fence the old owner. This also settles its open transaction.
        self._transactions = Transactions(cluster, f"{role.group}.{number}")
        # 2. Only now is the watermark final.
        with cluster.consumer(role.group) as consumer:
            here = TopicPartition(role.topic, number)
            (committed,) = consumer.committed([here], TIMEOUT_SECONDS)
            self._group_metadata = consumer.consumer_group_metadata()
        first, end = self._log_range()
        # 3. Go back to the snapshot, or with none to the start of the log.
        self.position, self._messages = (saved.offset, saved.messages) if saved else (first, 0)
        self._watermark, self._messages_at_watermark = self._read_watermark(committed)
        if not first <= self.position <= self._watermark <= end:
            raise self._stuck(
                f"its state is at offset {self.position} and its last commit at "
                f"{self._watermark}, but the log holds offsets {first} to {end}"
            )
        self._processor = role.start(number, saved.state if saved else None)
        self._check_replay()
        self._snapshot_offset = saved.offset if saved else None
        self._snapshot_at = self._interim_at = self.sought_at = time.monotonic()
        self._snapshot_cost = self._work = 0.0
        self._has_news = True

    def take(self, fetch: Fetch) -> None:
        """Process what is new in a fetch that starts at or before the position."""
        started = time.monotonic()
        if self.position < self._watermark:
            self._advance(fetch, min(fetch.end, self._watermark))
            self._check_replay()
        for output in self._advance(fetch, fetch.end):
            self._transactions.send(output, self.number)
        self._work += time.monotonic() - started

    def commit(self) -> None:
        if self.position < self._watermark:
            return
        if self._has_news and time.monotonic() - self._interim_at >= _INTERIM_SECONDS:
            self._has_news, self._interim_at = False, time.monotonic()
            for output in self._processor.interim():
                self._transactions.send(output, self.number)
        if self.position > self._watermark:
            offset = TopicPartition(
                self._role.topic, self.number, self.position, str(self._messages)
            )
            self._transactions.send_offset(offset, self._group_metadata)
        if self._transactions.is_open:
            self._transactions.commit()
        self._watermark, self._messages_at_watermark = self.position, self._messages

    def wants_snapshot(self, leaving: bool) -> bool:
        """The first one is taken at once, so that it records the settings and the first offset."""
        if self.position == self._snapshot_offset:
            return False
        least_work = _WORK_PER_SNAPSHOT_TIME * self._snapshot_cost
        age = time.monotonic() - self._snapshot_at
        return (
            leaving
            or self._snapshot_offset is None
            or self._work >= max(_REPLAY_SECONDS, least_work)
            or age >= max(self._role.snapshot_seconds, least_work)
        )

    def snapshot(self) -> Snapshot:
        """Call it after `commit`, so that no snapshot is ahead of the watermark."""
        self._snapshot_offset, self._snapshot_at, self._work = self.position, time.monotonic(), 0.0
        return Snapshot(self.position, self._messages, self._processor.save())

    def snapshot_written(self) -> None:
        self._snapshot_cost = time.monotonic() - self._snapshot_at

    def check_log_reaches(self) -> None:
        first, _ = self._log_range()
        if first > self.position:
            raise self._stuck(f"it needs offset {self.position}, but the log now starts at {first}")

    def _advance(self, fetch: Fetch, end: int) -> list[Output]:
        first, last = (
            bisect_left(fetch.messages, offset, key=attrgetter("offset"))
            for offset in (self.position, end)
        )
        messages = fetch.messages[first:last]
        self.position = max(self.position, end)
        self._messages += len(messages)
        self._has_news |= bool(messages)
        return self._processor.process(messages) if messages else []

    def _log_range(self) -> tuple[int, int]:
        return self._cluster.log_range(self._role.topic, self.number)

    def _read_watermark(self, committed: TopicPartition) -> tuple[int, int]:
        if committed.error:
            raise KafkaException(committed.error)
        if committed.offset < 0 and self._messages > 0:
            raise self._stuck("it has a snapshot, but its committed offset has expired or gone")
        if committed.offset < 0:
            return self.position, 0
        if not (committed.metadata or "").isdigit():
            raise self._stuck("another program has moved its committed offset")
        return committed.offset, int(committed.metadata or "")

    def _check_replay(self) -> None:
        if self.position == self._watermark and self._messages != self._messages_at_watermark:
            raise self._stuck(
                f"it had read {self._messages_at_watermark} messages by offset {self._watermark}, "
                f"but replaying the log gives {self._messages}; some were deleted or compacted"
            )

    def _stuck(self, reason: str) -> DriftvoteError:
        role = self._role
        return DriftvoteError(
            f"{role.group} cannot go on exactly in {role.topic}[{self.number}]: {reason}. To start "
            f"over from what the log holds, delete the topic {role.changelog} and the consumer "
            f"group {role.group}."
        )
