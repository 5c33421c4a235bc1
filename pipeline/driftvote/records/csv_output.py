"""Writes CSV files that appear whole or not at all."""

import csv
import gzip
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from driftvote.errors import DriftvoteError

_FORMULA = re.compile(r"(?![-+]?\d*\.?\d+(?:[eE][-+]?\d+)?$)[=+\-@\t\r]")


@contextmanager
def csv_output(path: Path, header: Sequence[str]) -> Iterator[Callable[[list[list[Any]]], None]]:
    """Gives a function that appends rows, passed by column. A name ending in .gz is gzipped."""
    # A pipe or a device cannot be replaced by renaming.
    in_place = path.is_symlink() or (path.exists() and not path.is_file())
    partial = path if in_place else path.with_name(f"{path.name}.partial")
    try:
        file = (
            gzip.open(partial, "wt", compresslevel=1, encoding="utf-8", newline="")  # noqa: SIM115
            if path.suffix.lower() == ".gz"
            else partial.open("w", encoding="utf-8", newline="")
        )
    except OSError as error:
        raise DriftvoteError(f"{path} cannot be written: {error.strerror}.") from None
    try:
        with file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(_inert(list(header)))
            yield lambda columns: writer.writerows(zip(*map(_inert, columns), strict=True))
        partial.replace(path)
    finally:
        if not in_place:
            partial.unlink(missing_ok=True)


def _inert(cells: list[Any]) -> list[Any]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if str not in set(map(type, cells)):
        return cells
    risky = {cell: f"'{cell}" for cell in set(cells) if type(cell) is str and _FORMULA.match(cell)}
    return [risky.get(cell, cell) for cell in cells] if risky else cells
