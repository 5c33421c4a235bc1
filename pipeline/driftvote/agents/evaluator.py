"""The evaluator's logic for one partition: predictions in, windows of scores out."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from driftvote.agents.outputs import DeadLetter, Prediction, encode_all
from driftvote.config.pipeline import Pipeline
from driftvote.evaluation.metrics import Comparison, OpenWindow, closed_windows
from driftvote.evaluation.scores import score
from driftvote.evaluation.windows import Windows
from driftvote.kafka.roles import Keyed, Observation
from driftvote.kafka.transactions import Output
from driftvote.records.batch import Coded
from driftvote.records.messages import decode_each

_decoder = msgspec.json.Decoder(Prediction)


class EvaluatorProcessor:
    def __init__(self, pipeline: Pipeline, partition: int, state: bytes | None) -> None:
        self._topics, self._input, self._partition = (
            pipeline.topics,
            pipeline.evaluator_input,
            partition,
        )
        self._by_model = msgspec.json.decode(state or b"{}", type=dict[str, Windows])

    def process(self, messages: Sequence[Keyed]) -> list[Output]:
        predictions, faults = decode_each(_decoder, [message.value for message in messages])
        by_model: defaultdict[str, list[Prediction]] = defaultdict(list)
        for prediction in predictions:
            by_model[prediction.model].append(prediction)
        closed = []
        for model, own in by_model.items():
            windows = self._by_model.setdefault(model, Windows())
            labels = Coded.of([prediction.label for prediction in own])
            answers = Coded.of([prediction.prediction for prediction in own])
            counts = windows.add(labels, answers)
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
        scored = {
            m: w.recent_accuracy() for m, w in sorted(self._by_model.items()) if w.label_counts
        }
        news = (
            [Comparison(self._partition, scored, max(scored, key=scored.__getitem__))]
            if scored
            else []
        )
        return [Output(self._topics.metrics, encode_all([*filling, *news]))]

    def observe(self) -> Observation:
        scored = ((model, w) for model, w in self._by_model.items() if w.label_counts)
        return Observation({model: {"accuracy": w.recent_accuracy()} for model, w in scored})

    def save(self) -> bytes:
        return msgspec.json.encode(self._by_model)
