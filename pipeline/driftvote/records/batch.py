"""Records by column, as every reader hands them to a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

MISSING = -1

Value = str | int | float | bool
"""A category or a class, as the user wrote it."""


def spelling(value: Value) -> str:
    """What identifies a value: 1, 1.0, true and "1" are the same category."""
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return str(value)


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

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.codes[rows], self.values)

    def cells(self) -> list[Value | None]:
        cells: list[Value | None] = np.array([*self.values, None], object)[self.codes].tolist()
        return cells

    def recode(self, new_codes: Sequence[int]) -> NDArray[np.int64]:
        """The column with each value replaced by the code at its index. Missing stays missing."""
        return np.array([*new_codes, MISSING])[self.codes]


@dataclass(frozen=True)
class Batch:
    numbers: NDArray[np.float64]  # by row and numeric feature; NaN where missing
    categories: Sequence[Coded]  # by nominal feature
    labels: Coded
    ids: NDArray[np.object_] | None = None
    weights: NDArray[np.float64] | None = None  # in learning; 1 if not given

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

    def columns(self) -> list[list[Any]]:
        """Python values, in the order of `Schema.fields`."""
        ids = [] if self.ids is None else [self.ids.tolist()]
        coded = [column.cells() for column in (*self.categories, self.labels)]
        return [*ids, *self.numbers.T.tolist(), *coded]
