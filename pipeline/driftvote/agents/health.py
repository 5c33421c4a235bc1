"""Watches one worker from a thread of its own, so that a worker that hangs is seen to."""

import threading
import time
from collections.abc import Callable

import msgspec
from confluent_kafka import KafkaException

from driftvote.kafka.cluster import Place
from driftvote.kafka.workers import Standing, Worker

EVERY_SECONDS = 1.0


class Sample(msgspec.Struct, array_like=True):
    name: str
    labels: dict[str, str]
    value: float


class Report(msgspec.Struct):
    problems: list[str] = []
    samples: list[Sample] = []


class Monitor:
    def __init__(self, worker: Worker, stall_seconds: float) -> None:
        self._worker, self._stall_seconds = worker, stall_seconds
        self._moved: dict[Place, tuple[int, float]] = {}  # a position, and when all was last well
        self._answered_at = time.monotonic()

    def keep_reporting(self, deliver: Callable[[Report], None]) -> None:
        def loop() -> None:
            while True:
                deliver(self.report())
                time.sleep(EVERY_SECONDS)

        threading.Thread(target=loop, daemon=True).start()

    def report(self) -> Report:
        worker, report = self._worker, Report()
        standings = worker.standings()
        try:
            places = [each.place for each in standings] or [(worker.topic, 0)]
            ends = worker.cluster.offsets(places, "latest")
            self._answered_at = time.monotonic()
        except KafkaException:
            ends = []
        for standing, end in zip(standings, ends, strict=False):
            self._add(report, standing, max(end - standing.position, 0))
        for since, problem in (
            (self._answered_at, "has had no answer from Kafka"),
            (worker.settled_at, "has been unable to work in its group"),
        ):
            if (seconds := time.monotonic() - since) > self._stall_seconds:
                report.problems.append(f"{worker.group} {problem} for {seconds:.0f} s.")
        return report

    def _add(self, report: Report, standing: Standing, lag: int) -> None:
        (topic, partition), now, group = standing.place, time.monotonic(), self._worker.group
        position, since = self._moved.get(standing.place, (-1, now))
        since = now if lag == 0 or position != standing.position else since
        self._moved[standing.place] = standing.position, since
        problems = list(standing.observation.problems)
        if now - since > self._stall_seconds:
            problems.append(f"No progress for {now - since:.0f} s, with a lag of {lag:,}.")
        report.problems += [f"{group}, {topic}[{partition}]: {each}" for each in problems]
        labels = {"group": group, "topic": topic, "partition": str(partition)}
        report.samples.append(Sample("lag", labels, lag))
        if standing.snapshot_time is not None:
            age = time.time() - standing.snapshot_time
            report.samples.append(Sample("snapshot_age_seconds", labels, age))
        for model, figures in standing.observation.figures.items():
            labels = {"model": model, "partition": str(partition)}
            report.samples += [Sample(name, labels, value) for name, value in figures.items()]
