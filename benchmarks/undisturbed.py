"""What a pipeline must publish, worked out with no broker."""

from dataclasses import replace
from typing import Any

from driftvote.config.pipeline import Pipeline
from driftvote.evaluation.scores import Counts
from driftvote.evaluation.windows import Windows
from driftvote.models.model import Model
from driftvote.records.sources import Source


def undisturbed(
    pipeline: Pipeline, source: Source, name: str, partition: int
) -> tuple[list[tuple[Any, ...]], list[Counts]]:
    """Each record's prediction, confidence and label; and the closed windows."""
    settings, partitions = pipeline.classifiers[name], pipeline.partitions
    model = Model(replace(settings, seed=settings.seed + partition), source.schema)
    windows, closed, row = Windows(), [], 0
    told: list[tuple[Any, ...]] = []
    for batch in source.batches():
        own = batch[(partition - row) % partitions :: partitions]
        row += len(batch)
        answers = model.test_then_train(own)
        closed += windows.add(own.labels, answers.classes)
        confidences = answers.confidences.round(6).tolist()
        told += zip(answers.classes.cells(), confidences, own.labels.cells(), strict=True)
    return told, closed
