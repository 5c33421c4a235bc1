"""Times single-record calls beside River's, and the stream generators."""

import time

import cyclopts

import driftgen
from benchmarks.contestants import Rows, run_one_by_one
from benchmarks.peers import river_model
from driftvote.models.catalogue import configure

_STREAM_ROWS = 3_000_000


def main(sources: list[str], /, *, rows: int = 20_000) -> None:
    """Prints the microseconds of `predict_one` plus `learn_one`, and each generator's rate.

    Parameters
    ----------
    sources
        CSV files, or the names of streams.
    rows
        How many rows to take from each source.
    """
    for source in sources:
        data = Rows.read(source, rows)
        for name in ("online-bagging", "leveraging-bagging", "arf"):
            configure(name, {}).partial_fit([[0]], [0])  # loads the machine code
            ours, river = (
                run_one_by_one(model, data).microseconds
                for model in (configure(name, {}), river_model(name, [*data.schema.nominal]))
            )
            print(
                f"{data.name} {name}: {ours:.1f} µs, River {river:.1f} ({river / ours:.1f} times)"
            )
    for name in driftgen.STREAMS:
        started = time.perf_counter()
        drawn = sum(len(part) for _, part in driftgen.named_stream(name, _STREAM_ROWS, 1).batches())
        print(f"{name}: {drawn / (time.perf_counter() - started) / 1e6:.1f} million rows a second")


if __name__ == "__main__":
    cyclopts.run(main)
