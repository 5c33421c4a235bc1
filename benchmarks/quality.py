"""Measures auto, the competence vote, abstaining and balance. Real sets give 100,000 rows."""

import csv
from functools import cache
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

import cyclopts
import numpy as np
from river import forest, imblearn
from sklearn.metrics import f1_score

import driftgen
from driftvote.evaluation.delay import Delay
from driftvote.models.model import Model
from driftvote.models.specs import only_ours, parse_models
from driftvote.records.batch import Batch
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.schema import Schema
from driftvote.records.sources import Source

app = cyclopts.App()

# Powersupply is left out, because the order of its labels gives the answer away.
REAL = "electricity", "covertype", "kdd99", "shuttle", "connect4", "poker", "airlines"
ROWS = 100_000


class Run(NamedTuple):
    predictions: Any
    labels: Any
    confidences: Any
    abstained: Any

    def accuracy(self) -> float:
        return float(100 * np.mean(self.predictions == self.labels))


@cache
def read(choice: SourceChoice) -> tuple[Schema, list[Batch]]:
    source = Source(choice, ColumnChoices())
    return source.schema, list(source.batches())


def run(spec: str, choice: SourceChoice, delay: int = 0) -> Run:
    schema, batches = read(choice)
    model = Model(only_ours(parse_models([spec], [], seed=1))[0], schema)
    learner = Delay(model, delay) if delay else model
    answers = [learner.test_then_train(batch, False, False) for batch in batches]
    return Run(
        np.array([str(cell) for part in answers for cell in part.classes.cells()]),
        np.array([str(cell) for batch in batches for cell in batch.labels.cells()]),
        np.concatenate([part.confidences for part in answers]),
        np.concatenate([part.abstained for part in answers]),
    )


def real_sets(data: Path) -> dict[str, SourceChoice]:
    return {name: SourceChoice(str(data / f"{name}.csv.gz"), ROWS) for name in REAL}


def streams(noise: float = 0.0) -> dict[str, SourceChoice]:
    return {name: SourceChoice(name, ROWS, noise) for name in driftgen.STREAMS}


@app.command
def auto(data: Path) -> None:
    """Beside MOA's best in moa-accuracy.csv, without each part, and beside arf and srp."""
    with (data / "moa-accuracy.csv").open() as file:
        table = list(csv.DictReader(file))
    best = {
        name: max(100 * float(r["accuracy"]) for r in table if r["data"] == name) for name in REAL
    }
    for name, choice in real_sets(data).items():
        found = run("auto", choice)
        repeats = 100 * np.mean(found.labels[1:] == found.labels[:-1])
        print(f"{name}: {found.accuracy():.2f}, MOA {best[name]:.2f}, repeat-last {repeats:.2f}")
    for less in ("seed=1", "neighbours=false", "sequence=false", "perceptron=false", "vote=soft"):
        errors = {
            name: 100 - run(f"auto:{less}", c).accuracy() for name, c in real_sets(data).items()
        }
        ratio = geometric_mean(errors[name] / (100 - best[name]) for name in REAL)
        mean = fmean(run(f"auto:{less}", choice).accuracy() for choice in streams().values())
        print(f"{less}: {ratio:.3f} of MOA's error; {mean:.2f} on the streams")
    cases = (
        ("delayed", real_sets(data), 1000),
        ("streams", streams(), 0),
        ("noisy", streams(0.2), 0),
    )
    for case, sets, delay in cases:
        found_by = [
            [run(m, c, delay).accuracy() for m in ("auto", "arf", "srp")] for c in sets.values()
        ]
        least = min(zip((round(own - max(rest), 2) for own, *rest in found_by), sets, strict=True))
        print(f"{case}: auto, arf, srp {np.mean(found_by, axis=0).round(2)}; least lead {least}")


@app.command
def competence(data: Path) -> None:
    """The points that it gains over the soft vote."""
    for model in ("online-bagging", "leveraging-bagging"):
        gains = {
            name: run(f"{model}:vote=competence", choice).accuracy() - run(model, choice).accuracy()
            for name, choice in (real_sets(data) | streams()).items()
        }
        print(f"{model}: {gains['electricity']:+.2f} electricity, least {min(gains.values()):+.2f}")


@app.command
def abstaining(data: Path, *, model: str = "auto") -> None:
    """Error over the target, and coverage beside the best fixed cut-off at the same error."""
    for target in (0.01, 0.05, 0.1):
        excess, coverage = {}, {}
        for name, choice in (real_sets(data) | streams()).items():
            found = run(f"{model}:max_error={target}", choice)
            wrong, answered = found.predictions != found.labels, ~found.abstained
            if answered.sum() >= 1000:
                order = np.argsort(-found.confidences)
                errors = wrong[order].cumsum() / np.arange(1, len(order) + 1)
                can_cut = np.append(np.diff(found.confidences[order]) < 0, True)
                fixed = (
                    np.flatnonzero(can_cut & (errors <= wrong[answered].mean())).max(initial=0) + 1
                )
                excess[name], coverage[name] = (
                    wrong[answered].mean() - target,
                    answered.sum() / fixed,
                )
        short = {name: round(float(share), 2) for name, share in coverage.items() if share < 0.9}
        print(f"{target}: {len(excess)} sets, at most {100 * max(excess.values()):+.2f} points")
        print(f"  coverage under 90% of the best cut-off's: {short}")


@app.command
def rare(data: Path) -> None:
    """Macro F1 beside River's forest, with and without its over-sampler."""
    sets = {name: real_sets(data)[name] for name in ("kdd99", "shuttle")}
    for name, choice in (
        {"rbf-gradual": SourceChoice("rbf-gradual", ROWS, imbalance=0.005)} | sets
    ).items():
        schema, batches = read(choice)
        ours = run("auto:balance=true", choice)
        classes = sorted(set(ours.labels))
        found = {"auto": run("auto", choice).predictions, "with balance": ours.predictions}
        for peer in ("River", "over-sampled"):
            model: Any = forest.ARFClassifier(nominal_attributes=list(schema.nominal), seed=1)
            if peer != "River":
                model = imblearn.RandomOverSampler(
                    model, dict.fromkeys(classes, 1 / len(classes)), seed=1
                )
            found[peer] = []
            for *cells, label in (
                row for batch in batches for row in zip(*batch.cells(), strict=True)
            ):
                x = dict(zip(schema.features, cells, strict=True))
                found[peer].append(str(model.predict_one(x)))
                model.learn_one(x, str(label))
        scores = (
            f"{k} {f1_score(ours.labels, p, labels=classes, average='macro'):.3f}"
            for k, p in found.items()
        )
        print(f"{name}: {', '.join(scores)}", flush=True)


if __name__ == "__main__":
    app()
