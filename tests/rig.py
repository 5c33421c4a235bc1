"""A pipeline on the test broker, whose workers are real processes."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
from confluent_kafka import Producer, TopicPartition

from driftvote.agents.topology import prepare_topics
from driftvote.config.template import new_pipeline, render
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
        self.cluster, self.name = cluster, name
        self.config, self.log = folder / "pipeline.toml", folder / "workers.log"
        self._output = self.enter_context(self.log.open("ab"))
        self.callback(lambda: print(self.log.read_text()))

    def configure(self, choice, *models, partitions=1, extra=""):
        self.source = Source(choice, ColumnChoices())
        classifiers = parse_models(models or ["leveraging-bagging"], [], seed=1)
        self.pipeline = new_pipeline(
            self.name, self.cluster.address, partitions, self.source.schema, classifiers
        )
        self.topics = self.pipeline.topics
        self.config.write_text(f"snapshot_seconds = 0.5\n{render(self.pipeline)}\n{extra}")
        prepare_topics(self.cluster, self.pipeline, publishing=True)

    def publish(self, rows=None):
        choice = SourceChoice(self.source.choice.source, rows) if rows else self.source.choice
        return max(publish(self.pipeline, Source(choice, self.pipeline.schema), rate=None))

    def producer(self, **settings):
        return Producer(self.cluster.client_settings(**settings))

    def start(self, role=None):
        flags = ["--role", role] if role else []
        command = [*DRIFTVOTE, "run", str(self.config), *flags]
        return self.enter_context(child_process(command, self._output))

    def wait_until(self, condition, seconds=60):
        """Gives up at once when a worker has crashed."""
        wait_until(lambda: "Traceback" in self.log.read_text() or condition(), seconds)
        assert "Traceback" not in self.log.read_text()

    def progress(self, role="model.leveraging-bagging"):
        """The messages that a role has committed, over all partitions."""
        return sum(int(each.metadata or 0) for each in self.committed(role))

    def committed(self, role):
        topic = self.topics.predictions if role == "evaluator" else self.topics.records
        places = [TopicPartition(topic, n) for n in range(self.pipeline.partitions)]
        with self.cluster.consumer(f"{self.name}.{role}") as consumer:
            return consumer.committed(places, timeout=30)

    def end_offset(self, topic, partition=0):
        return self.cluster.log_range(topic, partition)[1]

    def read(self, topic, partition=0):
        messages = self.cluster.read_to_end(topic, "tests")
        return [json.loads(each.value()) for each in messages if each.partition() == partition]
