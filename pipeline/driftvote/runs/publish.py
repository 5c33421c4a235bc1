"""Publishes a whole source once, in the foreground."""

import time
import uuid
from collections.abc import Iterator

from driftvote.agents.publishing import Publisher
from driftvote.agents.topology import prepare_topics
from driftvote.config.pipeline import Pipeline
from driftvote.errors import DriftvoteError
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.transactions import TransactionLostError, Transactions, losing_transactions
from driftvote.records.sources import Source


def publish(pipeline: Pipeline, source: Source, rate: float | None) -> Iterator[int]:
    """Yields the number of rows committed so far."""
    cluster = Cluster.of(pipeline)
    partitions = prepare_topics(cluster, pipeline, publishing=True)
    source.check()
    publisher = Publisher(source, pipeline.topics.records, partitions, rate)
    committed = 0
    try:
        with losing_transactions("the publisher"):
            transactions = Transactions(cluster, f"{pipeline.name}.publish.{uuid.uuid4()}")
            while not publisher.finished:
                time.sleep(publisher.pause())
                publisher.send_some(transactions)
                if transactions.is_open:
                    transactions.commit()
                committed = publisher.rows
                yield committed
    except TransactionLostError as error:
        raise DriftvoteError(f"Stopped after {committed:,} committed rows: {error}") from None
