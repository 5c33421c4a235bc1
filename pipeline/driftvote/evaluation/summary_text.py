"""Summaries as a table and as sentences, for the terminal and the report."""

from collections.abc import Sequence

from rich.filesize import decimal

from driftvote.evaluation.summary import Summary


def summary_table(
    names: Sequence[str], summaries: Sequence[Summary]
) -> tuple[list[str], list[list[str]]]:
    """Headings and rows. Where a class is positive, its scores lead."""

    def rate(summary: Summary, field: str) -> str:
        if (value := getattr(summary, field)) is None:
            return "-"
        return f"{value:.4f}" + (f" ±{summary.spread[field]:.4f}" if summary.spread else "")

    rates = {"accuracy": "accuracy", "kappa": "kappa", "macro F1": "macro_f1"}
    if any(summary.coverage < 1 for summary in summaries if summary.labelled_rows):
        rates |= {"coverage": "coverage", "answered accuracy": "answered_accuracy"}
    if any(summary.pr_auc is not None for summary in summaries):
        rates = {"precision": "precision", "recall": "recall", "PR-AUC": "pr_auc"} | rates
    rows = [
        [
            name,
            f"{summary.rows:,}",
            *(rate(summary, field) for field in rates.values()),
            f"{summary.drift_alarms:,}",
            f"{1e6 * summary.model_seconds / max(summary.rows, 1):.2f}",
            decimal(summary.model_bytes) if summary.model_bytes else "-",
        ]
        for name, summary in zip(names, summaries, strict=True)
    ]
    gap = [""] * (1 + list(rates).index("accuracy"))
    rows.append(["(majority class)", *gap, rate(summaries[0], "majority_accuracy")])
    rows.append(["(repeat last label)", *gap, rate(summaries[0], "repeat_last_accuracy")])
    return ["model", "rows", *rates, "alarms", "µs/row", "size"], rows


def verdicts(names: Sequence[str], summaries: Sequence[Summary]) -> list[str]:
    """What a reader of the figures should not miss."""
    said = []
    for name, summary in zip(names, summaries, strict=True):
        if summary.no_better_than:
            said.append(f"{name} does no better than {' or '.join(summary.no_better_than)}.")
        if summary.pr_auc == 0 and summary.labelled_rows:
            said.append(f"No label was {name}'s positive class. Check its spelling.")
        if summary.trust.get("sequence", 0) > 0.5:
            said.append(
                f"{name} now relies mostly on the order of the labels, not on the features."
            )
    return said
