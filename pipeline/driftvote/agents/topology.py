"""A pipeline's roles, and the topics that they need."""

from collections.abc import Mapping
from functools import partial

from msgspec import Struct, json

from driftvote.agents.evaluator import EvaluatorProcessor
from driftvote.agents.late_model import LateModelProcessor
from driftvote.agents.model import ModelProcessor
from driftvote.config.pipeline import Pipeline
from driftvote.errors import DriftvoteError
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.roles import Role
from driftvote.kafka.snapshots import CHANGELOG_CONFIG
from driftvote.kafka.sole_worker import PLACES_CONFIG


class Need(Struct):
    topic: str
    partitions: int
    config: dict[str, str] = {}
    is_input: bool = False  # then it may have any number of partitions


def model_role(pipeline: Pipeline, name: str) -> Role:
    group, seconds = f"{pipeline.name}.model.{name}", pipeline.snapshot_seconds
    if pipeline.labels:  # the merger sees to the start and to history
        late, rules = partial(LateModelProcessor, pipeline, name), json.encode(pipeline.labels)
        return Role(group, pipeline.model_input, seconds, late, rules=rules.decode())
    silent = pipeline.topics.predictions if pipeline.history == "learn" else None
    start = partial(ModelProcessor, pipeline, name)
    return Role(group, pipeline.model_input, seconds, start, pipeline.start, silent)


def evaluator_role(pipeline: Pipeline) -> Role:
    start = partial(EvaluatorProcessor, pipeline)
    return Role(
        f"{pipeline.name}.evaluator", pipeline.evaluator_input, pipeline.snapshot_seconds, start
    )


def needs(pipeline: Pipeline, counts: Mapping[str, int], publishing: bool) -> list[Need]:
    """In the order of their making, given the partition counts of the topics that exist."""
    topics, found = pipeline.topics, []
    partitions = counts.get(pipeline.model_input, counts.get(topics.records, pipeline.partitions))
    if publishing or (topics.records not in counts and _is_ours(pipeline, counts)):
        found.append(Need(topics.generator, 1, PLACES_CONFIG))
    found.append(Need(topics.records, counts.get(topics.records, partitions), is_input=True))
    own = [topics.predictions, topics.metrics, topics.dead_letters]
    if pipeline.labels:
        found.append(Need(topics.labels, counts.get(topics.labels, partitions), is_input=True))
        found.append(Need(topics.merger, 1, PLACES_CONFIG))
        own = [topics.merged, topics.scored, *own]
    roles = [evaluator_role(pipeline), *(model_role(pipeline, name) for name in pipeline.models)]
    # A cluster whose default is to compact would drop messages, and refuse those with no key.
    found += [Need(topic, partitions, {"cleanup.policy": "delete"}) for topic in own]
    return found + [Need(role.changelog, partitions, CHANGELOG_CONFIG) for role in roles]


def mismatch(pipeline: Pipeline, need: Need, counts: Mapping[str, int]) -> str | None:
    if counts.get(need.topic, need.partitions) == need.partitions:
        return None
    return (
        f"{need.topic} has {counts[need.topic]} partitions, but needs {need.partitions}. If "
        f"{pipeline.model_input} has grown, give the pipeline's other topics as many, and the new "
        "partitions start new models. Or start over under another pipeline name."
    )


def prepare_topics(cluster: Cluster, pipeline: Pipeline, publishing: bool) -> int:
    """Create the topics that are missing, and return how many partitions the records have."""
    counts, records = cluster.partition_counts(), pipeline.topics.records
    _check_inputs(cluster, pipeline, counts, publishing)
    wanted = needs(pipeline, counts, publishing)
    for problem in filter(None, (mismatch(pipeline, need, counts) for need in wanted)):
        raise DriftvoteError(problem)
    for need in wanted:
        if need.topic not in counts:
            cluster.create_topic(need.topic, need.partitions, need.config)
    return next(need.partitions for need in wanted if need.topic == records)


def _is_ours(pipeline: Pipeline, counts: Mapping[str, int]) -> bool:
    """The generator's topic is made before a records topic of ours, and so marks it as ours."""
    records, places = pipeline.topics.records, pipeline.topics.generator
    return records == pipeline.usual_topic("records") and (
        records not in counts or places in counts
    )


def _check_inputs(
    cluster: Cluster, pipeline: Pipeline, counts: Mapping[str, int], publishing: bool
) -> None:
    records, labels = pipeline.topics.records, pipeline.topics.labels
    if labels not in (*counts, pipeline.usual_topic("labels")):
        raise DriftvoteError(
            f"There is no topic {labels} at {cluster.address}. Check topics.labels."
        )
    if _is_ours(pipeline, counts) or pipeline.write_records:
        return
    if records not in counts:
        raise DriftvoteError(
            f"There is no topic {records} at {cluster.address}. Check topics.records, or set "
            "write_records = true to have it created."
        )
    if publishing:
        raise DriftvoteError(
            f"This pipeline did not create the topic {records}, so it only reads it. "
            "Set write_records = true to publish there."
        )
