"""A pipeline on a local broker that can be restarted, with workers that can be harmed."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from driftvote.agents.topology import evaluator_role, model_role, prepare_topics
from driftvote.config.template import new_pipeline, render
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.local_broker import local_broker
from driftvote.kafka.watermark import read_watermarks
from driftvote.models.specs import only_ours, parse_models
from driftvote.processes import child_process
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.sources import Source


class Rig(ExitStack):
    def __init__(
        self, choice: SourceChoice, model: str, partitions: int, log: Path | None, **settings: Any
    ) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(TemporaryDirectory(prefix="driftvote-benchmark-")))
        self._log = self.enter_context((log or self.folder / "workers.log").open("wb"))
        self._running_broker = self.enter_context(ExitStack())
        self.broker = self._running_broker.enter_context(local_broker(self.folder / "kafka"))
        self.cluster, self.source = Cluster(self.broker.address), Source(choice, ColumnChoices())
        self.configure("bench", model, partitions, **settings)

    def configure(self, name: str, model: str, partitions: int, **settings: Any) -> None:
        models = only_ours(parse_models([model], [], seed=1))
        self.pipeline = new_pipeline(
            name, self.broker.address, partitions, self.source.schema, models, **settings
        )
        self.model, self.config = models[0].name, self.folder / "pipeline.toml"
        self.config.write_text(render(self.pipeline))
        prepare_topics(self.cluster, self.pipeline, publishing=True)

    def restart_broker(self, kill: bool) -> None:
        if kill:
            self.broker.process.kill()
        self._running_broker.close()
        again = local_broker(self.folder / "kafka", int(self.broker.address.rpartition(":")[2]))
        self.broker = self._running_broker.enter_context(again)

    def start(self, role: str) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "driftvote", "run", str(self.config), "--role", role]
        return self.enter_context(child_process([*command, "--listen", "127.0.0.1:0"], self._log))

    def progress(self, role: str = "model") -> list[int]:
        """The messages committed so far, by partition."""
        pipeline = self.pipeline
        own = model_role(pipeline, self.model) if role == "model" else evaluator_role(pipeline)
        with self.cluster.consumer(own.group, stable=False) as consumer:
            marks = read_watermarks(consumer, [(own.topic, n) for n in range(pipeline.partitions)])
        return [mark.ledger.messages if mark and mark.ledger else 0 for mark in marks]


def seconds_until(condition: Callable[[], object], most: float = 600) -> float:
    started = time.monotonic()
    while not condition():
        if time.monotonic() - started > most:
            raise SystemExit(f"Still waiting after {most} s.")
        time.sleep(0.1)
    return time.monotonic() - started
