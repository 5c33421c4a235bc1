"""A transactional producer. Opening one fences off whoever held its id before."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from itertools import repeat
from threading import Thread
from typing import Any, NamedTuple

from confluent_kafka import KafkaError, KafkaException, Producer, TopicPartition

from driftvote.errors import DriftvoteError
from driftvote.kafka.cluster import TIMEOUT_SECONDS, Cluster

COMMIT_SECONDS = 0.1

_HOPELESS = {
    KafkaError.CLUSTER_AUTHORIZATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.INVALID_RECORD,
    KafkaError.MSG_SIZE_TOO_LARGE,
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
    KafkaError._UNKNOWN_PARTITION,
    KafkaError._UNKNOWN_TOPIC,
}


class Output(NamedTuple):
    topic: str
    values: Sequence[bytes]
    keys: Iterable[bytes | None] = repeat(None)


class TransactionLostError(Exception):
    """Fenced, aborted or of unknown outcome. Only the log can tell what was committed."""


@contextmanager
def losing_transactions(holder: str) -> Iterator[None]:
    """Sorts Kafka's errors into those that starting again can mend and those that it cannot."""
    try:
        yield
    except KafkaException as failure:
        error = failure.args[0]
        if error.code() in _HOPELESS:
            raise DriftvoteError(
                f"Kafka refuses {holder}: {error.str()}. `driftvote status --needs` lists the "
                "topics and rights that it needs."
            ) from None
        raise TransactionLostError(f"{holder}: {error.str()}") from None


class Transactions:
    """Calls raise `KafkaException`, after which this producer must be dropped."""

    def __init__(self, cluster: Cluster, transactional_id: str) -> None:
        self.is_open = False
        self._producer = Producer(
            cluster.client_settings(
                transactional_id=transactional_id,
                # An open transaction holds up every reader, so a dead owner's must end soon.
                transaction_timeout_ms=int(1000 * TIMEOUT_SECONDS),
                # Each commit empties the queue, which is what bounds it.
                queue_buffering_max_messages=0,
                delivery_report_only_error=True,
                batch_num_messages=100_000,
                batch_size=500_000,
                linger_ms=20,
                retry_backoff_ms=10,
            )
        )
        self._producer.init_transactions(3 * TIMEOUT_SECONDS)

    def send(self, output: Output, partition: int) -> None:
        topic, values, keys = output
        if values:
            self._begin()
        deque(map(self._producer.produce, repeat(topic), values, keys, repeat(partition)), 0)

    def send_offset(self, offset: TopicPartition, group_metadata: Any) -> None:
        self._begin()
        _in_time(partial(self._producer.send_offsets_to_transaction, [offset], group_metadata))

    def commit(self) -> None:
        _in_time(self._producer.commit_transaction)
        self.is_open = False

    def _begin(self) -> None:
        if not self.is_open:
            self._producer.begin_transaction()
            self.is_open = True


def _in_time(call: Callable[[float], object]) -> None:
    """After a broker has gone, librdkafka can ignore a timeout for ever (its issue 5511).

    The call is then left behind in its thread. The next producer fences it.
    """
    outcome: Future[object] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(call(TIMEOUT_SECONDS))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=attempt, daemon=True).start()
    try:
        outcome.result(TIMEOUT_SECONDS + 1)
    except TimeoutError:
        raise KafkaException(KafkaError(KafkaError._TIMED_OUT)) from None
