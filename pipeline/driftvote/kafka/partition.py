"""One input partition, processed exactly once.

Outputs and the input offset are committed together. That offset is the watermark. A new owner
loads a snapshot from before it, and replays up to it without output.
"""

import time
from bisect import bisect_left
from operator import attrgetter

from msgspec.structs import replace

from driftvote.kafka.batched_faust import Fetch
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.roles import Role
from driftvote.kafka.snapshots import Snapshot
from driftvote.kafka.transactions import Output, Transactions
from driftvote.kafka.watermark import Ledger, Watermark, read_watermarks

_INTERIM_SECONDS = 1.0
_REPLAY_SECONDS = 2.0  # of work between snapshots, unless they are slow to write
_WORK_PER_SNAPSHOT_TIME = 20


class OwnedPartition:
    """Its methods block, and raise `KafkaException` when a transaction is lost."""

    def __init__(self, cluster: Cluster, role: Role, number: int, saved: Snapshot | None) -> None:
        self._cluster, self._role, self.number = cluster, role, number
        self._place = role.topic, number
        # 1. Fence the old owner. This also settles its open transaction.
        self._transactions = Transactions(cluster, f"{role.group}.{number}")
        # 2. Only now is the watermark final.
        with cluster.consumer(role.group) as consumer:
            (self._committed,) = read_watermarks(consumer, [self._place])
            self._group_metadata = consumer.consumer_group_metadata()
        self._watermark, ledger = self._read_watermark(saved)
        self._ledger = ledger.under(role.rules, self._watermark)
        # 3. Go back to the snapshot, or with none to where the role began.
        self.position = saved.offset if saved else self._ledger.first
        self._messages = saved.messages if saved else 0
        first, end = cluster.log_range(*self._place)
        if not first <= self.position <= self._watermark <= end:
            raise role.stuck(
                number,
                f"its state is at offset {self.position} and its last commit at "
                f"{self._watermark}, but the log holds offsets {first} to {end}",
            )
        self._processor = role.resume(number, saved.state if saved else None, self._ledger)
        self._check_replay()
        self.observation = self._processor.observe()
        self._snapshot_offset = saved.offset if saved else None
        self._snapshot_at = self._interim_at = self.sought_at = time.monotonic()
        self._snapshot_cost = self._work = 0.0
        self._has_news = True

    @property
    def snapshot_time(self) -> float | None:
        return self._ledger.snapshot_time

    def take(self, fetch: Fetch) -> None:
        """Process what is new in a fetch that starts at or before the position."""
        started = time.monotonic()
        if self.position < self._watermark:
            self._advance(fetch, self._watermark)
            self._check_replay()
        history = self._advance(fetch, self._ledger.history_end)
        outputs = [output for output in history if output.topic != self._role.silent_topic]
        for output in outputs + self._advance(fetch, fetch.end):
            self._transactions.send(output, self.number)
        self._work += time.monotonic() - started

    def commit(self) -> None:
        if self.position < self._watermark:
            return
        if self._has_news and time.monotonic() - self._interim_at >= _INTERIM_SECONDS:
            self._has_news, self._interim_at = False, time.monotonic()
            self.observation = self._processor.observe()
            for output in self._processor.interim():
                self._transactions.send(output, self.number)
        self._ledger = replace(self._ledger, messages=self._messages)
        reached = Watermark(self.position, self._ledger)
        if reached != self._committed:
            self._transactions.send_offset(reached.to_commit(self._place), self._group_metadata)
        if self._transactions.is_open:
            self._transactions.commit()
        self._watermark, self._committed = self.position, reached

    def wants_snapshot(self, leaving: bool) -> bool:
        """The first one is taken at once, so that it records the settings."""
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
        self._snapshot_at, self._work = time.monotonic(), 0.0
        return Snapshot(self.position, self._messages, self._processor.save())

    def snapshot_written(self, offset: int, seconds: float) -> None:
        self._snapshot_offset, self._snapshot_cost = offset, seconds
        self._ledger = replace(self._ledger, snapshot_time=round(time.time(), 1))

    def check_log_reaches(self) -> None:
        first, _ = self._cluster.log_range(*self._place)
        if first > self.position:
            reason = f"it needs offset {self.position}, but the log now starts at {first}"
            raise self._role.stuck(self.number, reason)

    def _advance(self, fetch: Fetch, limit: int) -> list[Output]:
        end = min(fetch.end, limit)
        first, last = (
            bisect_left(fetch.messages, offset, key=attrgetter("offset"))
            for offset in (self.position, end)
        )
        messages = fetch.messages[first:last]
        self.position = max(self.position, end)
        self._messages += len(messages)
        self._has_news |= bool(messages)
        return self._processor.process(messages) if messages else []

    def _read_watermark(self, saved: Snapshot | None) -> tuple[int, Ledger]:
        role = self._role
        if self._committed is None and saved:
            raise role.stuck(
                self.number,
                "it has a snapshot but no committed offset, which has expired or was for another "
                "topic",
            )
        if self._committed is None:
            (start,) = self._cluster.offsets([self._place], role.begins_at)
            first = self._cluster.log_range(*self._place)[0] if role.silent_topic else start
            return first, Ledger(first, history_end=start)
        if self._committed.ledger is None:
            raise role.stuck(self.number, "another program has moved its committed offset")
        return self._committed.offset, self._committed.ledger

    def _check_replay(self) -> None:
        if self.position == self._watermark and self._messages != self._ledger.messages:
            raise self._role.stuck(
                self.number,
                f"it had read {self._ledger.messages} messages by offset {self._watermark}, but "
                f"replaying the log gives {self._messages}; some were deleted or compacted",
            )
