"""A role that one worker at a time performs, and whose place is committed with its output."""

import asyncio
from abc import abstractmethod

from driftvote.kafka.batched_faust import Fetch
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.reading import read_topic
from driftvote.kafka.transactions import COMMIT_SECONDS, Output, Transactions
from driftvote.kafka.workers import Worker

PLACES_CONFIG = {"cleanup.policy": "compact", "segment.bytes": str(2**20)}


class SoleWorker(Worker):
    """The worker that owns the topic of places does the work, and the others stand by.

    A place is a message rather than a group offset, which would expire after a week's rest.
    """

    def __init__(self, cluster: Cluster, group: str, places: str, key: bytes) -> None:
        super().__init__(cluster, group, places)
        self._key = key
        self._transactions: Transactions | None = None

    @abstractmethod
    def resume(self, place: bytes | None) -> None: ...

    @abstractmethod
    def work(self, transactions: Transactions) -> tuple[bytes | None, float]:
        """Returns the new place if it has moved, and the seconds until more is due."""

    async def on_fetch(self, fetch: Fetch) -> None:
        """Places are read only after fencing, when no other worker can add one."""

    async def on_tick(self, owned: set[int]) -> float:
        return await asyncio.to_thread(self._take_turn) if owned else COMMIT_SECONDS

    async def hand_over(self) -> None:
        """Each tick ends with a commit, so nothing is pending."""

    def forget(self) -> None:
        self._transactions = None

    def _take_turn(self) -> float:
        if self._transactions is None:
            transactions = Transactions(self.cluster, self.group)
            self.resume(last_place(self.cluster, self.topic, self._key))
            self._transactions = transactions
        place, pause = self.work(self._transactions)
        if place is not None:
            self._transactions.send(Output(self.topic, [place], [self._key]), partition=0)
            self._transactions.commit()
        return pause


def last_place(cluster: Cluster, topic: str, key: bytes) -> bytes | None:
    place = None
    for message in read_topic(cluster, topic):
        place = message.value if message.key == key else place
    return place
