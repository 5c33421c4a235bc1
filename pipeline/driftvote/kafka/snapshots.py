"""A snapshot as the entries of a changelog: chunks, and a manifest that makes them count."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

import msgspec

from driftvote.errors import DriftvoteError

FORMAT_VERSION = 1
CHUNK_BYTES = 500_000  # Kafka's and Faust's default limits are 1 MB
CHANGELOG_CONFIG = {
    "cleanup.policy": "compact",
    "segment.bytes": str(64 * 2**20),  # the newest segment is never compacted
    "min.cleanable.dirty.ratio": "0.1",
}
_MANIFEST = "manifest"


class Snapshot(NamedTuple):
    offset: int  # of the next message to read
    messages: int  # how many were read before it
    state: bytes


class _Manifest(msgspec.Struct):
    format_version: int
    messages: int
    chunks: int


class Key(NamedTuple):
    """With the offset and checksum in every key, two writers' chunks can never mix."""

    partition: int
    offset: int
    checksum: str
    part: str

    @classmethod
    def parse(cls, key: bytes) -> Self:
        """A key that is not ours gets the partition -1."""
        try:
            partition, offset, checksum, part = key.decode().split("/")
            return cls(int(partition), int(offset), checksum, part)
        except (ValueError, AttributeError):
            return cls(-1, -1, "", "")

    def encode(self) -> bytes:
        return "/".join(map(str, self)).encode()


def to_entries(partition: int, snapshot: Snapshot) -> tuple[dict[Key, bytes], dict[Key, bytes]]:
    """The chunks, and the manifest."""
    state = snapshot.state
    key = Key(partition, snapshot.offset, _checksum(snapshot), _MANIFEST)
    chunks = {
        key._replace(part=str(index)): state[start : start + CHUNK_BYTES]
        for index, start in enumerate(range(0, len(state), CHUNK_BYTES))
    }
    manifest = _Manifest(FORMAT_VERSION, snapshot.messages, len(chunks))
    return chunks, {key: msgspec.json.encode(manifest)}


def whole_snapshots(entries: Mapping[bytes, bytes], partition: int) -> Iterator[Snapshot]:
    """Newest first."""
    for key in sorted(map(Key.parse, list(entries)), reverse=True):
        if (key.partition, key.part) != (partition, _MANIFEST):
            continue
        try:
            manifest = msgspec.json.decode(entries[key.encode()], type=_Manifest)
            parts = (key._replace(part=str(index)) for index in range(manifest.chunks))
            state = b"".join(entries[part.encode()] for part in parts)
        except (KeyError, TypeError, ValueError):
            continue
        if manifest.format_version != FORMAT_VERSION:
            raise DriftvoteError(
                f"A snapshot has format version {manifest.format_version}, and this driftvote "
                f"reads version {FORMAT_VERSION}. Upgrade driftvote."
            )
        snapshot = Snapshot(key.offset, manifest.messages, state)
        if _checksum(snapshot) == key.checksum:
            yield snapshot


def _checksum(snapshot: Snapshot) -> str:
    digest = hashlib.sha256(f"{snapshot.offset}/{snapshot.messages}/".encode())
    digest.update(snapshot.state)
    return digest.hexdigest()[:16]
