"""One test-then-train run over rows held in memory, by driftvote, MOA or River."""

import math
import subprocess
import tempfile
import time
from importlib import metadata
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from benchmarks.peers import MOA_LEARNERS, river_model
from driftvote.models.catalogue import configure
from driftvote.models.model import Model
from driftvote.records.batch import Batch
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.schema import Schema
from driftvote.records.sources import Source

MOA_SECONDS = 3  # of repeats in one JVM, so that the later ones run fully compiled
OWN_RUNS = 3
RIVER_TRIAL_ROWS = 5000


class Rows(NamedTuple):
    name: str
    schema: Schema
    batches: list[Batch]

    @classmethod
    def read(cls, source: str, rows: int) -> "Rows":
        opened = Source(SourceChoice(source, rows), ColumnChoices())
        return cls(Path(source).name.partition(".")[0], opened.schema, list(opened.batches()))

    def records(self) -> list[tuple[Any, ...]]:
        return [row for batch in self.batches for row in zip(*batch.cells(), strict=True)]


class Result(NamedTuple):
    accuracy: float
    microseconds: float  # a record, in the fastest run
    members: float = 1.0  # on average


def run_driftvote(name: str, rows: Rows) -> Result:
    """Accuracy is the mean over the runs' seeds."""
    accuracies, seconds = [], []
    for seed in range(1, OWN_RUNS + 1):
        model = Model(configure(name, {"seed": seed}), rows.schema)
        model.compile()
        started = time.perf_counter()
        answers = [model.test_then_train(batch).classes for batch in rows.batches]
        seconds.append(time.perf_counter() - started)
        predicted = np.array([cell for part in answers for cell in part.cells()], object)
        labels = np.array([cell for part in rows.batches for cell in part.labels.cells()], object)
        accuracies.append(np.mean(predicted == labels))
    watched = Model(configure(name, {"seed": 1 + int(np.argmin(seconds))}), rows.schema)
    parts = (watched.test_then_train(batch, vitals=True).vitals for batch in rows.batches)
    sizes = [vitals.size for part in parts for vitals in part] or [watched.vitals().size]
    return Result(fmean(accuracies), 1e6 * min(seconds) / model.records, fmean(sizes))


def run_moa(name: str, rows: Rows) -> Result | None:
    if name not in MOA_LEARNERS:
        return None
    jar = metadata.distribution("capymoa").locate_file("capymoa/jar/moa.jar")
    loop = Path(__file__).with_name("MoaLoop.java")
    with tempfile.TemporaryDirectory() as folder:
        arff = Path(folder, "rows.arff")
        count = _write_arff(rows, arff)
        java = ["java", "-XX:+UseSerialGC", "-cp", str(jar), str(loop)]
        printed = subprocess.check_output([*java, str(arff), MOA_LEARNERS[name], str(MOA_SECONDS)])
    runs = np.array([line.split() for line in printed.splitlines()], float)
    return Result(runs[0, 0], 1e6 * runs[:, 1].min() / count)


def run_river(name: str, rows: Rows, to_beat: float) -> Result | None:
    """It stops, with no accuracy, once plainly slower than `to_beat` microseconds a record."""
    model = river_model(name, [*rows.schema.nominal])
    return None if model is None else run_one_by_one(model, rows, to_beat)


def run_one_by_one(model: Any, rows: Rows, to_beat: float = math.inf) -> Result:
    features = rows.schema.features
    records = [(dict(zip(features, row[:-1], strict=True)), row[-1]) for row in rows.records()]
    right, started = 0.0, time.perf_counter()
    for first in range(0, len(records), 100):
        for x, y in records[first : first + 100]:
            right += model.predict_one(x) == y
            model.learn_one(x, y)
        microseconds = 1e6 * (time.perf_counter() - started) / min(first + 100, len(records))
        if first >= RIVER_TRIAL_ROWS and microseconds > 1.25 * to_beat:
            return Result(math.nan, microseconds)
    return Result(right / len(records), microseconds)


def _write_arff(rows: Rows, path: Path) -> int:
    """Categories and classes are written as numbers, so that nothing needs quoting."""
    header, columns = ["@relation rows"], []
    for index, cells in enumerate(zip(*rows.records(), strict=True)):
        if index < len(rows.schema.numeric):
            header.append(f"@attribute a{index} numeric")
            columns.append(list(map(repr, cells)))
        else:
            code_of = {value: str(code) for code, value in enumerate(sorted(set(cells)))}
            header.append(f"@attribute a{index} {{{','.join(code_of.values())}}}")
            columns.append([code_of[cell] for cell in cells])
    lines = list(map(",".join, zip(*columns, strict=True)))
    path.write_text("\n".join([*header, "@data", *lines, ""]))
    return len(lines)
