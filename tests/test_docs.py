"""Runs the examples of the README and the manual, page by page, as a new user would."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.rig import DRIFTVOTE
from driftvote.processes import child_process

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ELSEWHERE = "make", "source", "docker", "python", "driftvote broker", "driftvote study"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=[page.name for page in found])


@pages_with("python")
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "python"):
        exec(block, {})


@pages_with("sh")
def test_commands(page, rig, run):
    """The user has some files, two topics of payments, and a pipeline on them."""
    ours = {"127.0.0.1:9092": rig.cluster.address, "payments": f"{rig.name}-payments"}
    ours |= {"chargebacks": f"{rig.name}-labels", "--name ": f"--name {rig.name}-"}

    def localised(line):
        pattern = "|".join(map(re.escape, ours))
        return re.sub(pattern, lambda found: ours[found[0]], line.partition(" #")[0])

    def start(line):
        flags = [*shlex.split(line)[1:], "--listen", "127.0.0.1:0"]
        before = rig.log.read_text().count(" reads ")
        rig.enter_context(child_process([*DRIFTVOTE, *flags], rig.output))
        rig.wait_until(lambda: rig.log.read_text().count(" reads ") > before, 120)

    for name in ("data.csv", "prices.csv.gz"):
        prices = pd.DataFrame({"date": range(99), "price": [1, 2, 4] * 33, "direction": "up"})
        prices.to_csv(rig.folder / name, index=False)
    for topic in ("payments", "chargebacks"):
        rig.cluster.create_topic(ours[topic], 1, {})
    rig.send(
        ours["payments"], [{"payment": n, "sum": n % 9, "fraud": n % 9 > 6} for n in range(99)]
    )
    (rig.folder / "cluster.toml").write_text(f'broker = "{rig.cluster.address}"')
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    lines = [line for line in lines if not line.startswith(ELSEWHERE)]
    if "pipeline.toml" in str(lines) and "driftvote init" not in str(lines):
        setup = "init --name p --config cluster.toml --topic payments --target fraud"
        assert run(localised(setup))[0] == 0
        start("driftvote run pipeline.toml")
        rig.wait_until(
            lambda: '"snapshot_age_seconds":null' not in run("status pipeline.toml --json")[1]
        )
    for line in map(localised, lines):
        if "--model challenger" in line:
            rig.config.write_text(rig.config.read_text() + blocks(page, "toml")[-1])
        if line.startswith("driftvote run"):
            start(line)
        elif line.startswith("curl"):
            assert rig.get(line.split("9464")[1])[0] == 200
        else:
            needs_broker = line.split()[1] in ("init", "record", "replay")
            assert not needs_broker or "--config" in line or rig.cluster.address in line
            code, out, err = run(line.removeprefix("driftvote"))
            assert code == 0 or ("--needs" in line and "ACL" in out), (line, err)
