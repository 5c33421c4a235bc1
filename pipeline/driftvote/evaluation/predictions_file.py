"""A model's answers by column, and the CSV of them that `evaluate` and `demo` write."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from driftvote.models.engine import Predictions
from driftvote.records.batch import MISSING, Batch, Coded, Column, cells_of
from driftvote.records.csv_output import csv_output

Columns = Mapping[str, Column]
WritePredictions = Callable[[str, int, Columns], None]
"""Takes a model's name, the number of the first row, and the answers."""

_USUAL = "prediction", "confidence", "label", "id"


def further_columns(models: Iterable[Any], probabilities: bool) -> list[str]:
    """Those that these models' settings add."""
    wanted = {"probabilities": probabilities}
    for model in models:
        wanted["abstained"] = wanted.get("abstained") or bool(getattr(model, "max_error", None))
        wanted["score"] = wanted.get("score") or getattr(model, "positive", None) is not None
    return sorted(name for name, is_wanted in wanted.items() if is_wanted)


def answer_columns(answers: Predictions, batch: Batch, further: Sequence[str]) -> Columns:
    """One that is left out has no value in any row."""
    makers: dict[str, Callable[[], Column]] = {
        "abstained": lambda: answers.abstained,
        "score": lambda: answers.scores,
        "probabilities": answers.probabilities,
    }
    usual = answers.classes, answers.confidences.round(6), batch.labels, batch.ids
    given = {name: cells for name, cells in zip(_USUAL, usual, strict=True) if cells is not None}
    return given | {name: makers[name]() for name in further}


@contextmanager
def predictions_file(path: Path, further: Sequence[str]) -> Iterator[WritePredictions]:
    """One line for each model and row. Rows count from 1."""
    names = *_USUAL, *further
    with csv_output(path, ("model", "row", *names)) as append:

        def write(model: str, first_row: int, columns: Columns) -> None:
            count, cells = len(columns["confidence"]), dict(columns)
            if "probabilities" in names:
                encoded = map(msgspec.json.encode, cells_of(cells["probabilities"]))
                cells["probabilities"] = list(map(bytes.decode, encoded))
            place = Coded(np.zeros(count, np.int64), [model]), first_row + np.arange(count)
            empty = Coded(np.full(count, MISSING), [])
            append([*place, *(cells.get(name, empty) for name in names)])

        yield write
