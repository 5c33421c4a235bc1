"""The time outside the model, and the memory, of `evaluate` on a long CSV file."""

import gzip
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cyclopts


def main(csv: Path, /, *, model: str = "leveraging-bagging", rows: int = 10_000_000) -> None:
    """The file's rows are repeated up to that length. Start-up counts as outside the model."""
    with (gzip.open if csv.suffix == ".gz" else open)(csv, "rb") as given:
        header, *lines = given
    with TemporaryDirectory() as folder:
        with (long := Path(folder, "long.csv")).open("wb") as file:
            file.write(header)
            for first in range(0, rows, len(lines)):
                file.writelines(lines[: rows - first])
        for count in (rows // 10, rows):
            flags = ["--model", model, "--rows", str(count), "--json"]
            command = [sys.executable, "-m", "driftvote", "evaluate", str(long), *flags]
            started = time.perf_counter()
            with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
                summary = json.loads(child.stdout.read() if child.stdout else b"")
                *_, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - started
            print(
                f"{summary['rows']:,} rows: {seconds:.1f} s, of which "
                f"{1 - summary['model_seconds'] / seconds:.0%} outside the model; at most "
                f"{usage.ru_maxrss / 1000:.0f} MB, with a model of {summary['model_bytes']:,} bytes"
            )


if __name__ == "__main__":
    cyclopts.run(main)
