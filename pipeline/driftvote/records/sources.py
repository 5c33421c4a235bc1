"""A SOURCE is a file or the name of a stream, cut to a length and with noise if asked."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

import driftgen
from driftvote.errors import DriftvoteError, suggest
from driftvote.records.batch import MISSING, Batch, Coded, Value
from driftvote.records.choices import STREAM_ROWS, ColumnChoices, SourceChoice
from driftvote.records.files.arff_file import ArffFile
from driftvote.records.files.columns import ColumnReader
from driftvote.records.files.csv_file import CsvFile
from driftvote.records.files.json_lines_file import JsonLinesFile
from driftvote.records.files.opening import STDIN, DataFile
from driftvote.records.files.parquet_file import ParquetFile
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
        self._rows_read = 0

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
        noise = _Noise(self.choice, self.schema)
        self._rows_read = 0
        for batch in self._reader.batches():
            if limit is not None:
                batch = batch[: limit - self._rows_read]
            self._rows_read += len(batch)
            yield noise.apply(batch) if self.choice.noise else batch
            if self._rows_read == limit:
                return


def _open(choice: SourceChoice, columns: Schema | ColumnChoices) -> Reader:
    path = Path(choice.source)
    if not choice.is_file:
        return _NamedStream(choice, columns)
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
            return JsonLinesFile(file, columns)
        case "arff":
            return ColumnReader(file, ArffFile(file), columns)
        case "parquet":
            return ColumnReader(file, ParquetFile(file), columns)
        case "csv":
            return ColumnReader(file, CsvFile(file, choice), columns)


class _NamedStream:
    def __init__(self, choice: SourceChoice, columns: Schema | ColumnChoices) -> None:
        stream = driftgen.named_stream(choice.source, choice.rows or STREAM_ROWS, choice.seed)
        self._stream = replace(stream, **choice.stream_changes())
        layout = self._stream.layout
        self.progress = 0.0
        self.left_out: dict[str, str] = {}
        self.schema = Schema(
            target="class",
            numeric=tuple(name for name in layout.features if name not in layout.categories),
            nominal=tuple(name for name in layout.features if name in layout.categories),
        )
        if columns not in (self.schema, ColumnChoices(), ColumnChoices(target="class")):
            raise DriftvoteError(
                f"The stream {choice.source} has fixed columns: {self.schema.describe()}. "
                "To read it otherwise, write it to a file with `driftvote generate`."
            )

    def batches(self) -> Iterator[Batch]:
        layout, done = self._stream.layout, 0
        numeric = [layout.features.index(name) for name in self.schema.numeric]
        nominal = {layout.features.index(name): name for name in self.schema.nominal}
        for features, labels in self._stream.batches():
            done += len(labels)
            self.progress = done / self._stream.rows
            categories = [
                Coded(features[:, index].astype(np.int64), layout.categories[name])
                for index, name in nominal.items()
            ]
            yield Batch(features[:, numeric], categories, Coded(labels, range(layout.classes)))


class _Noise:
    """Numbers each feature's categories by first appearance, so that they too have a range."""

    def __init__(self, choice: SourceChoice, schema: Schema) -> None:
        nominal = [name in schema.nominal for name in schema.features]
        self._noise = driftgen.FeatureNoise(choice.noise, nominal, choice.seed)
        self._codes: list[dict[Value, int]] = [{} for _ in schema.nominal]

    def apply(self, batch: Batch) -> Batch:
        columns = []
        for column, code_of in zip(batch.categories, self._codes, strict=True):
            for code in dict.fromkeys(column.codes[column.codes != MISSING].tolist()):
                code_of.setdefault(column.values[code], len(code_of))
            codes = column.recode([code_of.get(value, MISSING) for value in column.values])
            columns.append(np.where(codes == MISSING, np.nan, codes))
        noisy = self._noise.apply(np.column_stack([batch.numbers, *columns]))
        numbers, categories = np.hsplit(noisy, [batch.numbers.shape[1]])
        coded = np.nan_to_num(categories.T, nan=MISSING).astype(np.int64)
        values = map(list, self._codes)
        return replace(batch, numbers=numbers, categories=list(map(Coded, coded, values)))
