"""Works out how a CSV file was saved, from its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from driftvote.errors import DriftvoteError

SEPARATORS = ",;\t|"

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class CsvLayout:
    separator: str
    header_line: int  # counted from 1; any lines above it are a title
    names: tuple[str, ...]
    header: tuple[str, ...] = ()  # as written, if no row of values could be the same


def find_layout(lines: list[str], name: str, no_header: bool) -> CsvLayout:
    """The separator gives the most even rows; the header is the first row that fills them."""
    tables = {separator: _rows(lines, separator) for separator in SEPARATORS}
    if not tables[","]:
        raise DriftvoteError(f"{name} is empty.")
    separator = max(SEPARATORS, key=lambda candidate: _evenness(tables[candidate]))
    table = tables[separator]
    width = _usual_width(table)
    if width < 2:
        raise DriftvoteError(
            f"{name} has one column. Separate the features and the target with commas, "
            "semicolons, tabs or '|'."
        )
    table = {n: cells for n, cells in table.items() if len(cells) == width or cells[0][:1] != "#"}
    filled = max(sum(map(bool, cells)) for cells in table.values() if len(cells) == width)
    line, header = next(
        (line, cells)
        for line, cells in table.items()
        if sum(map(bool, cells)) > filled / 2 or (len(cells) == filled == 2 and cells[0] == "")
    )
    if len(header) != width:
        raise DriftvoteError(
            f"{name}, line {line}: the header has {len(header)} names, "
            f"but most rows have {width} cells. If that line is a title, start it with #."
        )
    below = [cells for number, cells in table.items() if len(cells) == width and number > line]
    if no_header:
        return CsvLayout(separator, line - 1, tuple(f"column{n + 1}" for n in range(width)))
    _check_header(header, below, f"{name}, line {line}")
    names = [
        cell or (f"column{index + 1}" if any(cells[index] for cells in below) else "")
        for index, cell in enumerate(header)
    ]
    has_words = not all(map(_NUMBER.fullmatch, filter(None, header)))
    return CsvLayout(separator, line, tuple(names), tuple(header) if has_words else ())


def _rows(lines: list[str], separator: str) -> dict[int, list[str]]:
    """The rows that are not blank, by the line on which they end."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [c.strip().lstrip("\ufeff") for c in cells]) for cells in reader)
    return {line: cells for line, cells in rows if any(cells)}


def _usual_width(table: dict[int, list[str]]) -> int:
    widths = Counter(map(len, table.values()))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _evenness(table: dict[int, list[str]]) -> tuple[int, int]:
    width = _usual_width(table)
    return (sum(len(cells) == width for cells in table.values()) if width > 1 else 0), width


def _check_header(header: list[str], below: list[list[str]], place: str) -> None:
    numbers = [cell for cell in header if _NUMBER.fullmatch(cell)]
    counts_up = all(cell.isdigit() for cell in numbers) and all(
        int(second) == int(first) + 1 for first, second in pairwise(numbers)
    )
    is_numbered = counts_up and len(numbers) > 1
    recurring = [
        cell
        for index, cell in enumerate(header)
        if _NUMBER.fullmatch(cell) or any(row[index] == cell for row in below if row != header)
    ]
    if len(recurring) * 2 >= len(header) and not is_numbered:
        raise DriftvoteError(f"{place} holds values, not column names. Say so with --no-header.")
    name, count = Counter(filter(None, header)).most_common(1)[0]
    if count > 1:
        raise DriftvoteError(f"{place}: two columns are named {name!r}. Rename one.")
