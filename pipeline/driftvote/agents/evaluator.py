"""The evaluator's logic for one partition: predictions in, windows of scores out."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np

from driftvote.agents.outputs import DeadLetter, Prediction, encode_all
from driftvote.config.pipeline import Pipeline
from driftvote.evaluation.metrics import Comparison, OpenWindow, Recent, closed_windows
from driftvote.evaluation.scores import score
from driftvote.evaluation.windows import Marks, Windows
from driftvote.kafka.roles import Keyed, Observation
from driftvote.kafka.transactions import Output
from driftvote.records.batch import Coded
from driftvote.records.json_objects import decode_each

_decoder = msgspec.json.Decoder(Prediction)


class EvaluatorProcessor:
    def __init__(self, pipeline: Pipeline, partition: int, state: bytes | None) -> None:
        self._topics, self._input = pipeline.topics, pipeline.evaluator_input
        self._partition = partition
        self._by_model = msgspec.json.decode(state or b"{}", type=dict[str, Windows])

    def process(self, messages: Sequence[Keyed]) -> list[Output]:
        predictions, faults = decode_each(_decoder.decode, [message.value for message in messages])
        by_model: defaultdict[str, list[Prediction]] = defaultdict(list)
        for prediction in predictions:
            by_model[prediction.model].append(prediction)
        closed = []
        for model, own in by_model.items():
            windows = self._by_model.setdefault(model, Windows())
            labels = Coded.of([prediction.label for prediction in own])
            answers = Coded.of([prediction.prediction for prediction in own])
            counts = windows.add(labels, answers, _marks(own))
            closed += closed_windows(model, self._partition, counts, windows.closed)
        dead_letters = [
            DeadLetter.of("evaluator", self._input, self._partition, messages[i], why)
            for i, why in faults.items()
        ]
        return [
            Output(self._topics.metrics, encode_all(closed)),
            Output(self._topics.dead_letters, encode_all(dead_letters)),
        ]

    def interim(self) -> list[Output]:
        filling = [
            OpenWindow(model, self._partition, windows.closed, windows.open, score(windows.open))
            for model, windows in self._by_model.items()
            if windows.open.rows
        ]
        recent = self._recent()
        by_area = all(each.alerts for each in recent.values())
        merits = {
            m: r.alerts.pr_auc if by_area and r.alerts else r.accuracy for m, r in recent.items()
        }
        news = (
            [Comparison(self._partition, recent, max(merits, key=merits.__getitem__))]
            if recent
            else []
        )
        return [Output(self._topics.metrics, encode_all([*filling, *news]))]

    def observe(self) -> Observation:
        figures = {}
        for model, recent in self._recent().items():
            own = msgspec.to_builtins(recent)
            alerts = own.pop("alerts") or {}
            figures[model] = own | {f"alert_{name}": value for name, value in alerts.items()}
        return Observation(figures)

    def _recent(self) -> dict[str, Recent]:
        scored = ((model, w) for model, w in sorted(self._by_model.items()) if w.label_counts)
        return {model: Recent.of(windows.recent_scores()) for model, windows in scored}

    def save(self) -> bytes:
        return msgspec.json.encode(self._by_model)


def _marks(predictions: list[Prediction]) -> Marks:
    """Of one model, so all or none have a positive class."""
    positive, count = predictions[0].positive, len(predictions)
    scores = [each.score or 0.0 for each in predictions] if positive is not None else [0.0] * count
    return Marks(np.array([each.abstained for each in predictions]), np.array(scores), positive)
