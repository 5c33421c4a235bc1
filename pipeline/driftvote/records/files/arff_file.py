"""Reads Weka's ARFF, dense and sparse. Its declared types are kept."""

import re
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from driftvote.errors import DriftvoteError
from driftvote.records.files.columns import Kind
from driftvote.records.files.opening import DataFile

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,{{}}%]+|[{{}}%]")
_NEEDS_TOKENS = re.compile(r"""['"{%\s]""")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("numeric", "real", "integer"), "numeric"),
    "string": "nominal",
    "date": "a time",
}
_BLOCK_CELLS = 200_000


class ArffFile:
    def __init__(self, file: DataFile) -> None:
        self._file = file
        self.declared: dict[str, Kind] = {}
        self._values: dict[str, list[str]] = {}  # of the attributes that list theirs
        with file.lines() as lines:
            for self._data_line, line in _content(lines):
                if line.lower().startswith("@data"):
                    return
                if not line.lower().startswith("@relation"):
                    self._declare(line, self._data_line)
        raise DriftvoteError(f"{file.name} has no @data line.")

    def blocks(self) -> Iterator[pa.RecordBatch]:
        # What a sparse row leaves out is 0, or a nominal attribute's first value.
        zeros = [
            "0" if kind == "numeric" else self._values.get(name, ["?"])[0]
            for name, kind in self.declared.items()
        ]
        with self._file.lines() as lines:
            rest = (pair for pair in _content(lines) if pair[0] > self._data_line)
            while part := list(islice(rest, _BLOCK_CELLS // max(len(zeros), 1) + 1)):
                rows = [self._cells(line, number, zeros) for number, line in part]
                columns = [pa.array(cells, pa.string()) for cells in zip(*rows, strict=True)]
                block = pa.record_batch(columns, names=list(self.declared))
                self._check_values(block, [number for number, _ in part])
                self._file.note_progress()
                yield block

    def decimal_mark(self, numeric: list[pa.Array]) -> str:
        return "."

    def place_of(self, name: str, value: str, row: int) -> str:
        with self._file.lines() as lines:
            numbers = (number for number, _ in _content(lines) if number > self._data_line)
            return f"line {next(islice(numbers, row - 1, None))}"

    def _declare(self, line: str, number: int) -> None:
        if not (found := _ATTRIBUTE.fullmatch(line)):
            raise self._fault(number, "expected @attribute with a name and a type, or @data")
        name, (first, *rest) = _unquoted(found[1]), _TOKEN.findall(found[2]) or [""]
        if name in self.declared:
            raise self._fault(number, f"two attributes are named {name!r}")
        if first == "{" and "}" in rest[1:]:
            self.declared[name] = "nominal"
            self._values[name] = list(map(_unquoted, rest[: rest.index("}")]))
        elif first.lower() in _KINDS:
            self.declared[name] = _KINDS[first.lower()]
        else:
            raise self._fault(
                number, f"the type of {name!r} is not numeric, nominal, string or date"
            )

    def _cells(self, line: str, number: int, zeros: list[str]) -> list[str]:
        if not _NEEDS_TOKENS.search(line):
            cells = line.removesuffix(",").split(",")
        else:
            tokens = _TOKEN.findall(line)
            tokens = tokens[: tokens.index("%")] if "%" in tokens else tokens
            if "{" in tokens[1:]:
                raise self._fault(number, "rows with weights are not supported")
            cells = (
                self._sparse(tokens, number, zeros)
                if line[0] == "{"
                else list(map(_unquoted, tokens))
            )
        if len(cells) != len(zeros):
            raise self._fault(
                number, f"the row has {len(cells)} values for {len(zeros)} attributes"
            )
        return cells

    def _sparse(self, tokens: list[str], number: int, zeros: list[str]) -> list[str]:
        cells, indexes = list(zeros), tokens[1:-1:2]
        are_known = all(index.isdecimal() and int(index[:9]) < len(cells) for index in indexes)
        if len(tokens) % 2 or tokens[-1] != "}" or not are_known:
            raise self._fault(
                number, f"a sparse row holds pairs of an index below {len(cells)} and a value"
            )
        for index, value in zip(indexes, tokens[2::2], strict=True):
            cells[int(index)] = _unquoted(value)
        return cells

    def _check_values(self, block: pa.RecordBatch, numbers: list[int]) -> None:
        for name, values in self._values.items():
            row = pc.index(pc.is_in(block[name], pa.array([*values, "?"])), False).as_py()
            if row >= 0:
                value = block[name][row].as_py()
                raise self._fault(numbers[row], f"{value!r} is not among the values of {name!r}")

    def _fault(self, number: int, reason: str) -> DriftvoteError:
        return DriftvoteError(f"{self._file.name}, line {number}: {reason}.")


def _content(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines, without the blank ones and the comments."""
    return ((n, line) for n, line in enumerate(map(str.strip, lines), 1) if line and line[0] != "%")


def _unquoted(token: str) -> str:
    return re.sub(r"\\(['\"\\%])", r"\1", token[1:-1]) if token[0] in "'\"" else token
