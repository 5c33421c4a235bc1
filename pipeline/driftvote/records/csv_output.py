"""Writes CSV files whose text stays text in a spreadsheet."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from driftvote.files import whole_text_file
from driftvote.records.batch import MISSING, Coded, Column

_FORMULA = r"^[=+\-@\t\r]"
_NUMBER = r"^[-+]?\d*\.?\d+([eE][-+]?\d+)?$"


@contextmanager
def csv_output(path: Path, header: Sequence[str]) -> Iterator[Callable[[Sequence[Column]], None]]:
    """Gives a function that appends rows, passed by column. A name ending in .gz is gzipped."""
    with whole_text_file(path) as file:

        def append(columns: Sequence[Column]) -> None:
            arrays = list(map(_to_array, columns))
            # Arrow quotes all text or none.
            quoting = "needed" if any(map(_needs_quotes, arrays)) else "none"
            options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting)
            pyarrow.csv.write_csv(pa.table(arrays, names=header), file, options)

        append([[name] for name in header])
        yield append


def _to_array(column: Column) -> pa.Array:
    if isinstance(column, np.ndarray) and column.dtype.kind in "if":
        return pa.array(column, mask=np.isnan(column))
    if isinstance(column, Coded):
        codes = pa.array(column.codes, mask=column.codes == MISSING)
        return pa.DictionaryArray.from_arrays(codes, _inert(column.values))
    return _inert(column)


def _inert(cells: Any) -> pa.Array:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    texts = pa.array([None if cell is None else str(cell) for cell in cells], pa.string())
    is_risky = pc.and_not(*(pc.match_substring_regex(texts, each) for each in (_FORMULA, _NUMBER)))
    return pc.if_else(is_risky, pc.binary_join_element_wise("'", texts, ""), texts)


def _needs_quotes(cells: pa.Array) -> bool:
    texts = cells.dictionary if pa.types.is_dictionary(cells.type) else cells
    if texts.type != pa.string():
        return False
    return bool(pc.any(pc.match_substring_regex(texts, '[",\r\n]')).as_py())
