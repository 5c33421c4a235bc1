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
    coverage: float
    answered_accuracy: float
    precision: float | None  # these three are for the positive class
    recall: float | None
    pr_auc: float | None
    no_better_than: list[str]  # the baselines that the model does not beat
    trust: dict[str, float]
    seeds: int = 1
    spread: dict[str, float] = {}  # the standard deviation of each rate over the seeds


def settings_of(settings: Settings | Factory) -> dict[str, Any]:
    return {key: value for key, value in asdict(settings).items() if key != "name"}


def summarise(
    model: str,
    settings: dict[str, Any],
    counts: Counts,
    partitions: Sequence[Vitals],
    late_labels: bool = False,
) -> Summary:
    """With late labels, no one could have repeated the last label, so that is no rival."""
    scores = score(counts)
    alerts = scores.alerts
    fails = {
        "the majority class": not alerts and scores.accuracy <= scores.majority_accuracy,
        "repeating the last label": not (alerts or late_labels)
        and scores.accuracy <= scores.repeat_last_accuracy,
        "alerts at random": alerts and alerts.pr_auc <= alerts.share,
    }
    parts = partitions[0].trust if partitions else {}
    return Summary(
        model=model,
        settings=settings,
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
        coverage=scores.coverage,
        answered_accuracy=scores.answered_accuracy,
        precision=alerts.precision if alerts else None,
        recall=alerts.recall if alerts else None,
        pr_auc=alerts.pr_auc if alerts else None,
        no_better_than=[baseline for baseline, failed in fails.items() if failed and counts.rows],
        trust={part: fmean(vitals.trust[part] for vitals in partitions) for part in parts},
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
