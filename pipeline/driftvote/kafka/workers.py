"""Runs a Faust app in this process until a signal or a fault."""

import asyncio
import logging
import os
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from driftvote.kafka.batched_faust import BatchedApp, Fetch
from driftvote.kafka.cluster import Cluster, Place
from driftvote.kafka.roles import Observation
from driftvote.kafka.transactions import COMMIT_SECONDS, TransactionLostError, losing_transactions

log = logging.getLogger(__name__)

_STOP_SECONDS = 5.0


class Standing(NamedTuple):
    """How far a worker is in one partition."""

    place: Place
    position: int
    snapshot_time: float | None = None
    observation: Observation = Observation({})


class Worker(ABC):
    """A member of a consumer group, with one agent and one loop that take turns."""

    def __init__(self, cluster: Cluster, group: str, topic: str) -> None:
        self.cluster, self.group, self.topic = cluster, group, topic
        self.app = BatchedApp(group, cluster)
        self.app.agent(self.app.batched_topic(topic), name=group)(self._agent)
        self.app.on_partitions_revoked.connect(self._on_revoked)
        self.settled_at = time.monotonic()  # when a tick last went well outside a rebalance
        self._lock = asyncio.Lock()
        self._outcome: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    @abstractmethod
    async def on_fetch(self, fetch: Fetch) -> None: ...

    @abstractmethod
    async def on_tick(self, owned: set[int]) -> float:
        """Do what is due for the partitions owned now. Returns the seconds until the next tick."""

    @abstractmethod
    async def hand_over(self) -> None:
        """Leave things ready for the next owner."""

    @abstractmethod
    def forget(self) -> None:
        """Drop the state and the producers."""

    def standings(self) -> list[Standing]:
        """Another thread may call this."""
        return []

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(stop_signal, self._finish)
        tasks = [asyncio.create_task(job()) for job in (self._run_app, self._tick)]
        try:
            await asyncio.wait([self._outcome, *tasks], return_when=asyncio.FIRST_COMPLETED)
            await self._on_revoked()
        finally:
            self._finish()
            self._limit_the_exit()
            await self.app.stop()
            for task in tasks:
                task.cancel()
        for ended in (self._outcome, *tasks):
            if ended.done() and not ended.cancelled():
                ended.result()

    async def _run_app(self) -> None:
        await self.app.start()
        await self.app.wait_until_stopped()

    async def _agent(self, fetches: Any) -> None:
        async for fetch in fetches:
            async with self._turn():
                if not self._outcome.done():
                    await self.on_fetch(fetch)

    async def _tick(self) -> None:
        while True:
            pause = COMMIT_SECONDS
            async with self._turn():
                if self._outcome.done():
                    return
                pause = await self.on_tick(self.app.owned_partitions(self.topic))
                if self.app.is_settled():
                    self.settled_at = time.monotonic()
            await asyncio.sleep(pause)

    async def _on_revoked(self, *_: Any, **__: Any) -> None:
        async with self._turn():
            await self.hand_over()
            self.forget()

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """Faust would skip a batch that raises and carry on, so faults are settled here."""
        async with self._lock:
            try:
                with losing_transactions(self.group):
                    yield
            except TransactionLostError as lost:
                # We may be a zombie. Opening again without the group's word would fence the owner.
                log.warning("Lost a transaction of %s. Rejoining the group.", lost)
                self.forget()
                await self.app.rejoin()
            except Exception as fault:
                self.forget()
                if not self._outcome.done():
                    self._outcome.set_exception(fault)

    def _limit_the_exit(self) -> None:
        """Faust can hang when it is stopped while joining. Its work is committed by now."""
        fault = self._outcome.exception()

        def leave() -> None:
            log.log(
                logging.ERROR if fault else logging.WARNING, "%s", fault or "Faust did not stop."
            )
            os._exit(1 if fault else 0)

        timer = threading.Timer(_STOP_SECONDS, leave)
        timer.daemon = True
        timer.start()

    def _finish(self) -> None:
        if not self._outcome.done():
            self._outcome.set_result(None)


def run_worker(build: Callable[[], Worker]) -> None:
    async def main() -> None:
        await build().run()

    asyncio.run(main())
