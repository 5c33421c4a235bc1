import json
import os
import signal
import subprocess

import psutil

from benchmarks.rig import DRIFTVOTE, seconds_until
from tests.rig import all_gone, driftvote


def test_the_demo_gives_the_predictions_of_evaluate_on_electricity(real_data, tmp_path):
    source, flags = real_data / "electricity.csv.gz", ["--model", "leveraging-bagging", "--json"]
    offline = driftvote("evaluate", source, *flags, "--predictions", tmp_path / "offline.csv")
    live = driftvote(
        "demo",
        "--source",
        source,
        "--report",
        tmp_path / "report.html",
        "--partitions",
        1,
        *flags,
        "--predictions",
        tmp_path / "live.csv",
    )
    assert live.returncode == 0, live.stderr
    assert (tmp_path / "live.csv").read_bytes() == (tmp_path / "offline.csv").read_bytes()
    found, expected = (json.loads(run.stdout) | {"model_seconds": 0} for run in (live, offline))
    assert found == expected
    assert "electricity" in (tmp_path / "report.html").read_text()
    assert found["accuracy"] >= 0.885


def test_ctrl_c_leaves_no_process_or_file_behind(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(
            [*DRIFTVOTE, "demo", "--rate", "2000", "--rows", "200000"],
            stderr=log,
            start_new_session=True,
            env=os.environ | {"TMPDIR": str(scratch)},
        ) as demo,
    ):
        try:
            seconds_until(lambda: "in the last window" in (tmp_path / "log").read_text(), 90)
            family = psutil.Process(demo.pid).children(recursive=True)
        finally:
            os.killpg(demo.pid, signal.SIGINT)
    assert demo.returncode == 130
    assert len(family) >= 4
    assert all_gone(family)
    assert list(scratch.iterdir()) == []
    assert "Traceback" not in (tmp_path / "log").read_text()
