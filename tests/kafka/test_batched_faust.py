"""One test for each way in which Faust is bent."""

import asyncio
from contextlib import asynccontextmanager

import psutil
import pytest
from aiokafka import ConsumerRecord
from confluent_kafka import TopicPartition
from faust.exceptions import ProducerSendError
from faust.types import TP

from driftvote.kafka.batched_faust import BatchedApp
from driftvote.kafka.reading import read_topic
from driftvote.kafka.snapshot_table import SnapshotTable
from driftvote.kafka.snapshots import CHANGELOG_CONFIG, Snapshot


@pytest.fixture
def topic(rig, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    rig.cluster.create_topic(rig.name, 1, {})
    rig.cluster.create_topic(f"{rig.name}.changelog", 1, CHANGELOG_CONFIG)
    return rig.name


@asynccontextmanager
async def running(cluster, topic):
    app, fetches = BatchedApp(topic, cluster), asyncio.Queue(maxsize=1)
    snapshots = SnapshotTable(app, f"{topic}.changelog")

    @app.agent(app.batched_topic(topic))
    async def collect(stream):
        async for fetch in stream:
            await fetches.put(fetch)

    await app.start()
    try:
        async with asyncio.timeout(60):
            yield app, fetches, snapshots
    finally:
        await app.stop()


async def read_up_to(fetches, end):
    found = [await fetches.get()]
    while found[-1].end < end:
        found.append(await fetches.get())
    return found


def test_fetches_tile_the_log_with_committed_messages_and_come_again_after_a_seek(rig, topic):
    producer = rig.producer(transactional_id=topic)
    producer.init_transactions(30)
    for end in (producer.commit_transaction, producer.abort_transaction):
        producer.begin_transaction()
        for _ in range(60_000):
            producer.produce(topic, b"x")
        producer.flush()
        end(30)

    async def main():
        async with running(rig.cluster, topic) as (app, fetches, _):
            first = await read_up_to(fetches, 120_002)
            await app.consumer.seek_wait({TP(topic, 0): 0})
            return first, await read_up_to(fetches, 120_002)

    for found in asyncio.run(main()):
        assert [fetch.start for fetch in found] == [0, *(fetch.end for fetch in found[:-1])]
        assert [m.offset for fetch in found for m in fetch.messages] == list(range(60_000))
        assert len(found) < 30
        assert not any(isinstance(m, ConsumerRecord) for fetch in found for m in fetch.messages)
    with rig.cluster.consumer(topic) as consumer:
        assert consumer.committed([TopicPartition(topic, 0)], 30)[0].offset < 0


def test_it_waits_briefly_never_pauses_and_opens_no_port_or_folder(rig, topic, tmp_path):
    async def main():
        async with running(rig.cluster, topic) as (app, _, _):
            assert app.consumer._thread._consumer._fetcher._fetch_max_wait_ms == 100
            app.consumer.on_buffer_full(TP(topic, 0))
            assert TP(topic, 0) in app.consumer._get_active_partitions()
            assert not [c for c in psutil.Process().net_connections() if c.status == "LISTEN"]

    asyncio.run(main())
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == []


def test_rejoining_gives_up_the_partitions_until_the_group_has_answered(rig, topic):
    async def main():
        async with running(rig.cluster, topic) as (app, _, _):
            generation = app.consumer_generation_id
            assert app.owned_partitions(topic) == {0}
            await app.rejoin()
            assert app.owned_partitions(topic) == set()
            while not app.owned_partitions(topic):
                await asyncio.sleep(0.05)
            assert app.consumer_generation_id > generation

    asyncio.run(main())


def test_a_snapshot_that_cannot_be_sent_does_not_crash_the_app(rig, topic):
    async def main():
        async with running(rig.cluster, topic) as (app, _, snapshots):
            with pytest.raises((AssertionError, ProducerSendError)):
                await snapshots.write(7, Snapshot(1, 1, b"there is no such partition"))
            await snapshots.write(0, Snapshot(1, 1, b"state"))
            assert (app.crashed, snapshots.newest(0).state) == (False, b"state")

    asyncio.run(main())


def test_snapshots_come_back_from_the_changelog_and_a_damaged_one_is_passed_over(rig, topic):
    states = [Snapshot(10 * n, n, bytes([n]) * 9_000_000) for n in (1, 2, 3)]

    async def write():
        async with running(rig.cluster, topic) as (_, _, snapshots):
            for snapshot in states:
                await snapshots.write(0, snapshot)
            assert snapshots.newest(0) == states[2]
            snapshots.forget_all_but([1])
            assert snapshots.newest(0) is None

    async def recover():
        async with running(rig.cluster, topic) as (_, _, snapshots):
            return snapshots.newest(0)

    asyncio.run(write())
    latest = {m.key: m.value for m in read_topic(rig.cluster, f"{topic}.changelog")}
    kept = [key for key, value in latest.items() if value is not None]
    assert {key.split(b"/")[1] for key in kept} == {b"20", b"30"}
    producer = rig.producer()
    producer.produce(f"{topic}.changelog", b"damaged", next(k for k in kept if b"/30/" in k))
    producer.flush()
    assert asyncio.run(recover()) == states[1]
