"""One model's whole run in a few figures."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean, stdev
from typing import Any

import msgspec

from driftvote.evaluation.scores import Counts, score
from driftvote.models.engine import Vitals
from driftvote.models.factories import Factory
from driftvote.models.settings import Settings


class Summary(msgspec.Struct):
    """`rows` counts records; the scores cover those with a label."""

    model: str
    settings: dict[str, Any]
    rows: int
    labelled_rows: int
    accuracy: float
    kappa: float
    kappa_temporal: float
    macro_f1: float
    majority_accuracy: float
    repeat_last_accuracy: float
    drift_alarms: int
    model_seconds: float
    model_bytes: int
    seeds: int = 1
    spread: dict[str, float] = {}  # the standard deviation of each rate over the seeds


def summarise(
    settings: Settings | Factory, counts: Counts, partitions: Sequence[Vitals]
) -> Summary:
    scores = score(counts)
    return Summary(
        model=settings.name,
        settings={key: value for key, value in asdict(settings).items() if key != "name"},
        rows=sum(vitals.records for vitals in partitions),
        labelled_rows=counts.rows,
        accuracy=scores.accuracy,
        kappa=scores.kappa,
        kappa_temporal=scores.kappa_temporal,
        macro_f1=scores.macro_f1,
        majority_accuracy=scores.majority_accuracy,
        repeat_last_accuracy=scores.repeat_last_accuracy,
        drift_alarms=sum(vitals.drift_alarms for vitals in partitions),
        model_seconds=sum(vitals.seconds for vitals in partitions),
        model_bytes=sum(vitals.bytes for vitals in partitions),
    )


def over_seeds(runs: Sequence[Summary]) -> Summary:
    """The mean of each figure, with the first run's settings."""
    if len(runs) == 1:
        return runs[0]
    means: dict[str, Any] = {}
    spread = {}
    for field, first in msgspec.structs.asdict(runs[0]).items():
        values = [getattr(run, field) for run in runs]
        if isinstance(first, float):
            means[field], spread[field] = fmean(values), stdev(values)
        elif isinstance(first, int):
            means[field] = round(fmean(values))
    return msgspec.structs.replace(runs[0], **means | {"seeds": len(runs), "spread": spread})
