"""Keeps each partition's newest two snapshots in a Faust table."""

import asyncio
from collections.abc import Collection, Mapping
from typing import Any

from driftvote.kafka.batched_faust import BatchedApp
from driftvote.kafka.cluster import TIMEOUT_SECONDS
from driftvote.kafka.snapshots import Key, Snapshot, to_entries, whole_snapshots

_IN_FLIGHT = 8


class SnapshotTable:
    def __init__(self, app: BatchedApp, changelog: str) -> None:
        # Recovery decodes by the topic's serializers, which do not follow from the table's types.
        topic = app.topic(
            changelog, key_serializer="raw", value_serializer="raw", acks=False, allow_empty=True
        )
        self._table: Any = app.Table(
            "snapshots",
            key_type=bytes,
            value_type=bytes,
            changelog_topic=topic,
            recovery_buffer_size=_IN_FLIGHT,
        )
        self._app: Any = app
        self._changelog = changelog
        self._last_whole: dict[int, int] = {}  # its offset, by partition

    def newest(self, partition: int) -> Snapshot | None:
        """The newest snapshot that is whole."""
        found = next(whole_snapshots(self._table.data, partition), None)
        self._last_whole[partition] = found.offset if found else -1
        return found

    async def write(self, partition: int, snapshot: Snapshot) -> None:
        """Chunks, then the manifest, then tombstones for all before the last whole snapshot."""
        for entries in await asyncio.to_thread(to_entries, partition, snapshot):
            await self._put(entries)
        oldest, self._last_whole[partition] = self._last_whole.get(partition, -1), snapshot.offset
        keys = map(Key.parse, list(self._table.data))
        await self._put({k: None for k in keys if k.partition == partition and k.offset < oldest})

    def forget_all_but(self, partitions: Collection[int]) -> None:
        """Faust forgets only the keys that it recovered, not those written here."""
        for key in list(self._table.data):
            if Key.parse(key).partition not in partitions:
                del self._table.data[key]

    async def _put(self, entries: Mapping[Key, bytes | None]) -> None:
        """`table[key] = value` cannot be awaited, so this sends the changelog itself."""
        items = list(entries.items())
        for first in range(0, len(items), _IN_FLIGHT):
            group = items[first : first + _IN_FLIGHT]
            # Noted before they are sent, so that chunks which do arrive are later removed.
            self._table.data.update({key.encode(): v for key, v in group if v is not None})
            await asyncio.wait_for(self._send(group), TIMEOUT_SECONDS)
            for key, value in group:
                if value is None:
                    self._table.data.pop(key.encode(), None)

    async def _send(self, group: list[tuple[Key, bytes | None]]) -> None:
        """Past Faust's buffer, in which one failed send would crash the whole app."""
        producer = await self._app.maybe_start_producer()
        sent = [
            await producer.send(self._changelog, key.encode(), value, key.partition, None, None)
            for key, value in group
        ]
        await asyncio.gather(*sent)
