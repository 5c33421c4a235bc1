import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from driftvote.runs.status import Status


def status(config: Path, /, *, needs: bool = False, json: bool = False) -> None:
    """Show each model's lag, snapshot, size, accuracy and dead letters. Exits with 1 on a problem.

    Parameters
    ----------
    config
        The pipeline's TOML file.
    needs
        Also list the topics, settings and rights that the pipeline needs.
    json
        Print all of it as one JSON object.
    """
    from driftvote.cli.printing import print_json
    from driftvote.config.pipeline import load_pipeline
    from driftvote.kafka.cluster import naming_kafka_errors
    from driftvote.runs.status import read_status

    with naming_kafka_errors():
        found = read_status(load_pipeline(config))
    if json:
        print_json([found])
    else:
        _print_lines(found)
        if needs or found.missing:
            _print_needs(found)
        print(*(f"Problem: {each}\n" for each in found.problems), sep="", end="")
    if found.problems:
        sys.exit(1)


def _print_lines(found: "Status") -> None:
    from rich.filesize import decimal

    from driftvote.cli.printing import print_table

    def shown(value: Any, form: str) -> str:
        return "-" if value is None else form.format(value)

    recent = [(line, line.recent) for line in found.lines if line.recent]
    print_table(
        ["alerts", "partition", "precision", "recall", "PR-AUC"],
        [
            [
                line.model,
                str(line.partition),
                *(f"{x:.4f}" for x in (a.precision, a.recall, a.pr_auc)),
            ]
            for line, scores in recent
            if (a := scores.alerts)
        ],
    )
    print_table(
        ["abstaining", "partition", "coverage", "answered accuracy"],
        [
            [
                line.model,
                str(line.partition),
                f"{scores.coverage:.4f}",
                f"{scores.answered_accuracy:.4f}",
            ]
            for line, scores in recent
            if scores.coverage < 1
        ],
    )
    print_table(
        [
            "model",
            "partition",
            "lag",
            "snapshot age",
            "records",
            "size",
            "accuracy",
            "dead letters",
        ],
        [
            [
                line.model,
                str(line.partition),
                "not begun" if line.lag is None else f"{line.lag:,}",
                shown(line.snapshot_age_seconds, "{:,.0f} s"),
                shown(line.records, "{:,}"),
                "-" if line.bytes is None else decimal(line.bytes),
                shown(line.accuracy, "{:.4f}"),
                shown(line.dead_letters, "{:,}"),
            ]
            for line in found.lines
        ],
    )
    counters = [(line, line.labels) for line in found.lines if line.labels]
    names = [n for _, labels in counters[:1] for n in labels.__struct_fields__ if "bytes" not in n]
    print_table(
        ["labels", "partition", *(name.replace("_", " ") for name in names)],
        [
            [line.model, str(line.partition), *(f"{getattr(labels, name):,}" for name in names)]
            for line, labels in counters
        ],
    )


def _print_needs(found: "Status") -> None:
    from driftvote.cli.printing import print_table

    print_table(
        ["topic", "exists", "partitions", "settings"],
        [
            [
                need.topic,
                "no" if need.topic in found.missing else "yes",
                str(need.partitions),
                " ".join(f"{key}={value}" for key, value in need.config.items()),
            ]
            for need in found.topics
        ],
    )
    print_table(
        ["ACL on", "name", "operations"],
        [[right.resource, right.name, ", ".join(right.operations)] for right in found.rights],
    )
