"""Times models beside MOA and River in one run, and prints a Markdown table."""

import os
from pathlib import Path

import cyclopts

from benchmarks.contestants import Rows, run_driftvote, run_moa, run_river
from driftvote.models.catalogue import MODELS
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.sources import Source


def main(sources: list[str], /, *, model: list[str] | None = None, rows: int = 100_000) -> None:
    """Each contestant gets the same rows in memory and the same one core.

    Parameters
    ----------
    sources
        CSV files with no missing values, or the names of streams.
    model
        A model to time. By default all.
    rows
        How many rows to take from each source.
    """
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("| data | model | µs a record | MOA | River | speed-up | accuracy | MOA | River |")
    print("| --- | --- |" + " ---: |" * 7)
    for name in sources:
        source = Source(SourceChoice(name, rows), ColumnChoices())
        data = Rows(source.schema, list(source.batches()))
        for each in model or MODELS:
            ours = run_driftvote(each, data)
            peers = run_moa(each, data), run_river(each, data)
            fastest = min((peer.microseconds for peer in peers if peer), default=None)
            cells = [
                Path(name).name.partition(".")[0],
                each,
                *(f"{run.microseconds:.2f}" if run else "-" for run in (ours, *peers)),
                f"{fastest / ours.microseconds:.1f}" if fastest else "-",
                *(f"{run.accuracy:.4f}" if run else "-" for run in (ours, *peers)),
            ]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    cyclopts.run(main)
