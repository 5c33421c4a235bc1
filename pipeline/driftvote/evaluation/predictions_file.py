"""A model's answers by column, and the CSV of them that `evaluate` and `demo` write."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from driftvote.models.engine import Predictions
from driftvote.records.batch import Batch
from driftvote.records.csv_output import csv_output

Columns = Mapping[str, list[Any]]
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
    makers = {
        "abstained": lambda: answers.abstained.tolist(),
        "score": lambda: answers.scores.tolist(),
        "probabilities": answers.probabilities,
    }
    usual = dict(zip(_USUAL, answers.beside(batch), strict=True))
    return usual | {name: makers[name]() for name in further}


@contextmanager
def predictions_file(path: Path, further: Sequence[str]) -> Iterator[WritePredictions]:
    """One line for each model and row. Rows count from 1."""
    names = *_USUAL, *further
    with csv_output(path, ("model", "row", *names)) as append:

        def write(model: str, first_row: int, columns: Columns) -> None:
            count, cells = len(columns["prediction"]), dict(columns)
            if "probabilities" in names:
                cells["probabilities"] = [
                    msgspec.json.encode(p).decode() for p in cells["probabilities"]
                ]
            rows = list(range(first_row, first_row + count))
            append([[model] * count, rows, *(cells.get(name, [None] * count) for name in names)])

        yield write
