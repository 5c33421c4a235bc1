"""A role's committed offset in a partition, and what is kept with it."""

from typing import NamedTuple, Self

import msgspec
from confluent_kafka import Consumer, KafkaException, TopicPartition

from driftvote.kafka.cluster import TIMEOUT_SECONDS, Place
from driftvote.kafka.elections import through_elections

PastRules = tuple[tuple[int, str], ...]
"""Oldest first, each after the offset at which it gave way to the next."""

_MOST_PAST_RULES = 5  # a broker takes 4,096 bytes of metadata


class Ledger(msgspec.Struct, frozen=True):
    """The offset's metadata."""

    first: int  # the offset at which the role began
    history_end: int  # before it, records are learned in silence
    messages: int = 0  # read since the first
    snapshot_time: float | None = None
    format_version: int = 1
    rules: str | None = None  # the role's, when it last committed
    past_rules: PastRules = ()

    def under(self, rules: str | None, offset: int) -> Self:
        """With these rules in force from this offset on."""
        past = self.past_rules
        if self.rules and self.rules != rules and offset not in dict(past):
            past = (*past, (offset, self.rules))[-_MOST_PAST_RULES:]
        return msgspec.structs.replace(self, rules=rules, past_rules=past)


class Watermark(NamedTuple):
    offset: int
    ledger: Ledger | None  # None if another program committed the offset

    def to_commit(self, place: Place) -> TopicPartition:
        return TopicPartition(*place, self.offset, msgspec.json.encode(self.ledger).decode())


def read_watermarks(consumer: Consumer, places: list[Place]) -> list[Watermark | None]:
    """For the consumer's group."""

    def parse(committed: TopicPartition) -> Watermark | None:
        if committed.error:
            raise KafkaException(committed.error)
        if committed.offset < 0:
            return None
        try:
            ledger = msgspec.json.decode(committed.metadata or "", type=Ledger)
        except msgspec.DecodeError:
            ledger = None
        return Watermark(committed.offset, ledger)

    wanted = [TopicPartition(*place) for place in places]
    return through_elections(
        lambda: list(map(parse, consumer.committed(wanted, TIMEOUT_SECONDS))), TIMEOUT_SECONDS
    )
