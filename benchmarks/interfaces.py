"""Times each model through each interface, on data of four shapes."""

import gc
import io
import json
import time
from collections import defaultdict
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import cyclopts
import fastavro
import pandas as pd

from benchmarks.registry import registry_of
from benchmarks.rig import LocalRig
from benchmarks.shapes import SHAPES
from benchmarks.tables import print_header, print_row
from benchmarks.worker_cost import time_worker
from driftvote.cli import YOUNG_OBJECTS, app
from driftvote.kafka.transactions import Output, Transactions
from driftvote.models.catalogue import MODELS
from driftvote.records.choices import SourceChoice

_SINGLE_ROWS = 20_000


def main(
    *,
    model: list[str] | None = None,
    shape: list[str] | None = None,
    rows: int | None = None,
    kafka: bool = True,
) -> None:
    """Prints microseconds a record: in each model, and what each interface adds to that.

    Parameters
    ----------
    model
        A model to time. By default all.
    shape
        One of narrow, classes, categories and wide. By default all.
    rows
        In place of each shape's own number.
    kafka
        Whether to time workers too.
    """
    gc.set_threshold(YOUNG_OBJECTS)  # as the command does
    models, shapes = model or [*MODELS], shape or [*SHAPES]
    inside: defaultdict[str, list[str]] = defaultdict(list)
    added: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for each in shapes:
        with ExitStack() as stack:
            path = Path(stack.enter_context(TemporaryDirectory()), f"{each}.csv")
            SHAPES[each].write(path, rows or SHAPES[each].rows)
            frame = pd.read_csv(path)
            topics = _Topics(stack, path, frame) if kafka else None
            for name in models:
                MODELS[name]().partial_fit([[0]], [0])  # loads the machine code
                own, batch = _time_batch(name, frame)
                costs = {
                    "Python, a frame": batch,
                    "Python, single records": _time_single(name, frame[:_SINGLE_ROWS]),
                    "`evaluate`, CSV": _time_command(name, path),
                    **(topics.time_workers(name) if topics else {}),
                }
                print(each, name, f"{own:.2f}", {k: round(v, 2) for k, v in costs.items()})
                inside[name].append(f"{own:.3g}")
                for interface, cost in costs.items():
                    added[interface][each].append(cost)
    print_header("µs a record", *shapes)
    for name, cells in inside.items():
        print_row(f"`{name}`", *cells)
    for interface, by_shape in added.items():
        print_row(f"added by {interface}", *(f"{median(by_shape[each]):.3g}" for each in shapes))


def _time_batch(name: str, frame: pd.DataFrame) -> tuple[float, float]:
    """Inside the model, and outside it."""
    model, features, started = MODELS[name](), frame.drop(columns="class"), time.perf_counter()
    model.test_then_train(features, frame["class"])
    whole, inside = time.perf_counter() - started, model.vitals().seconds
    return 1e6 * inside / len(frame), 1e6 * (whole - inside) / len(frame)


def _time_single(name: str, frame: pd.DataFrame) -> float:
    """`predict_one` plus `learn_one`, less the model's time for the same rows as a batch."""
    records = frame.drop(columns="class").to_dict("records")
    model, labels, started = MODELS[name](), frame["class"].tolist(), time.perf_counter()
    for record, label in zip(records, labels, strict=True):
        model.predict_one(record)
        model.learn_one(record, label)
    return 1e6 * (time.perf_counter() - started) / len(frame) - _time_batch(name, frame)[0]


def _time_command(name: str, path: Path) -> float:
    """In this process, so without start-up."""
    with redirect_stdout(io.TextIOWrapper(printed := io.BytesIO())), redirect_stderr(io.StringIO()):
        started = time.perf_counter()
        app(["evaluate", str(path), "--model", name, "--json"])
        whole, summary = time.perf_counter() - started, json.loads(printed.getvalue())
    return float(1e6 * (whole - summary["model_seconds"]) / summary["rows"])


class _Topics:
    """The same records as JSON and as Avro, on a local broker."""

    def __init__(self, stack: ExitStack, path: Path, frame: pd.DataFrame) -> None:
        self._rig = rig = stack.enter_context(LocalRig(SourceChoice(str(path)), "arf"))
        self._count = rig.publish()
        numeric = rig.source.schema.numeric
        fields = [{"name": n, "type": "double" if n in numeric else "string"} for n in frame]
        schema: Any = {"type": "record", "name": "Row", "fields": fields}
        answers = {"/schemas/ids/1": {"schema": json.dumps(schema)}}
        self._registry = {"url": stack.enter_context(registry_of(answers))}
        self._switch("avro", "arf")
        parsed, transactions = fastavro.parse_schema(schema), Transactions(rig.cluster, "avro")
        for first in range(0, len(frame), 5000):
            values = []
            for record in frame[first : first + 5000].to_dict("records"):
                fastavro.schemaless_writer(body := io.BytesIO(), parsed, record)
                values.append(b"\0\0\0\0\1" + body.getvalue())
            transactions.send(Output("avro.records", values), partition=0)
            transactions.commit()

    def time_workers(self, model: str) -> dict[str, float]:
        """The worker's CPU outside the model."""
        self._switch("bench", model)
        as_json = time_worker(self._rig, self._count)
        self._switch("avro", model, registry=self._registry)
        as_avro = time_worker(self._rig, self._count)
        return {
            "Kafka, JSON": as_json.cpu - as_json.model,
            "Kafka, Avro": as_avro.cpu - as_avro.model,
        }

    def _switch(self, name: str, model: str, **settings: Any) -> None:
        self._rig.name = name
        self._rig.configure(self._rig.source.choice, model, **settings)


if __name__ == "__main__":
    cyclopts.run(main)
