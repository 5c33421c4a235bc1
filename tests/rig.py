"""A pipeline on the test broker, whose workers are real processes."""

import json
import re
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import psutil
from confluent_kafka import Producer

from benchmarks.undisturbed import undisturbed
from driftvote.agents.topology import prepare_topics
from driftvote.config.template import new_pipeline, render
from driftvote.evaluation.scores import Counts
from driftvote.kafka.reading import read_topic
from driftvote.kafka.watermark import read_watermarks
from driftvote.models.specs import parse_models
from driftvote.processes import child_process
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.sources import Source
from driftvote.runs.publish import publish

DRIFTVOTE = [sys.executable, "-m", "driftvote"]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.05)
    return result


def driftvote(*arguments, **options):
    command = [*DRIFTVOTE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, **options)


def all_gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


class Rig(ExitStack):
    def __init__(self, cluster, name, folder):
        super().__init__()
        self.cluster, self.name, self.folder = cluster, name, folder
        self.config, self.log = folder / "pipeline.toml", folder / "workers.log"
        self.output = self.enter_context(self.log.open("ab"))
        self.callback(lambda: print(self.log.read_text()))

    def configure(self, choice, *models, partitions=1, **settings):
        self.source = Source(choice, ColumnChoices())
        classifiers = parse_models(models or ["leveraging-bagging"], [], seed=1)
        settings = {"schema": self.source.schema, "snapshot_seconds": 0.5} | settings
        self.pipeline = new_pipeline(
            self.name, self.cluster.address, partitions, models=classifiers, **settings
        )
        self.topics = self.pipeline.topics
        self.config.write_text(render(self.pipeline))
        prepare_topics(self.cluster, self.pipeline, publishing=True)

    def publish(self, rows=None):
        choice = SourceChoice(self.source.choice.source, rows) if rows else self.source.choice
        return max(publish(self.pipeline, Source(choice, self.pipeline.schema), rate=None))

    def producer(self, **settings):
        return Producer(self.cluster.client_settings(**settings))

    def send(self, topic, values, **fields):
        producer = self.producer()
        for value in values:
            producer.produce(topic, json.dumps(value), **fields)
        assert producer.flush(30) == 0

    def start(self, role=None, *more):
        flags = ["--listen", "127.0.0.1:0", *(["--role", role] if role else []), *more]
        command = [*DRIFTVOTE, "run", str(self.config), *flags]
        return self.enter_context(child_process(command, self.output))

    def work_off(self, messages):
        """Publish the source, let a model worker commit so many messages, and stop it."""
        self.publish()
        worker = self.start("model")
        self.wait_until(lambda: self.progress() == messages)
        worker.terminate()
        worker.wait(20)

    def wait_until(self, condition, seconds=60):
        """Gives up at once when a worker has crashed."""
        wait_until(lambda: "Traceback" in self.log.read_text() or condition(), seconds)
        assert "Traceback" not in self.log.read_text()

    def progress(self, role="model.leveraging-bagging"):
        """The messages that a role has committed, over all partitions."""
        return sum(each.ledger.messages for each in self.committed(role) if each)

    def committed(self, role):
        pipeline = self.pipeline
        topic = pipeline.evaluator_input if role == "evaluator" else pipeline.model_input
        with self.cluster.consumer(f"{self.name}.{role}", stable=False) as consumer:
            return read_watermarks(consumer, [(topic, n) for n in range(pipeline.partitions)])

    def get(self, path):
        """The status and body from the latest worker's endpoint."""
        self.wait_until(lambda: "http://" in self.log.read_text())
        address = re.findall(r"http://([\d.:]+)", self.log.read_text())[-1]
        with closing(HTTPConnection(address, timeout=10)) as connection:
            connection.request("GET", path)
            answer = connection.getresponse()
            return answer.status, answer.read().decode()

    def assert_undisturbed(self, name="leveraging-bagging"):
        """Predictions and windows equal those of the same model, fed with no broker."""
        for partition in range(self.pipeline.partitions):
            expected, closed = undisturbed(self.pipeline, self.source, name, partition)
            found, metrics = (
                [each for each in self.read(topic, partition) if each.get("model") == name]
                for topic in (self.topics.predictions, self.topics.metrics)
            )
            assert [(p["prediction"], p["confidence"], p["label"]) for p in found] == expected
            assert [Counts(**m["counts"]) for m in metrics if m["kind"] == "window"] == closed
            counted = [m["vitals"]["records"] for m in metrics if m["kind"] == "model"]
            assert counted == list(range(1000, len(expected) + 1, 1000))

    def end_offset(self, topic, partition=0):
        return self.cluster.log_range(topic, partition)[1]

    def read(self, topic, partition=0):
        messages = read_topic(self.cluster, topic)
        return [json.loads(each.value) for each in messages if each.partition == partition]
