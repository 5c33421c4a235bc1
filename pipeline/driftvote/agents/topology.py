"""A pipeline's roles, and the topics that they need."""

from functools import partial

from driftvote.agents.evaluator import EvaluatorProcessor
from driftvote.agents.model import ModelProcessor
from driftvote.config.pipeline import Pipeline
from driftvote.errors import DriftvoteError
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.partition import Role
from driftvote.kafka.snapshots import CHANGELOG_CONFIG

_PLACES_CONFIG = {"cleanup.policy": "compact", "segment.bytes": str(2**20)}


def model_role(pipeline: Pipeline, name: str) -> Role:
    group = f"{pipeline.name}.model.{name}"
    start = partial(ModelProcessor, pipeline, name)
    return Role(group, pipeline.topics.records, pipeline.snapshot_seconds, start)


def evaluator_role(pipeline: Pipeline) -> Role:
    group = f"{pipeline.name}.evaluator"
    start = partial(EvaluatorProcessor, pipeline.topics)
    return Role(group, pipeline.topics.predictions, pipeline.snapshot_seconds, start)


def prepare_topics(cluster: Cluster, pipeline: Pipeline, publishing: bool) -> int:
    """Create the topics that are missing, and return how many partitions the records have."""
    topics = pipeline.topics
    _prepare_records(cluster, pipeline, publishing)
    counts = cluster.partition_counts()
    partitions = counts[topics.records]
    roles = [evaluator_role(pipeline), *(model_role(pipeline, name) for name in pipeline.models)]
    configs = {role.changelog: CHANGELOG_CONFIG for role in roles}
    for topic in (topics.predictions, topics.metrics, topics.dead_letters, *configs):
        if topic not in counts:
            cluster.create_topic(topic, partitions, configs.get(topic, {}))
        elif counts[topic] != partitions:
            raise DriftvoteError(
                f"{topics.records} has {partitions} partitions, but {topic} has {counts[topic]}. "
                f"Give {topic} as many, or start over under another pipeline name."
            )
    return partitions


def _prepare_records(cluster: Cluster, pipeline: Pipeline, publishing: bool) -> None:
    """The topic of places is made before a records topic of ours, and so marks it as ours."""
    records, places = pipeline.topics.records, pipeline.topics.generator
    counts = cluster.partition_counts()
    is_ours = records == f"{pipeline.name}.records" and (records not in counts or places in counts)
    if is_ours or pipeline.write_records:
        if places not in counts and (is_ours or publishing):
            cluster.create_topic(places, 1, _PLACES_CONFIG)
        if records not in counts:
            cluster.create_topic(records, pipeline.partitions, {})
    elif records not in counts:
        raise DriftvoteError(
            f"There is no topic {records} at {cluster.address}. Check topics.records, or set "
            "write_records = true to have it created."
        )
    elif publishing:
        raise DriftvoteError(
            f"This pipeline did not create the topic {records}, so it only reads it. "
            "Set write_records = true to publish there."
        )
