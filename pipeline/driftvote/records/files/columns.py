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

Kind = Literal["numeric", "nominal", "an id", "a time", "a list"]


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
            field: find_column(field, sample, file.name, "The config's schema needs it.")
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
            numbers = self._numbers([cells[field] for field in schema.numeric], len(block), rows)
            rows += len(block)
            yield Batch(
                numbers=numbers,
                categories=[to_coded(_text(cells[field])) for field in schema.nominal],
                labels=to_coded(_text(cells[schema.target])),
                ids=np.asarray(tidy(_text(cells[schema.id])), object) if schema.id else None,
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

    def _numbers(self, columns: list[pa.Array], rows: int, rows_before: int) -> Any:
        """The text is converted in one call, since a wide file's blocks have few rows."""
        numbers, texts = np.empty((rows, len(columns))), {}
        for index, cells in enumerate(columns):
            if pa.types.is_string(cells.type):
                texts[index] = cells
            else:
                numbers[:, index] = cells.cast(pa.float64(), safe=False)
        joined = pa.chunked_array(texts.values(), pa.string())
        try:
            numbers[:, list(texts)] = to_numbers(joined, self._mark).reshape(-1, rows).T
        except ValueError:
            by_row = not_numbers(joined, self._mark).reshape(-1, rows).T
            row, place = np.argwhere(by_row)[0].tolist()
            index = list(texts)[place]
            raise self._no_number(index, columns[index][row].as_py(), rows_before + row) from None
        return numbers

    def _no_number(self, feature: int, cell: str, rows_before: int) -> DriftvoteError:
        name, value = self._column[self.schema.numeric[feature]], cell.strip()
        place = self._columns.place_of(name, value, rows_before + 1)
        return DriftvoteError(
            f"{self._file.name}, {place}: {value!r} in the numeric column {name!r} is not a "
            f"number. Mend it, or read the column as categories with --nominal {name}."
        )


def _text(cells: pa.Array) -> pa.Array:
    return cells.cast(pa.string())
