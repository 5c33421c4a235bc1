"""Runs a study on all cores. Each result is appended to a CSV, so a stopped study goes on."""

import csv
import io
import multiprocessing
import signal
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import msgspec

from driftvote.errors import DriftvoteError
from driftvote.evaluation.evaluate import Evaluation
from driftvote.models.model import Model
from driftvote.models.specs import only_ours, parse_models
from driftvote.records.batch import Batch, Coded
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.schema import Schema
from driftvote.records.sources import Source
from driftvote.runs.studies.plans import Entry, Plan


class Result(NamedTuple):
    data: str
    most_rows: int
    group: str
    name: str
    level: float
    model: str
    rows: int
    accuracy: float
    macro_f1: float
    test_seconds: float
    train_seconds: float
    ram_hours: float  # gigabytes times hours


class Study:
    def __init__(self, plan: Plan, data: Path | None, table: Path) -> None:
        if data is not None and not data.is_dir():
            raise DriftvoteError(f"--data {data} is not a folder.")
        self._table, self._sources = table, {name: name for name in plan.streams}
        for name in plan.real_sets:
            files = (data / f"{name}{suffix}" for suffix in (".csv.gz", ".csv")) if data else ()
            if found := next((file for file in files if file.exists()), None):
                self._sources[name] = str(found)
        self.lacking = {n: where for n, where in plan.real_sets.items() if n not in self._sources}
        self._cells = {
            _key_of(name, plan.rows, entry): (name, source, plan.rows, entry)
            for name, source in self._sources.items()
            for entry in plan.entries
        }
        self.size = len(self._cells)

    def results(self) -> list[Result]:
        """Those of this plan that the CSV holds."""
        rows = list(csv.reader(io.StringIO(self._whole_lines())))[1:]
        try:
            found = msgspec.convert(rows, list[Result], strict=False)
        except msgspec.ValidationError as error:
            raise DriftvoteError(f"{self._table} is not a study's table: {error}.") from None
        return list({each[:6]: each for each in found if each[:6] in self._cells}.values())

    def run(self) -> Iterator[int]:
        """Yields the number of runs done so far."""
        done = {result[:6] for result in self.results()}
        cells = [cell for key, cell in self._cells.items() if key not in done]
        kept = self._whole_lines()
        with self._table.open("a", encoding="utf-8", newline="", buffering=1) as file:
            file.truncate(len(kept.encode()))
            writer = csv.writer(file, lineterminator="\n")
            if not kept:
                writer.writerow(Result._fields)
            with multiprocessing.get_context("spawn").Pool(
                None, _leave_ctrl_c_to_the_parent
            ) as pool:
                for count, result in enumerate(pool.imap_unordered(_run, cells), len(done) + 1):
                    writer.writerow(result)
                    yield count

    def _whole_lines(self) -> str:
        text = self._table.read_bytes().decode() if self._table.exists() else ""
        return text[: text.rfind("\n") + 1]


def _key_of(data: str, most_rows: int, entry: Entry) -> tuple[str, int, str, str, float, str]:
    """The first fields of its result."""
    return data, most_rows, entry.group, entry.name, entry.level, entry.spec


def _leave_ctrl_c_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _run(cell: tuple[str, str, int, Entry]) -> Result:
    """Test time is that of predicting each batch again, and train time is the rest."""
    name, source, most_rows, entry = cell
    schema, batches = _read(SourceChoice(source, most_rows, entry.noise))
    (settings,) = only_ours(parse_models([entry.spec], [], seed=1))
    model = Model(settings, schema)
    model.compile()
    evaluation, testing, byte_seconds = Evaluation(settings, model, name, None), 0.0, 0.0
    for batch in batches:
        hidden, before = replace(batch, labels=Coded.of([None] * len(batch))), model.seconds
        evaluation.feed(batch)
        byte_seconds += model.vitals().bytes * (model.seconds - before)
        started = perf_counter()
        model.predict(hidden)
        testing += perf_counter() - started
    summary = evaluation.finish()
    return Result(
        *_key_of(name, most_rows, entry),
        *(summary.rows, summary.accuracy, summary.macro_f1),
        *(testing, max(summary.model_seconds - testing, 0.0), byte_seconds / 3.6e12),
    )


@lru_cache(maxsize=1)
def _read(choice: SourceChoice) -> tuple[Schema, list[Batch]]:
    source = Source(choice, ColumnChoices())
    return source.schema, list(source.batches())
