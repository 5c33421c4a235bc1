"""One test-then-train run over rows held in memory, by driftvote, MOA or River."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from river import ensemble, naive_bayes, tree

from driftvote.models.catalogue import configure
from driftvote.models.model import Model
from driftvote.records.batch import Batch
from driftvote.records.schema import Schema

MOA_RUNS = 4  # in one JVM, so that the later ones run fully compiled
OWN_RUNS = 3

MOA_LEARNERS = {
    "naive-bayes": "bayes.NaiveBayes",
    "hoeffding-tree": "trees.HoeffdingTree",
    "online-bagging": "meta.OzaBagAdwin -s 10",
    "leveraging-bagging": "meta.LeveragingBag -s 10",
}


class Rows(NamedTuple):
    schema: Schema
    batches: list[Batch]

    def records(self) -> list[tuple[Any, ...]]:
        return [row for batch in self.batches for row in zip(*batch.columns(), strict=True)]


class Result(NamedTuple):
    accuracy: float
    microseconds: float  # a record, in the fastest run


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
    return Result(float(np.mean(accuracies)), 1e6 * min(seconds) / model.records)


def run_moa(name: str, rows: Rows) -> Result | None:
    if name not in MOA_LEARNERS:
        return None
    jar = metadata.distribution("capymoa").locate_file("capymoa/jar/moa.jar")
    loop = Path(__file__).with_name("MoaLoop.java")
    with tempfile.TemporaryDirectory() as folder:
        arff = Path(folder, "rows.arff")
        count = _write_arff(rows, arff)
        java = ["java", "-XX:+UseSerialGC", "-cp", str(jar), str(loop)]
        printed = subprocess.check_output([*java, str(arff), MOA_LEARNERS[name], str(MOA_RUNS)])
    runs = np.array([line.split() for line in printed.splitlines()], float)
    return Result(runs[0, 0], 1e6 * runs[:, 1].min() / count)


def river_model(name: str, schema: Schema) -> Any:
    """At the same settings as ours. None if River has no such model for these features."""
    nominal = list(schema.nominal)

    def hoeffding() -> Any:
        return tree.HoeffdingTreeClassifier(nominal_attributes=nominal)

    makers: dict[str, Callable[[], Any]] = {
        "naive-bayes": lambda: None if nominal else naive_bayes.GaussianNB(),
        "hoeffding-tree": hoeffding,
        "online-bagging": lambda: ensemble.ADWINBaggingClassifier(hoeffding(), 10, seed=1),
        "leveraging-bagging": lambda: ensemble.LeveragingBaggingClassifier(hoeffding(), 10, seed=1),
    }
    return makers[name]() if name in makers else None


def run_river(name: str, rows: Rows) -> Result | None:
    model = river_model(name, rows.schema)
    if model is None:
        return None
    features = rows.schema.features
    records = [(dict(zip(features, row[:-1], strict=True)), row[-1]) for row in rows.records()]
    right = 0
    started = time.perf_counter()
    for x, y in records:
        right += model.predict_one(x) == y
        model.learn_one(x, y)
    return Result(right / len(records), 1e6 * (time.perf_counter() - started) / len(records))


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
