"""Reads a CSV file, gzipped or not, in constant memory."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from driftvote.errors import DriftvoteError
from driftvote.records.batch import Batch
from driftvote.records.cells import not_numbers, tidy, to_coded, to_numbers
from driftvote.records.choices import ColumnChoices
from driftvote.records.csv_layout import find_layout
from driftvote.records.inference import (
    decimal_mark,
    find_column,
    infer_schema,
)
from driftvote.records.schema import SAMPLE_ROWS, Schema

LONGEST_ROW = 2**20  # bytes; also how much is read at a time
_LAYOUT_LINES = 100
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
_TOTAL = re.compile(r"(?i)\s*(grand )?(totals?|sum):?\s*")


class CsvFile:
    def __init__(self, path: Path, columns: Schema | ColumnChoices) -> None:
        self.path = path
        self.progress = 0.0
        with self._reading() as (_, stream):
            self._layout = find_layout(list(islice(_text(stream), _LAYOUT_LINES)), str(path))
        sample = self._sample()
        if isinstance(columns, ColumnChoices):
            columns = infer_schema(sample, columns, str(path))
        self.schema = columns
        self._column = {
            field: find_column(field, list(sample), str(path), "The config's schema needs it.")
            for field in self.schema.fields
        }
        self._decimal_mark = self._find_decimal_mark(sample)

    def batches(self) -> Iterator[Batch]:
        schema = self.schema
        for block in self._blocks():
            cells = {field: block[name] for field, name in self._column.items()}
            numbers = np.empty((len(schema.numeric), len(block)))
            for index, field in enumerate(schema.numeric):
                numbers[index] = self._numbers(cells[field], self._column[field])
            yield Batch(
                numbers=numbers.T,
                categories=[to_coded(cells[field]) for field in schema.nominal],
                labels=to_coded(cells[schema.target]),
                ids=None if schema.id is None else np.asarray(tidy(cells[schema.id]), object),
            )

    def _sample(self) -> dict[str, pa.Array]:
        blocks = []
        for block in self._blocks():
            blocks.append(block)
            if sum(map(len, blocks)) >= SAMPLE_ROWS:
                break
        if not blocks:
            raise DriftvoteError(f"{self.path} has a header but no rows.")
        sample = pa.concat_batches(blocks)[:SAMPLE_ROWS]
        return {name: sample[name] for name in self._layout.names if name}

    def _find_decimal_mark(self, sample: dict[str, pa.Array]) -> str:
        columns = [sample[self._column[field]] for field in self.schema.numeric]
        cells = tidy(pa.concat_arrays([pa.array([], pa.string()), *columns])).drop_null()
        mark = decimal_mark(cells)
        # Where semicolons separate the cells, a point too may be grouping thousands.
        if mark == "," or self._layout.separator == ";":
            marked = cells.filter(pc.match_substring(cells, mark)).to_pylist()
            if marked and all(map(_GROUPED.fullmatch, marked)):
                raise DriftvoteError(
                    f"{self.path}: the {mark!r} in {marked[0]!r} could mark decimals or thousands. "
                    "Save the file with commas between the cells, decimal points and no "
                    "thousands separators."
                )
        return mark

    def _numbers(self, cells: pa.Array, name: str) -> Any:
        try:
            return to_numbers(cells, self._decimal_mark)
        except ValueError:
            value = cells.filter(not_numbers(cells, self._decimal_mark))[0].as_py().strip()
            index = self._layout.names.index(name)
            line = self._line_where(lambda row: row[index : index + 1] == [value])
            raise DriftvoteError(
                f"{self.path}, line {line}: {value!r} in the numeric column {name!r} is not a "
                f"number. Mend it, or read the column as categories with --nominal {name}."
            ) from None

    def _blocks(self) -> Iterator[pa.RecordBatch]:
        """Columns of text, without the blank rows."""
        layout = self._layout
        names = [name or f" {index}" for index, name in enumerate(layout.names)]
        with self._reading() as (file, stream):
            reader = pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    column_names=names,
                    skip_rows=layout.header_line,
                    block_size=LONGEST_ROW,
                    use_threads=False,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=layout.separator,
                    newlines_in_values=True,
                    invalid_row_handler=self._skip_blank,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
            held = None
            for block in filter(len, map(_without_blank_rows, reader)):
                if held is not None:
                    yield held
                held, self.progress = block, file.tell() / file.size()
            if held is not None and len(held := _without_total(held)):
                yield held

    def _skip_blank(self, row: Any) -> str:
        return "error" if row.text.replace(self._layout.separator, "").strip() else "skip"

    def _line_where(self, matches: Callable[[list[str]], bool]) -> int | None:
        """Only errors need line numbers, so only they pay for a second, slower reading."""
        with self._reading() as (_, stream):
            reader = csv.reader(_text(stream), delimiter=self._layout.separator)
            for cells in reader:
                row = [cell.strip() for cell in cells]
                if reader.line_num > self._layout.header_line and any(row) and matches(row):
                    return reader.line_num
        return None

    @contextmanager
    def _reading(self) -> Iterator[tuple[Any, Any]]:
        try:
            with pa.OSFile(str(self.path)) as file:
                gzipped = self.path.suffix.lower() == ".gz"
                yield file, pa.input_stream(file, "gzip" if gzipped else None)
        except UnicodeDecodeError:
            raise DriftvoteError(f"{self.path} is not UTF-8 text. Save it as CSV UTF-8.") from None
        except pa.ArrowInvalid as error:
            width = len(self._layout.names)
            if line := self._line_where(lambda row: len(row) != width):
                raise DriftvoteError(
                    f"{self.path}, line {line}: the row does not have the header's {width} cells."
                ) from None
            raise DriftvoteError(f"{self.path} cannot be read as CSV: {error}") from None
        except (OSError, csv.Error) as error:
            raise DriftvoteError(f"{self.path} cannot be read as CSV: {error}") from None


def _text(stream: Any) -> io.TextIOWrapper:
    return io.TextIOWrapper(stream, "utf-8-sig", newline="")


def _without_total(last: pa.RecordBatch) -> pa.RecordBatch:
    """A spreadsheet's closing row of sums is no record."""
    first_cells = last.column(0)
    title = first_cells[-1].as_py() or ""
    is_total = _TOTAL.fullmatch(title) and pc.index(first_cells, title).as_py() == len(last) - 1
    return last[:-1] if is_total else last


def _without_blank_rows(block: pa.RecordBatch) -> pa.RecordBatch:
    blank = np.ones(len(block), bool)
    for column in block.columns:
        blank &= np.asarray(pc.utf8_is_space(column).fill_null(True))
        if not blank.any():
            return block
    return block.filter(~blank)
