"""The CSV of predictions that `evaluate` and `demo` write."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from driftvote.records.csv_output import csv_output

ANSWER_COLUMNS = ("prediction", "confidence", "label", "id")


class WritePredictions(Protocol):
    def __call__(self, model: str, first_row: int, *columns: list[Any]) -> None:
        """Append some rows, given as the answer columns."""


@contextmanager
def predictions_file(path: Path, more: Sequence[str] = ()) -> Iterator[WritePredictions]:
    """One line for each model and row. Rows count from 1."""
    with csv_output(path, ("model", "row", *ANSWER_COLUMNS, *more)) as append:

        def write(model: str, first_row: int, *columns: list[Any]) -> None:
            count = len(columns[0])
            append([[model] * count, list(range(first_row, first_row + count)), *columns])

        yield write
