from pathlib import Path


def report(metrics: Path, /, *, out: Path = Path("report.html")) -> None:
    """Make one self-contained HTML page of a run.

    Parameters
    ----------
    metrics
        A file from `driftvote evaluate --metrics`, or a pipeline's .toml file, to read its topic.
    out
        The page to write.
    """
    from driftvote.cli.printing import note
    from driftvote.config.pipeline import load_pipeline
    from driftvote.files import refuse_to_replace
    from driftvote.kafka.cluster import naming_kafka_errors
    from driftvote.report.run_report import write_report
    from driftvote.runs.reporting import history_of_file, history_of_topic

    refuse_to_replace(str(metrics), out)
    if metrics.suffix.lower() == ".toml":
        with naming_kafka_errors():
            history = history_of_topic(load_pipeline(metrics))
    else:
        history = history_of_file(metrics)
    write_report(history, out)
    note(f"Wrote {out}.")
