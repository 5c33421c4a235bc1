"""Everything that bends Faust: one event for each fetched batch, and safe defaults.

Faust keeps group membership, agents and tables. It commits no offsets and sends only changelogs.
"""

import asyncio
import logging
import sys
import time
from typing import Any, NamedTuple

import faust
from aiokafka import ConsumerRecord
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from driftvote.kafka.cluster import TIMEOUT_SECONDS, Cluster
from driftvote.kafka.roles import Keyed
from driftvote.kafka.security import for_faust

_FETCH_WAIT_MS = 100
_MOST_RECORDS = 8192
_FETCH_BYTES = 4 * 2**20  # of a partition; with less, wide records come too few at a time
_FAUST_LOG = logging.getLogger("faust")  # subclasses would otherwise log under this module


class Fetch(NamedTuple):
    """All the committed messages of one partition with offsets in `range(start, end)`.

    There may be none: transaction markers and aborted messages take offsets too.
    """

    partition: int
    start: int
    end: int
    messages: list[Keyed]
    fetched_at: float


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    logger = _FAUST_LOG

    def _create_worker_consumer(self, transport: Any) -> Any:
        consumer = super()._create_worker_consumer(transport)
        consumer._isolation_level = "read_committed"  # Faust ties this to its own transactions
        consumer._fetch_max_wait_ms = _FETCH_WAIT_MS  # Faust's 1.5 s would delay every seek
        return consumer

    async def _fetch_records(
        self,
        consumer: Any,
        active_partitions: set[TP],
        timeout: float | None = None,
        max_records: int | None = None,
    ) -> Any:
        """Fold each input partition's messages into one record that holds a `Fetch`."""
        while consumer._subscription.reassignment_in_progress:
            await consumer._subscription.wait_for_assignment()
        arrival = consumer._fetcher._create_fetch_waiter()
        # With no timeout the call cannot yield, so no seek can fall between the two positions.
        starts = _positions(consumer)
        for tp, waiting in consumer._fetcher._records.items():
            unread = getattr(waiting, "_partition_records", None)  # an error has none
            if unread is not None and tp.topic not in self.app.tables.changelog_topics:
                unread._consumer_record = _as_parsed
        records = dict(await super()._fetch_records(consumer, active_partitions, 0, max_records))
        for tp, end in _positions(consumer).items():
            if end != starts[tp] and tp.topic not in self.app.tables.changelog_topics:
                fetch = Fetch(tp.partition, starts[tp], end, records.get(tp, []), time.monotonic())
                records[tp] = [_record_holding(tp, fetch)]
        if not records:
            await asyncio.wait([arrival], timeout=_FETCH_WAIT_MS / 1000)
        if not arrival.cancel():
            arrival.result()  # raises what the coordinator found, such as a missing right
        return records


def _positions(consumer: Any) -> dict[Any, int]:
    assignment = consumer._subscription.subscription.assignment
    states = {tp: assignment.state_value(tp) for tp in assignment.tps}
    return {tp: state.position for tp, state in states.items() if state.has_valid_position}


def _as_parsed(tp: TP, message: Keyed) -> Keyed:
    """aiokafka would copy it into a `ConsumerRecord`, which takes longer than our decoding."""
    return message


def _record_holding(tp: TP, fetch: Fetch) -> ConsumerRecord:
    # Faust drops a record whose offset is below one that it has seen, even after a seek back.
    return ConsumerRecord(tp.topic, tp.partition, sys.maxsize, 0, 0, None, fetch, None, 0, 0, ())


class _Consumer(driver.Consumer):
    logger = _FAUST_LOG

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    def on_buffer_full(self, tp: TP) -> None:
        """Faust would pause the partition and sleep a second. The full queue blocks by itself."""


class _Transport(driver.Transport):
    Consumer = _Consumer


class _PassThrough(faust.Schema[Any, Any]):
    def loads_value(self, app: Any, message: Any, **_: Any) -> Any:
        return message.value


class BatchedApp(faust.App):
    """Build it inside the running event loop. Its topics must exist."""

    logger = _FAUST_LOG

    def __init__(self, group: str, cluster: Cluster) -> None:
        super().__init__(
            group,
            broker=[f"kafka://{address}" for address in cluster.address.split(",")],
            broker_client_id=group,
            broker_credentials=for_faust(cluster.security),
            broker_session_timeout=TIMEOUT_SECONDS,
            broker_heartbeat_interval=0.5,  # also how soon a member hears of a rebalance
            broker_max_poll_records=_MOST_RECORDS,
            consumer_max_fetch_size=_FETCH_BYTES,
            producer_request_timeout=TIMEOUT_SECONDS,
            stream_buffer_maxsize=4,  # counts batches
            stream_wait_empty=False,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
        )

    def batched_topic(self, name: str) -> Any:
        """A topic whose events are `Fetch`es."""
        return self.topic(name, schema=_PassThrough(), acks=False)

    def is_settled(self) -> bool:
        """False while the group is rebalancing or the tables are recovering."""
        tables: Any = self.tables
        return not self.rebalancing and tables.recovery.completed.is_set()

    def owned_partitions(self, topic: str) -> set[int]:
        if not self.is_settled():
            return set()
        return {tp.partition for tp in self.consumer.assignment() if tp.topic == topic}

    async def rejoin(self) -> None:
        """Start a rebalance, so that the group says again who owns what."""
        thread: Any = self.consumer._thread  # type: ignore[attr-defined]
        self.on_rebalance_start()
        await thread.call_thread(thread._consumer._coordinator.request_rejoin)

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self, loop=self.loop)

    def _create_directories(self) -> None:
        """The tables are in memory, so Faust needs no folder in the working directory."""
