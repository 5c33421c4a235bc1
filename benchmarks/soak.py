"""Takes a long stream through mixed faults, and compares the output with an undisturbed run."""

import random
import shutil
import signal
import time
from collections import Counter
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

import cyclopts
import msgspec
from confluent_kafka import KafkaException

from benchmarks.rig import LocalRig, seconds_until
from benchmarks.undisturbed import undisturbed
from driftvote.agents.outputs import Prediction
from driftvote.evaluation.scores import Counts
from driftvote.kafka.cluster import TIMEOUT_SECONDS
from driftvote.kafka.reading import read_last
from driftvote.records.choices import SourceChoice

FAULTS = (
    *["kill model", "kill model", "stop model", "join or leave", "freeze model"],
    *["kill evaluator", "freeze evaluator", "kill generator", "kill broker", "stop broker"],
)


class Soak:
    def __init__(self, rig: LocalRig, seed: int) -> None:
        self.rig, self.random = rig, random.Random(seed)
        roles = "generator", "model", "model", "evaluator"
        self.workers = [(role, rig.start(role)) for role in roles]

    def strike(self, fault: str) -> None:
        action, _, role = fault.partition(" ")
        if role == "broker":
            self.rig.restart_broker(kill=action == "kill")
            return
        role = "model" if action == "join" else role
        own = [pair for pair in self.workers if pair[0] == role]
        _, worker = chosen = self.random.choice(own)
        if action == "freeze":
            worker.send_signal(signal.SIGSTOP)
            time.sleep(TIMEOUT_SECONDS + 2)
            worker.send_signal(signal.SIGCONT)
            return
        if action != "join" or len(own) > 2:
            worker.send_signal(signal.SIGKILL if action == "kill" else signal.SIGTERM)
            self.workers.remove(chosen)
        if action != "join" or len(own) <= 2:
            self.workers.append((role, self.rig.start(role)))

    def done(self, role: str | None = None) -> int:
        """The records so far. A worker must never stop by itself."""
        for name, worker in self.workers:
            if worker.poll() is not None:
                raise SystemExit(f"A {name} worker stopped with the code {worker.returncode}.")
        with suppress(KafkaException):
            return self.rig.progress(role)
        return 0


def differences(rig: LocalRig, partition: int) -> Counter[str]:
    """Each position is compared, so a lost or repeated record also shifts all after it."""
    pipeline = rig.pipeline
    expected, closed = undisturbed(pipeline, rig.source, rig.model, partition)
    counts, last_offset, decoder = Counter[str](), -1, msgspec.json.Decoder(Prediction)
    messages = read_last(rig.cluster, [(pipeline.topics.predictions, partition)])
    for wanted, message in zip_longest(expected, messages):
        if message is None:
            counts["lost"] += 1
            continue
        found = decoder.decode(message.value or b"")
        counts["repeated"] += wanted is None or found.offset <= last_offset
        counts["different"] += wanted != (found.prediction, found.confidence, found.label)
        last_offset = found.offset
    metrics = read_last(rig.cluster, [(pipeline.topics.metrics, partition)])
    decoded = (msgspec.json.decode(message.value or b"") for message in metrics)
    published = [Counts(**each["counts"]) for each in decoded if each["kind"] == "window"]
    counts["windows different"] += sum(a != b for a, b in zip_longest(closed, published))
    return counts


def main(
    *,
    rows: int = 5_000_000,
    partitions: int = 4,
    faults: int = 30,
    seed: int = 1,
    log: Path | None = None,
) -> None:
    """Faults strike at even steps of the models' progress. Exits with 1 on any difference.

    Parameters
    ----------
    seed
        Fixes the order of the faults.
    log
        Keep the workers' log in this file.
    """
    generator = {"source": "sea-sudden", "rows": rows, "noise": 0.1, "rate": rows / faults / 12}
    choice = SourceChoice("sea-sudden", rows, noise=0.1)
    with LocalRig(choice, "leveraging-bagging", partitions=partitions, generator=generator) as rig:
        if log:
            rig.callback(shutil.copy, rig.log, log)
        soak, started = Soak(rig, seed), time.monotonic()
        plan = soak.random.sample(FAULTS * (faults // len(FAULTS) + 1), faults)
        for number, fault in enumerate(plan, 1):
            due, before = number * rows * 0.8 / faults, soak.done()
            seconds_until(lambda: soak.done() >= min(max(due, before + 1), rows))  # noqa: B023
            print(f"{number}: {fault}, at {soak.done():,} records", flush=True)
            soak.strike(fault)
        seconds_until(lambda: soak.done("evaluator") >= rows)
        totals: Counter[str] = Counter(lost=0)
        for partition in range(partitions):
            totals.update(differences(rig, partition))
    print(f"{rows:,} records, {faults} faults, {time.monotonic() - started:.0f} s: {dict(totals)}")
    raise SystemExit(any(totals.values()))


if __name__ == "__main__":
    cyclopts.run(main)
