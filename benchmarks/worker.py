"""Times one model worker beside River on Quix Streams, on one local broker."""

import json
import subprocess
from pathlib import Path

import cyclopts

from benchmarks.rig import LocalRig
from benchmarks.worker_cost import time_worker
from driftvote.records.choices import SourceChoice

_ROOT = Path(__file__).parents[1]


def main(source: str, /, *, model: str = "arf", copies: int = 1, rows: int | None = None) -> None:
    """The topic is filled first, and start-up is left out. Both read every record.

    Parameters
    ----------
    source
        A file or the name of a stream.
    model
        A model that River also has.
    copies
        How many times the source is published.
    rows
        How many rows to take from the source.
    """
    with LocalRig(SourceChoice(source, rows), model) as rig:
        count = sum(rig.publish() for _ in range(copies))
        cost = time_worker(rig, count)
        print(
            f"driftvote: {1e6 / cost.wall:,.0f} records a second, over {count:,}; of {cost.cpu:.2f}"
            f" µs of CPU a record, {cost.cpu - cost.model:.2f} are outside the model"
        )
        theirs = count / _seconds_on_quix(rig, count)
        print(f"River on Quix Streams: {theirs:,.0f} records a second")
        print(f"speed-up: {1e6 / cost.wall / theirs:.1f}")


def _seconds_on_quix(rig: LocalRig, count: int) -> float:
    pipeline, schema = rig.pipeline, rig.pipeline.schema
    arguments = {"broker": pipeline.broker, "topic": pipeline.topics.records, "count": count}
    arguments |= {"model": rig.model, "target": schema.target, "nominal": schema.nominal}
    command = [str(_ROOT / ".venv-quix/bin/python"), "-m", "benchmarks.quix_app"]
    printed = subprocess.check_output(
        [*command, json.dumps(arguments)], cwd=rig.folder, env={"PYTHONPATH": str(_ROOT)}
    )
    return float(printed)


if __name__ == "__main__":
    cyclopts.run(main)
