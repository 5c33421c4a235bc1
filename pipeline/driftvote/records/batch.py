"""Records by column, as every reader hands them to a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

MISSING = -1
MISSING_MARKS = ("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL")

Value = str | int | float | bool
"""A category or a class, as the user wrote it."""


def spelling(value: Value) -> str:
    """What identifies a value: 1, 1.0, true and "1" are the same category."""
    if type(value) is str:
        return value
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return str(value)


def spellings(typed: Value) -> list[str]:
    """What a class that the user typed may be known by: "true" is text, or JSON's true."""
    return [spelling(typed), *{"true": ["1"], "false": ["0"]}.get(str(typed), [])]


class Message(msgspec.Struct, gc=False):
    """As Kafka holds it."""

    partition: int
    offset: int
    timestamp: int  # milliseconds since 1970
    key: bytes | None
    value: bytes | None
    headers: list[tuple[str, bytes | None]] | None = None


@dataclass(frozen=True)
class Coded:
    """A column as indexes into a list of values, which may hold some that no row uses."""

    codes: NDArray[np.int64]
    values: Sequence[Value]

    @classmethod
    def of(cls, cells: Sequence[Value | None]) -> Self:
        """None and the empty string are missing."""
        values = [cell for cell in dict.fromkeys(cells) if cell is not None and cell != ""]
        code_of = {None: MISSING, "": MISSING} | {value: code for code, value in enumerate(values)}
        return cls(np.fromiter(map(code_of.__getitem__, cells), np.int64, len(cells)), values)

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        code_of: dict[Value, int] = {}
        codes = [
            part.recode([code_of.setdefault(value, len(code_of)) for value in part.values])
            for part in parts
        ]
        return cls(np.concatenate(codes), list(code_of))

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.codes[rows], self.values)

    def __len__(self) -> int:
        return len(self.codes)

    def cells(self) -> list[Value | None]:
        cells: list[Value | None] = np.array([*self.values, None], object)[self.codes].tolist()
        return cells

    def recode(self, new_codes: Sequence[int]) -> NDArray[np.int64]:
        """The column with each value replaced by the code at its index. Missing stays missing."""
        return np.array([*new_codes, MISSING])[self.codes]


Column = Coded | NDArray[Any] | list[Any]


def cells_of(column: Column) -> list[Any]:
    """As Python values."""
    if isinstance(column, Coded):
        return column.cells()
    return column if isinstance(column, list) else list(column.tolist())


class Late(NamedTuple):
    """Which rows only bring the label of a record that was predicted before."""

    # By row: the row that predicted its record; past the last row, one of the memos; or MISSING.
    predicted_in: NDArray[np.int64]
    memos: NDArray[np.float64]  # that predictions in earlier batches left


@dataclass(frozen=True)
class Batch:
    numbers: NDArray[np.float64]  # by row and numeric feature; NaN where missing
    categories: Sequence[Coded]  # by nominal feature
    labels: Coded
    ids: NDArray[np.object_] | None = None
    weights: NDArray[np.float64] | None = None  # in learning; 1 if not given
    late: Late | None = None  # set last, since picking rows drops it

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        """Their features and labels."""
        columns = zip(*(part.categories for part in parts), strict=True)
        return cls(
            np.concatenate([part.numbers for part in parts]),
            [Coded.joined(*column) for column in columns],
            Coded.joined(*(part.labels for part in parts)),
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Any) -> Self:
        """The rows picked by a slice or a mask."""
        return type(self)(
            self.numbers[rows],
            [column[rows] for column in self.categories],
            self.labels[rows],
            None if self.ids is None else self.ids[rows],
            None if self.weights is None else self.weights[rows],
        )

    def present_features(self) -> NDArray[np.int64]:
        """How many each row has."""
        counts: NDArray[np.int64] = (~np.isnan(self.numbers)).sum(axis=1)
        for column in self.categories:
            counts += column.codes != MISSING
        return counts

    def columns(self) -> list[Column]:
        """In the order of `Schema.fields`."""
        ids = [] if self.ids is None else [self.ids]
        return [*ids, *self.numbers.T, *self.categories, self.labels]

    def cells(self) -> list[list[Any]]:
        """The same as Python values."""
        return list(map(cells_of, self.columns()))
