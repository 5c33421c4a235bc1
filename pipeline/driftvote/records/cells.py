"""Turns columns of text into numbers and categories."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftvote.records.batch import MISSING, MISSING_MARKS, Coded

_NUMBER = r"(?i)^[-+]?((\d+MARK?\d*|MARK\d+)(e[-+]?\d+)?|inf|infinity|nan)$"


def tidy(cells: pa.Array) -> pa.Array:
    """Without padding, and with nulls for the marks of a missing value."""
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.is_in(cells, pa.array(MISSING_MARKS)), None, cells)


def not_numbers(cells: pa.Array, decimal_mark: str) -> NDArray[np.bool_]:
    """Which cells hold something other than a number."""
    with suppress(ValueError):  # most columns need no pattern, which is slow to compile
        return np.zeros(len(to_numbers(cells, decimal_mark)), bool)
    pattern = _NUMBER.replace("MARK", f"[{decimal_mark}]")
    return ~np.asarray(pc.match_substring_regex(tidy(cells), pattern).fill_null(True))


def to_numbers(cells: pa.Array | pa.ChunkedArray, decimal_mark: str) -> NDArray[np.float64]:
    """NaN where missing. Raises ValueError if a cell is not a number."""
    if decimal_mark == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            raise ValueError("a decimal point among decimal commas")
        cells = pc.replace_substring(cells, ",", ".")
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:  # tidying costs more than the cast, and few files need it
        numbers = tidy(cells).cast(pa.float64())
    return np.asarray(numbers)


def to_coded(cells: pa.Array, as_written: bool = False) -> Coded:
    encoded = cells.dictionary_encode()
    values = encoded.dictionary if as_written else tidy(encoded.dictionary)
    distinct = Coded.of(values.to_pylist())
    codes = np.asarray(encoded.indices.fill_null(MISSING))
    return Coded(np.append(distinct.codes, MISSING)[codes], distinct.values)
