"""Exactly once, on a real broker, with real crashes."""

import re
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from driftvote.kafka.cluster import Cluster
from driftvote.kafka.local_broker import local_broker
from driftvote.kafka.reading import read_topic
from driftvote.kafka.snapshots import Key, whole_snapshots
from driftvote.processes import child_process
from driftvote.records.choices import SourceChoice
from driftvote.runs.export import export_model
from tests.rig import Rig, all_gone

ROWS = 120_000
STREAM = SourceChoice("sea-sudden", ROWS, noise=0.1)
GENERATOR = {"source": "sea-sudden", "rows": ROWS, "noise": 0.1}
SLOW = GENERATOR | {"rate": 1500}  # 80 s, so that on a slow machine too a fault meets a live stream


def changelog_of(rig):
    messages = read_topic(rig.cluster, f"{rig.name}.model.{rig.model}.changelog")
    return {message.key: message.value or b"" for message in messages}


def snapshot_offset(rig):
    return max((each.offset for each in whole_snapshots(changelog_of(rig), 0)), default=0)


def hurry_to_the_end(rig, slow_generator):
    slow_generator.terminate()
    assert slow_generator.wait(20) == 0
    rig.configure(STREAM, partitions=rig.pipeline.partitions, generator=GENERATOR)
    rig.start("generator")
    rig.wait_until(lambda: rig.progress("evaluator") >= ROWS)


def test_sigkill_of_every_role_loses_and_repeats_nothing(rig):
    rig.configure(STREAM, generator=SLOW)
    first = rig.start()
    rig.wait_until(lambda: 0 < snapshot_offset(rig) < rig.progress() and rig.progress("evaluator"))
    family = psutil.Process(first.pid).children(recursive=True)
    first.kill()
    rig.wait_until(lambda: all_gone(family))
    assert rig.end_offset(rig.topics.records) < ROWS
    saved = snapshot_offset(rig)
    rig.configure(STREAM, generator=GENERATOR)
    rig.start()
    rig.wait_until(lambda: rig.progress("evaluator") >= ROWS)
    rig.assert_undisturbed()
    starts = re.findall(r"\.records\[0\] from offset (\d+)", rig.log.read_text())
    assert int(starts[-1]) >= saved > 0


def test_a_30_mb_model_killed_in_the_middle_of_a_snapshot_goes_on(rig):
    model = "leveraging-bagging:grace_period=20,tie_threshold=1,max_bytes=32000000"
    rig.configure(SourceChoice("waveform", 12_000), model)
    rig.publish()
    dying = [sys.executable, str(Path(__file__).with_name("dying_worker.py")), "run"]
    flags = [str(rig.config), "--role", "model", "--listen", "127.0.0.1:0"]
    with child_process([*dying, *flags], rig.output) as worker:
        assert worker.wait(90) == -signal.SIGKILL
    assert max(Key.parse(key).offset for key in changelog_of(rig)) > snapshot_offset(rig)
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

    rig.wait_until(lambda: any(len(recent) == 2 for recent in comparisons()))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_broker_restart_changes_nothing(tmp_path, stop):
    with ExitStack() as running:
        broker = running.enter_context(local_broker(tmp_path / "kafka"))
        with Rig(Cluster(broker.address), "restart", tmp_path) as rig:
            rig.configure(STREAM, generator=SLOW)
            generator, _, _ = map(rig.start, ("generator", "model", "evaluator"))
            rig.wait_until(lambda: rig.progress("evaluator") > 0)
            broker.process.send_signal(stop)
            running.close()
            running.enter_context(
                local_broker(tmp_path / "kafka", int(broker.address.split(":")[1]))
            )
            rig.cluster.partition_counts()
            published = rig.end_offset(rig.topics.records)
            rig.wait_until(lambda: rig.progress("evaluator") > published + 1500, 90)
            hurry_to_the_end(rig, generator)
            rig.assert_undisturbed()


def test_workers_joining_freezing_and_leaving_change_nothing(rig):
    rig.configure(STREAM, partitions=2, generator=SLOW)
    first = rig.start("model")
    rig.start("evaluator")
    generator = rig.start("generator")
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
    hurry_to_the_end(rig, generator)
    rig.assert_undisturbed()
