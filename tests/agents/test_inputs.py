"""Topics as others keep them, on a real broker."""

import json
import time
from datetime import UTC, datetime

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewPartitions

from driftvote.agents.topology import prepare_topics
from driftvote.errors import DriftvoteError
from driftvote.kafka.reading import read_topic
from driftvote.records.choices import SourceChoice
from driftvote.records.messages import JsonRecords
from tests.samples import answers, model_for

MODEL = "model.leveraging-bagging"


def test_bad_aborted_and_compressed_input(rig):
    rig.configure(SourceChoice("sea-sudden"))
    good = b'{"x1": 1, "x2": 2, "x3": 3, "class": 0}' + b" " * 500
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        producer = rig.producer(transactional_id=rig.name, compression_type=codec)
        producer.init_transactions(30)
        for end in (producer.commit_transaction, producer.abort_transaction):
            producer.begin_transaction()
            for value in (good, b"not json"):
                producer.produce(rig.topics.records, value, key=codec)
            producer.flush()
            end(30)
    rig.start("model")
    # With nothing left to read, the commit reaches past the last marker, so no lag shows.
    rig.wait_until(lambda: [mark and mark.offset for mark in rig.committed(MODEL)] == [24])
    assert [each["offset"] for each in rig.read(rig.topics.predictions)] == [0, 6, 12, 18]
    letters = rig.read(rig.topics.dead_letters)
    assert [(each["offset"], each["text"]) for each in letters] == [
        (offset, "not json") for offset in (1, 7, 13, 19)
    ]


def test_a_worker_stops_when_the_log_no_longer_reaches_its_snapshot(rig):
    rig.configure(SourceChoice("sea-sudden", 100))
    rig.work_off(100)
    rig.publish()
    admin = AdminClient(rig.cluster.client_settings())
    for deletion in admin.delete_records([TopicPartition(rig.topics.records, 0, 150)]).values():
        deletion.result()
    assert rig.start("model").wait(60) == 1
    assert "the log holds offsets 150 to 202. To start over" in rig.log.read_text()
    assert len(rig.read(rig.topics.predictions)) == 100


def test_a_topic_that_others_made_is_only_read(rig):
    rig.cluster.create_topic(f"{rig.name}.records", 3, {})
    with pytest.raises(DriftvoteError, match="write_records = true"):
        rig.configure(SourceChoice("rbf", 10))
    assert prepare_topics(rig.cluster, rig.pipeline, publishing=False) == 3
    rig.pipeline.write_records = True
    assert rig.publish() == 10


def test_a_file_with_a_late_fault_publishes_nothing(rig, tmp_path):
    (tmp_path / "late.csv").write_text("x,y\n" + "1,a\n" * 400_000 + "oops,b\n")
    rig.configure(SourceChoice(str(tmp_path / "late.csv")))
    with pytest.raises(DriftvoteError, match="line 400002"):
        rig.publish()
    assert rig.end_offset(rig.topics.records) == 0


def test_gaps_compacted_before_the_first_reading_and_tombstones(rig):
    config = {"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
    rig.cluster.create_topic(f"{rig.name}.records", 1, config)
    rig.configure(SourceChoice("sea-sudden", 600), write_records=True)
    batch = next(rig.source.batches())
    producer = rig.producer()
    for row, value in enumerate(JsonRecords(rig.source.schema).encode(batch)):
        producer.produce(rig.topics.records, value, "same" if row % 3 else str(row))
    producer.flush()
    for key in ("same", "last"):  # each rolls a segment, and the newest is never compacted
        producer.produce(
            rig.topics.records, None, key, timestamp=int(time.time() + len(key)) * 1000
        )
        producer.flush()
        time.sleep(1)
    rig.wait_until(lambda: len(list(read_topic(rig.cluster, rig.topics.records))) == 202)
    rig.start("model")
    rig.wait_until(lambda: rig.progress() == 202)
    found = rig.read(rig.topics.predictions)
    expected = answers(model_for(batch, "leveraging-bagging"), batch[::3])
    assert [each["offset"] for each in found] == list(range(0, 600, 3))
    assert [each["prediction"] for each in found] == [prediction for prediction, _ in expected]
    assert {each["reason"] for each in rig.read(rig.topics.dead_letters)} == {
        "The message has no value."
    }


def test_a_worker_stops_when_the_partitions_grow_or_its_settings_change(rig):
    rig.configure(SourceChoice("sea-sudden", 100))
    rig.work_off(100)
    original = rig.config.read_text()
    rig.config.write_text(original.replace("bagging]", "bagging]\nsize = 3"))
    assert rig.start("model").wait(60) == 1
    assert "changes size of models.leveraging-bagging" in rig.log.read_text()
    rig.config.write_text(original)
    worker = rig.start("model")
    rig.wait_until(lambda: rig.log.read_text().count(".records[0] from") == 2)
    admin = AdminClient(rig.cluster.client_settings())
    admin.create_partitions([NewPartitions(rig.topics.records, 2)])[rig.topics.records].result()
    assert worker.wait(60) == rig.start("model").wait(60) == 1
    assert "has grown from 1 to 2 partitions" in rig.log.read_text()
    assert "has 1 partitions, but needs 2" in rig.log.read_text()


@pytest.mark.parametrize(("start", "history"), [("latest", "learn"), ("time", "skip")])
def test_where_to_start_and_whether_to_learn_history(rig, start, history):
    rig.configure(SourceChoice("sea-sudden", 2000))
    batch = next(rig.source.batches())
    records = list(map(json.loads, JsonRecords(rig.source.schema).encode(batch)))
    now = datetime.now(UTC)
    rig.send(rig.topics.records, records[:1000], timestamp=int(now.timestamp() - 60) * 1000)
    rig.configure(rig.source.choice, start=now if start == "time" else start, history=history)
    for first in (1000, 1500):  # after a restart, "latest" must not be asked again
        if first > 1000 or start == "time":
            rig.send(rig.topics.records, records[first : first + 500])
        worker = rig.start("model")
        if first == 1000 and start == "latest":
            rig.wait_until(lambda: rig.committed(MODEL)[0])
            rig.send(rig.topics.records, records[1000:1500])
        rig.wait_until(lambda end=first + 500: (rig.committed(MODEL)[0] or [0])[0] == end)
        worker.terminate()
        worker.wait(20)
    expected = answers(model_for(batch, "leveraging-bagging"), batch[1000 * (history == "skip") :])
    found = rig.read(rig.topics.predictions)
    assert [each["offset"] for each in found] == list(range(1000, 2000))
    assert [each["prediction"] for each in found] == [each for each, _ in expected[-1000:]]
