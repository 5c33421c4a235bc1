"""A worker that processes its partitions exactly once, with their state in a table."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from aiokafka.errors import KafkaError
from faust.exceptions import ProducerSendError
from faust.types import TP

from driftvote.errors import DriftvoteError
from driftvote.kafka.batched_faust import Fetch
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.partition import OwnedPartition
from driftvote.kafka.roles import Role
from driftvote.kafka.snapshot_table import SnapshotTable
from driftvote.kafka.snapshots import Snapshot
from driftvote.kafka.transactions import COMMIT_SECONDS
from driftvote.kafka.workers import Standing, Worker

log = logging.getLogger(__name__)

T = TypeVar("T")

_RECOUNT_SECONDS = 10.0


class StatefulWorker(Worker):
    def __init__(self, cluster: Cluster, role: Role) -> None:
        super().__init__(cluster, role.group, role.topic)
        self._role = role
        self._snapshots = SnapshotTable(self.app, role.changelog)
        self._partitions: dict[int, OwnedPartition] = {}
        self._writing: asyncio.Task[float | None] | None = None
        self._written: tuple[OwnedPartition, int]
        self._counted_at = 0.0
        self._taker = ThreadPoolExecutor(1)  # always the same thread, whose core has the model

    async def on_fetch(self, fetch: Fetch) -> None:
        """Faust seeks and drops batches around a rebalance. Any gap is mended by seeking back."""
        partition = self._partitions.get(fetch.partition)
        if partition is None:
            return
        if fetch.start <= partition.position:
            await asyncio.wrap_future(self._taker.submit(partition.take, fetch))
        elif fetch.fetched_at > partition.sought_at:
            await asyncio.to_thread(partition.check_log_reaches)
            await self._seek(partition)

    async def on_tick(self, owned: set[int]) -> float:
        started = time.monotonic()
        is_opening = bool(owned and not self._partitions)
        if is_opening or (owned and started - self._counted_at > _RECOUNT_SECONDS):
            await asyncio.to_thread(self._check_partition_count)
        if is_opening:
            await self._open(owned)
        await _side_by_side(partition.commit for partition in self._partitions.values())
        if self._writing is None or self._writing.done():
            await self._finish_snapshot()
            due = (each for each in self._partitions.values() if each.wants_snapshot(leaving=False))
            if partition := min(due, key=lambda each: each.snapshot_time or 0, default=None):
                await self._start_snapshot(partition)
        return max(COMMIT_SECONDS - (time.monotonic() - started), COMMIT_SECONDS / 2)

    async def hand_over(self) -> None:
        await _side_by_side(partition.commit for partition in self._partitions.values())
        await self._finish_snapshot()
        for partition in self._partitions.values():
            if partition.wants_snapshot(leaving=True):
                await self._start_snapshot(partition)
                if not await self._finish_snapshot():
                    return

    def forget(self) -> None:
        self._partitions = {}
        if self._writing is not None:
            self._writing.cancel()
            self._writing = None

    def standings(self) -> list[Standing]:
        return [
            Standing((self.topic, each.number), each.position, each.snapshot_time, each.observation)
            for each in list(self._partitions.values())
        ]

    async def _open(self, owned: set[int]) -> None:
        self._snapshots.forget_all_but(owned)
        opened = await _side_by_side(
            partial(OwnedPartition, self.cluster, self._role, n, self._snapshots.newest(n))
            for n in sorted(owned)
        )
        for partition in opened:
            self._partitions[partition.number] = partition
            await self._seek(partition)
            place = self.topic, partition.number, partition.position
            log.info("%s reads %s[%d] from offset %d.", self.group, *place)

    async def _seek(self, partition: OwnedPartition) -> None:
        partition.sought_at = time.monotonic()
        await self.app.consumer.seek_wait({TP(self.topic, partition.number): partition.position})

    def _check_partition_count(self) -> None:
        counts: dict[str, int] = {}
        with suppress(DriftvoteError):  # a broker that is away is waited for
            counts = self.cluster.partition_counts()
        self._counted_at = time.monotonic()
        now, before = counts.get(self.topic), counts.get(self._role.changelog)
        if now and before and now > before:
            raise DriftvoteError(
                f"{self.topic} has grown from {before} to {now} partitions. Give the pipeline's "
                "other topics as many, and the new partitions start new models. Or start over "
                "under another pipeline name."
            )

    async def _start_snapshot(self, partition: OwnedPartition) -> None:
        """The state is copied now, and written while the work goes on."""
        started = time.monotonic()

        async def write(snapshot: Snapshot) -> float | None:
            try:
                await self._snapshots.write(partition.number, snapshot)
            except (KafkaError, ProducerSendError, TimeoutError) as error:
                log.warning("%s could not write a snapshot: %r", self.group, error)
                return None
            return time.monotonic() - started

        self._written = partition, partition.position
        self._writing = asyncio.create_task(write(await asyncio.to_thread(partition.snapshot)))

    async def _finish_snapshot(self) -> bool:
        writing, self._writing = self._writing, None
        if writing is None or (seconds := await writing) is None:
            return False
        partition, offset = self._written
        partition.snapshot_written(offset, seconds)
        return True


async def _side_by_side(calls: Iterable[Callable[[], T]]) -> list[T]:
    """Runs blocking calls in threads. All have ended before one's failure is raised."""
    tasks = [asyncio.create_task(asyncio.to_thread(call)) for call in calls]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]
