"""The generator agent. It commits its row count with the records, and so keeps its place."""

import asyncio
import logging
from pathlib import Path

import msgspec

from driftvote.agents.publishing import Publisher
from driftvote.config.pipeline import GeneratorChoice, Pipeline
from driftvote.kafka.batched_faust import Fetch
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.transactions import COMMIT_SECONDS, Output, Transactions
from driftvote.kafka.workers import Worker
from driftvote.records.sources import Source

log = logging.getLogger(__name__)


class _Place(msgspec.Struct):
    format_version: int
    rows: int


class GeneratorWorker(Worker):
    """Of all the workers in this role, the one that owns the topic of places publishes.

    A place is a message rather than a group offset, which would expire after a week's rest.
    """

    def __init__(
        self, cluster: Cluster, pipeline: Pipeline, choice: GeneratorChoice, partitions: int
    ) -> None:
        super().__init__(cluster, f"{pipeline.name}.generator", pipeline.topics.generator)
        self._source = Source(choice, pipeline.schema)
        self._rate, self._records, self._partitions = (
            choice.rate,
            pipeline.topics.records,
            partitions,
        )
        # A file is known by its name alone, so that moving its folder does not publish it again.
        identity = Path(choice.source).name, choice.seed, choice.noise, choice.stream_changes()
        self._key = msgspec.json.encode(identity)
        self._active: tuple[Transactions, Publisher] | None = None

    async def on_fetch(self, fetch: Fetch) -> None:
        """Places are read only after fencing, when no other generator can add one."""

    async def on_tick(self, owned: set[int]) -> float:
        return await asyncio.to_thread(self._publish) if owned else COMMIT_SECONDS

    async def hand_over(self) -> None:
        """Each tick ends with a commit, so nothing is pending."""

    def forget(self) -> None:
        self._active = None

    def _publish(self) -> float:
        transactions, publisher = self._active = self._active or self._take_over()
        if publisher.finished:
            return COMMIT_SECONDS
        publisher.send_some(transactions)
        if transactions.is_open:
            place = msgspec.json.encode(_Place(1, publisher.rows))
            transactions.send(Output(self.topic, [place], [self._key]), partition=0)
            transactions.commit()
        if publisher.finished:
            log.info("The generator has published all %s rows.", f"{publisher.rows:,}")
        return min(publisher.pause(), COMMIT_SECONDS)

    def _take_over(self) -> tuple[Transactions, Publisher]:
        transactions = Transactions(self.cluster, self.group)
        rows = 0
        for message in self.cluster.read_to_end(self.topic, self.group):
            if message.key() == self._key:
                rows = msgspec.json.decode(message.value() or b"", type=_Place).rows
        log.info("The generator starts at row %s of %s.", f"{rows:,}", self._source.choice.source)
        return transactions, Publisher(
            self._source, self._records, self._partitions, self._rate, rows
        )
