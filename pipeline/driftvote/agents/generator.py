"""The generator agent. It commits its row count with the records, and so keeps its place."""

import logging
from pathlib import Path

import msgspec

from driftvote.agents.publishing import Publisher
from driftvote.config.pipeline import GeneratorChoice, Pipeline
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.sole_worker import SoleWorker
from driftvote.kafka.transactions import COMMIT_SECONDS, Transactions
from driftvote.records.sources import Source

log = logging.getLogger(__name__)


class _Place(msgspec.Struct):
    format_version: int
    rows: int


class GeneratorWorker(SoleWorker):
    def __init__(self, cluster: Cluster, pipeline: Pipeline, choice: GeneratorChoice) -> None:
        # A file is known by its name alone, so that moving its folder does not publish it again.
        identity = Path(choice.source).name, choice.seed, choice.noise, choice.stream_changes()
        group, key = f"{pipeline.name}.generator", msgspec.json.encode(identity)
        super().__init__(cluster, group, pipeline.topics.generator, key)
        self._source, self._rate = Source(choice, pipeline.schema), choice.rate
        self._records = cluster.places(pipeline.topics.records)

    def resume(self, place: bytes | None) -> None:
        rows = msgspec.json.decode(place, type=_Place).rows if place else 0
        log.info("The generator starts at row %s of %s.", f"{rows:,}", self._source.choice.source)
        topic, partitions = self._records[0][0], len(self._records)
        self._publisher = Publisher(self._source, topic, partitions, self._rate, rows)

    def work(self, transactions: Transactions) -> tuple[bytes | None, float]:
        publisher = self._publisher
        if publisher.finished:
            return None, COMMIT_SECONDS
        publisher.send_some(transactions)
        if publisher.finished:
            log.info("The generator has read all %s rows.", f"{publisher.rows:,}")
        place = msgspec.json.encode(_Place(1, publisher.rows)) if transactions.is_open else None
        return place, min(publisher.pause(), COMMIT_SECONDS)
