"""The records of a metrics topic or file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec

from driftvote.evaluation.alert_scores import AlertScores
from driftvote.evaluation.scores import Counts, Scores, score
from driftvote.files import whole_text_file
from driftvote.models.engine import Vitals
from driftvote.models.pending import LabelCounts
from driftvote.records.choices import SourceChoice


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


class Recent(msgspec.Struct, omit_defaults=True):
    accuracy: float
    coverage: float
    answered_accuracy: float
    alerts: AlertScores | None

    @classmethod
    def of(cls, scores: Scores) -> "Recent":
        return cls(scores.accuracy, scores.coverage, scores.answered_accuracy, scores.alerts)


class Comparison(msgspec.Struct, tag_field="kind", tag="comparison"):
    """The models side by side, each over its own last ten windows. At most once a second."""

    partition: int
    recent: dict[str, Recent]
    leader: str  # by PR-AUC if all have one, and else by accuracy


class Origin(msgspec.Struct, tag_field="kind", tag="origin"):
    """The first line of a metrics file."""

    source: str
    drift_points: list[int]
    late_labels: bool
    format_version: int = 1


AnyMetric = ModelMetric | OpenModelMetric | Window | OpenWindow | Comparison | Origin
WriteMetrics = Callable[[Sequence[AnyMetric]], object]


def origin_of(source: SourceChoice | str, late_labels: bool) -> Origin:
    if isinstance(source, str):
        return Origin(source, [], late_labels)
    return Origin(Path(source.source).name, source.drift_points(), late_labels)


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
