"""A source through models, test-then-train, with no broker."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from driftvote.evaluation.delay import Delay
from driftvote.evaluation.metrics import (
    OpenWindow,
    Reporter,
    WriteMetrics,
    closed_windows,
    origin_of,
)
from driftvote.evaluation.predictions_file import WritePredictions, answer_columns
from driftvote.evaluation.scores import Counts, score
from driftvote.evaluation.summary import Summary, settings_of, summarise
from driftvote.evaluation.windows import Marks, Windows
from driftvote.models.catalogue import distinct_names
from driftvote.models.engine import Engine, Predictions
from driftvote.models.factories import Factory
from driftvote.models.model import Model
from driftvote.models.settings import Settings
from driftvote.records.batch import Batch
from driftvote.records.sources import Source


class Evaluation:
    """One model and its running score."""

    def __init__(
        self,
        settings: Settings | Factory,
        engine: Engine,
        name: str,
        write: WriteMetrics | None,
        delay: int = 0,
    ) -> None:
        self.name, self.engine, self._settings, self._write = name, engine, settings, write
        self._learner = Delay(engine, delay) if delay else engine
        self._reporter, self._windows, self._closed = Reporter(name, 0), Windows(), Counts()

    def feed(self, batch: Batch, shares: bool = False) -> Predictions:
        predictions = self._learner.test_then_train(batch, shares, vitals=self._write is not None)
        positive = getattr(self._settings, "positive", None)
        marks = Marks(predictions.abstained, predictions.scores, positive)
        closed = self._windows.add(batch.labels, predictions.classes, marks)
        for window in closed:
            self._closed.add(window)
        if self._write:
            self._write(list(map(self._reporter.closed, predictions.vitals)))
            self._write(closed_windows(self.name, 0, closed, self._windows.closed))
        return predictions

    def finish(self) -> Summary:
        vitals, last = self.engine.vitals(), self._windows.open
        if self._write:
            window = OpenWindow(self.name, 0, self._windows.closed, last, score(last))
            self._write([self._reporter.open(vitals), *([window] if last.rows else [])])
        counts, is_late = Counts.total([self._closed, last]), self._learner is not self.engine
        return summarise(
            self._settings.name, settings_of(self._settings), counts, [vitals], is_late
        )


class Contest:
    """Several models over one reading of a source."""

    def __init__(
        self,
        models: Sequence[Settings | Factory],
        source: Source,
        metrics: WriteMetrics | None = None,
        delay: int = 0,
    ) -> None:
        self._source = source
        if metrics:
            metrics([origin_of(source.choice, delay > 0)])
        names = distinct_names([model.name for model in models])
        self._evaluations = [
            Evaluation(model, self._start(model), name, metrics, delay)
            for model, name in zip(models, names, strict=True)
        ]

    def run(
        self, write: WritePredictions | None = None, further: Sequence[str] = ()
    ) -> Iterator[int]:
        """Yields the number of rows done so far."""
        done = 0
        for batch in _read_ahead(self._source.batches()):
            for evaluation in self._evaluations:
                answers = evaluation.feed(batch, "probabilities" in further)
                if write:
                    write(evaluation.name, done + 1, answer_columns(answers, batch, further))
            done += len(batch)
            yield done

    def finish(self) -> list[Summary]:
        return [evaluation.finish() for evaluation in self._evaluations]

    def _start(self, model: Settings | Factory) -> Engine:
        engine: Engine
        if isinstance(model, Factory):
            engine = model.start(self._source.schema)
            if engine.needs_classes:
                engine.expected_classes = self._source.classes()
        else:
            engine = Model(model, self._source.schema)
        engine.compile()
        return engine


def _read_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Arrow and the kernels both release the GIL, so the next batch is read on another core."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = reader.submit(next, batches, None)
            yield batch
