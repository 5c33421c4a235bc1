"""A pipeline's state, read from Kafka alone, and what it needs of the cluster."""

import time
from contextlib import suppress

import msgspec

from driftvote.agents.merger import PLACE_KEY, MergerPlace
from driftvote.agents.topology import Need, evaluator_role, mismatch, model_role, needs
from driftvote.config.pipeline import Pipeline
from driftvote.evaluation.metrics import Recent
from driftvote.evaluation.metrics_reader import MetricsReader
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.reading import read_last
from driftvote.kafka.roles import Role
from driftvote.kafka.sole_worker import last_place
from driftvote.kafka.watermark import read_watermarks
from driftvote.models.pending import LabelCounts

_METRICS_READ = 3000  # from the end of each partition


class Line(msgspec.Struct):
    """One role in one partition. A figure that is not known yet is None."""

    model: str  # or the role, in brackets
    partition: int
    lag: int | None
    snapshot_age_seconds: float | None = None
    records: int | None = None
    bytes: int | None = None
    accuracy: float | None = None
    dead_letters: int | None = None
    labels: LabelCounts | None = None
    recent: Recent | None = None


class Right(msgspec.Struct):
    resource: str
    name: str
    operations: list[str]


class Status(msgspec.Struct):
    lines: list[Line]
    problems: list[str]
    topics: list[Need]
    missing: list[str]
    rights: list[Right]


def read_status(pipeline: Pipeline) -> Status:
    cluster = Cluster.of(pipeline)
    counts = cluster.partition_counts()
    wanted = needs(pipeline, counts, publishing=pipeline.generator is not None)
    missing = [need.topic for need in wanted if need.topic not in counts]
    problems = list(filter(None, (mismatch(pipeline, need, counts) for need in wanted)))
    status = Status([], problems, wanted, missing, _rights(pipeline, wanted))
    if missing:
        problems.append(f"These topics are missing, or hidden from us: {', '.join(missing)}.")
    for need in wanted:
        policy = need.config.get("cleanup.policy")
        found = (
            policy and need.topic in counts and cluster.topic_setting(need.topic, "cleanup.policy")
        )
        if found and found != policy:
            problems.append(f"{need.topic} has cleanup.policy={found}, and needs {policy}.")
    if {pipeline.model_input, pipeline.evaluator_input, pipeline.topics.metrics} <= counts.keys():
        _add_lines(status, cluster, pipeline)
    return status


def _add_lines(status: Status, cluster: Cluster, pipeline: Pipeline) -> None:
    metrics = MetricsReader()
    for message in read_last(cluster, cluster.places(pipeline.topics.metrics), _METRICS_READ):
        with suppress(msgspec.DecodeError):
            metrics.add(message.value or b"")
    for name in pipeline.models:
        totals = metrics.by_model[name]
        for line in _progress(cluster, model_role(pipeline, name), name):
            if vitals := totals.vitals.get(line.partition):
                line.records, line.bytes = vitals.records, vitals.bytes
            if comparison := metrics.comparisons.get(line.partition):
                line.recent = comparison.recent.get(name)
                line.accuracy = line.recent.accuracy if line.recent else None
            if intake := totals.intakes.get(line.partition):
                line.dead_letters, line.labels = intake.dead_letters, intake.labels
                status.problems += [f"{name}[{line.partition}]: {each}" for each in intake.problems]
            status.lines.append(line)
    status.lines += _progress(cluster, evaluator_role(pipeline), "(evaluator)")
    if pipeline.labels and pipeline.topics.merger not in status.missing:
        status.lines.append(Line("(merger)", 0, _merger_lag(cluster, pipeline)))


def _progress(cluster: Cluster, role: Role, name: str) -> list[Line]:
    places = cluster.places(role.topic)
    with cluster.consumer(role.group, stable=False) as consumer:
        watermarks = read_watermarks(consumer, places)
    lines = []
    for (_, partition), end, mark in zip(
        places, cluster.offsets(places, "latest"), watermarks, strict=True
    ):
        taken = mark.ledger.snapshot_time if mark and mark.ledger else None
        lag = None if mark is None else max(end - mark.offset, 0)
        lines.append(Line(name, partition, lag, taken and round(max(time.time() - taken, 0), 1)))
    return lines


def _merger_lag(cluster: Cluster, pipeline: Pipeline) -> int | None:
    if (place := last_place(cluster, pipeline.topics.merger, PLACE_KEY)) is None:
        return None
    offsets = dict(msgspec.json.decode(place, type=MergerPlace).offsets)
    return sum(cluster.offsets(list(offsets), "latest")) - sum(offsets.values())


def _rights(pipeline: Pipeline, wanted: list[Need]) -> list[Right]:
    written = {pipeline.topics.records} if pipeline.generator else set()
    return [
        *(
            Right(
                "topic",
                need.topic,
                ["Read"] + ["Write"] * (not need.is_input or need.topic in written),
            )
            for need in wanted
        ),
        Right("group prefix", f"{pipeline.name}.", ["Read"]),
        Right("transactional-id prefix", f"{pipeline.name}.", ["Write"]),
    ]
