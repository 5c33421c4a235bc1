"""Gathers a run's metrics, from a file or from a pipeline's topic."""

import gzip
from contextlib import suppress
from pathlib import Path

import msgspec

from driftvote.config.pipeline import Pipeline
from driftvote.errors import DriftvoteError
from driftvote.evaluation.metrics import origin_of
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.reading import read_topic
from driftvote.report.history import History


def history_of_file(path: Path) -> History:
    history = History()
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    history.add(line)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                raise DriftvoteError(
                    f"{path}, line {number} is no metric ({error}). Give a file from "
                    "`driftvote evaluate --metrics`, or a pipeline's .toml file."
                ) from None
    return history


def history_of_topic(pipeline: Pipeline) -> History:
    history = History()
    history.take(origin_of(pipeline.generator or pipeline.name, pipeline.labels is not None))
    for message in read_topic(Cluster.of(pipeline), pipeline.topics.metrics):
        with suppress(msgspec.DecodeError):
            history.add(message.value or b"")
    return history
