"""The records of a metrics topic or file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from driftvote.evaluation.scores import Counts, Scores, score
from driftvote.files import whole_text_file
from driftvote.models.engine import Vitals
from driftvote.models.pending import LabelCounts


class Metric(msgspec.Struct, tag_field="kind"):
    model: str
    partition: int


class ModelMetric(Metric, tag="model"):
    """After every 1,000th record."""

    vitals: Vitals
    abstaining: float  # the share of members, over the records since the last such message


class Intake(msgspec.Struct):
    """What became of a model's messages."""

    dead_letters: int
    labels: LabelCounts | None
    problems: list[str]


class OpenModelMetric(ModelMetric, tag="open-model"):
    """The same between those points, at most once a second."""

    intake: Intake | None = None


class Window(Metric, tag="window"):
    """The scores of 1,000 labelled records."""

    window: int
    counts: Counts
    scores: Scores


class OpenWindow(Window, tag="open-window"):
    """A window that is still filling, at most once a second."""


class Comparison(msgspec.Struct, tag_field="kind", tag="comparison"):
    """The models side by side, each over its own last ten windows. At most once a second."""

    partition: int
    accuracies: dict[str, float]
    leader: str


WriteMetrics = Callable[[Sequence[Metric | Comparison]], object]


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

    def open(self, vitals: Vitals, intake: Intake | None = None) -> OpenModelMetric:
        return OpenModelMetric(self.model, self.partition, vitals, self._abstaining(vitals), intake)

    def _abstaining(self, vitals: Vitals) -> float:
        return (vitals.abstentions - self.abstentions) / max(vitals.ballots - self.ballots, 1)
