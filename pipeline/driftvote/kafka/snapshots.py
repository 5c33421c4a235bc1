"""Keeps each partition's newest snapshots in a Faust table, in chunks."""

import asyncio
import hashlib
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple, Self

import msgspec

from driftvote.errors import DriftvoteError
from driftvote.kafka.batched_faust import BatchedApp
from driftvote.kafka.cluster import TIMEOUT_SECONDS

FORMAT_VERSION = 1
CHUNK_BYTES = 500_000  # Kafka's and Faust's default limits are 1 MB
CHANGELOG_CONFIG = {
    "cleanup.policy": "compact",
    "segment.bytes": str(64 * 2**20),  # the newest segment is never compacted
    "min.cleanable.dirty.ratio": "0.1",
}
_KEPT = 2
_IN_FLIGHT = 16
_MANIFEST = "manifest"


class Snapshot(NamedTuple):
    offset: int  # of the next message to read
    messages: int  # how many were read before it
    state: bytes


class _Manifest(msgspec.Struct):
    format_version: int
    messages: int
    chunks: int


class _Key(NamedTuple):
    """With the offset and checksum in every key, two writers' chunks can never mix."""

    partition: int
    offset: int
    checksum: str
    part: str

    @classmethod
    def parse(cls, key: bytes) -> Self:
        partition, offset, checksum, part = key.decode().split("/")
        return cls(int(partition), int(offset), checksum, part)

    def encode(self) -> bytes:
        return "/".join(map(str, self)).encode()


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

    def newest(self, partition: int) -> Snapshot | None:
        """The newest snapshot that is whole."""
        return next(self._whole_snapshots(partition), None)

    async def write(self, partition: int, snapshot: Snapshot) -> None:
        """Chunks, then the manifest that makes them count, then tombstones for older ones."""
        state = snapshot.state
        key = _Key(partition, snapshot.offset, _checksum(state), _MANIFEST)
        chunks = {
            key._replace(part=str(index)): state[start : start + CHUNK_BYTES]
            for index, start in enumerate(range(0, len(state), CHUNK_BYTES))
        }
        await self._put(chunks)
        manifest = _Manifest(FORMAT_VERSION, snapshot.messages, len(chunks))
        await self._put({key: msgspec.json.encode(manifest)})
        oldest = min(kept.offset for kept in islice(self._whole_snapshots(partition), _KEPT))
        await self._put({old: None for old in self._keys(partition) if old.offset < oldest})

    def forget_all_but(self, partitions: Collection[int]) -> None:
        """Faust forgets only the keys that it recovered, not those written here."""
        for key in list(self._table.data):
            if _Key.parse(key).partition not in partitions:
                del self._table.data[key]

    async def _put(self, entries: dict[_Key, Any]) -> None:
        """`table[key] = value` cannot be awaited, so this sends the changelog itself."""
        items = list(entries.items())
        for first in range(0, len(items), _IN_FLIGHT):
            group = items[first : first + _IN_FLIGHT]
            sends = (self._table.send_changelog(k.partition, k.encode(), v) for k, v in group)
            await asyncio.wait_for(asyncio.gather(*sends), TIMEOUT_SECONDS)
            for key, value in group:
                if value is None:
                    del self._table.data[key.encode()]
                else:
                    self._table.data[key.encode()] = value

    def _keys(self, partition: int) -> list[_Key]:
        return [
            key for key in map(_Key.parse, list(self._table.data)) if key.partition == partition
        ]

    def _whole_snapshots(self, partition: int) -> Iterator[Snapshot]:
        data = self._table.data
        for key in sorted(self._keys(partition), reverse=True):
            if key.part != _MANIFEST:
                continue
            try:
                manifest = msgspec.json.decode(data[key.encode()], type=_Manifest)
                parts = (key._replace(part=str(index)) for index in range(manifest.chunks))
                state = b"".join(data[part.encode()] for part in parts)
            except (KeyError, msgspec.DecodeError):
                continue
            if manifest.format_version != FORMAT_VERSION:
                raise DriftvoteError(
                    f"A snapshot has format version {manifest.format_version}, and this driftvote "
                    f"reads version {FORMAT_VERSION}. Upgrade driftvote."
                )
            if _checksum(state) == key.checksum:
                yield Snapshot(key.offset, manifest.messages, state)


def _checksum(state: bytes) -> str:
    return hashlib.sha256(state).hexdigest()[:16]
