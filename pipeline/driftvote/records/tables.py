"""Records from Python: NumPy arrays, pandas and Polars frames, Arrow tables, and dicts."""

import math
import re
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from driftvote.errors import DriftvoteError
from driftvote.records.batch import MISSING, Batch, Coded, Value
from driftvote.records.cells import to_coded as text_to_coded
from driftvote.records.schema import SAMPLE_ROWS, Schema

_DECLARE = "Before the first record, say which features are which with `declare`."

_SURROGATE = re.compile("[\ud800-\udfff]")  # left by bytes that were no text; it cannot be saved

_Cells = NDArray[Any] | Coded


class Table:
    """Columns by name. Those of an array are named "0", "1" and so on."""

    def __init__(self, features: Any) -> None:
        self._matrix: NDArray[Any] | None = None
        self._categorical: set[str] = set()
        self._columns: dict[str, _Cells]
        if hasattr(features, "shape") and hasattr(features, "columns"):
            is_arrow = isinstance(features, pa.Table | pa.RecordBatch)
            names = features.column_names if is_arrow else features.columns
            if len(set(map(str, names))) < len(names):
                raise DriftvoteError("X has two columns of one name. Rename one.")
            series = {str(name): features[name] for name in names}
            self._columns = {name: _of_series(cells) for name, cells in series.items()}
            self._categorical = {name for name, cells in series.items() if _is_categorical(cells)}
        else:
            self._matrix = _to_matrix(features)
            self._columns = {str(index): cells for index, cells in enumerate(self._matrix.T)}
        self.rows = len(features)

    @classmethod
    def of_one(cls, record: Mapping[Any, Any], absent: Collection[str] = ()) -> Self:
        """One row. The absent features are missing unless the record has them."""
        if not hasattr(record, "items"):
            raise DriftvoteError(f"One record is a dict, not a {type(record).__name__}.")
        table = cls(np.zeros((1, 0)))
        cells = dict.fromkeys(absent) | {str(name): cell for name, cell in record.items()}
        table._matrix = None
        table._columns = {name: np.fromiter([cell], object) for name, cell in cells.items()}
        return table

    def infer_schema(self, nominal: Collection[str]) -> Schema:
        """Text and categorical columns are nominal too."""
        for name in set(nominal) - self._columns.keys():
            raise DriftvoteError(f"X has no column {name!r}, which was declared nominal.")
        chosen = {*nominal, *self._categorical, *filter(self._is_text, self._columns)}
        return schema_of(
            [name for name in self._columns if name not in chosen],
            [name for name in self._columns if name in chosen],
        )

    def to_batch(self, schema: Schema, labels: Any, allow_extra: bool) -> Batch:
        columns = self._columns_for(schema, allow_extra)
        matrix = self._matrix
        if matrix is not None and matrix.dtype.kind in "biuf" and _is_in_order(schema, columns):
            numbers = matrix.astype(np.float64, copy=False)
        else:
            numbers = np.empty((self.rows, len(schema.numeric)))
            for index, name in enumerate(schema.numeric):
                numbers[:, index] = _to_numbers(columns[name], name)
        categories = [to_coded(columns[name], f"The column {name!r}") for name in schema.nominal]
        if labels is None:
            return Batch(numbers, categories, Coded(np.full(self.rows, MISSING), []))
        is_whole_text = _is_arrow_text(labels) and len(labels) == self.rows
        cells = _of_series(labels) if is_whole_text else to_column(labels, "y", self.rows)
        return Batch(numbers, categories, to_coded(cells, "y"))

    def _columns_for(self, schema: Schema, allow_extra: bool) -> Mapping[str, _Cells]:
        columns, features = self._columns, schema.features
        if self._matrix is not None:
            if len(columns) != len(features):
                raise DriftvoteError(
                    f"X has {len(columns)} columns, but the model has {len(features)} features."
                )
            if columns.keys() != set(features) and not (schema.numeric and schema.nominal):
                return dict(zip(features, columns.values(), strict=True))
        for name in features:
            if name not in columns:
                raise DriftvoteError(f"X has no column {name!r}, which is one of the features.")
        if len(columns) > len(features) and not allow_extra:
            extra = next(name for name in columns if name not in features)
            raise DriftvoteError(f"The model started without the feature {extra!r}. {_DECLARE}")
        return columns

    def _is_text(self, name: str) -> bool:
        sample = self._columns[name][:SAMPLE_ROWS]
        if isinstance(sample, Coded):
            return bool((sample.codes != MISSING).any())
        if sample.dtype.kind == "U":  # an array of text has lost its columns' types
            return not all(map(_is_number, sample))
        return sample.dtype == object and any(isinstance(cell, str) and cell for cell in sample)


def schema_of(numeric: Collection[str], nominal: Collection[str]) -> Schema:
    target = "target"
    while target in numeric or target in nominal:
        target += "_"
    return Schema(target=target, numeric=tuple(numeric), nominal=tuple(nominal))


def to_column(cells: Any, name: str, rows: int) -> NDArray[Any]:
    column = np.asarray(_unmasked(cells), object if isinstance(cells, list | tuple) else None)
    if column.shape not in ((rows,), (rows, 1)):
        raise DriftvoteError(f"X has {rows:,} rows, but {name} has the shape {column.shape}.")
    return column.reshape(rows)


def to_coded(cells: _Cells, place: str) -> Coded:
    if isinstance(cells, Coded):
        return cells
    if cells.dtype.kind in "biuf":
        found, codes = np.unique(cells, return_inverse=True)
        distinct = found.tolist()
    else:
        listed = list(cells) if cells.dtype.kind in "mM" else cells.tolist()
        try:
            code_of = {cell: code for code, cell in enumerate(dict.fromkeys(listed))}
        except TypeError as error:
            raise DriftvoteError(f"{place} holds something that is no value: {error}.") from None
        distinct, codes = list(code_of), np.fromiter(map(code_of.__getitem__, listed), np.int64)
    values = Coded.of([to_value(cell, place) for cell in distinct])
    return Coded(values.codes[codes], values.values)


def to_value(cell: Any, place: str) -> Value | None:
    """A plain Python value, or None for any library's mark of a missing one."""
    if isinstance(cell, np.number | np.bool_ | np.str_):
        cell = cell.item()
    if _is_missing(cell) or (isinstance(cell, float) and math.isinf(cell)):
        return None
    if isinstance(cell, Value) and not (isinstance(cell, str) and _SURROGATE.search(cell)):
        return cell
    raise DriftvoteError(f"{place} holds {cell!r}, which is neither a number nor text.")


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell
    return (
        cell is None or type(cell).__name__ == "NAType" or (isinstance(cell, Real) and cell != cell)
    )


def _is_arrow_text(series: Any) -> bool:
    is_text = str(getattr(series, "dtype", "")).lower().startswith("str")
    return is_text and hasattr(series, "__arrow_c_stream__")


def _of_series(series: Any) -> _Cells:
    """Arrow numbers a column of text without making an object of each cell."""
    if not _is_arrow_text(series):
        return np.asarray(series)
    texts = pa.chunked_array(series).cast(pa.large_string()).combine_chunks()
    return text_to_coded(texts, as_written=True)


def _is_categorical(series: Any) -> bool:
    kind = series.dtype if hasattr(series, "dtype") else series.type
    return str(kind).lower().startswith(("categor", "enum", "dictionary"))


def _is_in_order(schema: Schema, columns: Mapping[str, Any]) -> bool:
    return tuple(columns) == schema.numeric


def _unmasked(cells: Any) -> Any:
    """As a plain array, a masked one would show the values under its mask."""
    if not isinstance(cells, np.ma.MaskedArray):
        return cells
    plain = cells.data if cells.dtype.kind == "f" else cells.data.astype(object)
    return np.where(np.ma.getmaskarray(cells), math.nan, plain)


def _to_matrix(features: Any) -> NDArray[Any]:
    try:
        matrix = np.asarray(_unmasked(features))
        if matrix.dtype.kind == "U" and not isinstance(features, np.ndarray):
            matrix = np.asarray(features, object)
    except ValueError:
        raise DriftvoteError("The rows of X differ in length.") from None
    if matrix.ndim != 2:
        raise DriftvoteError(
            "X must be a data frame or a dense array with one row a record, "
            f"not a {type(features).__name__} of the shape {matrix.shape}."
        )
    return matrix


def _is_number(cell: Any) -> bool:
    try:
        return _is_missing(cell) or isinstance(float(cell), float)
    except (TypeError, ValueError, OverflowError):
        return False


def _to_numbers(cells: _Cells, name: str) -> Any:
    if isinstance(cells, Coded):
        cells = np.array(cells.cells(), object)
    if cells.dtype.kind in "biuf":
        return cells
    if cells.dtype.kind not in "OU":
        raise DriftvoteError(
            f"The column {name!r} holds {cells.dtype}. Turn it into numbers, or leave it out."
        )
    try:
        return [math.nan if _is_missing(cell) else float(cell) for cell in cells.tolist()]
    except (TypeError, ValueError, OverflowError):
        row = [_is_number(cell) for cell in cells].index(False)
        raise DriftvoteError(
            f"Row {row} of X has {cells[row]!r} for the numeric feature {name!r}. {_DECLARE}"
        ) from None
