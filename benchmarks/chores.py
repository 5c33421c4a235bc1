"""Times what surrounds learning: start-up, files, snapshots, recovery, recordings and reports."""

import json
import subprocess
import time
from pathlib import Path

import cyclopts

from benchmarks.rig import DRIFTVOTE, LocalRig, seconds_until
from benchmarks.tables import print_header, print_row
from driftvote.models.catalogue import load
from driftvote.records.choices import SourceChoice


def main(*, stream: str = "rbf-gradual", rows: int = 1_000_000, model: str = "arf") -> None:
    """Each command's time includes its start-up. The model must have been compiled."""
    with LocalRig(SourceChoice(stream, rows), model) as rig:

        def show(title: str, line: str) -> bytes:
            command, started = [*DRIFTVOTE, *line.split()], time.perf_counter()
            printed = subprocess.check_output(command, cwd=rig.folder, stderr=subprocess.DEVNULL)
            print_row(title, f"{time.perf_counter() - started:.2f}")
            return printed

        print_header("job", "seconds")
        evaluate = f"evaluate rows.csv --model {model}"
        show("`--help`", "--help")
        show("`generate`", f"generate {stream} --rows {rows} --out rows.csv")
        show("`evaluate`, 1,000 rows", f"{evaluate} --rows 1000")
        inside = json.loads(show("`evaluate`", f"{evaluate} --json"))["model_seconds"]
        print_row("of which in the model", f"{inside:.2f}")
        show("with `--predictions` and `--metrics`", f"{evaluate} --predictions p --metrics m")
        show("`report`", "report m")
        show("`publish`", "publish pipeline.toml rows.csv")
        show("`record`", "record --config pipeline.toml --out recording")
        show("`evaluate`, of that recording", "evaluate recording")
        show("`replay`", "replay recording --config pipeline.toml --to copy")
        worker = rig.start("model")
        seconds_until(lambda: rig.progress() == rows)
        worker.kill()
        show("`export`", "export pipeline.toml --out model")
        _time_model_file(rig.folder / "model")
        time.sleep(12)  # until the group has given up the killed worker
        rig.configure(SourceChoice(stream, 1), model)
        rig.publish()
        rig.start("model")
        seconds = seconds_until(lambda: rig.progress() == rows + 1)
        print_row("a killed worker's successor, to its first commit", f"{seconds:.2f}")


def _time_model_file(path: Path) -> None:
    """A snapshot is the same bytes."""
    size, started = f"{path.stat().st_size / 1e6:.0f}", time.perf_counter()
    model = load(path)
    loaded = time.perf_counter()
    model.save(path)
    print_row(f"`load`, of {size} MB", f"{loaded - started:.2f}")
    print_row("`save`", f"{time.perf_counter() - loaded:.2f}")


if __name__ == "__main__":
    cyclopts.run(main)
