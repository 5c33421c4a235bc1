"""The merger agent. It copies records and labels into one log, partitioned by id.

Models read that log, so a replay meets records and labels in the same order.
"""

import logging
import time
import zlib
from collections import defaultdict
from contextlib import ExitStack
from typing import Any

import msgspec

from driftvote.agents.outputs import LONGEST_KEY, Envelope
from driftvote.config.pipeline import Pipeline
from driftvote.errors import DriftvoteError
from driftvote.kafka.cluster import Cluster, Place
from driftvote.kafka.formats import json_converter
from driftvote.kafka.merging import MergedReader
from driftvote.kafka.sole_worker import SoleWorker
from driftvote.kafka.transactions import COMMIT_SECONDS, Output, Transactions
from driftvote.kafka.workers import Standing
from driftvote.records.batch import spelling
from driftvote.records.json_fields import Fields
from driftvote.records.json_objects import LONGEST_MESSAGE, decode_each
from driftvote.records.messages import Id

log = logging.getLogger(__name__)

PLACE_KEY = b"offsets"
_RECOUNT_SECONDS = 30.0


class MergerPlace(msgspec.Struct):
    offsets: list[tuple[Place, int]]
    history_ends: list[tuple[Place, int]]
    format_version: int = 1


class MergerWorker(SoleWorker):
    def __init__(self, cluster: Cluster, pipeline: Pipeline) -> None:
        super().__init__(cluster, f"{pipeline.name}.merger", pipeline.topics.merger, PLACE_KEY)
        self._pipeline, self._topics = pipeline, pipeline.topics
        self._partitions = len(cluster.places(pipeline.topics.merged))
        self._id = pipeline.schema.id or ""
        self._fields, self._to_json = Fields({self._id: Id}), json_converter(pipeline.registry)
        self._open = ExitStack()
        self._committed: dict[Place, int] = {}

    def resume(self, place: bytes | None) -> None:
        self.forget()
        cluster, pipeline, sources = self.cluster, self._pipeline, self._sources()
        firsts = dict(zip(sources, cluster.offsets(sources, "earliest"), strict=True))
        if place is None:
            self._history_ends = dict(
                zip(sources, cluster.offsets(sources, pipeline.start), strict=True)
            )
            offsets = firsts if pipeline.history == "learn" else self._history_ends
        else:
            saved = msgspec.json.decode(place, type=MergerPlace)
            self._history_ends, self._committed = dict(saved.history_ends), dict(saved.offsets)
            offsets = firsts | self._committed  # a new partition is read from its start
        for source, offset in offsets.items():
            self._check_reach(source, offset, source in firsts)
        consumer = self._open.enter_context(cluster.consumer(self.group))
        self._reader, self._counted_at = MergedReader(cluster, consumer, offsets), time.monotonic()
        log.info("%s reads %s and %s.", self.group, self._topics.records, self._topics.labels)

    def work(self, transactions: Transactions) -> tuple[bytes | None, float]:
        deadline = time.monotonic() + COMMIT_SECONDS / 2
        if deadline - self._counted_at > _RECOUNT_SECONDS:
            self._counted_at = deadline
            if set(self._sources()) != self._reader.offsets.keys():
                self.forget()
                return None, 0.0
        while time.monotonic() < deadline:
            for partition, pairs in self._wrap(self._reader.read(0.02)).items():
                transactions.send(Output(self._topics.merged, *zip(*pairs, strict=True)), partition)
        if self._reader.offsets == self._committed:
            return None, 0.0
        self._committed = dict(self._reader.offsets)
        place = MergerPlace(list(self._committed.items()), list(self._history_ends.items()))
        return msgspec.json.encode(place), 0.0

    def forget(self) -> None:
        super().forget()
        self._open.close()
        self._committed = {}

    def standings(self) -> list[Standing]:
        return [Standing(place, offset) for place, offset in self._committed.items()]

    def _sources(self) -> list[Place]:
        """Records come first, and so go before labels of the same moment."""
        return self.cluster.places(self._topics.records) + self.cluster.places(self._topics.labels)

    def _check_reach(self, source: Place, offset: int, is_configured: bool) -> None:
        first, end = self.cluster.log_range(*source) if is_configured else (0, -1)
        if not first <= offset <= end:
            now = f"the log holds offsets {first} to {end}"
            raise DriftvoteError(
                f"{self.group} cannot go on exactly: it needs offset {offset} of {source[0]}"
                f"[{source[1]}], but {now if is_configured else 'the config names other topics'}. "
                f"To go on from `start`, delete the topic {self.topic}."
            )

    def _wrap(self, messages: list[Any]) -> dict[int, list[tuple[bytes, bytes | None]]]:
        """What cannot be read is passed on too, for each model to make its dead letter."""
        values, faults = self._to_json([message.value() for message in messages])
        records, idless = decode_each(self._fields.decode, values)
        ids, encode = iter(self._fields.column(records, self._id)), msgspec.msgpack.Encoder().encode
        by_partition = defaultdict(list)
        for index, (message, value) in enumerate(zip(messages, values, strict=True)):
            source = message.topic(), message.partition()
            key, fault = message.key(), faults.get(index)
            identity = None if index in idless else next(ids)
            if value and len(value) > LONGEST_MESSAGE:
                value, fault = value[:LONGEST_MESSAGE], idless[index]
            envelope = Envelope(
                format_version=1,
                is_label=source[0] == self._topics.labels,
                partition=source[1],
                offset=message.offset(),
                time=message.timestamp()[1],
                is_history=message.offset() < self._history_ends.get(source, 0),
                value=value,
                fault=fault,
            )
            spread = source[1] if identity is None else zlib.crc32(spelling(identity).encode())
            pair = encode(envelope), key and key[: LONGEST_KEY + 1]
            by_partition[spread % self._partitions].append(pair)
        return by_partition
