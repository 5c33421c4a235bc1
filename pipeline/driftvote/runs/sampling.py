"""Infers a schema from the newest messages of a live topic."""

from typing import Any

from driftvote.config.connection import Connection
from driftvote.errors import DriftvoteError
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.formats import json_converter
from driftvote.kafka.reading import read_last
from driftvote.records.choices import ColumnChoices
from driftvote.records.json_objects import objects_in
from driftvote.records.message_inference import infer_from_messages
from driftvote.records.schema import SAMPLE_ROWS, Schema


def sample_topic(
    connection: Connection, topic: str, labels_topic: str | None, columns: ColumnChoices
) -> tuple[Schema, dict[str, str]]:
    """The schema, and why each other field was left out."""
    if columns.target is None:
        raise DriftvoteError("Name the field to predict with --target. A topic's is never guessed.")
    if labels_topic and columns.id is None:
        raise DriftvoteError("Labels meet their records by id. Name that field with --id.")
    records = _sample(connection, topic)
    if not records:
        raise DriftvoteError(f"{topic} has no messages to take a schema from yet.")
    labels = _sample(connection, labels_topic) if labels_topic else []
    if labels and not any(columns.id in label for label in labels):
        raise DriftvoteError(f"No message of {labels_topic} has the id field {columns.id!r}.")
    if labels_topic and not labels:  # none has come yet, so the target's name cannot be checked
        labels = [{columns.target: None}]
    return infer_from_messages(records, labels, columns, topic)


def _sample(connection: Connection, topic: str) -> list[dict[str, Any]]:
    cluster = Cluster.of(connection)
    places = cluster.places(topic)
    each = max(SAMPLE_ROWS // len(places), 100)
    for reach in (2 * each, 100 * each):  # markers and aborted messages take offsets too
        if values := [m.value for m in read_last(cluster, places, reach) if m.value]:
            break
    texts, faults = json_converter(connection.registry)(values)
    objects = objects_in(texts)
    if values and not objects:
        hint = "They look like Avro: give a --config with [registry]." * (values[0][:1] == b"\0")
        reason = next(iter(faults.values()), hint)
        raise DriftvoteError(f"The messages of {topic} are not JSON objects. {reason}".strip())
    return objects
