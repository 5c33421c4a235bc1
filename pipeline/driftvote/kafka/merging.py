"""Reads many partitions as one log: in timestamp order while behind, and else as they come."""

from collections import deque
from typing import Any

from confluent_kafka import Consumer, TopicPartition

from driftvote.kafka.cluster import Cluster, Place
from driftvote.kafka.reading import BATCH, poll

_MOST_HELD = 200_000  # messages, over all the partitions
_LEAST_HELD = 2000  # for one partition


class MergedReader:
    """Each partition's own order is kept. At equal times, earlier places come first."""

    def __init__(self, cluster: Cluster, consumer: Consumer, offsets: dict[Place, int]) -> None:
        self._cluster, self._consumer = cluster, consumer
        self._fetched = dict(offsets)
        self.offsets = dict(offsets)  # of the next message to hand out
        self._held: dict[Place, deque[tuple[int, Any]]] = {place: deque() for place in offsets}
        self._latest = dict.fromkeys(offsets, -2)  # the highest timestamp fetched
        self._paused: set[Place] = set()
        self._behind: dict[Place, int] = {}  # each with the end that it has yet to reach
        self._aim_for_the_end()
        consumer.assign([TopicPartition(*place, offset) for place, offset in offsets.items()])

    def read(self, seconds: float) -> list[Any]:
        messages, ended = poll(self._consumer, seconds)
        for message in messages:
            place = message.topic(), message.partition()
            self._latest[place] = time = max(self._latest[place], message.timestamp()[1])
            self._held[place].append((time, message))
            self._fetched[place] = message.offset() + 1
        self._behind = {
            place: end
            for place, end in self._behind.items()
            if self._fetched[place] < end and place not in ended
        }
        if len(messages) == BATCH and not self._behind:
            self._aim_for_the_end()
        ready = self._release()
        if not messages:
            self._pass_markers(ended)
        self._pause_the_full()
        return ready

    def _aim_for_the_end(self) -> None:
        ends = self._cluster.offsets(list(self._fetched), "latest")
        pairs = zip(self._fetched, ends, strict=True)
        self._behind = {place: end for place, end in pairs if self._fetched[place] < end}

    def _release(self) -> list[Any]:
        """A partition that is behind may still bring anything after its latest timestamp."""
        horizon = min((self._latest[place] for place in self._behind), default=2**63)
        ready = []
        for place, held in self._held.items():
            while held and held[0][0] <= horizon:
                ready.append(held.popleft())
                self.offsets[place] = ready[-1][1].offset() + 1
        ready.sort(key=lambda pair: pair[0])
        return [message for _, message in ready]

    def _pass_markers(self, ended: set[Place]) -> None:
        """Transaction markers take offsets that never arrive, and would show as lag."""
        idle = [TopicPartition(*place) for place in ended if not self._held[place]]
        for found in self._consumer.position(idle) if idle else []:
            place = found.topic, found.partition
            self.offsets[place] = max(self.offsets[place], found.offset)

    def _pause_the_full(self) -> None:
        most = max(_MOST_HELD // len(self._held), _LEAST_HELD)
        full = {
            place
            for place, held in self._held.items()
            if len(held) > (most // 2 if place in self._paused else most)
        }
        if full != self._paused:
            self._consumer.pause([TopicPartition(*place) for place in full - self._paused])
            self._consumer.resume([TopicPartition(*place) for place in self._paused - full])
            self._paused = full
