"""Writes CSV files whose text stays text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from driftvote.files import whole_text_file

_FORMULA = re.compile(r"(?![-+]?\d*\.?\d+(?:[eE][-+]?\d+)?$)[=+\-@\t\r]")


@contextmanager
def csv_output(path: Path, header: Sequence[str]) -> Iterator[Callable[[list[list[Any]]], None]]:
    """Gives a function that appends rows, passed by column. A name ending in .gz is gzipped."""
    with whole_text_file(path) as file, io.TextIOWrapper(file, "utf-8", newline="") as text:
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(_inert(list(header)))
        yield lambda columns: writer.writerows(zip(*map(_inert, columns), strict=True))


def _inert(cells: list[Any]) -> list[Any]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if str not in set(map(type, cells)):
        return cells
    risky = {cell: f"'{cell}" for cell in set(cells) if type(cell) is str and _FORMULA.match(cell)}
    return [risky.get(cell, cell) for cell in cells] if risky else cells
