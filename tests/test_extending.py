"""Follows the architecture page's three recipes, in a copy of the packages."""

import json
import os
import re
import shutil

from tests.rig import driftvote
from tests.test_docs import ROOT, blocks

PAGE = ROOT / "docs/architecture.md"
ENTRIES = {
    "driftvote/models/catalogue.py": ("Relay", '    "Relay",', '    "load",'),
    "driftvote/models/ensemble.py": (
        "new_echoes",
        '    "echo": lambda _: new_echoes,',
        '    "mlp"',
    ),
    "driftgen/catalogue.py": ("seasons", "_named(seasons)", "@_named\n"),
}


def test_a_new_ensemble_member_and_stream_each_take_one_file_and_one_entry(tmp_path):
    for package in ("pipeline/driftvote", "generators/driftgen"):
        shutil.copytree(ROOT / package, tmp_path / package.split("/")[1])
    for block, (registry, (name, entry, next_line)) in zip(
        blocks(PAGE, "python"), ENTRIES.items(), strict=True
    ):
        assert f"`{entry.strip()}`" in PAGE.read_text()
        module = re.match(r"# (\S+)\.py", block)[1]
        (tmp_path / f"{module}.py").write_text(block)
        text = (tmp_path / registry).read_text().replace(next_line, f"{entry}\n{next_line}", 1)
        (tmp_path / registry).write_text(f"from {module.replace('/', '.')} import {name}\n{text}")
    done = driftvote(
        *("evaluate", "seasons", "--model", "relay:base=echo,size=1", "--rows", 8000, "--json"),
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["accuracy"] == 1 - 8 / 8000
