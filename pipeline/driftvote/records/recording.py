"""A topic in one Parquet file. Each row group holds messages of one partition, in order."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from driftvote.errors import DriftvoteError
from driftvote.files import whole_file
from driftvote.records.batch import Message

FORMAT_VERSION = 1

_KEY = b"driftvote.recording"
_COLUMNS = pa.schema(
    {
        "partition": pa.int32(),
        "offset": pa.int64(),
        "timestamp": pa.int64(),  # milliseconds since 1970
        "key": pa.large_binary(),
        "value": pa.large_binary(),
        "headers": pa.map_(pa.string(), pa.binary()),
    }
)
_GROUP_BYTES = 4_000_000
_WRITING = {
    "compression": "zstd",
    "write_page_checksum": True,
    "use_dictionary": ["partition"],
    "write_statistics": ["partition", "offset", "timestamp"],
}


class About(msgspec.Struct):
    topic: str
    partitions: int
    pipeline: dict[str, Any] | None = None  # what read the topic, without its connection
    format_version: int = FORMAT_VERSION


def write_recording(path: Path, about: About, parts: Iterable[list[Message]]) -> Iterator[int]:
    """Yields the number of messages so far. The file appears only when all are written."""
    columns, count = _COLUMNS.with_metadata({_KEY: msgspec.json.encode(about)}), 0
    with (
        whole_file(path) as file,
        pq.ParquetWriter(file, columns, **_WRITING) as writer,
    ):
        for part in parts:
            table = pa.table(
                [list(map(attrgetter(name), part)) for name in columns.names], schema=columns
            )
            writer.write_table(table, max(len(part) * _GROUP_BYTES // table.nbytes, 1))
            count += len(part)
            yield count


def is_recording(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return path.is_file() and _KEY in (pq.read_schema(path).metadata or {})
    return False


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._reading():
            self._file = pq.ParquetFile(path, page_checksum_verification=True)
            header = msgspec.json.decode((self._file.schema_arrow.metadata or {})[_KEY])
            if header["format_version"] != FORMAT_VERSION:
                raise DriftvoteError(
                    f"{path} has format version {header['format_version']}, and this driftvote "
                    f"reads version {FORMAT_VERSION}. Upgrade driftvote."
                )
            self.about = msgspec.convert(header, About)
            self._groups = list(
                map(self._file.metadata.row_group, range(self._file.num_row_groups))
            )
        self.messages = sum(group.num_rows for group in self._groups)

    def time_range(self) -> tuple[int, int]:
        spans = [group.column(2).statistics for group in self._groups]
        return min((s.min for s in spans), default=0), max((s.max for s in spans), default=0)

    def parts(self, partition: int) -> Iterator[list[Message]]:
        for index, group in enumerate(self._groups):
            if group.column(0).statistics.min == partition:
                with self._reading():
                    table = self._file.read_row_group(index)
                yield list(map(Message, *(column.to_pylist() for column in table.columns)))

    def check(self) -> None:
        """Read it all, so that damage is found before any message is published."""
        with self._reading():
            self._file.scan_contents()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except KeyError:
            raise DriftvoteError(f"{self.path} is Parquet, but no driftvote recording.") from None
        except (OSError, ValueError) as error:
            raise DriftvoteError(f"{self.path} is not a whole recording: {error}") from None
