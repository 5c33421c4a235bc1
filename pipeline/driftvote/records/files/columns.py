"""Turns a file of named columns, in any format, into batches."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, Protocol

import numpy as np
import pyarrow as pa

from driftvote.errors import DriftvoteError
from driftvote.records.batch import Batch
from driftvote.records.cells import not_numbers, tidy, to_coded, to_numbers
from driftvote.records.choices import ColumnChoices
from driftvote.records.files.opening import DataFile
from driftvote.records.inference import find_column, infer_schema
from driftvote.records.schema import SAMPLE_ROWS, Schema

Kind = Literal["numeric", "nominal", "a time", "a list"]


class Columns(Protocol):
    """What a format supplies."""

    @property
    def declared(self) -> Mapping[str, Kind]: ...

    def blocks(self) -> Iterator[pa.RecordBatch]:
        """Columns of text or numbers. No block is empty."""

    def decimal_mark(self, numeric: list[pa.Array]) -> str: ...

    def place_of(self, name: str, value: str, row: int) -> str:
        """Such as "line 7", for the first cell with this value, which is in this row."""


class ColumnReader:
    def __init__(self, file: DataFile, columns: Columns, chosen: Schema | ColumnChoices) -> None:
        self._file, self._columns = file, columns
        sample = self._sample()
        self.left_out: dict[str, str] = {}
        if isinstance(chosen, ColumnChoices):
            chosen, self.left_out = infer_schema(sample, chosen, file.name, columns.declared)
        self.schema = chosen
        self._column = {
            field: find_column(field, list(sample), file.name, "The config's schema needs it.")
            for field in chosen.fields
        }
        self._mark = columns.decimal_mark([sample[self._column[field]] for field in chosen.numeric])

    @property
    def progress(self) -> float:
        return self._file.progress

    def batches(self) -> Iterator[Batch]:
        schema, rows = self.schema, 0
        for block in self._columns.blocks():
            cells = {field: block[name] for field, name in self._column.items()}
            numbers = np.empty((len(block), len(schema.numeric)))
            for index, field in enumerate(schema.numeric):
                numbers[:, index] = self._numbers(cells[field], self._column[field], rows)
            rows += len(block)
            yield Batch(
                numbers=numbers,
                categories=[to_coded(_text(cells[field])) for field in schema.nominal],
                labels=to_coded(_text(cells[schema.target])),
                ids=None
                if schema.id is None
                else np.asarray(tidy(_text(cells[schema.id])), object),
            )

    def _sample(self) -> dict[str, pa.Array]:
        blocks = []
        for block in self._columns.blocks():
            blocks.append(block)
            if sum(map(len, blocks)) >= SAMPLE_ROWS:
                break
        if not blocks:
            raise DriftvoteError(f"{self._file.name} has a header but no rows.")
        sample = pa.concat_batches(blocks)[:SAMPLE_ROWS]
        return {name: _text(sample[name]) for name in sample.schema.names}

    def _numbers(self, cells: pa.Array, name: str, rows_before: int) -> Any:
        if cells.type != pa.string():
            return np.asarray(cells.cast(pa.float64(), safe=False))
        try:
            return to_numbers(cells, self._mark)
        except ValueError:
            row = int(not_numbers(cells, self._mark).argmax())
            value = cells[row].as_py().strip()
            place = self._columns.place_of(name, value, rows_before + row + 1)
            raise DriftvoteError(
                f"{self._file.name}, {place}: {value!r} in the numeric column {name!r} is not a "
                f"number. Mend it, or read the column as categories with --nominal {name}."
            ) from None


def _text(cells: pa.Array) -> pa.Array:
    return cells.cast(pa.string())
