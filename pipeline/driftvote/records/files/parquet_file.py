"""Reads Parquet. Its types are kept, and a struct's fields get dotted names."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from driftvote.errors import DriftvoteError
from driftvote.records.files.columns import Kind
from driftvote.records.files.opening import DataFile

_BLOCK_CELLS = 500_000
_PANDAS_INDEX = "__index_level_"


class ParquetFile:
    def __init__(self, file: DataFile) -> None:
        self._file = file
        with self._reading():
            self._parquet = pq.ParquetFile(file.unzipped(), pre_buffer=False, buffer_size=2**20)
        fields = _flat(self._parquet.schema_arrow.empty_table()).schema
        self.declared = {field.name: kind for field in fields if (kind := _kind(field.type))}
        self.declared |= {name: "an id" for name in fields.names if name.startswith(_PANDAS_INDEX)}

    def blocks(self) -> Iterator[pa.RecordBatch]:
        about, done = self._parquet.metadata, 0
        with self._reading():
            for part in self._parquet.iter_batches(_BLOCK_CELLS // max(about.num_columns, 1) + 1):
                table = _flat(pa.Table.from_batches([part]))
                columns = [_plain(cells.combine_chunks()) for cells in table.columns]
                done += len(part)
                self._file.progress = done / about.num_rows
                yield pa.record_batch(columns, names=table.column_names)

    def decimal_mark(self, numeric: list[pa.Array]) -> str:
        return "."

    def place_of(self, name: str, value: str, row: int) -> str:
        return f"row {row:,}"

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, pa.ArrowException) as error:
            raise DriftvoteError(f"{self._file.name} cannot be read as Parquet: {error}") from None


def _flat(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _is_number(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def _kind(kind: pa.DataType) -> Kind | None:
    if pa.types.is_temporal(kind):
        return "a time"
    if pa.types.is_nested(kind):
        return "a list"
    return "nominal" if pa.types.is_dictionary(kind) or pa.types.is_boolean(kind) else None


def _plain(cells: pa.Array) -> pa.Array:
    """Numbers or text."""
    if pa.types.is_nested(cells.type):
        return pa.nulls(len(cells), pa.string())
    if cells.type == pa.uuid():
        return pa.array([cell and str(cell) for cell in cells.to_pylist()], pa.string())
    if "binary" in str(cells.type):  # older writers keep text so, and others digests or pictures
        texts = [
            None if cell is None else cell.decode(errors="backslashreplace")
            for cell in cells.to_pylist()
        ]
        return pa.array(texts, pa.string())
    return cells if _is_number(cells.type) else cells.cast(pa.string())
