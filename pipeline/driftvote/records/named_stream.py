"""Reads one of driftgen's streams as batches."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import driftgen
from driftvote.errors import DriftvoteError
from driftvote.records.batch import Batch, Coded
from driftvote.records.choices import STREAM_ROWS, ColumnChoices, SourceChoice
from driftvote.records.schema import Schema


class NamedStream:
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
