"""A SOURCE is a file or the name of a stream, cut to a length and with noise if asked."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

import driftgen
from driftvote.errors import DriftvoteError, suggest
from driftvote.records.batch import MISSING, Batch, Value
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.files.arff_file import ArffFile
from driftvote.records.files.columns import ColumnReader
from driftvote.records.files.csv_file import CsvFile
from driftvote.records.files.json_lines_file import JsonLinesFile
from driftvote.records.files.opening import STDIN, DataFile
from driftvote.records.files.parquet_file import ParquetFile
from driftvote.records.look_alikes import LookAlikes
from driftvote.records.named_stream import NamedStream
from driftvote.records.noise import Noise
from driftvote.records.recording import is_recording
from driftvote.records.schema import Schema


class Reader(Protocol):
    schema: Schema
    left_out: dict[str, str]  # columns, with the reason

    @property
    def progress(self) -> float:
        """From 0 to 1."""

    def batches(self) -> Iterator[Batch]: ...


class RowCounts(NamedTuple):
    rows: int
    labelled: int


class Source:
    def __init__(self, choice: SourceChoice, columns: Schema | ColumnChoices) -> None:
        self.choice = choice
        self._reader = _open(choice, columns)
        self.schema, self.left_out = self._reader.schema, self._reader.left_out
        self._look_alikes, self._rows_read = LookAlikes(self.schema), 0

    @property
    def progress(self) -> float:
        limit = self.choice.rows
        return max(self._reader.progress, self._rows_read / limit if limit else 0.0)

    def check(self) -> RowCounts:
        """Read it all, so that a fault is found before any row is published."""
        rows = labelled = 0
        for batch in self.batches():
            rows += len(batch)
            labelled += int(np.count_nonzero(batch.labels.codes != MISSING))
        return RowCounts(rows, labelled)

    def classes(self) -> list[Value]:
        """All that the labels hold, from a reading of its own."""
        found: dict[Value, None] = {}
        for batch in self.batches():
            labels = batch.labels
            found |= {labels.values[code]: None for code in np.unique(labels.codes) if code >= 0}
        return list(found)

    def batches(self) -> Iterator[Batch]:
        """The rows from the start."""
        limit = self.choice.rows
        noise = Noise(self.choice, self.schema)
        self._rows_read = 0
        batches = self._reader.batches()
        if self.choice.is_file and not self.choice.as_written:
            batches = self._look_alikes.merged(batches)
        for batch in batches:
            if limit is not None:
                batch = batch[: limit - self._rows_read]
            self._rows_read += len(batch)
            yield noise.apply(batch) if self.choice.noise else batch
            if self._rows_read == limit:
                return


def _open(choice: SourceChoice, columns: Schema | ColumnChoices) -> Reader:
    path = Path(choice.source)
    if not choice.is_file:
        return NamedStream(choice, columns)
    if is_recording(path):
        raise DriftvoteError(f"{path} is a recording, which `evaluate` and `replay` read.")
    if choice.source == STDIN or path.exists():
        if choice.stream_changes():
            raise DriftvoteError("Label noise and imbalance apply to named streams, not to files.")
        return _open_file(DataFile(choice.source), choice, columns)
    if path.suffix or len(path.parts) > 1:
        raise DriftvoteError(f"There is no file {choice.source}.")
    raise DriftvoteError(
        f"{choice.source!r} is neither a file nor a stream. "
        + suggest(choice.source, driftgen.STREAMS)
    )


def _open_file(file: DataFile, choice: SourceChoice, columns: Schema | ColumnChoices) -> Reader:
    match file.format():
        case "json-lines":
            return JsonLinesFile(file, columns, choice.as_written)
        case "arff":
            return ColumnReader(file, ArffFile(file), columns)
        case "parquet":
            return ColumnReader(file, ParquetFile(file), columns)
        case "csv":
            return ColumnReader(file, CsvFile(file, choice), columns)
