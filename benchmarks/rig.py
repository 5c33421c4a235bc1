"""A pipeline whose workers are real processes, which can be watched and harmed."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from driftvote.agents.topology import prepare_topics
from driftvote.config.template import new_pipeline, render
from driftvote.kafka.cluster import Cluster
from driftvote.kafka.local_broker import local_broker
from driftvote.kafka.watermark import Watermark, read_watermarks
from driftvote.models.specs import only_ours, parse_models
from driftvote.processes import child_process
from driftvote.records.choices import ColumnChoices, SourceChoice
from driftvote.records.sources import Source
from driftvote.runs.publish import publish

DRIFTVOTE = [sys.executable, "-m", "driftvote"]


class Rig(ExitStack):
    def __init__(self, cluster: Cluster, name: str, folder: Path) -> None:
        super().__init__()
        self.cluster, self.name, self.folder = cluster, name, folder
        self.config, self.log = folder / "pipeline.toml", folder / "workers.log"
        self.output = self.enter_context(self.log.open("ab"))

    def configure(
        self, choice: SourceChoice, *models: str, partitions: int = 1, **settings: Any
    ) -> None:
        self.source = Source(choice, ColumnChoices())
        classifiers = only_ours(parse_models(models, [], seed=1))
        settings = {"schema": self.source.schema} | settings
        self.pipeline = new_pipeline(
            self.name, self.cluster.address, partitions, models=classifiers, **settings
        )
        self.model, self.topics = classifiers[0].name, self.pipeline.topics
        self.config.write_text(render(self.pipeline))
        prepare_topics(self.cluster, self.pipeline, publishing=True)

    def publish(self) -> int:
        return max(publish(self.pipeline, self.source, rate=None))

    def start(self, role: str | None = None, *more: str) -> subprocess.Popen[bytes]:
        flags = ["--listen", "127.0.0.1:0", *(["--role", role] if role else []), *more]
        command = [*DRIFTVOTE, "run", str(self.config), *flags]
        return self.enter_context(child_process(command, self.output))

    def committed(self, role: str | None = None) -> list[Watermark | None]:
        """By partition. A role is "evaluator" or "model.NAME", and by default the first model."""
        pipeline, group = self.pipeline, f"{self.name}.{role or f'model.{self.model}'}"
        topic = pipeline.evaluator_input if role == "evaluator" else pipeline.model_input
        with self.cluster.consumer(group, stable=False) as consumer:
            return read_watermarks(consumer, [(topic, n) for n in range(pipeline.partitions)])

    def progress(self, role: str | None = None) -> int:
        return sum(map(messages_of, self.committed(role)))


class LocalRig(Rig):
    """With a folder of its own, and a broker that can be restarted."""

    def __init__(self, choice: SourceChoice, model: str, **settings: Any) -> None:
        own = ExitStack()
        folder = Path(own.enter_context(TemporaryDirectory(prefix="driftvote-benchmark-")))
        self._running_broker = own.enter_context(ExitStack())
        self.broker = self._running_broker.enter_context(local_broker(folder / "kafka"))
        super().__init__(Cluster(self.broker.address), "bench", folder)
        self.push(own)
        self.configure(choice, model, **settings)

    def restart_broker(self, kill: bool) -> None:
        if kill:
            self.broker.process.kill()
        self._running_broker.close()
        again = local_broker(self.folder / "kafka", int(self.broker.address.rpartition(":")[2]))
        self.broker = self._running_broker.enter_context(again)


def messages_of(mark: Watermark | None) -> int:
    return mark.ledger.messages if mark and mark.ledger else 0


def seconds_until(condition: Callable[[], object], most: float = 600) -> float:
    started = time.monotonic()
    while not condition():
        if time.monotonic() - started > most:
            raise TimeoutError(f"Still waiting after {most} s.")
        time.sleep(0.05)
    return time.monotonic() - started
