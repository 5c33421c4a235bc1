"""A pipeline on the test broker, whose workers are real processes."""

import json
import re
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import psutil
from confluent_kafka import Producer

import benchmarks.rig
from benchmarks.rig import DRIFTVOTE, seconds_until
from benchmarks.undisturbed import undisturbed
from driftvote.evaluation.scores import Counts
from driftvote.kafka.reading import read_topic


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


class Rig(benchmarks.rig.Rig):
    def __init__(self, cluster, name, folder):
        super().__init__(cluster, name, folder)
        self.callback(lambda: print(self.log.read_text()))

    def configure(self, choice, *models, **settings):
        settings = {"snapshot_seconds": 0.5} | settings
        super().configure(choice, *(models or ["leveraging-bagging"]), **settings)

    def producer(self, **settings):
        return Producer(self.cluster.client_settings(**settings))

    def send(self, topic, values, **fields):
        producer = self.producer()
        for value in values:
            producer.produce(topic, json.dumps(value), **fields)
        assert producer.flush(30) == 0

    def work_off(self, messages):
        """Publish the source, let a model worker commit so many messages, and stop it."""
        self.publish()
        worker = self.start("model")
        self.wait_until(lambda: self.progress() == messages)
        worker.terminate()
        worker.wait(20)

    def wait_until(self, condition, seconds=60):
        """Gives up at once when a worker has crashed."""
        seconds_until(lambda: "Traceback" in self.log.read_text() or condition(), seconds)
        assert "Traceback" not in self.log.read_text()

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
