"""The records of a metrics topic or file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from driftvote.evaluation.scores import Counts, Scores, score
from driftvote.files import whole_text_file
from driftvote.models.engine import Vitals


class Metric(msgspec.Struct, tag_field="kind"):
    model: str
    partition: int


class ModelMetric(Metric, tag="model"):
    """After every 1,000th record."""

    vitals: Vitals
    abstaining: float  # the share of members, over the records since the last such message


class OpenModelMetric(ModelMetric, tag="open-model"):
    """The same between those points, at most once a second."""


class Window(Metric, tag="window"):
    """The scores of 1,000 labelled records."""

    window: int
    counts: Counts
    scores: Scores


class OpenWindow(Window, tag="open-window"):
    """A window that is still filling, at most once a second."""


WriteMetrics = Callable[[Sequence[Metric]], object]


@contextmanager
def metrics_file(path: Path) -> Iterator[WriteMetrics]:
    """One metric a line."""
    with whole_text_file(path) as file:
        yield lambda metrics: file.write(msgspec.json.Encoder().encode_lines(metrics))


def closed_windows(model: str, partition: int, closed: list[Counts], total: int) -> list[Window]:
    """`total` is how many have closed, these included."""
    numbered = enumerate(closed, total - len(closed))
    return [Window(model, partition, number, counts, score(counts)) for number, counts in numbered]


class Reporter(msgspec.Struct):
    """Turns a model's vitals into metrics. It is saved by encoding it."""

    model: str
    partition: int
    ballots: int = 0  # at the last metric
    abstentions: int = 0

    def closed(self, vitals: Vitals) -> ModelMetric:
        metric = ModelMetric(self.model, self.partition, vitals, self._abstaining(vitals))
        self.ballots, self.abstentions = vitals.ballots, vitals.abstentions
        return metric

    def open(self, vitals: Vitals) -> OpenModelMetric:
        return OpenModelMetric(self.model, self.partition, vitals, self._abstaining(vitals))

    def _abstaining(self, vitals: Vitals) -> float:
        return (vitals.abstentions - self.abstentions) / max(vitals.ballots - self.ballots, 1)
