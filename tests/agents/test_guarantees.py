"""Exactly once, on a real broker, with real crashes."""

import signal

import psutil
import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from driftvote.agents.topology import prepare_topics
from driftvote.errors import DriftvoteError
from driftvote.evaluation.scores import Counts
from driftvote.evaluation.windows import Windows
from driftvote.models.catalogue import configure
from driftvote.models.model import Model
from driftvote.records.choices import SourceChoice
from tests.rig import all_gone

ROWS = 120_000
GENERATOR = f'[generator]\nsource = "sea-sudden"\nrows = {ROWS}\nnoise = 0.1\nrate = 12000'


def assert_undisturbed(rig):
    """Predictions and windows equal those of the same model, fed with no broker."""
    partitions = rig.pipeline.partitions
    for partition in range(partitions):
        model = Model(configure("leveraging-bagging", {"seed": 1 + partition}), rig.source.schema)
        windows, expected, closed, row = Windows(), [], [], 0
        for batch in rig.source.batches():
            own = batch[(partition - row) % partitions :: partitions]
            row += len(batch)
            answers = model.test_then_train(own)
            expected += zip(*answers.beside(own)[:3], strict=True)
            closed += windows.add(own.labels, answers.classes)
        found = rig.read(rig.topics.predictions, partition)
        assert [(p["prediction"], p["confidence"], p["label"]) for p in found] == expected
        metrics = rig.read(rig.topics.metrics, partition)
        assert [Counts(**m["counts"]) for m in metrics if m["kind"] == "window"] == closed
        counted = [m["vitals"]["records"] for m in metrics if m["kind"] == "model"]
        assert counted == list(range(1000, len(expected) + 1, 1000))


def test_sigkill_of_every_role_loses_and_repeats_nothing(rig):
    rig.configure(SourceChoice("sea-sudden", ROWS, noise=0.1), extra=GENERATOR)
    first = rig.start()
    rig.wait_until(lambda: rig.progress() > ROWS / 4 and rig.progress("evaluator") > 0)
    family = psutil.Process(first.pid).children(recursive=True)
    first.kill()
    rig.wait_until(lambda: all_gone(family))
    assert rig.end_offset(rig.topics.records) < ROWS
    rig.start()
    rig.wait_until(lambda: rig.progress("evaluator") >= ROWS)
    assert_undisturbed(rig)
    resumed = [line for line in rig.log.read_text().splitlines() if ".records[0] from" in line]
    assert not resumed[-1].endswith("offset 0."), "it should have resumed from a snapshot"


def test_workers_joining_freezing_and_leaving_change_nothing(rig):
    rig.configure(
        SourceChoice("sea-sudden", ROWS, noise=0.1),
        partitions=2,
        extra=GENERATOR.replace("rate = 12000", "rate = 5000"),
    )
    first = rig.start("model")
    rig.start("evaluator")
    rig.start("generator")
    rig.wait_until(lambda: rig.progress() > 0)
    second = rig.start("model")
    rig.wait_until(lambda: rig.log.read_text().count(".records[") >= 4)
    first.send_signal(signal.SIGSTOP)
    rig.callback(first.send_signal, signal.SIGCONT)
    rig.wait_until(lambda: rig.log.read_text().count(".records[") >= 6)  # the second has taken over
    first.send_signal(signal.SIGCONT)
    rig.wait_until(lambda: rig.log.read_text().count(".records[") >= 8)
    second.terminate()
    assert second.wait(20) == 0
    rig.wait_until(lambda: rig.progress("evaluator") >= ROWS)
    assert_undisturbed(rig)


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
    rig.wait_until(lambda: rig.committed("model.leveraging-bagging")[0].offset == 24)
    assert [each["offset"] for each in rig.read(rig.topics.predictions)] == [0, 6, 12, 18]
    letters = rig.read(rig.topics.dead_letters)
    assert [(each["offset"], each["text"]) for each in letters] == [
        (offset, "not json") for offset in (1, 7, 13, 19)
    ]


def test_a_worker_stops_when_the_log_no_longer_reaches_its_snapshot(rig):
    rig.configure(SourceChoice("sea-sudden", 100))
    rig.publish()
    worker = rig.start("model")
    rig.wait_until(lambda: rig.progress() == 100)
    worker.terminate()
    worker.wait(20)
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
