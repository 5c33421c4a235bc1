"""Saves a topic, or a range of it, to a recording."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from driftvote.config.connection import Connection
from driftvote.config.pipeline import Pipeline, to_time
from driftvote.errors import DriftvoteError
from driftvote.kafka.cluster import Cluster, Place
from driftvote.kafka.reading import read_ranges
from driftvote.records.recording import About, write_recording

_KEPT_SETTINGS = "name", "schema", "models", "topics", "labels"


class Recorder:
    """The range is fixed now, so messages that arrive later are left out."""

    def __init__(
        self, connection: Connection, topic: str, start: str | None, end: str | None
    ) -> None:
        self._cluster = cluster = Cluster.of(connection)
        places = cluster.places(topic)
        firsts, lasts = cluster.offsets(places, "earliest"), cluster.offsets(places, "latest")
        starts = map(max, firsts, self._resolve(places, start, "--start") or firsts)
        ends = map(min, lasts, self._resolve(places, end, "--end") or lasts)
        self._ranges = dict(zip(places, map(range, starts, ends), strict=True))
        self.offsets = sum(map(len, self._ranges.values()))
        self._about = About(topic, len(places))
        if isinstance(connection, Pipeline) and topic == connection.model_input:
            settings = msgspec.to_builtins(connection)
            self._about.pipeline = {key: settings[key] for key in _KEPT_SETTINGS}

    def write(self, path: Path) -> Iterator[int]:
        """Yields the number of messages so far."""
        return write_recording(path, self._about, read_ranges(self._cluster, self._ranges))

    def _resolve(self, places: list[Place], bound: str | None, flag: str) -> list[int] | None:
        if bound is None:
            return None
        if bound.isdecimal():
            return [int(bound)] * len(places)
        return self._cluster.offsets(places, to_time(bound, f"{flag} is an offset or a time"))


def topic_to_record(connection: Connection, topic: str | None) -> str:
    if topic is None and not isinstance(connection, Pipeline):
        raise DriftvoteError("Name a TOPIC, or give a pipeline's --config to record its input.")
    return connection.model_input if isinstance(connection, Pipeline) and not topic else str(topic)
