import json
import signal
import time
from types import SimpleNamespace

import psutil
from prometheus_client.parser import text_string_to_metric_families

import driftvote
from driftvote.agents.health import Monitor
from driftvote.kafka.workers import Standing
from driftvote.records.choices import SourceChoice
from tests.samples import answers, model_for


def test_health_metrics_status_export_and_logs(rig, run):
    rig.configure(SourceChoice("sea-sudden", 3000), stall_seconds=4, snapshot_seconds=1000)
    rig.publish()
    workers = rig.start(None, "--log-format", "json")
    rig.wait_until(
        lambda: (
            'driftvote_records_total{model="leveraging-bagging",partition="0"} 3000'
            in rig.get("/metrics")[1]
        )
    )
    for name in ("driftvote_accuracy", "driftvote_snapshot_age_seconds"):
        rig.wait_until(lambda name=name: name in rig.get("/metrics")[1])
    names = {family.name for family in text_string_to_metric_families(rig.get("/metrics")[1])}
    assert {"driftvote_lag", "driftvote_model_bytes"} <= names
    rig.wait_until(lambda: rig.get("/healthz") == (200, "ok\n"))
    assert rig.get("/other")[0] == 404

    def status():
        code, out, _ = run("status pipeline.toml --json")
        assert code == 0
        return json.loads(out)["lines"][0]

    rig.wait_until(lambda: rig.progress("evaluator") == 3000)
    rig.wait_until(lambda: all(map(status().get, ("accuracy", "bytes", "snapshot_age_seconds"))))
    rig.wait_until(lambda: [*map(status().get, ("lag", "records", "dead_letters"))] == [0, 3000, 0])

    assert run("export pipeline.toml --out model")[0] == 0
    batch = next(rig.source.batches())
    model = model_for(batch, "leveraging-bagging")
    answers(model, batch)
    hidden = batch[:100].__class__(batch.numbers[:100], [], batch.labels.of([None] * 100))
    exported = driftvote.load(rig.folder / "model").predict_proba(hidden.numbers).max(axis=1)
    assert exported.tolist() == model.predict(hidden).confidences.tolist()

    assert run("report pipeline.toml")[0] == 0
    assert "3,000" in (rig.folder / "report.html").read_text()

    frozen = next(p for p in psutil.Process(workers.pid).children() if "model" in p.cmdline())
    frozen.send_signal(signal.SIGSTOP)
    try:
        rig.wait_until(lambda: "has not reported" in rig.get("/healthz")[1])
    finally:
        frozen.send_signal(signal.SIGCONT)
    rig.send(rig.topics.records, [{"renamed": 1}] * 200)
    rig.wait_until(lambda: "Nearly every message" in rig.get("/healthz")[1])
    assert rig.get("/healthz")[0] == 503
    rig.wait_until(lambda: run("status pipeline.toml")[0] == 1)
    assert "none of the schema's features" in run("status pipeline.toml")[1]

    workers.terminate()
    assert workers.wait(20) == 0
    assert all("level" in json.loads(line) for line in rig.log.read_text().splitlines())


def test_no_progress_is_a_problem_only_with_lag(rig):
    rig.cluster.create_topic(rig.name, 1, {})
    standing = Standing((rig.name, 0), 0)
    worker = SimpleNamespace(
        cluster=rig.cluster,
        group="g",
        settled_at=time.monotonic() + 60,
        standings=lambda: [standing],
    )
    monitor = Monitor(worker, stall_seconds=0.3)
    idle_until = time.monotonic() + 0.5
    rig.wait_until(lambda: monitor.report().problems or time.monotonic() > idle_until)
    assert monitor.report().problems == []
    rig.send(rig.name, [1, 2])
    rig.wait_until(lambda: monitor.report().problems)
    assert "with a lag of 2" in monitor.report().problems[0]
    standing = standing._replace(position=1)
    assert monitor.report().problems == []
