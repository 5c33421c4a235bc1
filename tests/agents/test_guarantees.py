"""Exactly once, on a real broker, with real crashes."""

import random
import re
import signal
from contextlib import ExitStack

import psutil
import pytest
from confluent_kafka import TopicPartition

from driftvote.kafka.cluster import Cluster
from driftvote.kafka.local_broker import local_broker
from driftvote.kafka.reading import read_topic
from driftvote.records.choices import SourceChoice
from driftvote.runs.export import export_model
from tests.rig import Rig, all_gone

ROWS = 120_000
GENERATOR = {"source": "sea-sudden", "rows": ROWS, "noise": 0.1, "rate": 12_000}
STREAM = SourceChoice("sea-sudden", ROWS, noise=0.1)


def test_sigkill_of_every_role_at_random_moments_loses_and_repeats_nothing(rig):
    rig.configure(STREAM, generator=GENERATOR, snapshot_seconds=0.01)
    first = rig.start()
    moment = random.Random(1).uniform(0.1, 0.4) * ROWS
    rig.wait_until(lambda: rig.progress() > moment and rig.progress("evaluator") > 0)
    family = psutil.Process(first.pid).children(recursive=True)
    first.kill()
    rig.wait_until(lambda: all_gone(family))
    assert rig.end_offset(rig.topics.records) < ROWS
    rig.start()
    rig.wait_until(lambda: rig.progress("evaluator") >= ROWS)
    rig.assert_undisturbed()
    resumed = [line for line in rig.log.read_text().splitlines() if ".records[0] from" in line]
    assert not resumed[-1].endswith("offset 0."), "it should have resumed from a snapshot"


def test_a_30_mb_model_killed_in_the_middle_of_a_snapshot_goes_on(rig):
    model = "leveraging-bagging:grace_period=20,tie_threshold=1,max_bytes=32000000"
    rig.configure(SourceChoice("waveform", 12_000), model)
    rig.publish()
    changelog = f"{rig.name}.model.leveraging-bagging.changelog"
    with rig.cluster.consumer() as consumer:
        consumer.assign([TopicPartition(changelog, 0, 0)])
        worker = rig.start("model")
        while (chunk := consumer.poll(60)).error() or not chunk.key().endswith(b"/5"):
            pass
        worker.kill()
    keys = [message.key for message in read_topic(rig.cluster, changelog)]
    assert chunk.key()[:-1] + b"manifest" not in keys
    second = rig.start()
    rig.wait_until(lambda: rig.progress("evaluator") == 12_000)
    rig.wait_until(lambda: re.search(r"records_total\S+ 12000", rig.get("/metrics")[1]))
    second.terminate()
    assert second.wait(30) == 0
    rig.assert_undisturbed()
    data, offset = export_model(rig.pipeline, "leveraging-bagging", 0)
    assert len(data) > 28e6
    rig.start("model")
    rig.wait_until(lambda: rig.log.read_text().endswith(f"from offset {offset}.\n"))


def test_a_damaged_snapshot_is_passed_over_and_a_challenger_disturbs_nothing(rig):
    rig.configure(SourceChoice("sea-sudden", 6000))
    rig.work_off(6000)
    changelog = f"{rig.name}.model.leveraging-bagging.changelog"
    for message in read_topic(rig.cluster, changelog):
        if message.key.endswith(b"/0") and message.value:
            rig.send(changelog, ["damaged"], key=message.key)
    rig.send(changelog, ["foreign"], key=b"\xff")
    rig.configure(rig.source.choice, "leveraging-bagging", "naive-bayes")
    rig.start(None, "--workers", "2")
    rig.wait_until(lambda: rig.progress("evaluator") == 12_000)
    rig.wait_until(lambda: ".records[0] from offset 0" in rig.log.read_text().split("Serving")[-1])
    rig.assert_undisturbed()
    rig.assert_undisturbed("naive-bayes")

    def comparisons():
        return [m["recent"] for m in rig.read(rig.topics.metrics) if m["kind"] == "comparison"]

    rig.wait_until(lambda: len(comparisons()[-1]) == 2)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_broker_restart_changes_nothing(tmp_path, stop):
    with ExitStack() as running:
        broker = running.enter_context(local_broker(tmp_path / "kafka"))
        with Rig(Cluster(broker.address), "restart", tmp_path) as rig:
            rig.configure(STREAM, generator=GENERATOR | {"rate": 30_000})
            workers = rig.start()
            rig.wait_until(lambda: rig.progress("evaluator") > 0)
            broker.process.send_signal(stop)
            running.close()
            running.enter_context(
                local_broker(tmp_path / "kafka", int(broker.address.split(":")[1]))
            )
            rig.cluster.partition_counts()
            assert rig.end_offset(rig.topics.records) < ROWS
            rig.wait_until(lambda: workers.poll() or rig.progress("evaluator") >= ROWS, 90)
            rig.assert_undisturbed()


def test_workers_joining_freezing_and_leaving_change_nothing(rig):
    rig.configure(STREAM, partitions=2, generator=GENERATOR | {"rate": 5000})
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
    rig.assert_undisturbed()
