"""Reads CSV as people save it."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from driftvote.errors import DriftvoteError
from driftvote.records.cells import tidy
from driftvote.records.choices import SourceChoice
from driftvote.records.files.columns import Kind
from driftvote.records.files.csv_layout import find_layout
from driftvote.records.files.opening import LONGEST_ROW, DataFile
from driftvote.records.inference import decimal_mark

_LAYOUT_LINES = 100
_BLOCK_BYTES_A_COLUMN = 8192  # Arrow spends some microseconds on each column of each block
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
_TOTAL = re.compile(r"(?i)\s*(grand )?(totals?|sum):?\s*")


class CsvFile:
    def __init__(self, file: DataFile, choice: SourceChoice) -> None:
        self._file, self._decimal = file, choice.decimal
        self.declared: Mapping[str, Kind] = {}
        self._has_sound_quotes = False
        csv.field_size_limit(4 * LONGEST_ROW)
        with file.lines() as lines:
            try:
                self._layout = find_layout(
                    list(islice(lines, _LAYOUT_LINES)), file.name, choice.no_header
                )
            except csv.Error as error:
                raise DriftvoteError(f"{file.name} cannot be read as CSV: {error}") from None

    def blocks(self) -> Iterator[pa.RecordBatch]:
        """Without blank rows, repeated headers, unnamed empty columns, or a closing row of sums."""
        named = [name for name in self._layout.names if name]
        try:
            with self._file.bytes() as stream:
                held = None
                for block in filter(len, map(self._rows_of_values, self._reader(stream))):
                    if held is not None:
                        yield held
                    held = self._without_grouping(block.select(named))
                    self._file.note_progress()
                if held is not None and len(held := _without_total(held)):
                    yield held
        except pa.ArrowInvalid as error:
            width, name = len(self._layout.names), self._file.name
            self._check_quotes()
            if line := self._line_where(lambda row: len(row) != width):
                raise DriftvoteError(
                    f"{name}, line {line}: the row does not have the header's {width} cells."
                ) from None
            raise DriftvoteError(f"{name} cannot be read as CSV: {error}") from None

    def decimal_mark(self, numeric: list[pa.Array]) -> str:
        cells = tidy(pa.concat_arrays([pa.array([], pa.string()), *numeric])).drop_null()
        mark = self._decimal or decimal_mark(cells)
        # Where semicolons separate the cells, a point too may be grouping thousands.
        if not self._decimal and (mark == "," or self._layout.separator == ";"):
            marked = cells.filter(pc.match_substring(cells, mark)).to_pylist()
            if marked and all(map(_GROUPED.fullmatch, marked)):
                raise DriftvoteError(
                    f"{self._file.name}: the {mark!r} in {marked[0]!r} could mark decimals or "
                    "thousands. Say which mark is the decimal one with --decimal."
                )
        return mark

    def place_of(self, name: str, value: str, row: int) -> str:
        index = self._layout.names.index(name)
        return f"line {self._line_where(lambda cells: cells[index : index + 1] == [value])}"

    def _reader(self, stream: Any) -> Any:
        layout = self._layout
        names = [name or f" {index}" for index, name in enumerate(layout.names)]
        return pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=layout.header_line,
                block_size=min(
                    max(_BLOCK_BYTES_A_COLUMN * len(names), LONGEST_ROW), 4 * LONGEST_ROW
                ),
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

    def _rows_of_values(self, block: pa.RecordBatch) -> pa.RecordBatch:
        if not self._has_sound_quotes and any(map(_has_line_break, block.columns)):
            self._check_quotes()
        block = _without_rows_of(block, [""] * block.num_columns)
        return _without_rows_of(block, self._layout.header) if self._layout.header else block

    def _check_quotes(self) -> None:
        """Arrow would take all the rows after a stray quote for one cell."""
        with self._file.lines() as lines:
            reader = csv.reader(lines, delimiter=self._layout.separator, strict=True)
            while not self._has_sound_quotes:
                line = reader.line_num + 1
                try:
                    self._has_sound_quotes = next(reader, None) is None
                except csv.Error:
                    if reader.line_num > line > self._layout.header_line:
                        raise DriftvoteError(
                            f"{self._file.name}, line {line}: a cell opens with a quote that is "
                            "never closed. Close it, or remove it."
                        ) from None

    def _without_grouping(self, block: pa.RecordBatch) -> pa.RecordBatch:
        """With a known decimal mark, any other between groups of digits is for thousands."""
        if self._decimal is None:
            return block
        other = f"[ \u00a0\u202f'\u2019{'.,'.replace(self._decimal, '')}]"
        grouped = rf"^\s*[-+]?\d{{1,3}}({other}\d{{3}})+([{self._decimal}]\d+)?\s*$"
        columns = [
            pc.if_else(
                pc.match_substring_regex(cells, grouped),
                pc.replace_substring_regex(cells, other, ""),
                cells,
            )
            for cells in block.columns
        ]
        return pa.record_batch(columns, names=block.schema.names)

    def _skip_blank(self, row: Any) -> str:
        return "error" if row.text.replace(self._layout.separator, "").strip() else "skip"

    def _line_where(self, matches: Callable[[list[str]], bool]) -> int | None:
        """Only errors need line numbers, so only they pay for a second, slower reading."""
        with self._file.lines() as lines:
            reader = csv.reader(lines, delimiter=self._layout.separator)
            try:
                for cells in reader:
                    row = [cell.strip() for cell in cells]
                    if reader.line_num > self._layout.header_line and any(row) and matches(row):
                        return reader.line_num
            except csv.Error as error:
                raise DriftvoteError(
                    f"{self._file.name}, line {reader.line_num}: {error}"
                ) from None
        return None


def _without_total(last: pa.RecordBatch) -> pa.RecordBatch:
    first_cells = last.column(0)
    title = first_cells[-1].as_py() or ""
    is_total = _TOTAL.fullmatch(title) and pc.index(first_cells, title).as_py() == len(last) - 1
    return last[:-1] if is_total else last


def _has_line_break(cells: pa.Array) -> bool:
    """Searching the column's bytes as one is far quicker than cell by cell."""
    text = cells.buffers()[2].to_pybytes()
    return b"\n" in text or b"\r" in text


def _without_rows_of(block: pa.RecordBatch, row: Sequence[str]) -> pa.RecordBatch:
    """Padding aside, and the byte-order mark of a file that was joined on."""
    is_same = np.ones(len(block), bool)
    for column, cell in zip(block.columns, row, strict=True):
        bare = pc.utf8_trim(column, " \t\u00a0\ufeff").fill_null("")
        is_same &= np.asarray(pc.equal(bare, cell))
        if not is_same.any():
            return block
    return block.filter(~is_same)
