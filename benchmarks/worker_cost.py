"""What a model worker spends on each record of a topic that was filled before it started."""

import time
from typing import NamedTuple

import psutil

from benchmarks.rig import Rig, messages_of
from driftvote.agents.topology import model_role
from driftvote.evaluation.metrics_reader import MetricsReader
from driftvote.kafka.reading import read_topic
from driftvote.kafka.watermark import read_watermarks


class Cost(NamedTuple):
    """In microseconds a record."""

    wall: float
    cpu: float  # of all the worker's threads
    model: float


def time_worker(rig: Rig, count: int) -> Cost:
    """From the moment that the worker has its partition, to the commit of the last record."""
    role, log = model_role(rig.pipeline, rig.model), rig.log
    child = rig.start("model")
    worker = psutil.Process(child.pid)

    def wait_a_moment(seconds: float) -> None:
        time.sleep(seconds)
        if child.poll() is not None:
            raise SystemExit(log.read_text())

    while f"{role.group} reads" not in log.read_text():
        wait_a_moment(0.005)
    started, cpu_before = time.perf_counter(), sum(worker.cpu_times()[:2])
    with rig.cluster.consumer(role.group, stable=False) as consumer:
        done = 0
        while done < count:
            wait_a_moment(0.02)
            (mark,) = read_watermarks(consumer, [(role.topic, 0)])
            done = messages_of(mark)
    wall, cpu = time.perf_counter() - started, sum(worker.cpu_times()[:2]) - cpu_before
    child.terminate()
    child.wait()
    metrics = MetricsReader()
    for message in read_topic(rig.cluster, rig.pipeline.topics.metrics):
        metrics.add(message.value or b"")
    vitals = metrics.by_model[rig.model].vitals[0]
    return Cost(1e6 * wall / count, 1e6 * cpu / count, 1e6 * vitals.seconds / vitals.records)
