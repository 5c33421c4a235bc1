"""A worker that processes its partitions exactly once, with their state in a table."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from aiokafka.errors import KafkaError
from faust.types import TP

from driftvote.kafka.batched_faust import Fetch
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.partition import OwnedPartition, Role
from driftvote.kafka.snapshots import SnapshotTable
from driftvote.kafka.transactions import COMMIT_SECONDS
from driftvote.kafka.workers import Worker

log = logging.getLogger(__name__)

T = TypeVar("T")


class StatefulWorker(Worker):
    def __init__(self, cluster: Cluster, role: Role) -> None:
        super().__init__(cluster, role.group, role.topic)
        self._role = role
        self._snapshots = SnapshotTable(self.app, role.changelog)
        self._partitions: dict[int, OwnedPartition] = {}

    async def on_fetch(self, fetch: Fetch) -> None:
        """Faust seeks and drops batches around a rebalance. Any gap is mended by seeking back."""
        partition = self._partitions.get(fetch.partition)
        if partition is None:
            return
        if fetch.start <= partition.position:
            await asyncio.to_thread(partition.take, fetch)
        elif fetch.fetched_at > partition.sought_at:
            await asyncio.to_thread(partition.check_log_reaches)
            await self._seek(partition)

    async def on_tick(self, owned: set[int]) -> float:
        if owned and not self._partitions:
            await self._open(owned)
        await self._commit_and_snapshot(leaving=False)
        return COMMIT_SECONDS

    async def hand_over(self) -> None:
        await self._commit_and_snapshot(leaving=True)

    def forget(self) -> None:
        self._partitions = {}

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

    async def _commit_and_snapshot(self, leaving: bool) -> None:
        await _side_by_side(partition.commit for partition in self._partitions.values())
        for number, partition in self._partitions.items():
            if partition.wants_snapshot(leaving):
                try:
                    await self._snapshots.write(number, partition.snapshot())
                except (KafkaError, TimeoutError) as error:
                    log.warning("%s could not write a snapshot: %r", self.group, error)
                else:
                    partition.snapshot_written()


async def _side_by_side(calls: Iterable[Callable[[], T]]) -> list[T]:
    """Runs blocking calls in threads. All have ended before one's failure is raised."""
    tasks = [asyncio.create_task(asyncio.to_thread(call)) for call in calls]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]
